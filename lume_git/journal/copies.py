"""Entries that reach a day twice: from the queue, a shard, a stale copy or a merge of one file."""

from collections.abc import Iterable

from lume_git.config import AppendMode
from lume_git.journal.entries import Document, Entry, Files, parse_file, replaced
from lume_git.journal.holdings import Holdings
from lume_git.journal.merge import merge
from lume_git.journal.one_file import copies_apart, noted_copies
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

    Any entry of a shard or of a stale day file may be a copy. Any other is one only if its note
    says so, since a routine report repeats its heading and its lines.
    """
    for path, commit in noted_copies(files):
        files = merge_copies({}, files, path, commit, mode)
    united: dict[str, Document] = {}
    anchors: dict[str, set[str]] = {}  # By path.
    for path, file in in_reading_order(files).items():
        own = {entry.anchor for entry in file.entries if not entry.is_title}
        rivals = {
            other: united[other]
            for other in united
            if not anchors[other].isdisjoint(own) and _may_repeat(files, path, other)
        }
        merged = (
            merge({}, rivals, {path: file}, whole=mode == "entries") if rivals else {path: file}
        )
        united = {other: united[other] for other in united if other not in rivals} | dict(merged)
        anchors[path] = own
    return _without_marked_copies(united, mode)


def merge_copies(base: Files, files: Files, path: str, commit: str, mode: AppendMode) -> Files:
    """`files`, where the noted copies at `path` that grew from `commit` have joined their entries.

    `base` is the day at that commit. Without it, no line goes.
    """
    rest, side = copies_apart(base, files, path, commit)
    if path not in base:
        return merge({path: rest[path]}, rest, side, whole=mode == "entries")
    return merge(base, rest, without_copies(side, mode))


def _without_marked_copies(files: Files, mode: AppendMode) -> Files:
    """Below a checkpoint, single entries may be copies of compressed ones."""
    for path in [path for path, file in files.items() if file.checkpoint and file.entries]:
        held = Holdings(file for other, file in files.items() if other != path)
        copies = [entry for entry in files[path].entries if _is_marked_copy(entry, held)]
        if copies:
            rest = replaced(files, dict.fromkeys(copies, ()))
            files = merge({path: rest[path]}, rest, {path: files[path]}, whole=mode == "entries")
    return files


def _is_marked_copy(entry: Entry, held: Holdings) -> bool:
    """A routine report may repeat another's whole text, but not its id or its minute."""
    if "id" in entry.marker:
        return entry.anchor in held.by_anchor
    return entry.content in held.contents and ("restored" in entry.marker or entry.time is not None)


def _may_repeat(files: Files, path: str, earlier: str) -> bool:
    """Whether the file at `path` may hold copies of the entries at `earlier`, with no note."""
    if not is_day_file(path):
        return True
    if is_day_file(earlier):  # Two day files of the user's own may say the same thing.
        return False
    # A writer who has not seen the day compressed puts its old text over the checkpoint, or below.
    if not files[path].checkpoint:
        return not any(file.checkpoint for file in files.values())
    # One repeated heading may be a routine report. The day's opening, or its first two, is not.
    held, entries = Holdings([files[path]]), [one for one in files[earlier].entries if one.lines]
    if not entries[0].anchor:
        return entries[0].lines[0] in held.lines
    first_two = list(dict.fromkeys(entry.anchor for entry in entries))[:2]
    return len(held.by_anchor.keys() & first_two) == 2
