"""What agents' editing tools do to a text: write, replace, and apply OpenAI's kind of patch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lume_git.harnesses.interface import FileEdit

_FILE_HEADER = re.compile(r"(?m)^\s*?\*\*\* (Add|Update|Delete) File: (.+)\n")
_MOVE, _END_OF_FILE = "*** Move to: ", "*** End of File"


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class _Hunk(NamedTuple):
    after: str  # A line that comes somewhere before it.
    lines: list[str]  # Each starts with a space, `+` or `-`.
    ends_file: bool = False


def writing(path: str, content: str) -> FileEdit:
    return FileEdit(path, lambda _: content)


def replacing(path: str, replacements: Iterable[Replacement]) -> FileEdit:
    return FileEdit(path, partial(_replaced, list(replacements)))


def patching(patch: str) -> Iterator[FileEdit]:
    patch = patch.replace("\r\n", "\n").rstrip() + "\n"
    fields = _FILE_HEADER.split(re.sub(r"(?ms)^\*\*\* End Patch.*", "", patch))[1:]
    for verb, path, body in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        path, lines = path.strip(), body.split("\n")[:-1]
        if verb == "Add":
            yield writing(path, "".join(f"{line[1:]}\n" for line in lines))
        elif verb == "Delete":
            yield FileEdit(path, None)
        else:
            is_move = bool(lines) and lines[0].startswith(_MOVE)
            moved_to = lines.pop(0).removeprefix(_MOVE).strip() if is_move else ""
            yield FileEdit(path, partial(_patched, _hunks(lines)), moved_to)


def _replaced(replacements: Sequence[Replacement], text: str) -> str | None:
    for old, new, everywhere in replacements:
        if old not in text:
            text = text.replace("\r\n", "\n")
        if old not in text:
            return None
        text = text.replace(old, new, -1 if everywhere else 1) if old else new
    return text


def _hunks(lines: Sequence[str]) -> list[_Hunk]:
    hunks = [_Hunk("", [])]
    for line in lines:
        if line.startswith("@@"):
            hunks.append(_Hunk(line[2:].strip(), []))
        elif line.strip() == _END_OF_FILE:
            hunks[-1] = hunks[-1]._replace(ends_file=True)
        else:
            hunks[-1].lines.append(line or " ")
    return hunks


def _patched(hunks: Sequence[_Hunk], text: str) -> str | None:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    position = 0
    for hunk in hunks:
        if hunk.after:
            anchor = _find(lines, [hunk.after], position)
            if anchor is None:
                return None
            position = anchor + 1
        old = [line[1:] for line in hunk.lines if line[0] != "+"]
        new = [line[1:] for line in hunk.lines if line[0] != "-"]
        if not old:
            lines += new
            continue
        start = _find(lines, old, max(0, len(lines) - len(old)) if hunk.ends_file else position)
        if start is None:
            return None
        lines[start : start + len(old)] = new
        position = start + len(new)
    return "".join(f"{line}\n" for line in lines)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    """Match as the tool does: exactly, then ignoring trailing spaces, then leading ones too."""
    for plain in (str, str.rstrip, str.strip):
        held, sought = list(map(plain, lines)), list(map(plain, wanted))
        for index in range(start, len(held) - len(sought) + 1):
            if held[index : index + len(sought)] == sought:
                return index
    return None
