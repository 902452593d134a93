"""Summaries as they are stored, and which of a period's summaries is the current one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lume_git.config import Rung
from lume_git.journal.entries import Entry, parse
from lume_git.journal.inferences import INFERENCE_FIELDS
from lume_git.journal.instants import instant_in
from lume_git.journal.layouts import Layout, Place
from lume_git.journal.markers import parse_marker
from lume_git.journal.periods import WEEKDAYS, Period, read_date, read_period

# Writers that are not models. A model's summary of the same entries is preferred to theirs.
# `extractive` writes outlines; up to release 0.2.0 it quoted. `lume` marks an empty period.
NO_MODEL = "extractive"
BUILT_IN_WRITERS = (NO_MODEL, "lume")
HANDED_IN = "agent"  # The writer of a reply that came by `--reply`.


class Summary(NamedTuple):
    period: Period
    text: str
    marker: dict[str, str]  # `by`, `hash` and `at` at least; empty on the user's own.
    path: str
    line: int

    @property
    def by(self) -> str:
        return self.marker.get("by", "user")

    @property
    def is_users_own(self) -> bool:
        return "hash" not in self.marker

    @property
    def is_empty(self) -> bool:
        """Whether it only says that its period has no entries."""
        return "quiet" in self.marker or "unrecorded" in self.marker

    @property
    def is_outline(self) -> bool:
        return "outline" in self.marker

    @property
    def inferred(self) -> dict[str, str]:
        """The fields of its marker that hold a model's inferences."""
        return {field: self.marker[field] for field in INFERENCE_FIELDS if field in self.marker}

    def covers(self, source_hash: str) -> bool:
        return self.is_users_own or self.marker["hash"] == source_hash


def read_summaries(layout: Layout, path: str, text: str) -> list[Summary]:
    """Every summary in a file, revisions included."""
    place = layout.place(path)
    if place is None or not place.rung:
        return []
    if place.kind == "summary":
        found = []
        for entry in parse(text).entries:
            if period := period_of_heading(entry, place.rung) or _by_weekday(entry, place, path):
                found.append(Summary(period, entry.body, entry.marker, path, entry.line))
        return found
    period = read_period(path.rpartition("/")[2].removesuffix(".md"))
    if period is None or not text.strip():
        return []
    document = parse(text)
    body = text[len(document.bom + document.front) :]
    line = re.search(r"(?m)^<!-- lume .*\bhash=.*\n?", body)
    marker = (parse_marker(line[0]) or {}) if line else {}
    body = body.replace(line[0], "", 1) if line else body
    return [Summary(Period.containing(place.rung, period.start), body.strip(), marker, path, 1)]


def period_of_heading(entry: Entry, rung: Rung) -> Period | None:
    """The period that a section of a summary file is about, read generously."""
    forms = {
        "day": r"\d{4}-\d\d-\d\d",
        "week": r"\d{4}-(?:\d\d-\d\d|W\d\d)",
        "month": r"\d{4}-\d\d(?!-?\d)",
        "quarter": r"\d{4}-Q\d",
    }
    match = re.search(forms[rung], entry.heading)
    period = read_period(match[0]) if match else None
    return Period.containing(rung, period.start) if period else None


def _by_weekday(entry: Entry, place: Place, path: str) -> Period | None:
    """`## Wednesday, April 8`, in the file of a week."""
    monday, word = read_date(path[-13:-3]), re.match(r"\w*", entry.heading)
    if place.rung != "day" or monday is None or word is None or word[0] not in WEEKDAYS:
        return None
    return Period("day", Period.containing("week", monday).days[WEEKDAYS.index(word[0])])


def current(summaries: Iterable[Summary], source_hash: str) -> Summary | None:
    """One that covers the entries; then the user's, then a model's; then the newest.

    File order decides only between summaries of one second, and every clone has the same order.
    """

    def rank(summary: Summary) -> tuple[bool, bool, bool, float, int, str]:
        at = instant_in(summary.marker.get("at"), zoned=True)
        by_model = summary.by not in BUILT_IN_WRITERS
        covers = summary.covers(source_hash)
        when = at.timestamp() if at else 0
        return covers, summary.is_users_own, covers and by_model, when, summary.line, summary.text

    return max(summaries, key=rank, default=None)
