"""Following the lines of an entry from one of its versions to another."""

import re
from collections.abc import Sequence

from lume_git.journal.entries import Entry
from lume_git.journal.formatting import is_ticked, line_key, unticked
from lume_git.text.markdown import has_words, with_newline

_COMPARED = 200  # Looking for grown lines is quadratic, so only so many are tried.


class Row:
    """A line of an entry's body. Its `text` has the blank lines above it, and its ending."""

    def __init__(self, text: str, line: str) -> None:
        self.text, self.line = text, line  # `line` is as `Entry.lines` spells it.
        self.key = line_key(line)

    def says_the_same(self, other: "Row") -> bool:
        return self.key == other.key and is_ticked(self.line) == is_ticked(other.line)

    def grew_from(self, other: "Row") -> bool:
        line, start = unticked(self.line), unticked(other.line)
        is_longer = line.startswith(start) and re.match(r"\W*\s", line[len(start) :]) is not None
        return is_longer and has_words(start)


RowPairs = dict[Row, Row]


def rows_in(entry: Entry) -> list[Row]:
    texts, above = [], ""
    for text in with_newline(entry.text[len(entry.head) :]).split("\n")[:-1]:
        above += f"{text}\n"
        if text.strip():
            texts.append(above)
            above = ""
    return list(map(Row, texts, entry.lines[len(entry.head_lines) :]))


def pair_rows(old: Sequence[Row], new: Sequence[Row]) -> RowPairs:
    """What each of `old` has become in `new`: the same line, in order or moved, or a longer one."""
    old_keys, new_keys = [row.key for row in old], [row.key for row in new]
    if new_keys[: len(old)] == old_keys:  # An append is an append, even of lines like earlier ones.
        return dict(zip(old, new, strict=False))
    from difflib import SequenceMatcher  # Too slow for each `write`.

    pairs: RowPairs = {}
    for start, new_start, size in SequenceMatcher(None, old_keys, new_keys).get_matching_blocks():
        pairs.update(zip(old[start : start + size], new[new_start:], strict=False))
    pairs |= pair_equal_rows(*_unpaired(old, new, pairs))
    return pairs | pair_grown_rows(*_unpaired(old, new, pairs))


def pair_grown_rows(shorter: Sequence[Row], longer: Sequence[Row]) -> RowPairs:
    pairs, waiting = {}, list(longer[:_COMPARED])
    for row in shorter[:_COMPARED]:
        if grown := next((other for other in waiting if other.grew_from(row)), None):
            pairs[row] = grown
            waiting.remove(grown)
    return pairs


def pair_equal_rows(old: Sequence[Row], new: Sequence[Row]) -> RowPairs:
    waiting = _by_key(new)
    return {row: waiting[row.key].pop() for row in old if waiting.get(row.key)}


def pair_additions(first: Sequence[Sequence[Row]], second: Sequence[Sequence[Row]]) -> RowPairs:
    """The lines that both sides have added to one entry. Each side's come as runs of neighbours.

    Two runs that begin apart are two things that happened, even if they end in the same words.
    So a run counts as a copy only from its start, and for as far as the other side has its lines.
    """
    pairs: RowPairs = {}
    first, second = _with_titles_apart(first), _with_titles_apart(second)
    in_first, in_second = ([row for run in side for row in run] for side in (first, second))
    waiting = _by_key(in_second)
    for run in first:
        pairs |= _pair_copied_start(run, waiting)
    copies = set(pairs.values())
    waiting = _by_key([row for row in in_first if row not in pairs])
    for run in second:
        rest = [row for row in run if row not in copies]
        pairs |= {other: row for row, other in _pair_copied_start(rest, waiting).items()}
    return pairs


def pair_copies(first: Sequence[Sequence[Row]], second: Sequence[Sequence[Row]]) -> RowPairs:
    """The lines that two copies of one entry have in common. Either may have the longer version."""
    ones, others = ([row for run in side for row in run] for side in (first, second))
    pairs = pair_rows(ones, others)
    ones, others = _unpaired(ones, others, pairs)
    return pairs | {one: other for other, one in pair_rows(others, ones).items()}


def combined(first: Row, second: Row) -> str:
    """Two versions of a line as one. A longer line beats its beginning, and a tick an open box."""
    if second.grew_from(first):
        first, second = second, first
    elif first.key != second.key and not first.grew_from(second):
        return first.text + second.text  # Each has grown in its own way.
    if is_ticked(second.line) and not is_ticked(first.line):
        return first.text.replace("[ ]", "[x]", 1)
    return first.text


def _unpaired(
    old: Sequence[Row], new: Sequence[Row], pairs: RowPairs
) -> tuple[list[Row], list[Row]]:
    taken = set(pairs.values())
    return [row for row in old if row not in pairs], [row for row in new if row not in taken]


def _with_titles_apart(runs: Sequence[Sequence[Row]]) -> list[Sequence[Row]]:
    """A file's title tells of nothing that happened, so the lines below it start a new run."""
    apart: list[Sequence[Row]] = []
    for run in runs:
        apart += [run[:1], run[1:]] if run and run[0].line.startswith("# ") else [run]
    return apart


def _pair_copied_start(run: Sequence[Row], waiting: dict[str, list[Row]]) -> RowPairs:
    pairs: RowPairs = {}
    for row in run:
        if not waiting.get(row.key):
            break
        pairs[row] = waiting[row.key].pop()
    if len(pairs) < len(run):  # A fence, a marker or a table's border belongs with what follows it.
        frames = [place for place, row in enumerate(pairs) if _is_frame(row)]
        for row in reversed(run[frames[0] : len(pairs)] if frames else ()):
            waiting[row.key].append(pairs.pop(row))
    return pairs


def _is_frame(row: Row) -> bool:
    return row.key.startswith(("```", "~~~", "<!--", "%%")) or not has_words(row.key)


def _by_key(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """In reverse, so that `pop` gives the first."""
    found: dict[str, list[Row]] = {}
    for row in reversed(rows):
        found.setdefault(row.key, []).append(row)
    return found
