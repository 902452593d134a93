"""Closing the periods that are due, from the bottom up. No lock of the store is held meanwhile."""

from collections.abc import Callable

from lume_git.errors import Blocked, LumeError, ModelError, Refused, UsageError
from lume_git.journal.periods import Period
from lume_git.journal.summaries import BUILT_IN_WRITERS
from lume_git.ladder import failures
from lume_git.ladder.author import Author, OutOfCalls
from lume_git.ladder.due import Due, Request
from lume_git.ladder.filing import Fresh, file_summaries
from lume_git.ladder.outcome import Closed, Outcome, named
from lume_git.ladder.quiet import quiet
from lume_git.ladder.shelf import Shelf
from lume_git.ladder.sources import Moved, Source, gather
from lume_git.models.ask import problem
from lume_git.models.settings import ModelSettings
from lume_git.repo.days import Days
from lume_git.store.draft import Vetoed

_REREADS = 3
_FAILURES_IN_A_ROW = 5  # By then the fault is the model's, and asking on would only cost.


class Climb:
    def __init__(
        self, shelf: Shelf, request: Request, settings: ModelSettings, outcome: Outcome
    ) -> None:
        self._repo, self._request, self._settings = shelf.repo, request, settings
        self._outcome = outcome
        self._most_calls = None if request.backfill else shelf.repo.config.limits["model_calls"]
        self._author = Author(shelf.repo, settings, self._most_calls)
        self._quiet: list[Fresh] = []  # A run of quiet periods makes one commit.
        self._out_of_calls = False
        self._failures_left = _FAILURES_IN_A_ROW
        self._look(shelf)
        self._hindrance = self._why_no_summary()

    def run(self, periods: list[Period], doing: Callable[[str], None]) -> None:
        outcome = self._outcome
        for number, period in enumerate(periods, 1):
            doing(f"Closing {period.label} ({number:,} of {len(periods):,})")
            if period.rung != "day":
                self._file_quiet()
            self._close(period)
            if isinstance(stop := outcome.failed.get(period), Blocked) and type(stop) is not Vetoed:
                outcome.remaining += periods[number:]  # Git would refuse these too.
                break
        self._file_quiet()
        outcome.used = self._author.used
        if outcome.remaining:
            advice = "run the command again"
            if self._out_of_calls:
                advice = f"a run makes {self._most_calls} model calls at most; {advice}"
                advice += ", or add --backfill"
            elif outcome.failed:
                advice = "they wait for what failed"
            outcome.notices.append(f"still due: {named(outcome.remaining)}; {advice}")

    def _close(self, period: Period) -> None:
        calls = self._author.used.calls
        for _ in range(_REREADS):
            try:
                self._attempt(period)
            except Moved:
                self._look_again()
                continue
            except OutOfCalls:
                self._out_of_calls = True
                self._outcome.remaining.append(period)
            except LumeError as error:
                self._failures_left -= 1
                self._fail(period, error, paid=self._author.used.calls > calls)
            break
        else:
            self._outcome.remaining.append(period)
        if self._author.used.calls > calls:  # A call is slow, and others write and sync meanwhile.
            self._look_again()
            if self._shelf.is_stale(period) and period not in self._outcome.failed:
                self._outcome.notices.append(f"{period.label} has newer entries, so it is stale")

    def _attempt(self, period: Period) -> None:
        if not self._due.is_wanted(period):
            return
        is_spent = self._out_of_calls or self._failures_left <= 0
        if (is_spent and self._shelf.has_entries(period)) or any(self._due.open_below(period)):
            self._outcome.remaining.append(period)
        elif sources := gather(self._shelf, period):
            self._summarise(period, sources)
        else:
            self._quiet.append(quiet(self._shelf, period))

    def _summarise(self, period: Period, sources: list[Source]) -> None:
        if self._hindrance:
            self._failures_left = 0
            raise self._hindrance
        failure = failures.standing(self._shelf).get(period)
        if failure and failure.attempts >= failures.MOST_ATTEMPTS and not self._request.redo:
            self._outcome.failed[period] = Refused(
                f"it failed {failure.attempts} times, and waits for `git lume close --redo`"
            )
            return
        self._file_quiet()
        self._file([self._author.write(self._shelf, period, sources)])
        self._author.forget(period)
        self._failures_left = _FAILURES_IN_A_ROW

    def _file_quiet(self) -> None:
        batch, self._quiet = self._quiet, []
        try:
            if batch:
                self._file(batch)
        except LumeError as error:
            self._fail(batch[0].period, error, paid=False)
            self._outcome.remaining += [fresh.period for fresh in batch[1:]]

    def _file(self, batch: list[Fresh]) -> None:
        shelf, outcome = self._shelf, self._outcome
        closed = [
            Closed(
                fresh.period,
                self._repo.layout.summary_file(fresh.period),
                fresh.by,
                shelf.count_entries(fresh.period),
                fresh.period.label in shelf.spines,
                "quiet" in fresh.fields,
                fresh.unsupported,
                "unrecorded" in fresh.fields,
            )
            for fresh in batch
        ]
        outcome.notices += file_summaries(shelf, batch)
        outcome.closed += closed
        self._look(shelf)
        for fresh in batch:
            outcome.notices += fresh.notices
            if fresh.unsupported:
                claims = ", ".join(fresh.unsupported)
                outcome.notices.append(f"{fresh.period.label}: not in its sources: {claims}")

    def _fail(self, period: Period, error: LumeError, *, paid: bool) -> None:
        self._outcome.failed[period] = error
        if isinstance(error, Refused):  # A kept reply would be refused again.
            self._author.forget(period)
        at_fault = paid and not isinstance(error, Blocked)
        failures.record(self._shelf, period, str(error), attempts=int(at_fault))

    def _look_again(self) -> None:
        self._file_quiet()
        self._look(Shelf(self._repo, Days(self._repo)))

    def _look(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._due = Due(shelf, self._request, has_model=self._settings.has_model)

    def _why_no_summary(self) -> LumeError | None:
        if why := problem(self._settings):
            return ModelError(why)
        if self._request.scheduled and would_downgrade(self._shelf, self._settings):
            return UsageError(
                "a model has been writing these summaries, and this clone has none; run "
                "`git lume init --summariser NAME`, or `git lume schedule --install --sync-only`"
            )
        return None


def would_downgrade(shelf: Shelf, settings: ModelSettings) -> bool:
    """Whether extractive text would follow a model's, though nobody chose that."""
    if settings.has_model or shelf.repo.git.enabled("lume.summariserchosen"):
        return False
    spines = (spine for several in shelf.spines.values() for spine in several)
    return any(spine.hash and spine.by not in BUILT_IN_WRITERS for spine in spines)
