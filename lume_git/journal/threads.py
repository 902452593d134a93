"""The boxes of an entry, and whether a ticked box names an open one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lume_git.journal.entries import Entry
from lume_git.text.likeness import plain_statement
from lume_git.text.markdown import fenced_lines
from lume_git.text.marked_blocks import without_marked_blocks

_BOX = r"\s*(?:(?:[-*+]|\d{1,3}[.)])\s+)?\[([ xX])\]\s+(\S.*)"
_STRUCK = r"~~.+~~"
_BEFORE_A_REMARK = r" ?[(（]| [—–-] |[:.;,] |[：。；，]| ✅"


class TaskBox(NamedTuple):
    text: str
    is_open: bool


def boxes_of(entry: Entry) -> Iterator[TaskBox]:
    """A box whose task is struck out counts as ticked."""
    if entry.is_generated or not re.search(r"\[[ xX]\]", entry.text):
        return
    body = without_marked_blocks(entry.body)
    fenced = fenced_lines(body)
    for number, line in enumerate(body.split("\n")):
        box = re.fullmatch(_BOX, line)
        if box and number not in fenced:
            yield TaskBox(box[2].rstrip(), box[1] == " " and not re.match(_STRUCK, box[2]))


def tasks_ticked_by(text: str) -> list[str]:
    """The tasks that a ticked box may mean, the longest first, since a remark may follow."""
    ends = [match.start() for match in re.finditer(_BEFORE_A_REMARK, text)]
    return [plain_statement(text[:end]) for end in (len(text), *reversed(ends))]
