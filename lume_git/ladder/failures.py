"""Closes that failed, so that status can say so and a bad period is not paid for every night."""

from lume_git.errors import LumeError
from lume_git.journal.periods import Period, read_period
from lume_git.repo.failures import Failure, failures, set_failures
from lume_git.repo.summary_index import SummaryIndex

MOST_ATTEMPTS = 3


def unresolved(summaries: SummaryIndex) -> dict[Period, Failure]:
    """The failures whose periods are still open, and still have the entries that they had then."""
    found = {}
    for label, failure in failures(summaries.repo, "close").items():
        period = read_period(label)
        if period is None or (
            summaries.is_closed(period) and not _awaits_a_model(summaries, period)
        ):
            continue
        if failure.entries == summaries.source_hash(period):
            found[period] = failure
    return found


def paid_attempts(summaries: SummaryIndex, period: Period) -> int:
    failure = unresolved(summaries).get(period)
    return failure.attempts if failure else 0


def record(summaries: SummaryIndex, period: Period, error: LumeError, *, was_paid: bool) -> None:
    attempts = paid_attempts(summaries, period) + (1 if was_paid else 0)
    failure = Failure.of(summaries.repo, error)
    failure = failure._replace(attempts=attempts, entries=summaries.source_hash(period))
    found = {**unresolved(summaries), period: failure}
    set_failures(summaries.repo, "close", {one.label: found[one] for one in found})


def _awaits_a_model(summaries: SummaryIndex, period: Period) -> bool:
    from lume_git.models.providers import model_settings  # Too slow for `boot`.

    return summaries.is_outlined(period) and model_settings(summaries.repo.git).has_model
