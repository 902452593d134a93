"""Closing the periods that are due, from the bottom up. No lock of the store is held meanwhile."""

from collections.abc import Callable

from lume_git.errors import Blocked, LumeError, Refused, UsageError
from lume_git.journal.periods import Period, period_names
from lume_git.ladder import failures
from lume_git.ladder.due import CloseRequest, DuePeriods, would_downgrade
from lume_git.ladder.filing import NewSummary, described, file_summaries
from lume_git.ladder.quiet import quiet
from lume_git.ladder.result import ClosedPeriod, Summarised
from lume_git.ladder.sources import EntriesChanged, Source, gather
from lume_git.ladder.summariser import OutOfCalls, Summariser
from lume_git.models.ask import problem
from lume_git.models.model import Model
from lume_git.models.reply import ModelUnavailable
from lume_git.models.settings import ModelSettings
from lume_git.repo.days import Days
from lume_git.repo.summary_index import SummaryIndex
from lume_git.store.pending_commit import stops_every_commit

_REREADS = 3
_FAILURES_IN_A_ROW = 5  # By then the fault is the model's, and asking on would only cost.


class Closer:
    """One run up the ladder. Others write and sync while a model answers, so after each call it
    lists the summaries and entries afresh."""

    def __init__(
        self, summaries: SummaryIndex, request: CloseRequest, settings: ModelSettings
    ) -> None:
        self._repo, self._request, self._settings = summaries.repo, request, settings
        self._summaries = summaries
        self._due = self._due_periods()
        self._most_calls = None if request.backfill else summaries.repo.config.limits["model_calls"]
        self._model = Model(summaries.repo, settings)
        self._summariser = Summariser(summaries.repo, self._model, self._most_calls)
        self._hindrance = self._why_no_summary()
        self._quiet: list[NewSummary] = []  # A run of quiet periods makes one commit.
        self._is_out_of_calls = False
        self._failures_left = _FAILURES_IN_A_ROW
        self._closed: list[ClosedPeriod] = []
        self._failed: dict[Period, LumeError] = {}
        self._remaining: list[Period] = []
        self._notices: list[str] = []

    def run(self, periods: list[Period], doing: Callable[[str], None]) -> Summarised:
        for number, period in enumerate(periods, 1):
            doing(f"Closing {period.label} ({number:,} of {len(periods):,})")
            if period.rung != "day":
                self._file_quiet()
            self._close(period)
            if stops_every_commit(self._failed.get(period)):
                self._remaining += periods[number:]
                break
        self._file_quiet()
        if self._remaining:
            self._notices.append(f"still due: {period_names(self._remaining)}; {self._advice()}")
        notices = [*self._model.notices, *self._notices]
        return Summarised(self._closed, self._failed, self._remaining, self._model.used, notices)

    def _advice(self) -> str:
        if self._is_out_of_calls:
            limit = f"a run makes {self._most_calls} model calls at most"
            return f"{limit}; run the command again, or add --backfill"
        return "they wait for what failed" if self._failed else "run the command again"

    def _close(self, period: Period) -> None:
        calls = self._model.used.calls
        for _ in range(_REREADS):
            try:
                self._attempt(period)
            except EntriesChanged:
                self._list_afresh()
                continue
            except OutOfCalls:
                self._is_out_of_calls = True
                self._remaining.append(period)
            except LumeError as error:
                self._failures_left -= 1
                self._fail(period, error, was_paid=self._model.used.calls > calls)
            break
        else:
            self._remaining.append(period)
        if self._model.used.calls > calls:
            self._list_afresh()
            if self._summaries.is_stale(period) and period not in self._failed:
                self._notices.append(f"{period.label} has newer entries, so it is stale")

    def _attempt(self, period: Period) -> None:
        if not self._due.is_wanted(period):
            return
        is_spent = self._is_out_of_calls or self._failures_left <= 0
        if (is_spent and self._summaries.has_entries(period)) or any(self._due.open_below(period)):
            self._remaining.append(period)
        elif sources := gather(self._summaries, period):
            self._summarise(period, sources)
        else:
            self._quiet.append(quiet(self._summaries, period))

    def _summarise(self, period: Period, sources: list[Source]) -> None:
        if self._hindrance:
            self._failures_left = 0
            raise self._hindrance
        attempts = failures.paid_attempts(self._summaries, period)
        if attempts >= failures.MOST_ATTEMPTS and not self._request.redo:
            cause = f"it failed {attempts} times, and waits for `git lume close --redo`"
            self._failed[period] = Refused(cause)
            return
        self._file_quiet()
        self._file([self._summariser.write(self._summaries, period, sources)])
        self._summariser.forget(period)
        self._failures_left = _FAILURES_IN_A_ROW

    def _file_quiet(self) -> None:
        batch, self._quiet = self._quiet, []
        if not batch:
            return
        try:
            self._file(batch)
        except LumeError as error:
            self._fail(batch[0].period, error, was_paid=False)
            self._remaining += [new.period for new in batch[1:]]

    def _file(self, batch: list[NewSummary]) -> None:
        closed = [described(self._summaries, new) for new in batch]
        self._notices += file_summaries(self._summaries, batch)
        self._closed += closed
        self._due = self._due_periods()
        for new in batch:
            self._notices += new.notices
            self._notices += (f"{new.period.label}: even after a retry, {f}" for f in new.faults)

    def _fail(self, period: Period, error: LumeError, *, was_paid: bool) -> None:
        self._failed[period] = error
        if isinstance(error, Refused):  # A kept reply would be refused again.
            self._summariser.forget(period)
        # The period is not at fault then, so it stays due however often that happens.
        counts = was_paid and not isinstance(error, Blocked | ModelUnavailable)
        failures.record(self._summaries, period, error, was_paid=counts)

    def _list_afresh(self) -> None:
        self._file_quiet()
        self._summaries = SummaryIndex(self._repo, Days(self._repo))
        self._due = self._due_periods()

    def _due_periods(self) -> DuePeriods:
        return DuePeriods(self._summaries, self._request, has_model=self._settings.has_model)

    def _why_no_summary(self) -> LumeError | None:
        if self._request.scheduled and would_downgrade(self._summaries, self._settings):
            return UsageError(
                "a model has been writing these summaries, and this clone has none",
                "run `git lume init --summariser NAME`, "
                "or `git lume schedule --install --sync-only`",
            )
        return problem(self._settings)
