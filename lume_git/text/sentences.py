"""The sentences of Markdown prose, without its code, comments and list marks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lume_git.text.markdown import fenced_lines
from lume_git.text.words import guess_language

_HEADING = re.compile(r"#{1,6}(?:\s+|$)")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_FIELD = re.compile(
    r"\*\*[^*]{1,40}(?:\*\*[:：]|[:：]\*\*)|[^\W\d][\w-]{0,20}(?: \w{1,20})?(?:: |：)"
)
# A turn of a pasted conversation, perhaps after its time.
_SPEAKER = re.compile(r"(?i)(?:\[[^\]]{1,40}\] )?(?:user|assistant|human): ")
_RULE = re.compile(r"[-=*_|:+\s]+$")
# Code, and abbreviations such as "т.е." where the sentence goes on: the segmenter lacks many.
_UNBROKEN = re.compile(r"`[^`]{1,200}`|\b[^\W\d]\. ?[^\W\d]\.(?= [a-zа-яё\d])")
_STOPS = ".!?:。！？：)`"
# Editors wrap prose near 80 columns. A much shorter line was ended on purpose.
_WRAPPED = 55
# The segmenter looks ahead for closing quotes and brackets; this bounds how far.
_WINDOW = 4000


def sentences(text: str) -> list[str]:
    """Every sentence of `text`, in order. A list item ends one; headings and code hold none."""
    language = guess_language(text)
    return [one for block in _blocks(text) for one in split_sentences(block, language)]


def split_sentences(prose: str, language: str = "en") -> list[str]:
    """The sentences of one block. A stop inside `code` ends nothing."""
    from sentencex import segment  # Too slow for `boot` and `search`.

    # The stand-in has the same length, so that positions in it are positions in `prose`.
    plain = prose.encode("utf-8", "replace").decode()
    plain = _UNBROKEN.sub(lambda span: "X" * len(span[0]), plain)
    ends = [0]
    while ends[-1] < len(plain):
        start = ends[-1]
        window = plain[start : start + _WINDOW]
        pieces = [piece for piece in segment(language, window) if piece]
        for piece in pieces[:-1]:
            ends.append(plain.index(piece, ends[-1]) + len(piece))
        if start + _WINDOW >= len(plain):
            ends.append(len(plain))
        elif ends[-1] == start:
            ends.append(start + (window.rfind(" ") + 1 or _WINDOW))
    found = (prose[start:end].strip() for start, end in pairwise(ends))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


def _blocks(text: str) -> list[str]:
    """The paragraphs, list items and table rows of `text`, each on one line and without marks."""
    blocks: list[str] = []
    previous = ""  # The last line, if the next one could continue it.
    for line in _prose_lines(text):
        if not line or _RULE.match(line) or _HEADING.match(line):
            previous = ""
        elif line.startswith("|"):
            blocks.append(" | ".join(cell.strip() for cell in line.strip("|").split("|")))
            previous = ""
        elif mark := _ITEM.match(line):
            previous = line[mark.end() :]
            blocks.append(previous)
        elif previous and _continues(previous, line):
            previous = line
            blocks[-1] += f" {line}"
        else:
            previous = line
            blocks.append(line)
    return blocks


def _prose_lines(text: str) -> Iterator[str]:
    """Each line, stripped; those of a code fence or a comment come out blank."""
    rows = text.removeprefix("\ufeff").split("\n")
    lines = [row.lstrip("> \t").strip() for row in rows]
    fenced, in_comment = fenced_lines("\n".join(lines)), False
    for number, (raw, line) in enumerate(zip(rows, lines, strict=True)):
        if number in fenced:
            line = ""
        elif in_comment or line.startswith("<!--"):
            _, closed, line = line.partition("-->")
            # A blank line ends a comment too, so that an unclosed one cannot hide the rest.
            in_comment = not closed and bool(raw.strip())
        yield line.strip()


def _continues(previous: str, line: str) -> bool:
    if _SPEAKER.match(line):
        return False
    if not line[0].islower():
        return len(previous) >= _WRAPPED and not _FIELD.match(line)
    return len(previous) >= _WRAPPED or not (previous[-1] in _STOPS or _FIELD.match(line))
