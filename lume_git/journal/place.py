"""Writing entries into the files of their day."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from lume_git.journal.compose import filed
from lume_git.journal.entries import OWN_KEYS, Document, Entry, Files, parse, parse_file
from lume_git.journal.sides import BASE, SIDES, deciding_side, interleaved
from lume_git.text.markdown import rows_of, with_newline

# An entry moves from its shard to its day's file, and from there to the raw text of a checkpoint.
_RAW, _DAY, _SHARD = range(3)


def in_reading_order(files: Files) -> Files:
    return {path: files[path] for path in sorted(files, key=_rank)}


def is_day_file(path: str) -> bool:
    return _rank(path)[0] == _DAY


def moved_files(days: Sequence[Files], paths: Sequence[Mapping[int, str]]) -> dict[str, str]:
    """The new path of each file that a side has moved, going by the `paths` of each entry.

    A shard never counts as moved, since its session may add to it after it was folded.
    """
    moves: dict[str, str] = {}
    for known in paths:
        old = known.get(BASE)
        if old is not None and old not in moves and _rank(old)[0] != _SHARD:
            new = [known[side] for side in SIDES if side in known and old not in days[side]]
            moves |= {old: min(new, key=_rank)} if new else {}
    return moves


def file_for(paths: Mapping[int, str], moves: Mapping[str, str]) -> str:
    """The file for an entry at `paths`. If both sides moved it, the later stage wins."""
    sides = [paths[side] for side in SIDES if side in paths]
    moved = [path for path in sides if path != paths.get(BASE)]
    return min((moves.get(path, path) for path in moved or sides), key=_rank)


def place(
    entries: Iterable[tuple[str, Entry]], days: Sequence[Files], moves: Mapping[str, str]
) -> Files:
    """The files that hold `entries`, each with the front matter and checkpoint of both sides."""
    by_path: dict[str, list[Entry]] = {}
    for path, entry in entries:
        by_path.setdefault(path, []).append(entry)
    # Where a file has moved onto another, the one that was there keeps its opening.
    days = [{moves.get(path, path): files[path] for path in files} | dict(files) for files in days]
    placed = {}
    for path in sorted({*by_path, *(path for side in SIDES for path in days[side])} - set(moves)):
        versions = [files.get(path, Document()) for files in days]
        text = _file_text(versions, by_path.get(path, []))
        is_removed = path in days[BASE] and any(path not in days[side] for side in SIDES)
        if text.strip("\ufeff") or not (is_removed or _rank(path)[0] == _SHARD):
            # A file that equals one side's keeps that side's exact bytes.
            same = (versions[n] for n in SIDES if versions[n].text.rstrip() == text.rstrip())
            placed[path] = next(same, None) or parse_file(path, text)
    return placed


def renamed(files: Files, paths: Mapping[str, str]) -> Files:
    """`files` under other paths. Those that get one path are joined, in their reading order."""
    result: dict[str, Document] = {}
    for path, file in in_reading_order(files).items():
        if first := result.get(paths.get(path, path)):
            file = first._replace(entries=first.entries + file.entries)
        result[paths.get(path, path)] = file
    return result


def edits_between(old: Files, new: Files) -> dict[str, str | None]:
    """The text of each file that differs; None for one that is gone."""
    texts = {path: new[path].text if path in new else None for path in (*old, *new)}
    return {path: text for path, text in texts.items() if path not in old or text != old[path].text}


def append(text: str, entries: Iterable[Entry]) -> str:
    """`text` and then `entries`, a blank line apart. Text with no heading gets one."""
    pieces = [text] if text else []
    for entry in entries:
        gap = _gap(pieces[-1], entry) if pieces else ""
        pieces.append(gap + _headed(entry, is_first=not pieces).text.rstrip("\r\n") + "\n")
    return "".join(pieces)


def lettered(present: Sequence[Entry], added: Sequence[Entry]) -> list[Entry]:
    """`added`, where those that share their minute with another are `14:05a`, `14:05b`."""
    before = [entry.timed for entry in present if entry.timed]
    taken = {(clock, letter or "a") for clock, letter, _ in before}
    sharing = Counter(entry.timed[0] for entry in (*present, *added) if entry.timed)
    counters = {clock: count() for clock in sharing}
    result = []
    for entry in added:
        if entry.timed and sharing[entry.timed[0]] > 1:
            clock, _, title = entry.timed
            letter = next(x for x in map(_letter, counters[clock]) if (clock, x) not in taken)
            rest = entry.text.partition("\n")[2]
            entry = Entry(f"## {clock}{letter} — {title}\n{rest}")
        result.append(entry)
    return result


def _file_text(versions: Sequence[Document], entries: Sequence[Entry]) -> str:
    bom = versions[deciding_side(dict(enumerate(one.bom for one in versions)))].bom
    checkpoints = dict(enumerate(one.checkpoint for one in versions))
    is_expanded = checkpoints[BASE] and not all(checkpoints.values())
    checkpoint = "" if is_expanded else checkpoints[deciding_side(checkpoints)]
    front, overruled = _merged_front([one.front for one in versions])
    entries = [*entries, *overruled]
    if opening := next((entry for entry in entries if entry.kind == "preamble"), None):
        entries = [opening, *(entry for entry in entries if entry is not opening)]
    pieces = [with_newline(front), with_newline(checkpoint)] if entries else [front, checkpoint]
    for number, entry in enumerate(entries):
        if number and entries[number - 1].last:
            pieces.append(_gap(pieces[-1], entry))
        if entry.kind != "preamble" or entry.lines or not number:
            pieces.append(_headed(entry, is_first=not number).text)
    if entries and not entries[-1].last:
        pieces[-1] = re.sub(r"(?<=\n)(?:\r?\n)+\Z", "", pieces[-1])
    return bom + "".join(pieces)


def _merged_front(fronts: Sequence[str]) -> tuple[str, list[Entry]]:
    """Merged key by key. Where both sides set one key, the second value is kept as an entry."""
    if len(set(fronts)) < 3:
        return fronts[deciding_side(dict(enumerate(fronts)))], []
    blocks = list(map(_blocks_by_key, fronts))
    rows, overruled = [], []
    for key in interleaved(*map(list, blocks)):
        values = {number: block.get(key, "") for number, block in enumerate(blocks)}
        changed = list(dict.fromkeys(values[n] for n in SIDES if values[n] != values[BASE]))
        value, *others = list(filter(None, changed)) or changed or [values[BASE]]
        rows.append(value)
        overruled += [Entry(other, kind="preamble") for other in others if key not in OWN_KEYS]
    return f"---\n{''.join(rows)}---\n", [filed(entry, None) for entry in overruled]


def _blocks_by_key(front: str) -> dict[str, str]:
    """Each key's line, with the lines that continue it."""
    blocks: dict[str, str] = {}
    key = ""
    for row in rows_of(front)[1:-1]:
        if row[:1] not in (" ", "-", "\r", ""):
            key = "".join(row.partition(":")[:2])
        blocks[key] = f"{blocks.get(key, '')}{row}\n"
    return blocks


def _headed(entry: Entry, *, is_first: bool) -> Entry:
    """Only a file's first text may have no heading, and it must not turn into front matter."""
    if entry.kind in ("entry", "record") or (is_first and parse(entry.text)[:3] == Document()[:3]):
        return entry
    return filed(entry, None)


def _gap(above: str, entry: Entry) -> str:
    ending = above[-3:].replace("\r\n", "\n")
    newline = "" if ending.endswith("\n") else "\n"
    return newline if entry.kind == "record" or ending.endswith("\n\n") else f"{newline}\n"


def _rank(path: str) -> tuple[int, str]:
    if re.search(r"(?:^|/)archive/raw/[^/]+$", path):
        return _RAW, path
    return _SHARD if re.search(r"(?:^|/)shards/\d{4}-\d\d-\d\d", path) else _DAY, path


def _letter(index: int) -> str:
    """a, b, … z, aa, ab, …; a heading has room for three."""
    more, last = divmod(index, 26)
    return ((_letter(more - 1) if more else "") + chr(ord("a") + last))[-3:]
