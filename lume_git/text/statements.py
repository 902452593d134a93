"""Cutting text at its sentence ends and line breaks: roughly, but without loading a segmenter."""

import re
from functools import lru_cache

from lume_git.text.markdown import fenced_lines
from lume_git.text.words import words

_END = r"(?<=[.!?])\s+|(?<=[。！？])"
LIST_MARK = r"^\s*(?:[-*+•>]|\d{1,3}[.)])\s+"


def statements(text: str) -> list[str]:
    """The sentences and list items of `text`, without its headings and code."""
    fenced = fenced_lines(text)
    prose = (line for number, line in enumerate(text.split("\n")) if number not in fenced)
    return [one for line in prose if not line.startswith("#") for one in _in_line(line)]


def _in_line(line: str) -> list[str]:
    parts = re.split(_END, re.sub(LIST_MARK, "", line))
    return [part.strip() for part in parts if words(part)]


@lru_cache(maxsize=1 << 12)
def wording(text: str) -> str:
    """Its words alone, with a space on each side, so that `in` finds a quotation."""
    return f" {' '.join(words(text))} "
