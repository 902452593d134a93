"""The summaries that a repo holds, and whether each still covers its period's entries."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date
from functools import cached_property

from lume_git.config import RUNGS
from lume_git.errors import LumeError
from lume_git.journal.inferences import Inferences, read_inferences
from lume_git.journal.periods import Period
from lume_git.journal.summaries import BUILT_IN_WRITERS, Summary, current, read_summaries
from lume_git.repo.catalogue_rows import SummaryRef, summary_refs
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.line_days import day_committed
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest

NO_ENTRIES = "none"  # The hash of an empty period; a marker cannot hold an empty value.
WITHOUT_CAPTURED = "written-only"  # Marks a summary that was not shown its captured entries.


class SummaryIndex:
    """The work tree's summaries. A file is read only when its text is asked for."""

    def __init__(self, repo: Repo, days: Days) -> None:
        self.repo = repo
        self.days = days
        self.unreadable: dict[str, LumeError] = {}
        self._files: dict[str, list[Summary]] = {}
        self._hashes: dict[Period, str] = {}
        self._reread: dict[str, list[SummaryRef]] = {}  # By label. Newer than the catalogue.

    def source_hash(self, period: Period) -> str:
        """A hash of all the raw entries in the period."""
        if period.rung == "day":
            return self.day_hashes.get(period.start, NO_ENTRIES)
        if period not in self._hashes:
            known = self.day_hashes
            parts = [f"{day.isoformat()} {known[day]}" for day in period.days if day in known]
            self._hashes[period] = digest(*parts) if parts else NO_ENTRIES
        return self._hashes[period]

    def has_entries(self, period: Period) -> bool:
        return not self.day_hashes.keys().isdisjoint(period.days)

    def count_entries(self, period: Period) -> int:
        return sum(self.days.tallies[day].entries for day in period.days if day in self.day_hashes)

    def revisions(self, period: Period) -> list[Summary]:
        """Every summary of the period, revisions included."""
        paths = dict.fromkeys(ref.path for ref in self.refs.get(period.label, ()))
        return [one for path in paths for one in self.in_file(path) if one.period == period]

    def summary(self, period: Period) -> Summary | None:
        """The period's current summary; if the period is stale, its newest.

        None too if it may tell of text that was captured where this reader is not.
        """
        return None if self.is_withheld(period) else self._current(period)

    def is_withheld(self, period: Period) -> bool:
        return self.repo.places is not None and not self.captured_in(period) <= self.repo.places

    def captured_in(self, period: Period) -> set[str]:
        """The places of the captured entries that its summary was made from."""
        places = self.days.captured_in(period.days)
        summary = self._current(period) if places else None
        if summary is None or summary.is_users_own or summary.is_empty:
            return set()
        return set() if WITHOUT_CAPTURED in summary.marker else places

    def showing(self, places: Iterable[str]) -> "SummaryIndex":
        """A copy that shows captured text only from `places`, and no more than this one shows."""
        if not self.days.tallies.column("captured"):
            return self
        other = copy(self)
        other.repo = self.repo.showing(filter(self.repo.shows, places))
        other.days = self.days.as_seen_by(other.repo)
        vars(other).pop("corrections", None)
        return other

    def _current(self, period: Period) -> Summary | None:
        found = self.revisions(period)
        return current(found, self.source_hash(period)) if found else None

    def written(self, period: Period) -> Summary | None:
        """The period's summary if a model or a person wrote it; None if lume did."""
        if all(ref.by in BUILT_IN_WRITERS for ref in self.refs.get(period.label, ())):
            return None
        summary = self.summary(period)
        return (
            None if not summary or summary.is_empty or summary.by in BUILT_IN_WRITERS else summary
        )

    def days_after(self, summary: Summary) -> list[Period]:
        """The days with entries that a user's summary lacks, since it was committed earlier."""
        period = summary.period
        if not summary.is_users_own or period.rung == "day" or not self.has_entries(period):
            return []
        first, lines = summary.line - 1, slice(None)
        if self.repo.layout.shape.shared_summaries:  # Its heading, a blank line and its text.
            lines = slice(first, first + 3 + summary.text.count("\n"))
        committed = day_committed(self.repo, summary.path, lines)
        days = (day for day in period.days if day > committed and day in self.day_hashes)
        return [Period("day", day) for day in days]

    def up_to_date(self, period: Period) -> list[SummaryRef]:
        """The period's summaries that a user wrote, or that cover its entries as they are now."""
        covering = ("", self.source_hash(period))
        return [ref for ref in self.refs.get(period.label, ()) if ref.hash in covering]

    def is_closed(self, period: Period) -> bool:
        return bool(self.up_to_date(period))

    def is_outlined(self, period: Period) -> bool:
        """Whether the period is closed, but only by an outline."""
        refs = self.up_to_date(period)
        return bool(refs) and all(ref.is_outline for ref in refs)

    def is_stale(self, period: Period) -> bool:
        """Whether the period has summaries, and its entries have changed since all of them."""
        return period.label in self.refs and not self.is_closed(period)

    def sources(self, period: Period) -> list[Period]:
        """The periods one rung down, in order. A rung that the policy does not keep is skipped.

        A day has none: its sources are its entries.
        """
        below = RUNGS[: RUNGS.index(period.rung)]
        rungs = [rung for rung in below[::-1] if rung in self.repo.config.rungs or rung == "day"]
        found, day, end = [], period.start, period.end
        while rungs and day <= end:
            holders = (Period.containing(rung, day) for rung in rungs)
            found.append(next(one for one in holders if one.start == day and one.end <= end))
            day = found[-1].next.start
        return found

    def in_file(self, path: str) -> list[Summary]:
        if path not in self._files:
            try:
                self._files[path] = read_summaries(self.repo.layout, path, self.repo.read(path))
            except LumeError as error:
                self.unreadable[path] = error
                self._files[path] = []
        return self._files[path]

    def reread(self, path: str) -> None:
        """Take in a summary file that has just been written."""
        self._files.pop(path, None)
        refs = summary_refs(path, self.in_file(path))
        for label in {ref.label for ref in refs}:
            others = [ref for ref in self.refs.get(label, ()) if ref.path != path]
            self._reread[label] = others + [ref for ref in refs if ref.label == label]

    @cached_property
    def corrections(self) -> Corrections:
        return Corrections(self.repo, self.days, self.inferences.replaces)

    @cached_property
    def inferences(self) -> Inferences:
        found = self.days.catalogue.summaries.column("inferred")
        for label, refs in self._reread.items():
            found[label] = [ref.inferred for ref in refs]
        return read_inferences([fields for several in found.values() for fields in several])

    @cached_property
    def day_hashes(self) -> dict[date, str]:
        """The days that have entries, oldest first."""
        return self.days.tallies.column("hash")

    @cached_property
    def refs(self) -> Mapping[str, list[SummaryRef]]:
        """Every summary, by the label of its period."""
        catalogue = self.days.catalogue
        self.unreadable |= catalogue.unreadable_summaries
        return ChainMap(self._reread, catalogue.summaries)
