"""The one gate for text on its way back into the memory: by a merge, a restore or a stale copy.

A waiver is no order to delete. It stops only text that the receiving version lacks, and only when
that text comes from a version that had not seen the waiver.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from lume_git.config import AppendMode
from lume_git.journal.compose import filed, rewritten
from lume_git.journal.entries import Document, Entry, Files, replaced
from lume_git.journal.formatting import unticked
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Place
from lume_git.journal.loss import Loss
from lume_git.journal.redaction import PrivateRedaction
from lume_git.journal.redactor import Redactor
from lume_git.journal.waivers import WaivedText, Waiver, line_marks, waived_line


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
        """
        self.redactor = Redactor(waivers, seen, private)
        self._waivers, self._files_of = waivers, files_of
        self._unseen = [waiver for waiver in waivers if waiver not in (seen or ())]
        self._waived: dict[str, _Waived] = {}  # By unit.
        self._holdings: dict[str, Holdings] = {}

    def text(self, place: Place, text: str) -> str:
        """A file's text, less all that was redacted or waived."""
        document = place.parse(self.redactor.file(place, text))
        return document._replace(entries=tuple(self._unwaived(place.unit, document.entries))).text

    def entries(self, unit: str, entries: Sequence[Entry]) -> list[Entry]:
        """`entries`, less all that was redacted or waived. What they have gained since stays."""
        return self._unwaived(unit, [self.redactor.entry(unit, e, (), entries) for e in entries])

    def loss(
        self, unit: str, loss: Loss, mode: AppendMode, sparing: Collection[str] = ()
    ) -> Loss | None:
        """`loss` without its waived and redacted lines. None if those were all of it.

        No waiver is about the lines in `sparing`.
        """
        rest = self._less_waived(unit, loss, sparing)
        beside = loss.old.get(loss.path, Document()).entries
        entry = self.redactor.entry(unit, loss.entry, (), beside) if rest else loss.entry
        if entry is loss.entry:
            return rest
        from lume_git.journal.find_losses import find_losses  # Too slow for each commit.

        again = find_losses(loss.with_entry(entry).old, self._files_of(unit), mode)
        rest = next((one for one in again if one.entry.content == entry.content), None)
        return self._less_waived(unit, rest, sparing) if rest else None

    def _less_waived(self, unit: str, loss: Loss, sparing: Collection[str]) -> Loss | None:
        if unit not in self._waived:
            # Release 0.1.0 let a waiver be committed ahead of its change, and waived whole entries.
            old = _let_go([waiver for waiver in self._waivers if waiver.wrote is None], unit)
            texts = {**old, **_let_go(self._unseen, unit)}
            lines = {mark for text in texts.values() for mark in text.lines}
            self._waived[unit] = _Waived(old.keys(), texts.keys(), lines)
        whole, waived, marks = self._waived[unit]
        if loss.entry.digest in whole:
            return None
        gone = {line for line in loss.missing if _is_marked(loss.entry, line, marks)}
        rest = loss.without(gone.difference(sparing))
        is_settled = loss.missing or loss.entry.digest in waived
        return None if is_settled and not rest.missing else rest

    def without_waived_lines(self, unit: str, files: Files, base: Files, side: Files) -> Files:
        """`files`, which `side` has added to since `base`, less their waived lines.

        Unlike `text`, it keeps an entry whose remainder the receiving version has.
        """
        entries = _entries_in(files, self._new_namesakes(unit, base, side))
        cut = self._cut_from(unit, base, _successors(base, files))
        return _with_rests(files, self._rests(unit, entries, cut))

    def for_merging(self, unit: str, base: Files, side: Files) -> tuple[Files, Files]:
        """`side` without its waived lines, and `base` without those same lines.

        If the base kept those, they would seem to have moved to any new entry that says the same.
        """
        if not _let_go(self._unseen, unit):
            return base, side
        edits = _successors(base, side)
        entries = _entries_in(side, self._new_namesakes(unit, base, side))
        rests = dict(self._rests(unit, entries, self._cut_from(unit, base, edits)))
        gone = _all_marks(rests) - _all_marks(filter(None, rests.values()))
        cut = {old: _marks_lost(new, rests.get(new, new)) for old, new in edits.items()}
        base = _with_rests(base, self._rests(unit, _entries_in(base), cut, gone))
        return base, _with_rests(side, rests.items())

    def _new_namesakes(self, unit: str, base: Files, side: Files) -> set[str]:
        """The contents of the entries that `side` has written beside a waived one of `base`.

        A waiver names a line by its heading, and a routine report may repeat both.
        """
        from lume_git.journal.match import added_namesakes  # Too slow for each commit.

        waived = {mark for text in _let_go(self._unseen, unit).values() for mark in text.lines}
        elsewhere = waived - _all_marks(_entries_in(base))
        added = added_namesakes(base, side)
        return {entry.content for entry in added if elsewhere.isdisjoint(_all_marks([entry]))}

    def _cut_from(
        self, unit: str, base: Files, edits: Mapping[Entry, Entry]
    ) -> dict[Entry, set[str]]:
        """For each edit of an entry of `base`, the marks that this version has cut from that."""
        received = _successors(base, self._files_of(unit))
        return {edits[old]: _marks_lost(old, new) for old, new in received.items() if old in edits}

    def _unwaived(self, unit: str, entries: Sequence[Entry]) -> list[Entry]:
        """What is left of `entries`. A remainder that the receiving version has is left out too."""
        kept = []
        for entry, rest in self._rests(unit, entries):
            if rest is entry or (rest and not self._held(unit).lines.issuperset(rest.worded)):
                kept.append(rest)
        return kept

    def _rests(
        self,
        unit: str,
        entries: Iterable[Entry],
        cut: Mapping[Entry, set[str]] = {},
        among: set[str] | None = None,
    ) -> Iterator[tuple[Entry, Entry | None]]:
        """Each entry, and itself less the waived lines that the receiving version lacks.

        A line that it has under the same heading goes only from those entries that `cut` it.
        """
        waived = _let_go(self._unseen, unit)
        if not waived:
            yield from ((entry, entry) for entry in entries)
            return
        held = self._held(unit)
        marks = {mark for text in waived.values() for mark in text.lines}
        absent = (marks if among is None else marks & among) - line_marks(held.entries)
        for entry in entries:
            wanted = absent | marks.intersection(cut.get(entry, ()))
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


def _entries_in(files: Files, but: Collection[str] = ()) -> list[Entry]:
    return [entry for file in files.values() for entry in file.entries if entry.content not in but]


def _successors(old: Files, new: Files) -> dict[Entry, Entry]:
    from lume_git.journal.match import successors  # Too slow for each commit.

    return successors(old, new)


def _marks_lost(old: Entry, new: Entry | None) -> set[str]:
    return _all_marks([old]) - _all_marks([new] if new else [])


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
