"""What one entry has lost between two versions of its day."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from lume_git.journal.entries import Entry, Files, replaced
from lume_git.text.markdown import MARKER_START

_NO_FILES: Files = {}


class Loss(NamedTuple):
    path: str
    entry: Entry
    missing: tuple[str, ...]  # Empty when an entry that had to stay whole only gained lines.
    reworded: Mapping[str, str]  # Those missing lines that live on in a recognisable form.
    became: Entry | None = None  # What the entry was changed into.
    echoed: tuple[str, ...] = ()  # Its lines that other entries had too.
    waived: tuple[str, ...] = ()  # More lines that went, and were allowed to.
    old: Files = _NO_FILES  # The two versions of its day that were compared.
    new: Files = _NO_FILES
    moved_boxes: Mapping[str, str] = {}  # Missing ticked lines, by their open form elsewhere.

    @property
    def gone(self) -> tuple[str, ...]:
        return tuple(line for line in self.missing if line not in self.reworded)

    @property
    def is_rewording(self) -> bool:
        """Whether each missing line has a new wording, and none of them is a heading."""
        return not self.gone and not any(re.match(r"#+ ", line) for line in self.missing)

    def without(self, lines: Collection[str]) -> "Loss":
        """This loss, where `lines` were allowed to go."""
        missing = tuple(line for line in self.missing if line not in lines)
        waived = (*self.waived, *(line for line in self.missing if line in lines))
        return self._replace(missing=missing, waived=waived)

    def with_entry(self, entry: Entry) -> "Loss":
        """This loss with `entry` in place of its own, such as a copy without a secret."""
        return self._replace(entry=entry, old=replaced(self.old, {self.entry: [entry]}))

    @property
    def line_count(self) -> int:
        return sum(not line.startswith(MARKER_START) for line in self.missing)
