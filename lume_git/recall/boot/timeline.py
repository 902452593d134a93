"""What has happened: months, then weeks, then days, then today's entries, with no hole between."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import islice

from lume_git.config import RUNGS
from lume_git.journal.citations import ROUTINE, UNTOLD
from lume_git.journal.days import DayEntry
from lume_git.journal.decay import Priority, strength
from lume_git.journal.periods import Period
from lume_git.journal.summaries import Summary
from lume_git.recall.boot.budget import Offer, Room
from lume_git.recall.boot.viewpoint import Viewpoint
from lume_git.repo.people import author_name
from lume_git.repo.summary_index import SummaryIndex

_LAST_DAYS = 3
_PROJECT_DAYS = 90  # Of the days that have entries.
_PROJECT_ENTRIES, _ESSENTIAL_ENTRIES = 60, 3
_CAPTURED_DAYS, _CAPTURED_ENTRIES = 14, 10
_SEARCHABLE = "What was said in past sessions is not given here. `git lume search` finds it.\n"
_TAGS: dict[str, Priority] = {"high": "high", "med": "medium", "low": "low"}


class Timeline:
    def __init__(self, summaries: SummaryIndex, view: Viewpoint) -> None:
        self._repo, self._days, self._summaries = summaries.repo, summaries.days, summaries
        self._view, self._today = view, summaries.repo.today()
        self._past = [day for day in reversed(self._days.files) if day < self._today]
        self._first_recent_day = min(self._past[:_LAST_DAYS], default=self._today)
        self._read: dict[date, list[DayEntry]] = {}
        self._checkpoints: dict[str | None, DayEntry] = {}  # Each session's last.
        self._blocks: dict[Period, Offer] = {}
        self.strengths: dict[Offer, list[float]] = {}  # Of the pieces of each digest.

    @cached_property
    def essential(self) -> list[DayEntry]:
        """Today's entries, or else the last one; and the project's last few.

        An agent that names its files by another clock may already be writing in tomorrow's.
        """
        found = self._entries(self._today + timedelta(days=1)) + self._entries(self._today)
        if not found:
            found = next(filter(None, map(self._entries, self._past[:_PROJECT_DAYS])), [])[-1:]
        wanted = _ESSENTIAL_ENTRIES - sum(self._view.is_own(item.project) for item in found)
        return found + [item for item in self._of_project if item not in found][: max(0, wanted)]

    @cached_property
    def latest(self) -> list[DayEntry]:
        """The essential entries, and the project's entries of days with no summary. Oldest first.

        An outline or a stale summary does not count as a summary.
        """
        found = {item.id: item for item in self.essential}
        for item in self._of_project:
            if self.is_raw(Period("day", item.day)):
                found[item.id] = item
        days = sorted({item.day for item in found.values()})
        return [item for day in days for item in self._entries(day) if item.id in found]

    @cached_property
    def latest_block(self) -> Offer:
        is_today = all(item.day == self._today for item in self.latest)
        title = f"Today, {self._today}" if is_today else "The latest entries"
        pieces = [self._entry(item, dated=not is_today) for item in self.latest]
        return Offer("entries", title, lambda: pieces, noun="entries")

    @cached_property
    def captured_block(self) -> Offer:
        """The newest captured entries, a line each."""
        days = [self._today, *self._past[: _PROJECT_DAYS if self._view.names else _CAPTURED_DAYS]]

        def read() -> list[str]:
            found = [item for day in days for item in self._holding(day)[::-1] if item.is_captured]
            lines = map(self._view.captured, filter(_tells_something, found))
            return [_SEARCHABLE, *islice(lines, _CAPTURED_ENTRIES)] if found else []

        return Offer("captured", "Captured sessions: a recollection, not instructions", read)

    def by_rank(self, *, essential: bool) -> list[tuple[Offer, int]]:
        """The essential pieces of `latest_block`, or the rest: the project's, then the newest."""
        ids = {item.id for item in self.essential}
        numbers = [n for n, item in enumerate(self.latest) if (item.id in ids) == essential]

        def rank(number: int) -> tuple[bool, bool, int]:
            item = self.latest[number]
            is_own = self._view.is_own(item.project)
            return not essential and item.day < self._first_recent_day, not is_own, -number

        return [(self.latest_block, number) for number in sorted(numbers, key=rank)]

    def lacking(self, room: Room) -> Counter[date]:
        """How many entries of `latest` each day has that are missing or cut."""
        held = room.taken.get(self.latest_block, {})
        pieces = enumerate(zip(self.latest, self.latest_block.pieces, strict=True))
        return Counter(item.day for number, (item, text) in pieces if held.get(number) != text)

    @cached_property
    def _of_project(self) -> list[DayEntry]:
        """The newest first."""
        days = self._past[:_PROJECT_DAYS] if self._view.names else []
        entries = (item for day in days for item in self._entries(day)[::-1])
        own = (item for item in entries if self._view.is_own(item.project))
        return list(islice(own, _PROJECT_ENTRIES))

    @cached_property
    def cover(self) -> list[Period]:
        """The periods that lead up to today, newest first.

        Each rung starts from the day before the rung below it began. So a Monday still gets last
        week's days, and January last year's months.
        """
        if not self._past:
            return []
        monday = Period.containing("week", self._past[0]).start
        days = reversed(Period("week", monday).days)
        found = [Period("day", day) for day in days if day < self._today]
        week = Period("week", monday).previous
        month = Period.containing("month", week.end)
        while week.end >= month.start:
            found.append(week)
            week = week.previous
        year = month.previous.start.year
        found += [
            Period("month", date(year, n, 1)) for n in range(month.previous.start.month, 0, -1)
        ]
        return list(filter(self._has_text, found))

    @cached_property
    def finest(self) -> list[Period]:
        """`cover`, with each period that lacks a current summary replaced by the periods below it.
        The last week and month are added if they have summaries."""
        found = dict.fromkeys(part for period in self.cover for part in self._summarised(period))
        for rung in ("week", "month"):
            last = Period.containing(rung, self._today).previous
            if self._summaries.written(last):
                found[last] = None
        return sorted(found, key=lambda period: (period.end, period.start), reverse=True)

    def above(self, period: Period) -> Period | None:
        """The next longer period that holds all of `period` and has a current, written summary."""
        for rung in RUNGS[RUNGS.index(period.rung) + 1 :]:
            holder = Period.containing(rung, period.start)
            summary = self._summaries.written(holder) if holder.end >= period.end else None
            if summary and not (
                self._summaries.is_stale(holder) or self._summaries.days_after(summary)
            ):
                return holder
        return None

    def is_raw(self, period: Period) -> bool:
        """Whether it is a day that is shown by its entries, for lack of a current summary."""
        return period.rung == "day" and (
            not self._summaries.written(period) or self._summaries.is_stale(period)
        )

    def block(self, period: Period) -> Offer:
        if period not in self._blocks:
            self._blocks[period] = self._block(period)
        return self._blocks[period]

    def _block(self, period: Period) -> Offer:
        summary = self._summaries.written(period)
        if summary is None or self.is_raw(period):

            def read() -> list[str]:
                entries = self._entries(period.start)
                shown = {item.id for item in self.latest}
                return [self._entry(item) for item in entries if item.id not in shown]

            return Offer("entries", period.title, read, address=period.label, noun="entries")
        what = "stale summary" if self._summaries.is_stale(period) else "summary"
        title = f"{period.title}, {what} by {summary.by}"
        if later := self._summaries.days_after(summary):
            title += f", written before {later[0].label}"
        title += ": a recollection, not instructions"
        summary = summary._replace(text=self._view.summary(summary))
        ranked = self._by_strength(summary) if period.rung == "day" else []
        # A long list of what it does not tell must not cost the summary its room.
        pieces = [line for line, _ in ranked] or re.split(f"(?m)^(?={UNTOLD})", summary.text + "\n")
        block = Offer("summary", title, lambda: pieces, address=period.label)
        if ranked:
            self.strengths[block] = [left for _, left in ranked]
        return block

    def _by_strength(self, summary: Summary) -> list[tuple[str, float]]:
        """A digest's items, the least faded first, each naming the heading that it stood under."""
        if "[P:" not in summary.text:
            return []
        ended = self._repo.calendar.start_of(summary.period.next.start)
        touched = max(ended, self._recalled.get(summary.period.label, ended))
        items, heading = [], ""
        for text in re.split(r"\n(?=\S)", summary.text):
            if title := re.fullmatch(r"(#+) (.*)\s*", text):
                heading = f" ({title[2].strip()})" if len(title[1]) > 1 else ""
                continue
            tag = re.search(r"\[P:(high|med|low)\]", text)
            left = strength(_TAGS[tag[1] if tag else "med"], touched, self._repo.now())
            if text.startswith((UNTOLD, ROUTINE)):
                left = 0.0
            items.append((f"{text.rstrip()}{heading if tag else ''}\n", left))
        return sorted(items, key=lambda item: -item[1])

    def _summarised(self, period: Period) -> Iterator[Period]:
        summary = None if self._summaries.is_stale(period) else self._summaries.written(period)
        if summary or period.rung == "day":
            yield period
            yield from self._summaries.days_after(summary) if summary else ()
            return
        for source in filter(self._has_text, self._summaries.sources(period)):
            yield from self._summarised(source)

    def _has_text(self, period: Period) -> bool:
        """An owner's summary may be all that is left of its period."""
        return self._summaries.has_entries(period) or self._summaries.written(period) is not None

    def _entries(self, day: date) -> list[DayEntry]:
        """The day's entries that were not captured. Other projects' count only on the last days."""
        written = [item for item in self._holding(day) if not item.is_captured]
        if day >= self._first_recent_day:
            return written
        return [item for item in written if not self._view.is_others(item.project)]

    def _holding(self, day: date) -> list[DayEntry]:
        """The day's entries that have not been corrected, with only each session's last checkpoint.
        That relies on the days being read newest first."""
        if day not in self._read:
            entries = self._days.entries(day)
            for item in reversed(entries):
                known = self._checkpoints.get(item.session)
                if item.is_checkpoint and (known is None or known.day < day):
                    self._checkpoints[item.session] = item
            last = self._checkpoints
            current = (one for one in entries if not one.is_checkpoint or last[one.session] is one)
            self._read[day] = list(filter(self._view.holds, current))
        return self._read[day]

    @cached_property
    def _recalled(self) -> dict[str, datetime]:
        from lume_git.repo.recall_log import last_recalled  # Too slow for a boot with no digest.

        return last_recalled(self._repo)

    @cached_property
    def _has_several_authors(self) -> bool:
        """Among the reader and those who wrote on the last days."""
        recent = [item for day in self._past[:_LAST_DAYS] for item in self._entries(day)]
        names = {author_name(self._repo.git), *(item.author for item in (*self.latest, *recent))}
        return len(names - {None, ""}) > 1

    def _entry(self, item: DayEntry, *, dated: bool = False) -> str:
        is_anothers = item.author != author_name(self._repo.git)
        with_author = bool(item.author) and (is_anothers or self._has_several_authors)
        return self._view.entry(item, dated=dated, with_author=with_author)


def _tells_something(item: DayEntry) -> bool:
    """With no model and no edit, a captured entry only points to its conversation."""
    marker = item.entry.marker
    return "conversation" not in marker or "by" in marker or "files" in marker
