"""Putting lost lines back where they stood, and no line that is still there."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from lume_git.config import AppendMode
from lume_git.journal.compose import restored_from, rewritten
from lume_git.journal.entries import Document, Entry
from lume_git.journal.loss import Holdings, Loss, loss_of, unticked
from lume_git.journal.merge import add_entries
from lume_git.journal.successors import Successors
from lume_git.text.markdown import MARKER_START, has_words, rows_of, with_ending_of


def mended(
    files: Mapping[str, Document], home: str, losses: Iterable[Loss], mode: AppendMode
) -> dict[str, str]:
    """The new texts of the files that take `losses` back, in the way that `mode` allows.

    An entry that must stay whole gains no lines, so the lost one is added beside it.
    """
    if mode == "entries":
        whole = (part_of(x.entry, set(x.entry.worded).difference(x.waived)) for x in losses)
        return {home: add_entries(files.get(home, Document()), whole)}
    mending = Mending(files, home)
    for loss in losses:
        mending.put_back(loss)
    return mending.texts()


class Remains:
    """Some entries, to ask which is what is left of a lost one, or a shorter version of it."""

    def __init__(self, entries: Collection[Entry]) -> None:
        self._all = Successors(entries)
        self._restored = Successors(entry for entry in entries if "restored" in entry.marker)

    def of(self, loss: Loss) -> Entry | None:
        lost = loss.entry
        if lost.kind in ("record", "front"):
            return None
        if "id" in lost.marker:
            return self._all.of(lost)
        if loss.became:
            return self._all.of(loss.became) or self._all.of(lost)
        # Any other entry under the same heading is only a neighbour.
        earlier = self._restored.of(lost)
        return earlier if earlier and set(earlier.worded) <= set(lost.worded) else None


class Mending:
    """Some files that take lost lines back. Those of an entry that is gone go into `home`."""

    def __init__(self, files: Mapping[str, Document], home: str) -> None:
        self._files, self._home = {home: Document(), **files}, home
        self._paths = {entry: path for path, file in files.items() for entry in file.entries}
        self._held = Holdings([self._files[home]])
        self.remains = Remains(self._paths)
        self._woven: dict[Entry, Entry] = {}
        self._opening: tuple[Entry, ...] = ()
        self._added: list[Entry] = []

    def put_back(self, loss: Loss, *, note: str = "") -> str | None:
        """Says which file takes the lines; None if it has them. `note` names the losing commit."""
        if remains := self.remains.of(loss):
            before = self._woven.get(remains, remains)
            self._woven[remains] = woven(before, loss.entry, loss.missing)
            return self._paths[remains] if self._woven[remains].text != before.text else None
        part, entries = lost_part(loss), (*self._opening, *self._files[self._home].entries[:1])
        if part.kind == "preamble" and all(entry.kind == "entry" for entry in entries):
            opening = part.text.strip("\r\n") + ("\n\n" if entries else "\n")
            self._opening = (Entry(opening, kind="preamble"),)
            return self._home
        part = restored_from(part, note) if note else part
        if self._held.holds(part):
            return None
        self._added.append(part)
        return self._home

    def texts(self) -> dict[str, str]:
        """Of the files that have changed."""
        texts = {}
        for path, file in self._files.items():
            entries = tuple(self._woven.get(entry, entry) for entry in file.entries)
            if path == self._home:
                text = add_entries(file._replace(entries=self._opening + entries), self._added)
            else:
                text = file._replace(entries=entries).text
            if text != file.text:
                texts[path] = text
        return texts


def began_alike(one: Entry, other: Entry) -> bool:
    """Whether the two are versions of one entry: they have one id, or open with the same lines."""
    if one.kind != other.kind or one.kind not in ("entry", "preamble"):
        return False
    if "id" in one.marker:
        return one.anchor == other.anchor
    opening = 2 if one.anchor or one.content.startswith("# ") else 1
    ours, theirs = (list(map(unticked, entry.worded[:opening])) for entry in (one, other))
    return len(ours) == opening and ours == theirs


def lost_part(loss: Loss) -> Entry:
    """The lost entry, less the lines that live on elsewhere or were allowed to go."""
    return part_of(loss.entry, {*loss.missing, *loss.echoed}.difference(loss.waived))


def woven(remains: Entry, lost: Entry, lines: Sequence[str]) -> Entry:
    """`remains`, with each of `lines` after the line that it followed in `lost`."""
    # A box that was ticked is ticked again where it stands.
    own = set(map(str.strip, lost.lines))
    ticks = {unticked(line): line for line in lines if unticked(line) not in own}
    boxes = {line: ticks.pop(line.strip()) for line in remains.lines if line.strip() in ticks}
    if boxes:
        remains = rewritten(remains, boxes)
        lines = [line for line in lines if line not in boxes.values()]
    old, new, keys = rows_of(lost.text), rows_of(remains.text), _keys(lost)
    wanted, rows = Counter(lines), []
    matcher = SequenceMatcher(None, keys, _keys(remains), autojunk=False)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        gone = [] if action == "equal" else keys[start:end]
        if any(wanted[key] > 0 for key in gone):
            for key, row in zip(gone, old[start:end], strict=True):
                if wanted[key] > 0 or not has_words(key):  # A fence comes back with its code.
                    rows.append(row)
                    wanted[key] -= 1
        rows += new[new_start:new_end]
    return Entry(with_ending_of(remains.text, rows), remains.line, remains.kind, remains.last)


def with_lines_of(entry: Entry, other: Entry) -> Entry:
    """`entry`, with the lines that only its `other` version has."""
    loss = loss_of(other, [Document(entries=(entry,))], "lines")
    return woven(entry, other, loss.missing) if loss else entry


def added_part(entry: Entry, versions: Iterable[Entry]) -> Entry | None:
    """`entry` with only the lines that none of its other `versions` has, if there are any."""
    known = {line for version in versions for line in version.worded}
    added = [line for line in entry.worded if line not in known]
    return part_of(entry, added) if added else None


def part_of(entry: Entry, lines: Collection[str]) -> Entry:
    """`entry` with only `lines` under its heading and marker."""
    if entry.kind in ("record", "front"):
        return entry
    body = entry.worded[1:] if entry.anchor else entry.worded
    others = [line for line in body if line not in lines and not line.startswith(MARKER_START)]
    return rewritten(entry, dict.fromkeys(others)) if others else entry


def _keys(entry: Entry) -> list[str]:
    """Its rows as `Entry.lines` spells them."""
    keys = [row.rstrip() for row in rows_of(entry.text)]
    return [entry.lines[0], *keys[1:]] if entry.anchor else keys
