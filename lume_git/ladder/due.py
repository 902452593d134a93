"""Which periods are due, in the order in which they close."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from lume_git.config import RUNGS, Rung
from lume_git.journal.periods import Period, read_period
from lume_git.journal.summaries import BUILT_IN_WRITERS, HANDED_IN
from lume_git.ladder import failures
from lume_git.ladder.forms import form_of
from lume_git.ladder.rollup_marks import RollupMarks
from lume_git.models.settings import CHOSEN_KEY, ModelSettings
from lume_git.repo.summary_index import SummaryIndex

_RECENT = timedelta(days=31)  # Older outlines give way to a model's summaries only on request.


class CloseRequest(NamedTuple):
    """What a close is asked to do."""

    rungs: tuple[Rung, ...] = RUNGS
    period: Period | None = None
    backfill: bool = False
    redo: bool = False
    early: bool = False  # The running week counts as ended.
    scheduled: bool = False  # Also takes up what the other rungs' jobs have missed.
    from_transcripts: bool = False  # First writes entries for the sessions that wrote none.
    reply: str | None = None  # An answer to the prompt of `period`. No model is asked then.

    def counts_as_ended(self, period: Period, today: date) -> bool:
        return period.end < today or (self.early and period.start <= today)


class DuePeriods:
    def __init__(
        self, summaries: SummaryIndex, request: CloseRequest, *, has_model: bool = False
    ) -> None:
        self._summaries, self._request, self._has_model = summaries, request, has_model
        self._marks = RollupMarks(summaries)
        self._marking = [rung for rung in RUNGS if form_of(summaries.repo, rung).marks_days]
        self._today = summaries.repo.today()
        self._since = summaries.repo.config.since
        if self._since == date.min:
            self._since = next(iter(summaries.day_hashes), self._today)
        named = request.period
        self._reaches_back = request.backfill or bool(named and named.end < self._since)

    def periods(self, after: date = date.min) -> list[Period]:
        """Oldest first, each after the periods below it. Those that end before `after` are
        looked at only as parts of later ones."""
        found = {*self._asked_for(after)}
        for period in list(found):
            found.update(self.open_below(period))
        return sorted(found, key=lambda period: (period.end, RUNGS.index(period.rung)))

    def open_below(self, period: Period) -> Iterator[Period]:
        """What must close before `period` can."""
        for source in self._summaries.sources(period):
            if source.rung in self._summaries.repo.config.rungs and source.end < self._today:
                if self.is_open(source):
                    yield source
                    yield from self.open_below(source)
                elif not self._summaries.is_closed(source):  # Its own sources pass upward.
                    yield from self.open_below(source)

    def is_open(self, period: Period) -> bool:
        summaries = self._summaries
        marks_days = period.rung in self._marking
        if summaries.is_closed(period):
            if self._has_model and self._is_recent(period) and summaries.is_outlined(period):
                return True
            return marks_days and self._marks.were_cleared(period)
        if period.label in summaries.refs:
            return True
        if period.end < self._since and not (self._reaches_back and summaries.has_entries(period)):
            return False
        if marks_days:
            return bool((summaries.day_hashes.keys() & period.days) - self._marks.skipped(period))
        return True

    def _is_recent(self, period: Period) -> bool:
        return self._request.backfill or period.end >= self._today - _RECENT

    def is_wanted(self, period: Period) -> bool:
        return self.is_open(period) or self._is_redone(period)

    def _is_redone(self, period: Period) -> bool:
        """Unless a period is named, `--redo` only upgrades what no model wrote."""
        request, summaries = self._request, self._summaries
        if (
            not request.redo
            or period.rung not in request.rungs
            or not summaries.has_entries(period)
        ):
            return False
        refs = summaries.up_to_date(period)
        if not all(ref.hash for ref in refs):
            return False
        by_no_model = all(ref.by in BUILT_IN_WRITERS for ref in refs)
        if request.period:
            return period == request.period and (self._has_model or by_no_model)
        if not refs:  # An old period that was named once, and failed.
            return failures.paid_attempts(summaries, period) > 0
        return self._has_model and by_no_model

    def _asked_for(self, after: date) -> Iterable[Period]:
        request = self._request
        running = Period.containing("week", self._today) if request.early else None
        if named := request.period:
            candidates = [named] if named.end < self._today or named == running else []
        else:
            candidates = [
                one for rung in self._summaries.repo.config.rungs for one in self._of(rung, after)
            ]
            candidates += [running] if running else []
        return filter(self.is_wanted, candidates)

    def _of(self, rung: Rung, after: date) -> Iterator[Period]:
        """The periods that have ended: all since `init`, and the older ones that may be due."""
        today = self._today
        if rung not in self._request.rungs:
            if not self._request.scheduled:
                return
            today -= timedelta(days=1)  # On the day itself it is its own job's.
        period = first = Period.containing(rung, min(max(self._since, after), today))
        while (following := period.next).start <= today:
            yield period
            period = following
        old = {one for one in self._begun if one.rung == rung}
        if self._request.backfill:
            old.update(Period.containing(rung, day) for day in self._summaries.day_hashes)
        yield from (one for one in old if one.start < first.start and one.end >= after)

    @cached_property
    def _begun(self) -> list[Period]:
        """Periods up to the year of `init` that have a summary, or failed to get one."""
        beyond = str(self._since.year + 1)
        periods = (read_period(label) for label in self._summaries.refs if label < beyond)
        return [*filter(None, periods), *failures.unresolved(self._summaries)]


def due_now(summaries: SummaryIndex) -> list[Period]:
    """What a plain close without a model would do. The answer for past years is cached."""
    repo, due = summaries.repo, DuePeriods(summaries, CloseRequest())
    new_year = repo.today().replace(month=1, day=1)

    def of_past_years() -> list[str]:
        return [period.label for period in due.periods() if period.end < new_year]

    failed = (period.label for period in failures.unresolved(summaries))
    labels = summaries.days.catalogue.of_years_before(new_year.year, "due", of_past_years, *failed)
    later = (period for period in due.periods(new_year) if period.end >= new_year)
    return [*filter(None, map(read_period, labels)), *later]


def would_downgrade(summaries: SummaryIndex, settings: ModelSettings) -> bool:
    """Whether this clone would write outlines after a model's summaries, without being told to."""
    if settings.has_model or summaries.repo.git.enabled(CHOSEN_KEY):
        return False
    refs = (ref for several in summaries.refs.values() for ref in several)
    return any(ref.hash and ref.by not in (*BUILT_IN_WRITERS, HANDED_IN) for ref in refs)
