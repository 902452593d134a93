"""Lines that reach a merge on both sides, with a heading between them on one side only.

That happens when a reset has brought text back here, and another clone has cut it in two. The base
lacks the lines, so it cannot say that they have only moved.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from lume_git.journal.entries import Entry, Files, replaced
from lume_git.journal.holdings import Holdings
from lume_git.journal.rows import rows_in

# Where a heading stands: under which head, below which line of that entry, and above which line.
_Seam = tuple[tuple[str, ...], str, str]
_TOP = Entry("", kind="preamble")


def split_alike(base: Files, first: Files, second: Files) -> tuple[Files, Files]:
    """Both sides, each with the headings that the other has between the same new lines."""
    old = Holdings(base.values())
    return _split(first, _seams(second, old)), _split(second, _seams(first, old))


def _seams(files: Files, base: Holdings) -> dict[_Seam, str]:
    """The typed headings above new lines. A repeated heading opens another routine report."""
    seams = {}
    for file in files.values():
        for above, entry in pairwise((_TOP, *file.entries)):
            is_typed = entry.head_lines == (entry.anchor,) and entry.anchor != above.anchor
            if is_typed and entry.lines[1:] and entry.lines[1] not in base.lines:
                last = "".join(row.key for row in rows_in(above)[-1:])
                seams[above.head_lines, last, rows_in(entry)[0].key] = entry.head
    return seams


def _split(files: Files, seams: Mapping[_Seam, str]) -> Files:
    entries = (entry for file in files.values() for entry in file.entries if seams)
    return replaced(files, {entry: list(_parts(entry, seams)) for entry in entries})


def _parts(entry: Entry, seams: Mapping[_Seam, str]) -> Iterator[Entry]:
    last, start = "", len(entry.head)
    for row in rows_in(entry):
        if heading := seams.get((entry.head_lines, last, row.key)):
            if start:
                yield Entry(f"{entry.text[:start]}\n", kind=entry.kind, last=False)
            yield from _parts(Entry(heading + entry.text[start:], last=entry.last), seams)
            return
        last, start = row.key, start + len(row.text)
    yield entry
