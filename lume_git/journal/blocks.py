"""The blocks that another tool keeps between its markers. An entry by `write` holds none."""

from lume_git.journal.entries import Entry, Files, parse
from lume_git.journal.formatting import line_key
from lume_git.text.markdown import MARKER_START
from lume_git.text.marked_blocks import marked_blocks


def outside_blocks(old: Files, new: Files) -> dict[Entry, Entry]:
    """The entries of both versions that have a block which `new` still keeps, each without it."""
    names = {name for file in new.values() for name, _ in marked_blocks(file.text)}
    found = {}
    for file in (*old.values(), *new.values()) if names else ():
        marked = {n for name, block in marked_blocks(file.text) if name in names for n in block}
        number = (file.front + file.checkpoint).count("\n")
        for entry in file.entries:
            rows = entry.text.split("\n")
            own = [row for n, row in enumerate(rows, number) if n not in marked]
            if own != rows and "id" not in entry.marker:
                kind = "preamble" if number in marked else entry.kind
                found[entry] = Entry("\n".join(own), entry.line, kind, entry.last)
            number += len(rows) - 1
    return found


def without_rival_refreshes(base: Files, first: Files, second: Files) -> Files:
    """`second`, with the base's text in each block where both sides have replaced lines.

    The tool made each result afresh, so a mixture of the two would be wrong.
    """
    result = dict(second)
    for name, olds in _blocks(base).items():
        ones, others = _blocks(first).get(name, []), _blocks(second).get(name, [])
        if not len(olds) == len(ones) == len(others):
            continue
        for (_, old), (_, one), (path, other) in zip(olds, ones, others, strict=True):
            if _keys(old) - _keys(one) and _keys(old) - _keys(other):
                result[path] = parse(result[path].text.replace(other, old, 1))
    return result


def _blocks(files: Files) -> dict[str, list[tuple[str, str]]]:
    """The path and the text of each block, by its name."""
    found: dict[str, list[tuple[str, str]]] = {}
    for path, file in files.items():
        for name, block in marked_blocks(file.text):
            text = "\n".join(file.text.split("\n")[block.start : block.stop])
            is_written = any(text in entry.text for entry in file.entries if "id" in entry.marker)
            if not (is_written or MARKER_START in text):
                found.setdefault(name, []).append((path, text))
    return found


def _keys(block: str) -> set[str]:
    return {line_key(line) for line in block.split("\n") if line.strip()}
