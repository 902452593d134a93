"""What came of summarising the periods that were due."""

from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.periods import Period
from lume_git.journal.summaries import NO_MODEL
from lume_git.models.usage import Usage
from lume_git.text.plurals import counted


class ClosedPeriod(NamedTuple):
    period: Period
    path: str
    by: str
    entries: int
    revision: bool
    quiet: bool
    unsupported: tuple[str, ...]
    unrecorded: bool = False  # No entries either, but a session worked.
    faults: tuple[str, ...] = ()  # Of the reply, which was filed with them marked or left out.

    def __str__(self) -> str:
        if self.unrecorded:
            how = "unrecorded"
        elif self.quiet:
            how = "quiet"
        else:
            made = "an outline" if self.by == NO_MODEL else f"by {self.by}"
            how = f"{counted(self.entries, 'entry', 'entries')}, {made}"
        verb = "Revised" if self.revision else "Closed"
        return f"{verb} {self.period.label} ({how}) in {self.path}"


class Summarised(NamedTuple):
    closed: list[ClosedPeriod]
    failed: dict[Period, LumeError]
    remaining: list[Period]  # Still due, and not for a failure of their own.
    used: Usage
    notices: list[str]
