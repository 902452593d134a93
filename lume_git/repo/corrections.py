"""Which entries, facts and lines of notes a later entry replaces, and what it says instead.

A writer says so with `--corrects`, and the correction then stands in the old text's place. What a
model has inferred is only shown beside the old text.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.corrections import (
    Pointer,
    TargetKind,
    item_text,
    key_of,
    places_of,
    read_targets,
)
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.journal.inferences import Sequel
from lume_git.journal.layouts import PROPOSALS_FILE
from lume_git.journal.periods import read_date
from lume_git.repo import notes
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.repository import Repo
from lume_git.text.clipping import clipped
from lume_git.text.likeness import plain_statement
from lume_git.text.markdown import one_line
from lume_git.text.quotations import Part, parts_quoted
from lume_git.text.statements import statements

if TYPE_CHECKING:
    from lume_git.journal.proposals import Edit, Evidence

CORRECTED, INFERRED = "Corrected (", "Later, as a model read it ("  # How notices start.
_LONGEST_NOTICE = 600


class Link(NamedTuple):
    """An entry that corrects something."""

    day: date
    id: str
    corrects: str  # The field of its marker.


class LaterWord(NamedTuple):
    """An entry, or a part of one, that replaces earlier text."""

    item: DayEntry
    part: Part | None = None  # The words that a model has quoted; None if the writer said so.

    @property
    def words(self) -> str:
        return self.part.words_in(self.item.entry.quotable) if self.part else self.item.entry.body

    def notice(self, project: str | None) -> str:
        item, words = self.item, clipped(one_line(self.words), _LONGEST_NOTICE)
        about = ", ".join(filter(None, [str(item.day), project or item.project, item.id]))
        if self.part:
            return f"{INFERRED}{about}): “{words}”"
        return f"{CORRECTED}{about}): {words}"


class Correction(NamedTuple):
    """A text, or a part of one, that no longer holds."""

    kind: TargetKind
    address: str  # The entry's or the fact's id, or the note's path.
    whole: str  # The entry with its title, the fact, or the note's line.
    project: str | None = None
    day: date | None = None  # A line has none.
    item: DayEntry | None = None
    line: int = 0  # In the note.
    key: str = ""  # Of that line.
    part: Part | None = None  # Of `whole`; None if all of it is replaced.
    is_inferred: bool = False
    by: tuple[LaterWord, ...] = ()  # What replaced it, and what replaced those; oldest first.
    latest: tuple[LaterWord, ...] = ()  # Those of `by` that still hold.

    @property
    def text(self) -> str:
        """The words that are replaced."""
        if self.part:
            return self.part.words_in(self.whole)
        return self.item.entry.body if self.item else self.whole

    @property
    def corrected_by(self) -> list[str]:
        """The ids of the entries whose writers say so."""
        return [] if self.is_inferred else [one.item.id for one in self.by if not one.part]

    @property
    def notice(self) -> str:
        """One line that says what holds now."""
        return " ".join(one.notice(self.project) for one in self.latest)

    def covers(self, quotation: str) -> bool:
        """Whether `quotation`, which is taken from the same text, overlaps the replaced words."""
        if self.part is None:
            return True
        return any(map(self.part.overlaps, parts_quoted(quotation, self.whole)))

    def refutes(self, quotation: str) -> bool:
        """Whether a writer has replaced `quotation`, and the correction does not repeat it."""
        return not self.is_inferred and self.covers(quotation) and not self.restates(quotation)

    def restates(self, quotation: str) -> bool:
        said = statements(self.latest[-1].item.entry.body)
        return {*map(plain_statement, statements(quotation))} <= {*map(plain_statement, said)}

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "address": self.address,
            "line": self.line or None,
            "was": clipped(self.text, _LONGEST_NOTICE) if self.part else None,
            "inferred": self.is_inferred,
            "corrected_by": self.corrected_by,
            "holds": [one.item.as_json() for one in self.latest],
        }


def amended(text: str, corrections: Iterable[Correction]) -> str:
    """Apply the corrections of parts of `text`. A writer's correction replaces the part, and a
    model's inference is added after it."""
    placed = [(one.part.place_in(text), one) for one in corrections if one.part]
    pieces, position = [], 0
    for place, correction in sorted(
        ((p, c) for p, c in placed if p), key=lambda pair: pair[0].start
    ):
        if correction.is_inferred:
            pieces += [text[position : place.stop], f" [{correction.notice}]"]
        else:
            pieces += [text[position : place.start], f"[{correction.notice}]"]
        position = max(position, place.stop)
    return "".join(pieces) + text[position:]


def marked_fact(fact: Fact, corrections: Sequence[Correction]) -> Fact:
    """The fact with `corrected_by` set, or with its corrected parts amended."""
    if whole := next((one for one in corrections if not one.part), None):
        return fact._replace(corrected_by=tuple(whole.corrected_by))
    return fact._replace(text=amended(fact.text, corrections))


class _Replaced(NamedTuple):
    target: Pointer
    is_inferred: bool


class Corrections:
    """Looks up corrections. A day is read only if one of its entries corrects or is corrected."""

    def __init__(
        self,
        repo: Repo,
        days: Days,
        inferred: Sequence[Sequel] = (),
        links: Iterable[Link] | None = None,
    ) -> None:
        """A caller that has all the `links` passes them, which saves opening the catalogue."""
        self._repo, self._days, self._inferred, self._links = repo, days, inferred, links
        self._read: dict[date, dict[str, DayEntry]] = {}
        self._found: dict[_Replaced, Correction | None] = {}

    def by_writers(self, since: date = date.min) -> list[Correction]:
        """The corrections that writers have stated, oldest first. Those of entries before `since`,
        and of text that no longer exists, are left out."""
        stated = (one for one in self._correctors if not one.is_inferred)
        return self._resolved([one for one in stated if (one.target.day or since) >= since])

    def between(self, first: date, last: date) -> list[Correction]:
        """The corrections of the entries of these days."""
        return [one for day in self._by_day if first <= day <= last for one in self.on(day)]

    def on(self, day: date) -> list[Correction]:
        """The corrections of one day's entries."""
        return self._resolved(self._by_day.get(day, []))

    def in_entry(self, item: DayEntry) -> list[Correction]:
        return [one for one in self.on(item.day) if one.address == item.id]

    def in_fact(self, identity: str) -> list[Correction]:
        return self._resolved(self._by_place.get(identity, []))

    def in_note(self, path: str) -> list[Correction]:
        """The corrections of a note's lines. A rule that was approved on evidence which has since
        been corrected may be wrong too, so it gets an inferred correction."""
        found = self._resolved(self._by_place.get(path, []))
        for line, source in self.approved_from_corrected:
            is_repeat = plain_statement(line.whole) == plain_statement(source.text)
            if line.address == path and not is_repeat and all(one.key != line.key for one in found):
                parts = parts_quoted(line.whole, line.whole)
                found += [line._replace(part=part, is_inferred=True) for part in parts]
        return found

    @cached_property
    def approved_from_corrected(self) -> list[tuple[Correction, Correction]]:
        """Each line of a note whose evidence a writer has corrected, and that correction."""
        found = []
        for edit, evidence in self._approved() if self._correctors else ():
            day = read_date(evidence.date)
            for source in self.on(day) if day else self.in_fact(evidence.id):
                is_wrong = source.address == evidence.id and source.refutes(evidence.quote)
                if is_wrong and (line := self._text_at(Pointer(edit.path, key_of(edit.new)))):
                    found.append((line._replace(by=source.by, latest=source.latest), source))
        return found

    def _approved(self) -> Iterator[tuple["Edit", "Evidence"]]:
        from lume_git.journal.proposals import read_ledger  # Too slow for `search`.

        try:
            ledger = read_ledger(self._repo.read(self._repo.layout.under_root(PROPOSALS_FILE)))
        except LumeError:
            return  # Search and doctor name it.
        for approval in ledger.approvals:
            proposal = ledger.proposals.get(approval.id)
            for evidence in proposal.evidence if proposal and approval.edits else ():
                yield approval.edits[0], evidence

    def of_entry(self, item: DayEntry) -> Correction | None:
        """The correction that replaces the whole entry, if any."""
        return next((one for one in self.in_entry(item) if not one.part), None)

    def of_fact(self, identity: str) -> Correction | None:
        """The correction that replaces the whole fact, if any."""
        return next((one for one in self.in_fact(identity) if not one.part), None)

    def holding(self, facts: list[Fact]) -> list[Fact]:
        marked = (marked_fact(fact, self.in_fact(fact.id)) for fact in facts)
        return [fact for fact in marked if not fact.corrected_by]

    def entry(self, pointer: Pointer) -> DayEntry | None:
        day = pointer.day
        if day is None:
            return None
        if day not in self._read:
            self._read[day] = {item.id: item for item in self._days.entries(day)}
        entries = self._read[day]
        same_start = (item for item in entries.values() if item.as_target().key == pointer.key)
        return entries.get(pointer.name) or next(same_start, None)

    def later_word(self, pointer: Pointer) -> LaterWord | None:
        """None if the entry or the quoted words are gone."""
        item = self.entry(pointer)
        word = LaterWord(item, pointer.part) if item else None
        return word if word and (word.words or not word.part) else None

    @cached_property
    def _correctors(self) -> dict[_Replaced, list[Pointer]]:
        found: dict[_Replaced, list[Pointer]] = {}
        links = self._links
        if links is None:
            by_day = self._days.tallies.column("corrects").items()
            links = (Link(day, *link) for day, some in by_day for link in some)
        for link in links:
            corrector = Pointer(f"{link.day}/{link.id}", "")
            for target in read_targets(link.corrects):
                found.setdefault(_Replaced(target, False), []).append(corrector)
        for later, earlier in self._inferred:
            found.setdefault(_Replaced(earlier, True), []).append(later)
        return found

    @cached_property
    def _by_place(self) -> dict[str, list[_Replaced]]:
        found: dict[str, list[_Replaced]] = {}
        for one in self._correctors:
            found.setdefault(one.target.place, []).append(one)
        return found

    @cached_property
    def _by_day(self) -> dict[date, list[_Replaced]]:
        found: dict[date, list[_Replaced]] = {}
        for one in self._correctors:
            if day := one.target.day:
                found.setdefault(day, []).append(one)
        return found

    def _resolved(self, several: list[_Replaced]) -> list[Correction]:
        for one in several:
            if one not in self._found:
                self._found[one] = self._resolve(one)
        return [found for found in map(self._found.get, several) if found]

    def _resolve(self, replaced: _Replaced) -> Correction | None:
        found, part = self._text_at(replaced.target), replaced.target.part
        if found is None or (part and not part.place_in(found.whole)):
            return None
        by, latest = self._chain(replaced)
        found = found._replace(part=part, is_inferred=replaced.is_inferred, by=by, latest=latest)
        return found if by else None

    def _text_at(self, target: Pointer) -> Correction | None:
        if target.kind == "line":
            lines, project = self._lines(target.place), notes.project_of(self._repo, target.place)
            if places := places_of(target.key, lines):
                found = Correction("line", target.place, item_text(lines, places[0]), project)
                return found._replace(line=places[0] + 1, key=target.key)
        elif target.kind == "fact":
            if fact := self._facts.get(target.place):
                day = self._repo.calendar.day_of(fact.at) if fact.is_dated else None
                return Correction("fact", fact.id, fact.text, fact.project, day)
        elif item := self.entry(target):
            return Correction("entry", item.id, item.entry.quotable, item.project, item.day, item)
        return None

    def _chain(self, first: _Replaced) -> tuple[tuple[LaterWord, ...], tuple[LaterWord, ...]]:
        """Follow corrections of corrections. Returns all of them, and those that still hold."""
        holds: dict[LaterWord, bool] = {}
        waiting = [first]
        while waiting:
            for word in map(self.later_word, self._correctors[waiting.pop()]):
                if word and word not in holds:
                    further = self._replacing(word)
                    holds[word] = not any(_ends(word, one) for one in further)
                    waiting += further
        by = tuple(sorted(holds, key=lambda word: word.item.when.timestamp()))
        return by, tuple(word for word in by if holds[word]) or by[-1:]

    def _replacing(self, word: LaterWord) -> list[_Replaced]:
        """The corrections of the words that `word` itself says."""
        found = []
        for one in self._by_day.get(word.item.day, ()):
            part = one.target.part
            is_elsewhere = part and word.part and not part.overlaps(word.part)
            if not is_elsewhere and self.entry(one.target) == word.item:
                found.append(one)
        return found

    def _lines(self, path: str) -> list[str]:
        if path not in self._notes:  # A marker is anybody's text, and may name any file.
            return []
        try:
            return notes.read_text(self._repo, path).split("\n")
        except LumeError:
            return []  # Search and doctor name it.

    @cached_property
    def _notes(self) -> set[str]:
        return notes.readable_paths(self._repo)

    @cached_property
    def _facts(self) -> dict[str, Fact]:
        return {fact.id: fact for fact in load_facts(self._repo).all}


def _ends(word: LaterWord, replaced: _Replaced) -> bool:
    """Whether `replaced` makes `word` obsolete. A model's inference never does that to a writer's
    correction, unless it is about the whole entry."""
    part = replaced.target.part
    if word.part or part is None:
        return True
    return not replaced.is_inferred and part in parts_quoted(word.words, word.item.entry.quotable)
