"""The one function from old and new text to what was lost."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from lume_git.config import AppendMode
from lume_git.journal.blocks import outside_blocks
from lume_git.journal.entries import Document, Entry, Files
from lume_git.journal.formatting import line_key, spaceless
from lume_git.journal.holdings import Holdings, begins_one_of
from lume_git.journal.match import match, placed
from lume_git.journal.place import replaced
from lume_git.text.markdown import MARKER_START

SLIGHT_LINES = 5
_OWN_TITLE = r"# \d{4}-\d\d-\d\d \(\w+day\)"  # lume writes it, and it says no more than the name.
# Comparing lines pairwise is quadratic, so past this many they simply count as gone.
_COMPARED = 200
_NEIGHBOURS = 10
_NO_FILES: Files = {}


class Loss(NamedTuple):
    path: str
    entry: Entry
    missing: tuple[str, ...]  # Empty when an entry that had to stay whole only gained lines.
    reworded: Mapping[str, str]  # Those missing lines that live on in a recognisable form.
    became: Entry | None = None  # What the entry was changed into.
    echoed: tuple[str, ...] = ()  # Its lines that other entries had too.
    waived: tuple[str, ...] = ()  # More lines that went, and were allowed to.
    old: Files = _NO_FILES  # The two versions of its day that were compared.
    new: Files = _NO_FILES

    @property
    def gone(self) -> tuple[str, ...]:
        return tuple(line for line in self.missing if line not in self.reworded)

    @property
    def is_rewording(self) -> bool:
        """Whether each missing line has a new wording, and none of them is a heading."""
        return not self.gone and not any(re.match(r"#+ ", line) for line in self.missing)

    def without(self, lines: Collection[str]) -> "Loss":
        """This loss, where `lines` were allowed to go."""
        missing = tuple(line for line in self.missing if line not in lines)
        waived = (*self.waived, *(line for line in self.missing if line in lines))
        return self._replace(missing=missing, waived=waived)

    def with_entry(self, entry: Entry) -> "Loss":
        """This loss with `entry` in place of its own, such as a copy without a secret."""
        return self._replace(entry=entry, old=replaced(self.old, {self.entry: [entry]}))

    @property
    def line_count(self) -> int:
        return sum(not line.startswith(MARKER_START) for line in self.missing)


def find_losses(old: Files, new: Files, mode: AppendMode) -> list[Loss]:
    """What the files of one day (or one file on its own) held in `old` and lack in `new`."""
    now = Holdings(new.values())
    suspects = {
        entry.content: (path, entry)
        for path, document in old.items()
        for entry in document.parts
        if not now.holds(entry) and not re.fullmatch(_OWN_TITLE, entry.content)
    }
    if not suspects:
        return []
    edit = _Edit(old, new, [entry for _, entry in suspects.values()])
    losses = (edit.loss(path, entry) for path, entry in suspects.values())
    return [x for x in losses if x.missing or (mode == "entries" and edit.has_broken(x.entry))]


def still_lost(losses: Sequence[Loss], files: Files) -> dict[str, tuple[str, ...]]:
    """The lines that `files` lack of the entries of `losses`, by each entry's content.

    All must come from one call of `find_losses`. As there, a line is not back just because an
    untouched entry has it too.
    """
    now = Holdings(files.values())
    entries = [loss.entry for loss in losses if not now.holds(loss.entry)]
    if not entries:
        return {}
    before, anchors = Holdings(losses[0].old.values()), {entry.anchor for entry in entries}
    untouched = (e for e in now.entries if e.content in before.contents and e.anchor not in anchors)
    changed = replaced(files, dict.fromkeys(untouched, ()))
    edit = _Edit({"": Document(entries=tuple(entries))}, changed, entries)
    return {entry.content: edit.missing(entry) for entry in entries}


def is_slight(losses: Sequence[Loss], old: Files) -> bool:
    """Whether `losses` only reword a few lines: no heading goes, nor half of a file."""
    if sum(len(loss.missing) for loss in losses) > SLIGHT_LINES:
        return False
    for path in {loss.path for loss in losses}:
        lost = sum(len(loss.missing) for loss in losses if loss.path == path)
        if lost * 2 >= sum(len(entry.lines) for entry in old[path].guarded):
            return False
    return all(loss.is_rewording for loss in losses)


class _Edit:
    """Follows the lines of entries that did not survive whole into the text that changed."""

    def __init__(self, old: Files, new: Files, suspects: Sequence[Entry]) -> None:
        self._old, self._new = old, new
        before, now = Holdings(old.values()), Holdings(new.values())
        self._before = before
        anchors = {entry.anchor for entry in suspects}
        # A line that an untouched entry merely shares ("- no change") has not survived.
        pool = [e for e in now.entries if e.content not in before.contents or e.anchor in anchors]
        self._pool = Counter(form for e in pool for line in e.lines for form in _forms(line))
        fresh = [_forms(line) for e in pool for line in e.lines if line not in before.lines]
        self._fresh = sorted(form for forms in fresh for form in forms)
        # Without their line breaks, so that a paragraph may be wrapped anew.
        self._fresh_text = "\n".join("".join(forms[n] for forms in fresh) for n in (0, -1))
        self._searches = self._comparisons = _COMPARED

    def loss(self, path: str, entry: Entry) -> Loss:
        missing = self.missing(entry)
        self._comparisons -= len(missing)
        became, reworded = self._successors.get(entry), {}
        if became and missing and self._comparisons >= 0:
            # Entries under one heading are often rows of one pattern, as a heartbeat's are.
            namesakes = self._before.by_anchor.get(entry.anchor, [])[-_NEIGHBOURS:]
            rows = [line for other in namesakes if other is not entry for line in other.worded]
            reworded = _rewordings(entry.worded, became.worded, missing, rows[-_COMPARED:])
        echoed = tuple(line for line in entry.worded if self._holders[line] > 1)
        return Loss(path, entry, missing, reworded, became, echoed, (), self._old, self._new)

    def missing(self, entry: Entry) -> tuple[str, ...]:
        if entry.kind == "record":
            return entry.lines
        needed: Counter[str] = Counter()
        missing = []
        for line in self._outside_blocks.get(entry, entry).worded:
            key = _forms(line)[0]
            needed[key] += 1
            if needed[key] > self._pool[key] and not self._has_grown(key):
                missing.append(line)
        return tuple(missing)

    def has_broken(self, entry: Entry) -> bool:
        """Whether it no longer stands whole, although none of its lines is missing."""
        longer = self._before.beginning_with(entry.content)
        is_outgrown = any(e.anchor == entry.anchor and e.content != entry.content for e in longer)
        if entry.kind == "front" or is_outgrown:  # Readers were shown only the longer copy.
            return False
        own, became = self._outside_blocks.get(entry), self._successors.get(entry)
        if own is None:
            return True
        rest = self._outside_blocks.get(became, became) if became else Entry("", kind="preamble")
        return not Holdings([Document(entries=(rest,))]).holds(own)

    def _has_grown(self, line: str) -> bool:
        if begins_one_of(line, self._fresh):
            return True
        self._searches -= 1
        return self._searches >= 0 and len(line) > 2 and line in self._fresh_text

    @cached_property
    def _successors(self) -> dict[Entry, Entry]:
        pairs = match(placed(self._old), placed(self._new))
        return {old.entry: new.entry for old, new in pairs.items()}

    @cached_property
    def _holders(self) -> Counter[str]:
        """How many of the old entries have each line."""
        return Counter(line for entry in self._before.entries for line in set(entry.worded))

    @cached_property
    def _outside_blocks(self) -> dict[Entry, Entry]:
        return outside_blocks(self._old, self._new)


def _rewordings(
    old: Sequence[str], new: Sequence[str], missing: Sequence[str], rows: Sequence[str]
) -> dict[str, str]:
    """The new wording of each missing line that has one."""
    from lume_git.text.resemblance import new_wording  # Too slow for each commit.

    known = set(old)
    unpaired = [line for line in new if line not in known][:_COMPARED]
    found = {}
    for line in missing:
        at = old.index(line)
        neighbours = (*old[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1], *rows)
        wording = new_wording(line, unpaired, neighbours)
        if wording is not None:
            found[line] = wording
            unpaired.remove(wording)
    return found


def _forms(line: str) -> tuple[str, ...]:
    """The line without its spacing, and what that was before its box was ticked."""
    return tuple(dict.fromkeys((spaceless(line.replace("[X]", "[x]", 1)), line_key(line))))
