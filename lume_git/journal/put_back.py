"""Putting lost lines back where they stood, and no line that is still there."""

from collections import Counter
from collections.abc import Collection, Sequence

from lume_git.config import AppendMode
from lume_git.journal.compose import restored_from, rewritten
from lume_git.journal.entries import Entry, Files, replaced
from lume_git.journal.formatting import is_ticked, unformatted
from lume_git.journal.loss import Loss
from lume_git.journal.merge import merge
from lume_git.journal.rows import pair_grown_rows, rows_in
from lume_git.text.markdown import has_words, with_newline


def put_back(losses: Sequence[Loss], mode: AppendMode, *, note: str = "") -> Files:
    """The damaged day, with the lines of `losses` back in it.

    All must come from one call of `find_losses`. An entry that comes back whole is marked
    with `note`, the commit that lost it.
    """
    old, new = losses[0].old, losses[0].new
    keeping: dict[Entry, Collection[str]] = {}
    in_old: dict[Entry, list[Entry]] = {}
    in_new: dict[Entry, list[Entry]] = {}
    boxes: dict[str, str] = {}  # Ticked lines, by their open form in another entry.
    for loss in losses:
        entry, became = loss.entry, loss.became
        boxes |= loss.moved_boxes
        returning = entry.lines if mode == "entries" else (*loss.missing, *loss.echoed)
        keeping[entry] = set(returning).difference(loss.waived, loss.moved_boxes.values())
        lost_head = set(entry.head_lines).intersection(loss.missing)
        if became is None:
            in_old[entry] = [restored_from(entry, note) if note else entry]
        elif mode == "entries" or unformatted(became.content) == unformatted(entry.content):
            in_new[became] = [_without_lines(entry, loss.waived)]
            in_old[entry] = [entry, *_added_by_edit(entry, became)]
        elif lost_head and set(became.head_lines) <= set(entry.head_lines):
            in_new[became] = _under_head(entry, became)
        elif lost_head:  # It has another heading now, and keeps that too.
            in_old[entry] = [Entry(entry.head), entry]
        else:
            in_new[became] = [_uncut(became, loss)]
    # To the merge, front matter that the base lacks is an addition, and so it stays.
    fronts = {loss.path for loss in losses if loss.entry.kind == "front"}
    base = {path: file._replace(front="") if path in fronts else file for path, file in old.items()}
    new = replaced(new, in_new)
    homes = (e for file in new.values() for e in file.entries if boxes.keys() & e.lines)
    new = replaced(new, {home: [rewritten(home, boxes)] for home in homes})
    return merge(base, replaced(old, in_old), new, keeping=keeping, whole=mode == "entries")


def _under_head(entry: Entry, edited: Entry) -> list[Entry]:
    """`edited`, with the head of `entry` again. The file's title stays above that."""
    body, rows = edited.text[len(edited.head) :], rows_in(edited)
    if edited.head or not rows or not rows[0].line.startswith("# ") or rows[0].line in entry.lines:
        return [Entry(entry.head + body, last=edited.last)]
    title = Entry(f"{rows[0].text}\n", kind="preamble", last=False)
    return [title, Entry(entry.head + body[len(rows[0].text) :], last=edited.last)]


def _without_lines(entry: Entry, lines: Collection[str]) -> Entry:
    """`entry`, less those of `lines` that are in its body."""
    gone = set(lines).difference(entry.head_lines)
    return rewritten(entry, dict.fromkeys(gone)) if gone else entry


def _uncut(edited: Entry, loss: Loss) -> Entry:
    """`edited`, where a line that is only the beginning of a lost one is whole again."""
    lost = [row for row in rows_in(loss.entry) if row.line in loss.missing]
    old = set(loss.entry.lines)
    new = [row for row in rows_in(edited) if row.line not in old and not is_ticked(row.line)]
    cut = {short.line: whole.line for short, whole in pair_grown_rows(new, lost).items()}
    return rewritten(edited, cut) if cut else edited


def _added_by_edit(entry: Entry, edited: Entry) -> list[Entry]:
    """Beside an entry that must stay whole, an edit's new lines are an entry of their own."""
    known, added = Counter(map(unformatted, entry.lines)), ""
    for row in rows_in(edited):
        known[unformatted(row.line)] -= 1
        added += row.text if known[unformatted(row.line)] < 0 else ""
    is_renamed = any(unformatted(line) not in known for line in edited.head_lines)
    if not (is_renamed or has_words(added)):
        return []
    return [Entry(with_newline(edited.head) + added, kind=edited.kind)]
