"""The one gate for text on its way back into the memory: by a merge, a restore or a stale copy.

A waiver is no order to delete. It stops only text that the receiving version lacks, and only when
that text comes from a version that had not seen the waiver.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lume_git.config import AppendMode
from lume_git.journal.compose import filed, rewritten
from lume_git.journal.entries import Document, Entry, Files, replaced
from lume_git.journal.formatting import unticked
from lume_git.journal.holdings import Holdings
from lume_git.journal.index import format_index, is_hand_written
from lume_git.journal.layouts import Place
from lume_git.journal.loss import Loss
from lume_git.journal.periods import read_date
from lume_git.journal.redaction import (
    BLANK_TITLE,
    PrivateRedaction,
    Redaction,
    blanked,
    entry_mark,
    found_by_any,
    letters_found,
    line_mark,
    own_words,
    scrubbed,
    with_stand_ins,
)
from lume_git.journal.waivers import WAIVERS_FILE, WaivedText, Waiver, line_marks, waived_line
from lume_git.text.spellings import any_spelling, other_spellings


class _Waived(NamedTuple):
    whole: Collection[str]  # The digests of the entries that may go altogether.
    entries: Collection[str]  # The digests of all entries that may lose something.
    lines: Collection[str]  # The marks of the lines that may go.


class Gate:
    def __init__(
        self,
        waivers: Sequence[Waiver],
        files_of: Callable[[str], Mapping[str, Document]],
        seen: Collection[Waiver] | None = None,
        private: Sequence[PrivateRedaction] = (),
    ) -> None:
        """`waivers` and `files_of`, which gives a unit's files, are the receiving version's.

        `seen` holds the waivers of the version that the text comes from, if it comes from one.
        `private` holds this clone's own redactions, which stop their text only where it stood.
        """
        self._private = private
        self._waivers, self._files_of, self._seen = waivers, files_of, seen
        self._unseen = [waiver for waiver in waivers if waiver not in (seen or ())]
        self._redacted_lines: dict[Redaction, set[str]] = {}
        self.lookalikes: list[str] = []  # See `learn`.
        self._waived: dict[str, _Waived] = {}  # By unit.
        self._holdings: dict[str, Holdings] = {}

    @property
    def has_redactions(self) -> bool:
        return bool(self._redactions)

    def text(self, place: Place, text: str) -> str:
        """A file's text, less all that was redacted or waived."""
        document = place.parse(self.redact(place, text))
        return document._replace(entries=tuple(self._unwaived(place.unit, document.entries))).text

    def entries(self, unit: str, entries: Iterable[Entry]) -> list[Entry]:
        """`entries`, less all that was redacted or waived. What they have gained since stays."""
        return self._unwaived(unit, [self._redact_entry(unit, entry) for entry in entries])

    def redact(self, place: Place, text: str, clean: Collection[str] = ()) -> str:
        """A file's text with the redactions applied. The lines in `clean` are not searched."""
        if not self.has_redactions or place.kind == "policy" or place.unit == WAIVERS_FILE:
            return text
        document = place.parse(text)
        opening = Entry(document.front + document.checkpoint, kind="front")
        entries = (opening, *document.entries)
        parts = (self._redact_entry(place.unit, part, clean, entries) for part in entries)
        result = document.bom + "".join(part.text for part in parts)
        if result != text and place.kind == "generated" and not is_hand_written(text):
            # With its old hash, lume's index would pass for a person's and never be rebuilt.
            return format_index(result.partition("\n")[2].strip())
        return result

    def learn(self, unit: str, older: Iterable[Document]) -> None:
        """For a merge: read the redacted lines out of older files.

        A line that the other side has put in a blanked entry, and that resembles one of those, may
        say the same or something new. It is then taken out too, and noted in `lookalikes`.
        """
        redactions = [one for one, _ in self._redactions if one.day == unit]
        entries = Holdings(older).entries if redactions else ()
        for redaction in redactions:
            lines = (line for entry in entries for line in redaction.lines_in(unit, entry))
            self._redacted_lines.setdefault(redaction, set()).update(lines)

    def loss(self, unit: str, loss: Loss, mode: AppendMode) -> Loss | None:
        """`loss` without its waived and redacted lines. None if those were all of it."""
        rest = self._less_waived(unit, loss)
        entry = self._redact_entry(unit, loss.entry) if rest else loss.entry
        if entry is loss.entry:
            return rest
        from lume_git.journal.find_losses import find_losses  # Too slow for each commit.

        again = find_losses(loss.with_entry(entry).old, self._files_of(unit), mode)
        rest = next((one for one in again if one.entry.content == entry.content), None)
        return self._less_waived(unit, rest) if rest else None

    def _less_waived(self, unit: str, loss: Loss) -> Loss | None:
        if unit not in self._waived:
            # Release 0.1.0 let a waiver be committed ahead of its change, and waived whole entries.
            old = _let_go([waiver for waiver in self._waivers if waiver.wrote is None], unit)
            texts = {**old, **_let_go(self._unseen, unit)}
            lines = {mark for text in texts.values() for mark in text.lines}
            self._waived[unit] = _Waived(old.keys(), texts.keys(), lines)
        whole, waived, marks = self._waived[unit]
        if loss.entry.digest in whole:
            return None
        rest = loss.without({line for line in loss.missing if _is_marked(loss.entry, line, marks)})
        is_settled = loss.missing or loss.entry.digest in waived
        return None if is_settled and not rest.missing else rest

    def without_waived_lines(self, unit: str, files: Files, sparing: Collection[str] = ()) -> Files:
        """Unlike `text`, it keeps an entry whose remainder the receiving version has.

        `sparing` holds the contents of entries that stay as they are.
        """
        return _with_rests(files, self._rests(unit, _entries_in(files, sparing)))

    def for_merging(self, unit: str, base: Files, side: Files) -> tuple[Files, Files]:
        """`side` without its waived lines, and `base` without those same lines.

        If the base kept those, they would seem to have moved to any new entry that says the same.
        """
        if not _let_go(self._unseen, unit):
            return base, side
        rests = dict(self._rests(unit, _entries_in(side, self.new_namesakes(unit, base, side))))
        gone = _all_marks(rests) - _all_marks(filter(None, rests.values()))
        base = _with_rests(base, self._rests(unit, _entries_in(base), gone))
        return base, _with_rests(side, rests.items())

    def new_namesakes(self, unit: str, base: Files, side: Files) -> set[str]:
        """The contents of the entries that `side` has written beside a waived one of `base`.

        A waiver names a line by its heading, and a routine report may repeat both.
        """
        from lume_git.journal.match import added_namesakes  # Too slow for each commit.

        waived = {mark for text in _let_go(self._unseen, unit).values() for mark in text.lines}
        elsewhere = waived - _all_marks(_entries_in(base))
        added = added_namesakes(base, side)
        return {entry.content for entry in added if elsewhere.isdisjoint(_all_marks([entry]))}

    def _unwaived(self, unit: str, entries: Sequence[Entry]) -> list[Entry]:
        """What is left of `entries`. A remainder that the receiving version has is left out too."""
        kept = []
        for entry, rest in self._rests(unit, entries):
            if rest is entry or (rest and not self._held(unit).lines.issuperset(rest.worded)):
                kept.append(rest)
        return kept

    def _rests(
        self, unit: str, entries: Sequence[Entry], among: set[str] | None = None
    ) -> Iterator[tuple[Entry, Entry | None]]:
        """Each entry, and itself less the waived lines that the receiving version lacks."""
        waived = _let_go(self._unseen, unit)
        if not waived:
            yield from ((entry, entry) for entry in entries)
            return
        held = self._held(unit)
        marks = {mark for text in waived.values() for mark in text.lines}
        marks = marks if among is None else marks & among
        standing = marks & line_marks(held.entries)
        # A routine report repeats lines. Those of one report say nothing about another's.
        became = _counterparts(entries, held.entries) if standing else {}
        for entry in entries:
            wanted = marks - (line_marks([became[entry]]) if entry in became else standing)
            gone = [line for line in entry.lines if _is_marked(entry, line, wanted)]
            is_only_heading = gone == list(entry.head_lines[:1])
            if held.holds(entry) or not (entry.digest in waived or (gone and not is_only_heading)):
                yield entry, entry
            elif (rest := rewritten(entry, dict.fromkeys(gone))).worded:
                if rest.kind != entry.kind:  # Without a heading it would run into the entry above.
                    rest = filed(rest, None)
                rest.after_gaps = {line for above, line in pairwise(entry.lines) if above in gone}
                yield entry, rest
            else:
                yield entry, None

    def _held(self, unit: str) -> Holdings:
        if unit not in self._holdings:
            self._holdings[unit] = Holdings(self._files_of(unit).values())
        return self._holdings[unit]

    def _redact_entry(
        self, unit: str, entry: Entry, clean: Collection[str] = (), beside: Sequence[Entry] = ()
    ) -> Entry:
        """Gives `entry` itself if no redaction changes it."""
        if unit == WAIVERS_FILE or not self._redactions:
            return entry
        marks = _marks_in(unit, entry)
        is_concerned = self._has_news or not marks.isdisjoint(self._places)
        for redaction, is_news in self._redactions if is_concerned else ():
            if is_news or redaction.day == unit or not marks.isdisjoint(redaction.places):
                clean_entry = self._blanked(redaction, is_news, unit, entry, beside)
                clean_entry = self._scrubbed(redaction, is_news, unit, clean_entry, clean)
                if clean_entry is not entry:
                    entry, marks = clean_entry, _marks_in(unit, clean_entry)
        for record in self._private:
            text = with_stand_ins(entry.text, record.stand_ins)
            if text != entry.text:
                entry = Entry(text, entry.line, entry.kind, entry.last)
        return entry

    def _blanked(
        self, redaction: Redaction, is_news: bool, unit: str, entry: Entry, beside: Sequence[Entry]
    ) -> Entry:
        lines = redaction.lines_in(unit, entry, lambda: self._is_among(redaction, beside))
        if lines or redaction.has_blanked(unit, entry, is_news=is_news):
            return blanked(entry, self._growth(redaction, entry, lines))
        return entry

    def _is_among(self, redaction: Redaction, entries: Sequence[Entry]) -> bool:
        """Whether they hold its entry, or a blank one for each redacted entry of the day."""
        day = redaction.day
        redacted = {one.entry for one, _ in self._redactions if one.day == day}
        if sum(entry.title == BLANK_TITLE for entry in entries) >= len(redacted):
            return True
        namesakes = (entry for entry in entries if entry_mark(day, entry) == redaction.entry)
        return any(redaction.lines_in(day, entry) for entry in namesakes)

    def _scrubbed(
        self, redaction: Redaction, is_news: bool, unit: str, entry: Entry, clean: Collection[str]
    ) -> Entry:
        if redaction.entry and read_date(unit) and entry.kind != "front":
            return entry  # The sentences of a blanked entry go only where they were quoted.
        # Text written with the redaction in view is new, unless it is in the old place.
        is_suspect = is_news or entry_mark(unit, entry) in redaction.places
        rows = (row for row in entry.text.split("\n") if row not in clean)
        suspects = [row for row in rows if is_suspect or line_mark(row) in redaction.places]
        text = scrubbed(entry.text, redaction.found_in("\n".join(suspects)))
        return entry if text == entry.text else Entry(text, entry.line, entry.kind, entry.last)

    def copied(self, text: str) -> str:
        """Text that lume takes from elsewhere unasked, less every string that was ever redacted."""
        found = found_by_any([one for one, _ in self._redactions], text)
        for letters in letters_found((one for one in self._private if one.is_phrase), text):
            found.update(other_spellings(letters, text))
        return scrubbed(text, found)

    def copied_name(self, name: str) -> str:
        """Like `copied`, for the name of a file or a branch, in any spelling."""
        for letters in letters_found(self._private, name):
            name = any_spelling(letters).sub("redacted", name)
        for string in found_by_any([one for one, _ in self._redactions], name):
            name = name.replace(string, "redacted")
        return name

    def _growth(self, redaction: Redaction, entry: Entry, redacted: Sequence[str]) -> list[str]:
        """The lines that somebody has added to a blanked entry, less the lookalikes."""
        added = [line for line in own_words(entry) if line not in redacted]
        if redaction not in self._redacted_lines:
            return added
        from lume_git.text.resemblance import RESEMBLES, resemblance  # Too slow for each commit.

        known = self._redacted_lines[redaction].union(redacted)
        alike = [new for new in added if any(resemblance(old, new) >= RESEMBLES for old in known)]
        self.lookalikes += alike
        return [line for line in added if line not in alike]

    @cached_property
    def _redactions(self) -> list[tuple[Redaction, bool]]:
        """Each redaction, and whether the version that the text comes from had not seen it."""
        return [
            (waiver.redaction, self._seen is not None and waiver not in self._seen)
            for waiver in self._waivers
            if waiver.redaction
        ] + [(record.redaction, False) for record in self._private]

    @cached_property
    def _has_news(self) -> bool:
        return any(is_news for _, is_news in self._redactions)

    @cached_property
    def _places(self) -> set[str]:
        """The days, entries and lines that some redaction is about."""
        return {place for one, _ in self._redactions for place in (one.day, *one.places)}


def _marks_in(unit: str, entry: Entry) -> set[str]:
    """The marks by which a redaction could name `entry`."""
    return {unit, entry_mark(unit, entry), *map(line_mark, entry.text.split("\n"))}


def _entries_in(files: Files, but: Collection[str] = ()) -> list[Entry]:
    return [entry for file in files.values() for entry in file.entries if entry.content not in but]


def _counterparts(entries: Sequence[Entry], others: Sequence[Entry]) -> dict[Entry, Entry]:
    from lume_git.journal.match import successors  # Too slow for each commit.

    return successors(*({"": Document(entries=tuple(some))} for some in (entries, others)))


def _with_rests(files: Files, rests: Iterable[tuple[Entry, Entry | None]]) -> Files:
    return replaced(files, {entry: [rest] if rest else [] for entry, rest in rests})


def _is_marked(entry: Entry, line: str, marks: Collection[str]) -> bool:
    return any(mark in marks for mark in _marks_of_line(entry, line))


def _all_marks(entries: Iterable[Entry]) -> set[str]:
    return {mark for e in entries for line in e.lines for mark in _marks_of_line(e, line)}


def _marks_of_line(entry: Entry, line: str) -> list[str]:
    """Ticking a waived box does not make it another line."""
    indent = line[: len(line) - len(line.lstrip())]
    return [waived_line(entry, form) for form in (line, indent + unticked(line))]


def _let_go(waivers: Iterable[Waiver], unit: str) -> dict[str, WaivedText]:
    """The text of `unit` that `waivers` let go, by the digest of its entry."""
    found: dict[str, WaivedText] = {}
    for waiver in waivers:
        for text in waiver.go:
            if text.unit == unit:
                earlier = found.get(text.entry, text)
                found[text.entry] = text._replace(lines=(*earlier.lines, *text.lines))
        for text in waiver.back:
            if text.unit == unit:
                found.pop(text.entry, None)
    return found
