"""Merging one file without sight of the day's others, and finishing that merge later.

An entry that one side lacks may have moved to another file, as when its day was compressed. If the
other side has edited it, the edit stays where it is, noted as a copy. The note names the entry that
it grew from, so the later merge has the same base that a sync would have had.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from lume_git.journal.compose import filed, restored_from, rewritten
from lume_git.journal.entries import COPY_NOTE, Document, Entry, Files, replaced
from lume_git.journal.markers import format_marker
from lume_git.journal.match import Pairs, Placed, match, placed
from lume_git.journal.merge import merge


class Fork(NamedTuple):
    """A commit that both sides grew from, and the file as it has it."""

    commit: str = ""
    file: Document = Document()


_NO_FORK = Fork()


class _Origin(NamedTuple):
    """What a copy grew from: a commit, and an entry's number in its file. Empty if unknown."""

    commit: str = ""
    number: str = ""

    @classmethod
    def of(cls, copy: Entry) -> "_Origin":
        return cls(*copy.marker["restored"].split(":")[1:3])

    def noted(self, entry: Entry) -> Entry:
        headed = filed(entry, None) if entry.kind == "preamble" else entry
        return restored_from(headed, ":".join(filter(None, (COPY_NOTE, *self))))


def merge_one_file(path: str, days: Sequence[Files], fork: Fork = _NO_FORK) -> str:
    """The text at `path`. `days` are the base and both sides, with such files as are known."""
    old, *sides = map(placed, days)
    own = [one for one in old if one.path == path]
    origins = _origins(fork, path, own)
    # A copy that another clone's pull has left stands for its entry.
    copies = [_copied(path, own, side) for side in sides]
    pairs = [match(old, side) | copied for side, copied in zip(sides, copies, strict=True)]
    instead: dict[Entry, list[Entry]] = {}
    for editing, moving in ((0, 1), (1, 0)):
        added = set(sides[editing]).difference(pairs[editing].values())
        gone = set(_gone_from(path, own, sides[moving], pairs[moving]))
        for one, edited in pairs[editing].items():
            if edited.path != path or edited.entry.lines == one.entry.lines:
                continue
            if one in gone:
                for part in _parts_of(one, edited, sides[editing], added):
                    instead[part] = [origins.get(one, _Origin()).noted(part)]
                # To the merge, the entry is as it was, and its copy is an addition.
                instead[edited.entry].insert(0, one.entry)
            elif copy := copies[moving].get(one):  # A new heading must not cost it the note.
                instead[edited.entry] = [_Origin.of(copy.entry).noted(edited.entry)]
    merged = merge(*(replaced({path: files[path]}, instead) for files in days))
    return merged.get(path, Document()).text


def noted_copies(files: Files) -> list[tuple[str, str]]:
    """Each path that has some, with each commit that they grew from."""
    entries = ((path, entry) for path, file in files.items() for entry in file.entries)
    return sorted({(path, _Origin.of(one).commit) for path, one in entries if one.is_noted_copy})


def copies_apart(base: Files, files: Files, path: str, commit: str) -> tuple[Files, Files]:
    """`files` without the copies at `path` that grew from `commit`, and the side they came from.

    `base` is the day at that commit. Without it, that side is only their file.
    """
    noted = (entry for entry in files[path].entries if entry.is_noted_copy)
    copies = [copy for copy in noted if _Origin.of(copy).commit == commit]
    rest = replaced(files, dict.fromkeys(copies, ()))
    if path not in base:
        return rest, replaced({path: files[path]}, {one: [_without_note(one)] for one in copies})
    edits = _edits(base[path], copies)
    entries = [new for old in (*base[path].entries, None) for new in edits.get(old, [old]) if new]
    return rest, {**base, path: base[path]._replace(entries=tuple(entries))}


def _origins(fork: Fork, path: str, base: Sequence[Placed]) -> dict[Placed, _Origin]:
    numbers = {one: str(number) for number, one in enumerate(placed({path: fork.file}), 1)}
    pairs = match(list(numbers), base)
    return {new: _Origin(fork.commit[:12], numbers[one]) for one, new in pairs.items()}


def _copied(path: str, old: Sequence[Placed], side: Sequence[Placed]) -> Pairs:
    pairs = match(old, [one for one in side if one.path == path])
    return {one: copy for one, copy in pairs.items() if copy.entry.is_noted_copy}


def _gone_from(
    path: str, old: Sequence[Placed], side: Sequence[Placed], pairs: Pairs
) -> Iterator[Placed]:
    """Those of `old` that `side` may have moved to another file, whole or in part."""
    here = {line for one in side if one.path == path for line in one.body}
    elsewhere = {line for one in side if one.path != path for line in one.body}
    for one in old:
        if now := pairs.get(one):
            is_there = now.path == path and elsewhere.isdisjoint(set(one.body) - set(now.body))
        else:  # It may only have lost its heading.
            is_there = bool(one.body) and here.issuperset(one.body)
        if not is_there:
            yield one


def _parts_of(
    one: Placed, edited: Placed, side: Sequence[Placed], added: Collection[Placed]
) -> list[Entry]:
    """`edited`, and the entries beside it that a new heading has cut out of `one`."""
    strays = Counter(one.body) - Counter(edited.body)
    parts, place = [edited.entry], side.index(edited)
    for neighbours in (side[place + 1 :], reversed(side[:place])):
        for neighbour in takewhile(added.__contains__, neighbours):
            if strays & Counter(neighbour.body):
                strays -= Counter(neighbour.body)
                parts.append(neighbour.entry)
    return parts


def _edits(base: Document, copies: Sequence[Entry]) -> dict[Entry | None, list[Entry]]:
    """The copies as they were before their notes, by the entry of `base` that they grew from."""
    numbered = {str(number): entry for number, entry in enumerate(base.entries, 1)}
    edits: dict[Entry | None, list[Entry]] = {}
    for copy in copies:
        old = numbered.get(_Origin.of(copy).number)
        if old and old.head_lines == copy.head_lines:
            entry = Entry(old.head + copy.text[len(copy.head) :], kind=old.kind, last=copy.last)
        else:
            entry = _without_note(copy)
        edits.setdefault(old, []).append(entry)
    return edits


def _without_note(copy: Entry) -> Entry:
    return rewritten(copy, {format_marker({"restored": copy.marker["restored"]}): None})
