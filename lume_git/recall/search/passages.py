"""The parts of a long text: its passages, its pieces, and what in it is set aside."""

import re

from lume_git.text.marked_blocks import marked_lines
from lume_git.text.terminal import without_escapes

_PASSAGE = 500
_PIECE = 160
_MOST = f".{{1,{_PASSAGE}}}"
# It ends at a line's end if possible, else at a sentence's, else at a space.
_STRETCH = re.compile(rf"(?s){_MOST}(?:\n|\Z)|{_MOST}(?:[.!?] |[。！？])|{_MOST} |{_MOST}")
_STRUCK = r"(?<!~)~~(?![~\s])(?:(?!\n\n)[^~]|~(?!~)){1,2000}~~|<(del|s)>.{1,2000}?</\1>"


def set_aside(text: str) -> tuple[str, str]:
    """Split a text into what counts, and what is struck out or in another tool's marked block."""
    aside = []
    if "\x1b" in text:  # A colour's code would become a part of the word after it.
        text = without_escapes(text)
    if marked := marked_lines(text):
        lines = text.split("\n")
        aside += [lines[number] for number in sorted(marked)]
        text = "\n".join(line for number, line in enumerate(lines) if number not in marked)
    if "~~" in text or "</" in text:
        aside += [struck[0] for struck in re.finditer(_STRUCK, text)]
        text = re.sub(_STRUCK, " ", text)
    return text, "\n".join(aside)


def passages(text: str) -> list[str]:
    """Stretches that are scored by themselves, each with the subheading that it stands under."""
    if len(text) <= _PASSAGE:
        return [text]
    found = []
    for part in re.split(r"\n(?=#{3,6} )", text) if "\n###" in text else [text]:
        heading = part.partition("\n")[0][:_PIECE] if part.startswith("###") else ""
        for number, passage in enumerate(_STRETCH.findall(part)):
            found.append(f"{heading} {passage}" if number else passage)
    return found


def pieces(text: str) -> list[str]:
    """Lines, cut into sentences; a long sentence is cut at a space. Joined, they are `text`.

    What is struck out stays in one piece, or half of it would be shown without its marks.
    """
    most = f".{{1,{_PIECE}}}"
    sentence = rf"{most}?(?:(?<!\b\d)[.!?;] +|[。！？；]|\n+|\Z)|{most} |{most}|\n+"
    found, position = [], 0
    for struck in re.finditer(_STRUCK, text):
        found += [*re.findall(sentence, text[position : struck.start()]), struck[0]]
        position = struck.end()
    return found + re.findall(sentence, text[position:])
