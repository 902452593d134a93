"""Applying a proposal's edits to text, leaving every other byte as it was."""

import os

from lume_git.errors import Refused
from lume_git.journal.proposals import Edit
from lume_git.text.markdown import lines_with_endings, outside_fences, structure


class Stale(Refused):
    """The text that a proposal would replace has changed since."""


def applied(text: str, edit: Edit) -> str:
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    lines = lines_with_endings(text[len(bom) :])
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    new = _rows(edit.new)
    if edit.old:
        start = _find(lines[: _end_of(lines, edit.section)], edit.old)
        if start is None:
            start = _find(lines, edit.old)
        if start is None:
            raise Stale(f"the text that it replaces in {edit.path} has changed")
        end = start + len(_rows(edit.old))
        start = start if new else _with_its_frame(lines, start, end, edit.section)
    elif _find(lines, edit.new) is not None:
        return text
    else:
        start, new = _place(lines, edit.section, new)
        end = start
    if new and start and not lines[start - 1].endswith("\n"):
        lines[start - 1] += ending
    return bom + "".join([*lines[:start], *(row + ending for row in new), *lines[end:]])


def holds(text: str, block: str) -> bool:
    return _find(text.removeprefix("\ufeff").split("\n"), block) is not None


def link_to(target: str, holder: str) -> str:
    """A Markdown link to `target`, for the file `holder`."""
    relative = os.path.relpath(target, os.path.dirname(holder) or ".")
    return f"[{relative}](<{relative}>)" if " " in relative else f"[{relative}]({relative})"


def _rows(block: str) -> list[str]:
    return block.replace("\r\n", "\n").split("\n") if block else []


def _find(lines: list[str], block: str) -> int | None:
    """The last place where `block` stands as whole lines. An example in a fence is not it."""
    have = "".join(line.rstrip() + "\n" for line in lines)
    wanted = "".join(row.rstrip() + "\n" for row in _rows(block))
    if f"\n{wanted}" not in f"\n{have}":
        return None
    fences = [(start, end) for start, kind, end in structure(have) if kind == "fence"]
    found = f"\n{have}".rfind(f"\n{wanted}")
    while any(start < found < end for start, end in fences):
        found = f"\n{have}".rfind(f"\n{wanted}", 0, found + len(wanted))
    return have.count("\n", 0, found) if found >= 0 else None


def _with_its_frame(lines: list[str], start: int, end: int, section: str) -> int:
    """Where a removal begins, so that it leaves no doubled blank line and no empty section."""
    if end < len(lines) and lines[end].strip():
        return start
    if start and not lines[start - 1].strip():
        start -= 1
    following = next((line for line in lines[end:] if line.strip()), "#")
    if section and start and lines[start - 1].rstrip() == section and following[0] in "#[":
        return _with_its_frame(lines, start - 1, end, "")
    return start


def _end_of(lines: list[str], section: str) -> int:
    """Where a section ends; the end of all `lines`, if there is no such section."""
    start = _find(lines, section) if section else None
    if start is None:
        return len(lines)
    opener = r"\[" if section.startswith("[") else r"#{1,6} "  # A TOML table, or a heading.
    text = "".join(lines)
    openers = (text.count("\n", 0, at) for at in outside_fences(f"(?m)^{opener}", text))
    return next((number for number in openers if number > start), len(lines))


def _place(lines: list[str], section: str, new: list[str]) -> tuple[int, list[str]]:
    """Where to add `new`: at the end of its section, which is opened if there is none."""
    end = _end_of(lines, section)
    start = _find(lines, section) if section else None
    if section and start is None:
        new = [section, *([] if section.startswith("[") else [""]), *new]
    while end and not lines[end - 1].strip():
        end -= 1
    last = lines[end - 1] if end else ""
    in_list = new[0].startswith("- ") and last.startswith(("- ", "* ", " "))
    in_table = start is not None and section.startswith("[")
    return end, new if not last or in_list or in_table else ["", *new]
