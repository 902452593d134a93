"""Finding where words that a model has copied from its prompt stand in the stored text.

The two can differ, since a prompt masks credentials and has corrections inserted.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lume_git.journal.days import DayEntry
from lume_git.repo.corrections import Correction, amended
from lume_git.text.marked_blocks import without_marked_blocks
from lume_git.text.quotations import Part, longest_part, parts_quoted
from lume_git.text.secrets import masked


class Traced(NamedTuple):
    part: Part
    later: DayEntry | None = None  # The entry that has the words, if the text itself does not.


def origin_of(quotation: str, text: str, corrections: Sequence[Correction]) -> Traced | None:
    """None if a prompt does not show those words for `text`. `corrections` are the text's own."""
    later = [word.item for one in corrections for word in one.latest]
    whole = [one for one in corrections if not one.part]
    if whole:
        shown = [*(one.notice for one in whole), *(item.entry.title for item in later)]
    else:
        stated = [one for one in corrections if not one.is_inferred]
        shown = [amended(text, corrections), amended(text, stated)]
    if not any(parts_quoted(quotation, masked(without_marked_blocks(one))) for one in set(shown)):
        return None
    origins = []
    for item in later if whole else [None, *later]:
        if part := longest_part(quotation, item.entry.quotable if item else text):
            origins.append(Traced(part, item))
    return max(origins, key=lambda origin: origin.part.length, default=None)
