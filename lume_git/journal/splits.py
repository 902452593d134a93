"""Lines that reach a merge on both sides, with a heading between them on one side only.

That happens when a reset has brought text back here, and another clone has cut it in two. The base
lacks the lines, so it cannot say that they have only moved.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product

from lume_git.journal.entries import Entry, Files, replaced
from lume_git.journal.formatting import line_key
from lume_git.journal.holdings import Holdings
from lume_git.journal.rows import Row, rows_in

_Start = tuple[tuple[str, ...], tuple[str, ...]]  # A head, and the keys of the lines below it.
_TOP = Entry("", kind="preamble")


def split_alike(base: Files, first: Files, second: Files) -> tuple[Files, Files]:
    """Both sides, each with the headings that the other has between the same new lines."""
    old = Holdings(base.values())
    return _split(first, _seams(second, old), old), _split(second, _seams(first, old), old)


def _seams(files: Files, base: Holdings) -> dict[_Start, Entry]:
    """The typed entries that have lines, by the entry above and their first line.

    A repeated heading opens another routine report.
    """
    return {
        (
            above.head_lines,
            _keys([*rows_in(above)[_titles(above, base) :], rows_in(entry)[0]]),
        ): entry
        for file in files.values()
        for above, entry in pairwise((_TOP, *file.entries))
        if entry.head_lines == (entry.anchor,) and entry.anchor != above.anchor
        if entry.lines[1:]
    }


def _split(files: Files, seams: Mapping[_Start, Entry], base: Holdings) -> Files:
    """A side that has gained the same heading elsewhere does not get it again."""
    gained = Holdings(files.values()).by_anchor.keys() - base.by_anchor.keys()
    seams = {start: entry for start, entry in seams.items() if entry.anchor not in gained}
    heads = {head for head, _ in seams}
    entries = (e for file in files.values() for e in file.entries if e.head_lines in heads)
    return replaced(files, {entry: list(_parts(entry, seams, base)) for entry in entries})


def _parts(entry: Entry, seams: Mapping[_Start, Entry], base: Holdings) -> Iterator[Entry]:
    """It is cut only where it reads like two entries of the other side, less the heading."""
    rows = rows_in(entry)
    keys, lengths = _keys(rows), sorted({len(start) - 1 for _, start in seams})
    for skipped, length in product(range(_titles(entry, base) + 1), lengths):
        count = skipped + length
        below = seams.get((entry.head_lines, keys[skipped : count + 1]))
        if below and _share_new_lines(keys[count:], _keys(rows_in(below)), base):
            start = len(entry.head) + sum(len(row.text) for row in rows[:count])
            if count or entry.head_lines:  # A heading that lume supplied is no part by itself.
                yield Entry(f"{entry.text[:start]}\n", kind=entry.kind, last=False)
            yield from _parts(Entry(below.head + entry.text[start:], last=entry.last), seams, base)
            return
    yield entry


def _share_new_lines(one: Sequence[str], other: Sequence[str], base: Holdings) -> bool:
    """Whether one begins with all of the other's keys, and `base` lacks any of those."""
    common = one[: len(other)]
    return common == other[: len(one)] and not set(common) <= set(map(line_key, base.lines))


def _titles(entry: Entry, base: Holdings) -> int:
    """1 if it begins a file with a title, which the other side may have begun without."""
    return int(not entry.anchor and entry.content.startswith("# ") and "" not in base.by_anchor)


def _keys(rows: Sequence[Row]) -> tuple[str, ...]:
    return tuple(row.key for row in rows)
