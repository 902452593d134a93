"""The blocks that another tool keeps in a file, between a comment and its counterpart.

    <!-- openclaw:dreaming:light:start -->     <!-- toc -->      %% Begin Waypoint %%
    <!-- openclaw:dreaming:light:end -->       <!-- /toc -->     %% End Waypoint %%

A program wrote what they hold, mostly by copying other text, so it is no evidence of anything.
"""

import re
from collections.abc import Iterator

from lume_git.text.markdown import fenced_lines

# Obsidian's comments stand between double percent signs, and may go on over several lines.
_COMMENT = re.compile(r"\ufeff?\s*(?:<!--(.{1,200})-->\s*|%%(.{1,200}))")
_OPENING, _CLOSING = {"start", "begin"}, {"end", "stop"}


def marked_blocks(text: str) -> Iterator[tuple[str, range]]:
    """Each block's name and the numbers of its lines, from 0, its two comments included.

    A block counts only if it closes, so that a stray comment cannot hide what follows it.
    """
    if "<!--" not in text and "%%" not in text:
        return
    opened: dict[str, int] = {}
    fenced = fenced_lines(text)
    for number, line in enumerate(text.split("\n")):
        comment = _COMMENT.fullmatch(line)
        if not comment or number in fenced:
            continue
        said = (comment[1] or comment[2]).strip().lower()
        words = re.findall(r"[^\W_]+", said)
        name = " ".join(word for word in words if word not in _OPENING | _CLOSING)
        if not name or name.partition(" ")[0] == "lume":
            continue
        if _CLOSING.isdisjoint(words) and not said.startswith("/"):
            opened[name] = number
        elif name in opened:
            yield name, range(opened.pop(name), number + 1)


def marked_lines(text: str) -> set[int]:
    return {number for _, block in marked_blocks(text) for number in block}


def without_marked_blocks(text: str) -> str:
    """`text` with the lines of those blocks blank. The other lines keep their numbers."""
    marked = marked_lines(text)
    if not marked:
        return text
    return "\n".join("" if n in marked else line for n, line in enumerate(text.split("\n")))
