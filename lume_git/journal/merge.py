"""The one merge, over all the files of a day or of another unit.

What either side added stands once, and what either side removed is gone. `match` says which entry
is which, and `place` writes the result back into files.
"""

from collections.abc import Collection, Mapping, Sequence

from lume_git.journal.blocks import without_rival_refreshes
from lume_git.journal.entries import Entry, Files
from lume_git.journal.match import match, placed, without_echo
from lume_git.journal.place import file_for, in_reading_order, moved_files, place
from lume_git.journal.rows import (
    Row,
    combined,
    pair_additions,
    pair_copies,
    pair_equal_rows,
    pair_rows,
    rows_in,
)
from lume_git.journal.sides import BASE, SECOND, SIDES, deciding_side, interleaved
from lume_git.text.markdown import has_words, with_newline


class _Entry:
    """One entry, as the base and each side have it."""

    def __init__(self, kept: Collection[str] = ()) -> None:
        self.versions: dict[int, Entry] = {}
        self.paths: dict[int, str] = {}
        self.lines: list[list[_Line]] = []  # By version; empty if the entry is taken whole.
        self.kept = kept

    @property
    def stays_as_in_base(self) -> bool:
        """Whether no side has edited it, and one that lacks it has no say since it is `kept`."""
        if BASE not in self.versions or len({one.lines for one in self.versions.values()}) > 1:
            return False
        is_kept = bool(self.kept) and set(self.kept).issuperset(self.versions[BASE].worded)
        return len(self.versions) == 3 or (len(self.versions) == 2 and is_kept)


class _Line:
    """One line, as the base and each side have it, and the entry in which each has it."""

    def __init__(self) -> None:
        self.rows: dict[int, Row] = {}
        self.homes: dict[int, _Entry] = {}


def merge(
    base: Files,
    first: Files,
    second: Files,
    *,
    keeping: Mapping[Entry, Collection[str]] = {},
    whole: bool = False,
) -> Files:
    """The two sides as one. Where their order matters, `first` comes first, or wins a tool's block.

    `keeping` gives entries of `base`, each with the lines that stay although one side lacks them.
    With `whole`, two copies that `base` lacks become one only if one of them continues the other.
    """
    days = [in_reading_order(files) for files in (base, first, second)]
    days[SECOND] = without_rival_refreshes(*days)
    versions = _follow_entries(days, keeping, whole)
    every = dict.fromkeys(entry for version in versions for entry in version)
    changed = [entry for entry in every if not entry.stays_as_in_base]
    # Where no old entry has changed, no line has moved, and one side's new entry is taken whole.
    if not any(BASE in entry.versions for entry in changed):
        changed = [entry for entry in changed if len(entry.versions) > 1]
    _follow_lines(changed)
    moves = moved_files(days, [entry.paths for entry in every])
    merged = []
    for entry in interleaved(*versions):
        if result := _merged_entry(entry):
            merged.append((file_for(entry.paths, moves), result))
    return place(merged, days, moves)


def _follow_entries(
    days: Sequence[Files], keeping: Mapping[Entry, Collection[str]], whole: bool
) -> list[list[_Entry]]:
    """The entries of the base and of each side, in their order there."""
    base, *sides = versions = list(map(placed, days))
    found = {one: _Entry(keeping.get(one.entry, ())) for one in base}
    edits = [match(base, side) for side in sides]
    for pairs in edits:
        found |= {new: found[old] for old, new in pairs.items()}
    for side, other_edits in zip(sides, reversed(edits), strict=True):
        side[:] = filter(
            None, [x if x in found else without_echo(x, other_edits, whole) for x in side]
        )
    first_added, second_added = ([one for one in side if one not in found] for side in sides)
    copies = match(first_added, second_added, base=base)
    # A copy may have gained the lines that the other side keeps in an entry of their own.
    for side, pairs in zip(sides, (copies, {b: a for a, b in copies.items()}), strict=True):
        side[:] = [x for x in side if x in found or x in pairs or without_echo(x, pairs, whole)]
    found |= {one: _Entry() for one in (*first_added, *second_added)}
    for one, other in copies.items():
        shorter, longer = sorted((one.entry.content, other.entry.content), key=len)
        if longer.startswith(shorter) or not whole:
            found[other] = found[one]
    for number, version in enumerate(versions):
        for one in version:
            found[one].versions[number], found[one].paths[number] = one.entry, one.path
    return [[found[one] for one in version] for version in versions]


def _follow_lines(entries: Sequence[_Entry]) -> None:
    """Give each entry its `lines`."""
    rows = {
        entry: [rows_in(entry.versions[n]) if n in entry.versions else [] for n in range(3)]
        for entry in entries
    }
    found = {row: _Line() for entry in entries for row in rows[entry][BASE]}
    for side in SIDES:
        pairs: dict[Row, Row] = {}
        strays: list[Row] = []
        for entry in entries:
            pairs |= pair_rows(rows[entry][BASE], rows[entry][side])
            gone = (row for row in rows[entry][BASE] if row not in pairs)
            strays += [row for row in gone if has_words(row.line) and row.line not in entry.kept]
        # A heading that is added or removed moves lines to another entry.
        taken = set(pairs.values())
        added = [row for entry in entries for row in rows[entry][side] if row not in taken]
        pairs |= pair_equal_rows(strays, added)
        found |= {new: found[old] for old, new in pairs.items()}
    for entry in entries:
        gaps = {line for version in entry.versions.values() for line in version.after_gaps}
        first, second = (_runs_of_new(rows[entry][side], found, gaps) for side in SIDES)
        if first and second:
            pair = pair_copies if _are_copies(entry) else pair_additions
            for one, other in pair(first, second).items():
                found[one] = found[other] = _Line()
        entry.lines = [[], [], []]
        for number, version in enumerate(rows[entry]):
            for row in version:
                line = found.get(row) or _Line()
                line.rows[number], line.homes[number] = row, entry
                entry.lines[number].append(line)


def _runs_of_new(
    rows: Sequence[Row], known: Collection[Row], after_gaps: Collection[str]
) -> list[list[Row]]:
    """A waived line ends a run as a known one does, since both sides once had it."""
    runs: list[list[Row]] = [[]]
    for row in rows:
        if row in known or row.line in after_gaps:
            runs.append([])
        if row not in known:
            runs[-1].append(row)
    return list(filter(None, runs))


def _are_copies(entry: _Entry) -> bool:
    """Whether both sides added it, other than as the opening of a file that both began."""
    is_opening = all(one.kind == "preamble" for one in entry.versions.values())
    return BASE not in entry.versions and not (is_opening and len(set(entry.paths.values())) == 1)


def _merged_entry(entry: _Entry) -> Entry | None:
    """None if nothing is left of it."""
    sides = [entry.versions[side] for side in SIDES if side in entry.versions]
    if entry.lines:
        head = with_newline(_merged_head(entry))
        base, first, second = entry.lines
        if SECOND in entry.versions and entry.versions[SECOND].is_title:
            first, second = second, first  # A lone title stays at the top.
        body = "".join(_merged_line(line, entry) for line in interleaved(base, first, second))
    else:
        texts = {number: one.text.rstrip() for number, one in entry.versions.items()}
        chosen = entry.versions[deciding_side(texts)]
        head, body = chosen.head, chosen.text[len(chosen.head) :]
    if BASE in entry.versions and len(sides) == 1:
        is_renamed = sides[0].head_lines != entry.versions[BASE].head_lines
        if not (has_words(body) or is_renamed or entry.kept):
            return None
    # A side that has another entry after this one says how the two are spaced.
    model, text = min(sides, key=lambda one: one.last), head + body
    if model.text.rstrip() == text.rstrip():
        return model
    kind = "entry" if head else "preamble" if model.kind == "entry" else model.kind
    ending = model.text[len(model.text.rstrip("\r\n")) :]
    return Entry(text.rstrip("\r\n") + ending, kind=kind, last=model.last) if text else None


def _merged_head(entry: _Entry) -> str:
    """An edit of the heading counts before a new letter or note."""
    lines = {number: one.head_lines for number, one in entry.versions.items()}
    heads = {number: one.head for number, one in entry.versions.items()}
    if BASE not in lines:  # One copy may have come back without its heading.
        return heads[max(lines, key=lambda side: len(lines[side]))]
    return heads[deciding_side(lines) if len(set(lines.values())) > 1 else deciding_side(heads)]


def _merged_line(line: _Line, entry: _Entry) -> str:
    """Empty if it is gone, or stands in another entry now."""
    if line.homes[deciding_side(line.homes)] is not entry:
        return ""
    old, sides = line.rows.get(BASE), [line.rows[side] for side in SIDES if side in line.rows]
    # A fence comes back with its code.
    is_kept = old and entry.kept and (old.line in entry.kept or not has_words(old.line))
    changed = [row for row in sides if old is None or is_kept or not row.says_the_same(old)]
    if changed:
        return combined(*changed) if len(changed) == 2 else changed[0].text
    if len(sides) == 1:
        return ""
    return line.rows[deciding_side({number: row.text for number, row in line.rows.items()})].text
