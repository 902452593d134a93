"""One entry in two of a day's files, as when a stale copy or a merge meets a fold."""

from collections.abc import Mapping

from lume_git.config import AppendMode
from lume_git.journal.entries import Document, Entry
from lume_git.journal.loss import Holdings, unticked
from lume_git.journal.put_back import began_alike, with_lines_of


def without_doubles(files: Mapping[str, Document], mode: AppendMode) -> dict[str, Document]:
    """`files`, with each entry only in the first that has it. What a later copy has gained joins
    it there, where `mode` lets an entry gain lines."""
    kept: dict[str, list[Entry]] = {}
    for path, document in files.items():
        earlier = Holdings(Document(entries=tuple(entries)) for entries in kept.values())
        own = []
        for entry in document.entries:
            is_double = entry.worded and not entry.is_title and earlier.holds(entry)
            if not is_double and not (mode == "lines" and _joined(entry, kept)):
                own.append(entry)
        kept[path] = own
    return {path: files[path]._replace(entries=tuple(entries)) for path, entries in kept.items()}


def _joined(entry: Entry, kept: Mapping[str, list[Entry]]) -> bool:
    """Add the new lines of `entry` to its other version in `kept`. False if there is none."""
    for entries in kept.values():
        for index, other in enumerate(entries):
            if began_alike(entry, other) or _is_same_preamble(entry, other):
                entries[index] = with_lines_of(other, entry)
                return True
    return False


def _is_same_preamble(one: Entry, other: Entry) -> bool:
    """One of the two may have lost its opening lines."""
    if not one.kind == other.kind == "preamble":
        return False
    lines = {unticked(line) for line in one.worded if not line.startswith("#")}
    return not lines.isdisjoint(map(unticked, other.worded))
