"""Entries that reach a day twice: from the queue, a shard, a stale copy or a merge of one file."""

from collections.abc import Iterable

from lume_git.config import AppendMode
from lume_git.journal.entries import Document, Entry, Files, parse_file
from lume_git.journal.holdings import Holdings
from lume_git.journal.match import match, placed
from lume_git.journal.merge import merge
from lume_git.journal.place import append, in_reading_order, is_day_file


def with_entries(path: str, text: str, entries: Iterable[Entry], mode: AppendMode) -> str:
    """A file's `text`, followed by `entries`. A copy of one that is there joins that one."""
    file = parse_file(path, text)
    held = Holdings([file])
    new = {entry.content: entry for entry in entries if not held.holds_reformatted(entry)}.values()
    if not any(entry.anchor in held.by_anchor for entry in new):
        return append(text, new)
    arriving = parse_file(path, append("", new))
    return merge({}, {path: file}, {path: arriving}, whole=mode == "entries")[path].text


def without_copies(files: Files, mode: AppendMode) -> Files:
    """`files`, where an entry that several hold is only in the first, with the lines of all.

    Two day files of the user's own may say the same thing, and both stay as they are.
    """
    united: dict[str, Document] = {}
    anchors: dict[str, set[str]] = {}  # By path.
    for path, file in in_reading_order(files).items():
        own = {entry.anchor for entry in file.entries if not entry.is_title}
        rivals = {
            other: united[other]
            for other in united
            if not (anchors[other].isdisjoint(own) or (is_day_file(other) and is_day_file(path)))
        }
        merged = (
            merge({}, rivals, {path: file}, whole=mode == "entries") if rivals else {path: file}
        )
        united = {other: united[other] for other in united if other not in rivals} | dict(merged)
        anchors[path] = own
    return united


def merge_one_file(path: str, base: Document, first: Document, second: Document) -> str:
    """For a caller that cannot see the day's other files.

    What a side lacks may have moved to one of those. If the other side has changed such an entry it
    stays whole, so that `without_copies` can tell later which entry it is.
    """
    old = placed({path: base})
    pairs = [match(old, placed({path: side})) for side in (first, second)]
    lines = [Holdings([side]).lines for side in (first, second)]
    keeping = {}
    for one in old:
        versions = [side[one].entry for side in pairs if one in side]
        body = one.entry.lines[len(one.entry.head_lines) :]
        is_here = bool(body) and any(one not in pairs[n] and lines[n] >= set(body) for n in (0, 1))
        if len(versions) == 1 and versions[0].lines != one.entry.lines and not is_here:
            keeping[one.entry] = one.entry.lines
    merged = merge({path: base}, {path: first}, {path: second}, keeping=keeping)
    return merged.get(path, Document()).text
