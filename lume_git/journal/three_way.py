"""Merging two versions of one journal that grew apart on two machines."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from lume_git.config import AppendMode
from lume_git.journal.entries import Document, Entry
from lume_git.journal.loss import Holdings
from lume_git.journal.merge import append
from lume_git.journal.put_back import added_part, began_alike, with_lines_of
from lume_git.text.markdown import rows_of, with_ending_of


def merge_versions(base: Document, theirs: Document, ours: Document, mode: AppendMode) -> str:
    """Their version, with our edits and then our new entries.

    What either side removed is gone from the result. The caller decides whether it may go,
    since that depends on the day's other files.
    """
    our_new, their_new = _beyond(ours.entries, base.entries), _beyond(theirs.entries, base.entries)
    # An entry that we changed is recognised by its anchor.
    edited = {entry.anchor: entry for entry in _beyond(base.entries, ours.entries)}
    removed_there = _removed(base, theirs)
    our_side, written_there, kept = Holdings([ours]), set(their_new), []
    successors = {entry.anchor: entry for entry in reversed(our_new)}
    changed_there = {entry.content for entry in _beyond(base.entries, theirs.entries)}
    for entry in reversed(theirs.entries):  # Of equal entries, it is the last that grows.
        original = edited.get(entry.anchor)
        untouched = original and entry.content == original.content
        rewritten = original and original.content in changed_there and entry in written_there
        if original is None or not (untouched or rewritten):
            kept.append(entry)
            continue
        del edited[entry.anchor]
        mine = successors.get(entry.anchor)
        grew = mine and untouched and entry.last and mine.content.startswith(entry.content)
        if mine and (grew or mode == "lines") and entry.kind != "record":
            our_new.remove(mine)
            text = _weave(original.text, entry.text, mine.text)
            kept.append(Entry(text, entry.line, entry.kind, entry.last))
        elif rewritten and mode == "lines" and entry.kind != "record":
            kept += _added_to(original, entry)
        elif rewritten or our_side.holds(original):
            kept.append(entry)
    kept.reverse()
    if mode == "lines":
        our_new = [part for e in our_new for part in _added_to(removed_there.get(e.anchor), e)]
        arrived = [e for e in their_new if not any(_are_one(e, old) for old in base.entries)]
        _share_openings(kept, arrived, our_new)
    merged = theirs._replace(
        front=_merge_front(base.front, theirs.front, ours.front),
        checkpoint=ours.checkpoint if theirs.checkpoint == base.checkpoint else theirs.checkpoint,
        entries=tuple(kept),
    )
    unsent = _beyond(our_new, their_new)
    if unsent and unsent[-1].last:  # They may have received it, and added to it.
        start = f"{unsent[-1].content}\n"
        unsent = unsent[:-1] if any(e.content.startswith(start) for e in their_new) else unsent
    return append(merged.text, unsent)


def _beyond(entries: Sequence[Entry], others: Sequence[Entry]) -> list[Entry]:
    """Those of `entries` that `others` lack. A third "all quiet" is new beside the first two."""
    spare, extra = Counter(entry.content for entry in others), []
    for entry in entries:
        spare[entry.content] -= 1
        if spare[entry.content] < 0 and entry.lines:
            extra.append(entry)
    return extra


def _removed(base: Document, side: Document) -> dict[str, Entry]:
    """By anchor, the entries of which `side` has no version. They may be in another file now."""
    anchors = {entry.anchor for entry in side.guarded}
    return {entry.anchor: entry for entry in base.entries if entry.anchor not in anchors}


def _added_to(original: Entry | None, entry: Entry) -> list[Entry]:
    """Only the new lines of an entry that the other side has moved or removed, so none doubles."""
    if original is None or entry.kind == "record":
        return [entry]
    added = added_part(entry, [original])
    return [added] if added else []


def _share_openings(kept: list[Entry], their_new: Sequence[Entry], our_new: list[Entry]) -> None:
    """Where both sides have brought in the same entry and then added to it, the two become one."""
    for index, theirs in enumerate(kept):
        ours = next((e for e in our_new if theirs in their_new and _are_one(theirs, e)), None)
        if ours:
            our_new.remove(ours)
            kept[index] = Entry(_united(theirs, ours), kind=theirs.kind, last=theirs.last)


def _united(theirs: Entry, ours: Entry) -> str:
    if ours.kind == "entry":  # Both have had it from one source, perhaps in another order.
        return with_lines_of(theirs, ours).text
    pairs = zip(rows_of(theirs.text), rows_of(ours.text), strict=False)
    shared = "\n".join(row for row, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return _weave(shared, theirs.text, ours.text)


def _are_one(one: Entry, other: Entry) -> bool:
    """A file has only one preamble, whatever each side began it with."""
    return one.kind == other.kind == "preamble" or began_alike(one, other)


def _weave(base: str, theirs: str, ours: str) -> str:
    """Both sides' changes to the lines of `base`. Where both wrote at one place, theirs first."""
    old = rows_of(base)
    (their_gone, their_rows), (our_gone, our_rows) = _edits(old, theirs), _edits(old, ours)
    woven: list[str] = []
    for index in range(len(old) + 1):
        first, second = their_rows.get(index, []), our_rows.get(index, [])
        shorter, longer = sorted((first, second), key=len)
        woven += longer if Counter(shorter) <= Counter(longer) else first + second
        if index not in their_gone and index not in our_gone:
            woven += old[index : index + 1]
    return with_ending_of(theirs, woven)


def _edits(old: list[str], text: str) -> tuple[set[int], dict[int, list[str]]]:
    """Which of the `old` rows `text` lacks, and the rows that it has before each."""
    new = rows_of(text)
    keys = [row.rstrip() for row in old], [row.rstrip() for row in new]
    if keys[1][: len(old)] == keys[0]:  # An append is an append, even of lines like earlier ones.
        return set(), {len(old): new[len(old) :]}
    changes = [op for op in SequenceMatcher(None, *keys).get_opcodes() if op[0] != "equal"]
    gone = {index for _, i, j, _, _ in changes for index in range(i, j)}
    return gone, {i: new[k:m] for _, i, _, k, m in changes}


def _merge_front(base: str, theirs: str, ours: str) -> str:
    """Their front matter, and our keys that it lacks."""
    if ours in (base, ""):
        return theirs
    if theirs in (base, ""):
        return ours
    *rows, closing = rows_of(theirs)
    keys = {row.partition(":")[0] for row in rows}
    wanted = False
    for row in rows_of(ours)[1:-1]:
        if row[:1] not in (" ", "-", ""):
            wanted = row.partition(":")[0] not in keys
        if wanted:
            rows.append(row)
    return "\n".join([*rows, closing, ""])
