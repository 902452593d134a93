"""The marks that a weekly rollup leaves on the day files that it covers."""

from datetime import date

from lume_git.errors import LumeError
from lume_git.journal.front_matter import mark_of
from lume_git.journal.periods import Period
from lume_git.repo.summary_index import SummaryIndex


def day_files(summaries: SummaryIndex, day: date) -> list[str]:
    """The day's own files, without its shards and its compressed raw text."""
    raw, days = summaries.repo.layout.compressed_file(day), summaries.days
    return [path for path in days.files.get(day, ()) if path != raw and not days.is_shard(path)]


class RollupMarks:
    def __init__(self, summaries: SummaryIndex) -> None:
        self._summaries = summaries

    def were_cleared(self, week: Period) -> bool:
        """Whether somebody has removed marks from the week's files, to have it rolled up again."""
        made = sum(ref.marked for ref in self._summaries.refs.get(week.label, ()))
        tallies = self._summaries.days.tallies
        days = [tallies[day] for day in week.days if day in tallies] if made else []
        if made <= sum(day.marked for day in days):
            return False
        # This very run may have marked them since.
        return made > sum(bool(self._mark(path)) for day in days for path in day.files)

    def skipped(self, week: Period) -> set[date]:
        """The days that were rolled up by other means, and have had no entry since."""
        if week.label in self._summaries.refs:  # A revision replaces the rollup, so it needs all.
            return set()
        return {
            day for day in week.days if day in self._summaries.day_hashes and self._is_done(day)
        }

    def _is_done(self, day: date) -> bool:
        marks = [self._mark(path) for path in day_files(self._summaries, day)]
        if not marks or not all(marks):
            return False
        written = (item.entry.at for item in self._summaries.days.entries(day))
        return not any(at and str(at.date()) > min(marks) for at in written)

    def _mark(self, path: str) -> str:
        try:
            return mark_of(self._summaries.repo.read(path))
        except LumeError:
            return ""
