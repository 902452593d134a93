"""Text without the codes that steer a terminal."""

import re

_ESCAPE = (
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # Colours and the cursor.
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)"  # Titles, links.
    r"|\x1b[ -/]*[0-~]"
)
_CONTROL = r"[\x00-\x08\x0b-\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)"
# How `ollama run` wraps a line, even into a pipe: back over half a word, erase it, break.
_WRAP = r"(?:\x1b\[(\d{1,3})D)?\x1b\[K\n"


def without_escapes(text: str) -> str:
    """`text` with no escape sequence or control character, apart from tabs and line ends."""
    if text.replace("\n", "").isprintable() or not re.search(_CONTROL, text):
        return text
    unescaped = re.sub(_ESCAPE, "", text)
    return re.sub(_CONTROL, lambda found: " " if found[0].isspace() else "", unescaped)


def unwrapped(output: str) -> str:
    """A program's `output` as it was before the program wrapped its lines with cursor codes."""
    first, *rest = re.split(_WRAP, output)
    pieces = [first]
    for erased, piece in zip(rest[::2], rest[1::2], strict=True):
        pieces[-1] = pieces[-1][: max(0, len(pieces[-1]) - int(erased or 0))]
        pieces.append(piece)
    return "".join(pieces)
