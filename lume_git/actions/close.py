"""A whole close: commit what is pending, merge shards, summarise, and run the steps that follow."""

import os
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from lume_git.actions.close_result import CloseResult
from lume_git.actions.notify import announce
from lume_git.actions.opening import away_from_branch
from lume_git.capture.sessions import CaptureResult, capture_at_close
from lume_git.config import RUNGS, Rung
from lume_git.errors import LumeError, Refused, UsageError
from lume_git.journal.periods import WEEKDAYS, Period, parse_period, period_names, read_period
from lume_git.ladder.due import CloseRequest, DuePeriods
from lume_git.ladder.quiet import is_unrecorded
from lume_git.ladder.result import Summarised
from lume_git.models.providers import model_settings
from lume_git.models.usage import Usage
from lume_git.redaction.conversations import scrub_arrived
from lume_git.repo.days import Days
from lume_git.repo.failures import clear_failures
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.schedule.plan import CLOSES
from lume_git.store.fold import fold
from lume_git.store.pending import commit_all_pending
from lume_git.store.pending_commit import stops_every_commit
from lume_git.store.transaction import transact

_PATIENCE = 1800.0
_UNFINISHED = "closing.json"

Progress = Callable[[str], None]


class _Unfinished(NamedTuple):
    """The periods that a close began. If it is interrupted, the next close runs their steps."""

    periods: list[str]


class _Merged(NamedTuple):
    shards: dict[date, int]
    notices: list[str]


def close_request(
    repo: Repo,
    period: str | None,
    rung: Rung | None = None,
    reply: str | None = None,
    **flags: bool,
) -> CloseRequest:
    """From a period and a rung as a user names them. `flags` are those of `CloseRequest`."""
    named = None if period is None else parse_period(period, repo.today(), rung)
    rung = named.rung if named else rung
    # Days may always be named, since their shards are merged whichever rungs are kept.
    if rung not in (None, "day", *repo.config.rungs):
        raise UsageError(f"this repo keeps no {rung} summaries", f'add "{rung}" to `rungs` first')
    if reply is not None and named is None:
        raise UsageError("a reply needs its period", "name the one whose prompt it answers")
    return CloseRequest((rung,) if rung else RUNGS, named, reply=reply, **flags)


def close(repo: Repo, request: CloseRequest, doing: Progress = lambda _: None) -> CloseResult:
    """Failures of single periods are returned. Only a failure of the whole close is raised."""
    if os.environ.get("LUME_IN_MODEL") or os.environ.get("LUME_IN_HOOK"):
        return CloseResult.skipped("lume itself started this command")
    home = repo.home()
    if home is None:
        return CloseResult.skipped(str(away_from_branch(repo)))
    repo = home.for_publishing()
    model_settings(repo.git)  # A bad value is refused before anything is changed.

    def keep_waiting() -> bool:
        doing("Waiting for another close to finish")
        return True

    # The second of two overlapping closes waits, and then finds nothing left to pay for.
    with lock(repo, "close", _PATIENCE, keep_waiting):
        head = repo.git.head()
        result = _close(repo, request, doing)
        if result.closed and not result.failed and not result.remaining:
            clear_failures(repo, "job", *CLOSES)  # What a job missed has been made up.
        if repo.git.head() != head:
            repo.git.attempt("gc", "--auto", "--quiet")  # Plumbing never starts this by itself.
        return result._replace(notices=[*result.notices, *announce(repo, result)])


def _close(repo: Repo, request: CloseRequest, doing: Progress) -> CloseResult:
    pending = transact(repo, commit_all_pending)
    scrub_arrived(repo)
    rebuilt = (
        CaptureResult([], [])
        if request.reply is not None
        else capture_at_close(repo, request.period, request.from_transcripts, doing)
    )
    days = Days(repo)
    merged = _merge_shards(repo, days_to_merge(days, repo.today(), request), doing)
    summaries = SummaryIndex(repo, Days(repo) if merged.shards else days)
    earlier = _cut_short(summaries)
    summarised = _summarise(summaries, request, earlier, doing)
    closed = [*earlier, *(one.period.label for one in summarised.closed)]
    compressed, step_notices = _follow_up(repo, closed, doing)
    repo.state.remove(_UNFINISHED)
    return CloseResult(
        reconstructed=rebuilt.sessions,
        merged=merged.shards,
        closed=summarised.closed,
        failed=summarised.failed,
        remaining=summarised.remaining,
        compressed=compressed,
        used=summarised.used.plus(rebuilt.used),
        notices=[
            *pending.notices,
            *rebuilt.notices,
            *merged.notices,
            *map(str, (summaries.days.unreadable | summaries.unreadable).values()),
            *summarised.notices,
            *_unrecorded(summarised, request),
            *step_notices,
        ],
    )


def days_to_merge(days: Days, today: date, request: CloseRequest) -> dict[date, list[str]]:
    """The shards of the period that was named, or else of every day that has ended."""
    if request.period:
        first, last = request.period.start, request.period.end
    else:
        first, last = date.min, today if request.early else today - timedelta(days=1)
    return {day: paths for day, paths in days.shards().items() if first <= day <= last}


def _merge_shards(repo: Repo, days: Iterable[date], doing: Progress) -> _Merged:
    merged = _Merged({}, [])
    for day in days:
        doing(f"Merging the shards of {day}")
        try:
            if count := transact(repo, partial(fold, day=day)):
                merged.shards[day] = count
        except LumeError as error:
            if stops_every_commit(error):
                raise
            # Shards are read like any day file, so the summary need not wait for this.
            merged.notices.append(f"the shards of {day} stay unmerged: {error}")
    return merged


def _cut_short(summaries: SummaryIndex) -> list[str]:
    """The periods that an interrupted close summarised without running their steps."""
    saved = summaries.repo.state.read(_UNFINISHED, _Unfinished) or _Unfinished([])
    periods = filter(None, map(read_period, saved.periods))
    return [one.label for one in periods if summaries.is_closed(one)]


def _summarise(
    summaries: SummaryIndex, request: CloseRequest, earlier: list[str], doing: Progress
) -> Summarised:
    repo = summaries.repo
    if request.period and request.reply is not None:
        return _hand_in(summaries, request.period, request, earlier)
    settings = model_settings(repo.git)
    periods = DuePeriods(summaries, request, has_model=settings.has_model).periods()
    if not periods:
        notices = [why_not_due(summaries, request.period, request)] if request.period else []
        return Summarised([], {}, [], Usage(), notices)
    from lume_git.ladder.closer import Closer  # Too slow for a close with nothing due.

    labels = [*earlier, *(period.label for period in periods)]
    repo.state.cache(_UNFINISHED, _Unfinished(labels))
    return Closer(summaries, request, settings).run(periods, doing)


def _hand_in(
    summaries: SummaryIndex, period: Period, request: CloseRequest, earlier: list[str]
) -> Summarised:
    from lume_git.ladder.hand_in import hand_in  # Too slow for a close with nothing due.

    repo, summary = summaries.repo, summaries.summary(period)
    is_wanted = period.rung in repo.config.rungs and not (summary and summary.is_users_own)
    if not (request.counts_as_ended(period, repo.today()) and is_wanted):
        raise Refused(f"the reply was not filed: {why_not_due(summaries, period, request)}")
    repo.state.cache(_UNFINISHED, _Unfinished([*earlier, period.label]))
    return hand_in(summaries, period, request.reply or "")


def _follow_up(repo: Repo, closed: list[str], doing: Progress) -> tuple[list[date], Sequence[str]]:
    """Run the steps. Gives the days that they compressed, and their notices."""
    periods = list(filter(None, map(read_period, dict.fromkeys(closed))))
    if not periods:
        return [], []
    from lume_git.actions.steps import run_steps  # Too slow for a close with nothing due.

    done = run_steps(repo, periods, doing)
    return list(done.compressed), done.notices


def _unrecorded(summarised: Summarised, request: CloseRequest) -> list[str]:
    days = [one.period for one in summarised.closed if one.unrecorded and one.period.rung == "day"]
    if not days:
        return []
    advice = "" if request.from_transcripts else "; `close-day --from-transcripts` mends it"
    return [f"sessions worked and wrote nothing on {period_names(days)}{advice}"]


def why_not_due(summaries: SummaryIndex, period: Period, request: CloseRequest) -> str:
    repo, label = summaries.repo, period.label
    if period.rung not in repo.config.rungs:
        return f"this repo keeps no {period.rung} summaries, so only shards are merged"
    if not request.counts_as_ended(period, repo.today()):
        when = repo.calendar.start_of(period.next.start)
        return (
            f"{label} has not ended; it can be summarised from "
            f"{WEEKDAYS[when.weekday()]} {when:%Y-%m-%d %H:%M} ({repo.config.timezone})"
        )
    summary = summaries.summary(period)
    if summary and summary.is_users_own:
        return f"{label} has a summary of your own in {summary.path}, and it stays"
    if not summaries.has_entries(period):
        state = "is unrecorded" if is_unrecorded(summaries, period) else "has no entries"
        return f"{label} {state}" + (", and is closed" if summary else "")
    if summary is None:
        return f"the days of {label} are marked as consolidated; --redo rolls them up anyway"
    if request.redo:
        return f"{label} was summarised by {summary.by}, which an outline would not improve on"
    return f"{label} is closed, by {summary.by}; --redo writes a fresh summary"
