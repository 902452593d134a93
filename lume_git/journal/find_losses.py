"""The one function from old and new text to what was lost."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from lume_git.config import AppendMode
from lume_git.journal.blocks import outside_blocks
from lume_git.journal.entries import OWN_TITLE, Document, Entry, Files
from lume_git.journal.formatting import line_key, spaceless
from lume_git.journal.holdings import Holdings, begins_one_of
from lume_git.journal.loss import Loss
from lume_git.journal.match import successors

SLIGHT_LINES = 5
# Comparing lines pairwise is quadratic, so past this many they simply count as gone.
_COMPARED = 200
_NEIGHBOURS = 10


def find_losses(old: Files, new: Files, mode: AppendMode) -> list[Loss]:
    """What the files of one day (or one file on its own) held in `old` and lack in `new`."""
    now = Holdings(new.values())
    suspects = {
        entry.content: (path, entry)
        for path, document in old.items()
        for entry in document.parts
        if not now.holds(entry) and not re.fullmatch(OWN_TITLE, entry.content)
    }
    if not suspects:
        return []
    edit = _Edit(old, new, successors(old, new), now.entries, mode)
    losses = (edit.loss(path, entry) for path, entry in suspects.values())
    return [x for x in losses if x.missing or (mode == "entries" and edit.has_broken(x.entry))]


def still_lost(losses: Sequence[Loss], files: Files) -> dict[str, tuple[str, ...]]:
    """The lines that the entries of `losses` still lack in `files`, by each entry's content.

    A line is not back just because somebody has since written the same words in another entry.
    """
    now = Holdings(files.values())
    losses = [loss for loss in losses if not now.holds(loss.entry)]
    if not losses:
        return {}
    later: dict[Entry, Entry] = {}
    for damaged in {id(loss.new): loss.new for loss in losses}.values():
        later |= successors(damaged, files)
    became = {x.entry: later[x.became] for x in losses if x.became and x.became in later}
    own, before = set(became.values()), Holdings(losses[0].old.values()).contents
    own.update(e for e in now.entries if "restored" in e.marker and e.content not in before)
    homes = [entry for entry in now.entries if entry in own]
    edit = _Edit(losses[0].old, files, became, homes, "lines")
    absent = ((loss, edit.missing(loss.entry)) for loss in losses)
    return {x.entry.content: () if _is_back_but_title(x, lines) else lines for x, lines in absent}


def _is_back_but_title(loss: Loss, absent: Sequence[str]) -> bool:
    """Another clone may since have dropped lume's title, where that stood by itself."""
    return len(loss.missing) > 1 and re.fullmatch(OWN_TITLE, "\n".join(absent)) is not None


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

    def __init__(
        self,
        old: Files,
        new: Files,
        successors: Mapping[Entry, Entry],
        homes: Iterable[Entry],
        mode: AppendMode,
    ) -> None:
        """`homes` are the entries of `new` to which a line may have moved."""
        self._old, self._new, self._successors, self._mode = old, new, successors, mode
        self._before, self._now = Holdings(old.values()), Holdings(new.values())
        self._namesakes: dict[str, Counter[str]] = {}
        # A line that another entry had all along ("- no change") has not moved there.
        had = {became: entry.lines for entry, became in successors.items()}
        changed = [entry for entry in homes if entry.lines != had.get(entry)]
        self._gained: Counter[str] = Counter()
        for entry in changed:
            self._gained.update(_counted(entry.lines) - _counted(had.get(entry, ())))
        # The lines of a noted copy stand twice until it is merged, under either side's heading.
        notes = {entry.marker.get("restored") for entry in self._now.entries}
        copies = (entry for entry in self._before.entries if entry.is_noted_copy)
        if merged := _lines_of(copy for copy in copies if copy.marker["restored"] not in notes):
            self._gained |= merged & _lines_of(self._now.entries)
        fresh = [_forms(x) for e in changed for x in e.lines if x not in self._before.lines]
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
        echoed = tuple(line for line in entry.worded if self._before.line_counts[line] > 1)
        return Loss(path, entry, missing, reworded, became, echoed, (), self._old, self._new)

    def missing(self, entry: Entry) -> tuple[str, ...]:
        if entry.kind == "record":
            return entry.lines
        needed: Counter[str] = Counter()
        kept, missing = _counted(entry.lines) & self._standing(entry), []
        for line in self._outside_blocks.get(entry, entry).worded:
            key = _forms(line)[0]
            needed[key] += 1
            if needed[key] > kept[key] + self._gained[key] and not self._has_grown(key):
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

    def _standing(self, entry: Entry) -> Counter[str]:
        """The lines of what it has become, and of the namesakes that it may have joined."""
        became, anchor = self._successors.get(entry), entry.anchor
        if anchor not in self._namesakes:
            self._namesakes[anchor] = _lines_of(self._now.by_anchor.get(anchor, ()))
        shared = self._namesakes[anchor]
        if became is None:
            return shared
        # Headings repeat, so those are other entries. Where entries must stay whole, though, an
        # edit is a loss anyway, and restoring moves its new lines to a namesake.
        if self._mode == "lines" and entry.head_lines[:1] == (anchor,):
            shared = _counted([anchor]) & shared
        return _counted(became.lines) | shared

    def _has_grown(self, line: str) -> bool:
        if begins_one_of(line, self._fresh):
            return True
        self._searches -= 1
        return self._searches >= 0 and len(line) > 2 and line in self._fresh_text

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


def _lines_of(entries: Iterable[Entry]) -> Counter[str]:
    return _counted(line for entry in entries for line in entry.lines)


def _counted(lines: Iterable[str]) -> Counter[str]:
    return Counter(form for line in lines for form in _forms(line))


def _forms(line: str) -> tuple[str, ...]:
    """The line without its spacing, and what that was before its box was ticked."""
    return tuple(dict.fromkeys((spaceless(line.replace("[X]", "[x]", 1)), line_key(line))))
