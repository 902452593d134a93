"""What a close did."""

from datetime import date
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.periods import Period, period_names
from lume_git.ladder.result import ClosedPeriod
from lume_git.models.usage import Usage


class CloseResult(NamedTuple):
    reconstructed: list[tuple[date, str]]  # Days and sessions.
    merged: dict[date, int]  # Shards, by day.
    closed: list[ClosedPeriod]
    failed: dict[Period, LumeError]
    remaining: list[Period]  # Still due, and not for a failure of their own.
    compressed: list[date]
    used: Usage
    notices: list[str]

    @classmethod
    def skipped(cls, why: str) -> "CloseResult":
        return cls([], {}, [], {}, [], [], Usage(), [f"nothing was closed, since {why}"])

    @property
    def status(self) -> int:
        return max((error.status for error in self.failed.values()), default=0)

    @property
    def complaints(self) -> list[str]:
        """A line for each cause, however many periods it stopped."""
        causes: dict[str, list[Period]] = {}
        for period, error in self.failed.items():
            causes.setdefault(str(error), []).append(period)
        return [
            f"{period_names(periods)} did not close: {cause}" for cause, periods in causes.items()
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "ok": not self.failed,
            "reconstructed": [
                {"date": str(day), "session": name} for day, name in self.reconstructed
            ],
            "merged": [{"date": str(day), "shards": count} for day, count in self.merged.items()],
            "closed": [{**one._asdict(), **one.period.as_json()} for one in self.closed],
            "failed": [{**one.as_json(), "error": str(why)} for one, why in self.failed.items()],
            "remaining": [period.label for period in self.remaining],
            "compressed": list(map(str, self.compressed)),
            "usage": self.used._asdict(),
        }
