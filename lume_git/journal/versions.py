"""Merging two versions of one journal that grew apart on two machines."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from lume_git.journal.entries import Document, Entry
from lume_git.journal.loss import Holdings
from lume_git.journal.merge import add_entries


def merge_versions(base: Document, theirs: Document, ours: Document, mode: str) -> str:
    """Their version, with our edits and then our new entries.

    What either side removed is gone from the result. The caller decides whether it may go,
    since that depends on the day's other files.
    """
    before, our_side = Holdings([base]), Holdings([ours])
    our_new = [entry for entry in ours.entries if entry.content not in before.contents]
    # An entry that we changed is recognised by its anchor, if that leaves no doubt.
    edited = {e.anchor: e for e in base.entries if e.lines and e.content not in our_side.contents}
    kept = []
    for entry in theirs.entries:
        original = edited.get(entry.anchor)
        untouched = entry.content in before.contents
        if original is None or (untouched and entry.content in our_side.contents):
            kept.append(entry)
            continue
        mine = next((e for e in our_new if e.anchor == entry.anchor), None)
        if mine and mode == "lines" and entry.kind != "record":
            del edited[entry.anchor]
            our_new.remove(mine)
            text = _weave(original.text, entry.text, mine.text)
            kept.append(Entry(text, entry.line, entry.kind, entry.last))
        elif not untouched or our_side.holds(original):
            kept.append(entry)
    if mode == "lines" and "" not in before.by_anchor:
        _share_preamble(kept, our_new)
    merged = theirs._replace(
        front=_merge_front(base.front, theirs.front, ours.front),
        checkpoint=ours.checkpoint if theirs.checkpoint == base.checkpoint else theirs.checkpoint,
        entries=tuple(kept),
    )
    return add_entries(merged, our_new)


def _share_preamble(kept: list[Entry], our_new: list[Entry]) -> None:
    """Both sides began the file: their two openings become one."""
    if kept and our_new and kept[0].kind == our_new[0].kind == "preamble":
        text = _weave("", kept[0].text, our_new.pop(0).text)
        kept[0] = Entry(text, kind="preamble", last=kept[0].last)


def _weave(base: str, theirs: str, ours: str) -> str:
    """Every line of both, except old lines in whose place the other side has written."""
    if theirs.rstrip() == base.rstrip():
        return ours.rstrip("\r\n") + (theirs[len(theirs.rstrip("\r\n")) :] or "\n")
    old, a, b = set(_rows(base)), _rows(theirs), _rows(ours)
    woven: list[str] = []
    for action, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes():
        if action == "replace":
            woven += [row for row in (*a[i:j], *b[k:m]) if row not in old or not row.strip()]
        else:
            woven += a[i:j] or b[k:m]
    return "\n".join(woven) + (theirs[len(theirs.rstrip("\r\n")) :] or "\n")


def _rows(text: str) -> Sequence[str]:
    return text.rstrip("\r\n").split("\n")


def _merge_front(base: str, theirs: str, ours: str) -> str:
    """Their front matter, and our keys that it lacks."""
    if ours in (base, ""):
        return theirs
    if theirs in (base, ""):
        return ours
    *rows, closing = _rows(theirs)
    keys = {row.partition(":")[0] for row in rows}
    wanted = False
    for row in _rows(ours)[1:-1]:
        if row[:1] not in (" ", "-", ""):
            wanted = row.partition(":")[0] not in keys
        if wanted:
            rows.append(row)
    return "\n".join([*rows, closing, ""])
