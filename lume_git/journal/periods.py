"""Days, weeks, months and quarters, and the one way from an instant to its day."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from lume_git.config import Rung
from lume_git.errors import UsageError
from lume_git.text.plurals import first_few

# Spelled out, since strftime's names follow the machine's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTHS_IN: dict[Rung, int] = {"month": 1, "quarter": 3}
_DAYS_IN: dict[Rung, int] = {"day": 1, "week": 7}
_EXAMPLES = {"day": "2026-04-11", "week": "2026-W15", "month": "2026-04", "quarter": "2026-Q2"}


class Calendar(NamedTuple):
    """A repo's zone, and the time at which its days begin."""

    zone: tzinfo
    day_starts: time

    def day_of(self, instant: datetime) -> date:
        local = instant.astimezone(self.zone)
        if local.time() < self.day_starts:
            return local.date() - timedelta(days=1)
        return local.date()

    def instant(self, day: date, clock: time) -> datetime:
        """When the clock showed `clock` during `day`; the small hours come last."""
        if clock < self.day_starts:
            day += timedelta(days=1)
        return datetime.combine(day, clock, self.zone)

    def start_of(self, day: date) -> datetime:
        return self.instant(day, self.day_starts)


class Period(NamedTuple):
    rung: Rung
    start: date

    @classmethod
    def containing(cls, rung: Rung, day: date) -> "Period":
        if rung in _MONTHS_IN:
            month = day.month - (day.month - 1) % _MONTHS_IN[rung]
            return cls(rung, date(day.year, month, 1))
        return cls(rung, day - timedelta(days=day.weekday() % _DAYS_IN[rung]))

    def as_json(self) -> dict[str, str]:
        return {"period": self.label, "rung": self.rung}

    @property
    def next(self) -> "Period":
        if self.rung in _DAYS_IN:
            return Period(self.rung, date.fromordinal(self.start.toordinal() + _DAYS_IN[self.rung]))
        years, month = divmod(self.start.month - 1 + _MONTHS_IN[self.rung], 12)
        return Period(self.rung, date(self.start.year + years, month + 1, 1))

    @property
    def previous(self) -> "Period":
        return Period.containing(self.rung, self.start - timedelta(days=1))

    @property
    def end(self) -> date:
        """The last day."""
        return self.next.start - timedelta(days=1)

    @property
    def days(self) -> list[date]:
        ordinals = range(self.start.toordinal(), self.next.start.toordinal())
        return list(map(date.fromordinal, ordinals))

    @property
    def label(self) -> str:
        """Its address: `2026-04-11`, `2026-W15`, `2026-04` or `2026-Q2`."""
        start = self.start
        if self.rung == "week":
            year, week, _ = start.isocalendar()
            return f"{year}-W{week:02}"
        if self.rung == "quarter":
            return f"{start.year}-Q{(start.month + 2) // 3}"
        return start.isoformat()[: 7 if self.rung == "month" else 10]

    @property
    def title(self) -> str:
        """How a heading names it."""
        if self.rung == "day":
            return f"{self.label} ({WEEKDAYS[self.start.weekday()]})"
        if self.rung == "week":
            return f"Week of {self.start} (Monday–Sunday)"
        first = MONTHS[self.start.month - 1]
        if self.rung == "month":
            return f"{self.label} ({first})"
        return f"{self.label} ({first}–{MONTHS[self.end.month - 1]})"


def period_names(periods: list[Period]) -> str:
    return first_few([period.label for period in periods], 3)


def read_date(text: str) -> date | None:
    """A real date, written like 2026-04-11."""
    try:
        return date.fromisoformat(text) if text[4::3] == "--" and text[0] in "12" else None
    except ValueError:
        return None


def read_period(label: str) -> Period | None:
    """The period with this address, if it is a real one."""
    if day := read_date(label):
        return Period("day", day)
    match = re.fullmatch(r"([12]\d{3})-(?:(\d\d)|[Ww](\d\d?)|[Qq](\d))", label)
    if match is None:
        return None
    year, month, week, quarter = match.groups()
    try:
        if week:
            return Period("week", date.fromisocalendar(int(year), int(week), 1))
        if month:
            return Period("month", date(int(year), int(month), 1))
        return Period("quarter", date(int(year), int(quarter) * 3 - 2, 1))
    except ValueError:
        return None


def parse_period(text: str, today: date, rung: Rung | None = None) -> Period:
    """A period as a user names it. Given a `rung`, any day stands for the period that holds it."""
    days_back = {"today": 0, "yesterday": 1}.get(text.lower())
    period = read_period(text) if days_back is None else Period("day", today - timedelta(days_back))
    if period and rung and period.rung == "day":
        return Period.containing(rung, period.start)
    if period and rung in (None, period.rung):
        return period
    examples = _EXAMPLES[rung] if rung else ", ".join(_EXAMPLES.values())
    raise UsageError(
        f"{text!r} is not a real {rung or 'date or period'}",
        f"write it like {examples}, or say today or yesterday",
    )


def parse_span(
    since: str | None, until: str | None, today: date
) -> tuple[date | None, date | None]:
    """The first and the last day, from periods or years as a user names them."""

    def days(text: str) -> tuple[date, date]:
        if re.fullmatch(r"[12]\d{3}", text):
            return date(int(text), 1, 1), date(int(text), 12, 31)
        period = parse_period(text, today)
        return period.start, period.end

    first, last = days(since)[0] if since else None, days(until)[1] if until else None
    if first and last and first > last:
        raise UsageError(f"since ({since}) is after until ({until})", "swap them")
    return first, last
