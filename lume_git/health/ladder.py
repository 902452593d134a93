"""Summaries that are due, stale or doubtful; closes and jobs that failed; the model and its use."""

import os
from collections.abc import Iterator
from datetime import timedelta

from lume_git.health.problem import Figure, Problem
from lume_git.journal.periods import Period, period_names, read_period
from lume_git.journal.summaries import BUILT_IN_WRITERS
from lume_git.ladder.failures import MOST_ATTEMPTS, unresolved
from lume_git.repo.days import Days
from lume_git.repo.failures import failures
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex

_GRACE = timedelta(days=2)  # One missed night is no fault.
_HOW_TO_STOP = "`git lume init --summariser extractive` stops that."


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    from lume_git.models.providers import model_settings, where_text_goes  # Too slow for `boot`.
    from lume_git.models.settings import HOW_TO_GET_A_MODEL
    from lume_git.models.usage import this_month

    summaries, due = _due(repo, days)
    stale = list(filter(summaries.is_stale, due))
    yield Figure(
        "due", [one.label for one in due], f"Due to close: {period_names(due) or 'nothing'}"
    )
    yield Figure(
        "stale", [one.label for one in stale], f"Stale: {period_names(stale)}" if stale else ""
    )
    settings = model_settings(repo.git)
    advice = _HOW_TO_STOP if settings.has_model else HOW_TO_GET_A_MODEL
    line = f"Summariser: {settings.summariser} ({where_text_goes(settings)}). {advice}"
    yield Figure("summariser", settings.summariser, line)
    used = this_month(repo)
    yield Figure("usage", used._asdict(), f"This month: {used}" if used.calls else "")


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    causes: dict[tuple[str, bool], list[Period]] = {}
    for period, failure in unresolved(SummaryIndex(repo, days)).items():
        causes.setdefault((str(failure), failure.attempts >= MOST_ATTEMPTS), []).append(period)
    for (error, waits), periods in causes.items():
        fix = "then run `git lume close --redo`" if waits else "then run `git lume close`"
        yield Problem("close", f"{period_names(periods)} failed to close: {error}", fix)
    for job, failure in failures(repo, "job").items():
        if job == "sync" and failures(repo, "sync"):
            continue  # The sync's own record says more.
        from lume_git.schedule.runs import log_path  # Too slow for `status` and `boot`.

        fix = f"see {log_path(repo)}, then run `git lume schedule --run {job}`"
        yield Problem("job", f"the {job} job failed at {failure.at}: {failure}", fix)


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    from lume_git.ladder.due import CloseRequest, DuePeriods  # Too slow for `boot`.

    summaries, due = _due(repo, days)
    yield from _summariser(summaries)
    if stale := list(filter(summaries.is_stale, due)):
        yield Problem("stale", f"stale summaries: {period_names(stale)}", "run `git lume close`")
    today = repo.today()
    if late := [one for one in due if one.end < today - _GRACE and not summaries.is_stale(one)]:
        fix = "run `git lume close`, and `git lume connect` or `git lume schedule` to keep it so"
        yield Problem("unclosed", f"no summary of {period_names(late)}", fix)
    if old := sorted({*DuePeriods(summaries, CloseRequest(backfill=True)).periods()} - {*due}):
        message = f"no summary of {period_names(old)}, from before `init`"
        yield Problem("backfill", message, "see `git lume close --backfill --dry-run`", "note")
    for error in summaries.unreadable.values():
        yield Problem("unreadable", str(error), "until then its periods count as open")
    yield from _unsupported(summaries)


def _due(repo: Repo, days: Days) -> tuple[SummaryIndex, list[Period]]:
    from lume_git.ladder.due import due_now  # Too slow for `boot`.

    summaries = SummaryIndex(repo, days)
    return summaries, due_now(summaries)


def _summariser(summaries: SummaryIndex) -> Iterator[Problem]:
    from lume_git.ladder.due import would_downgrade  # Too slow for `status` and `boot`.
    from lume_git.models.ask import problem
    from lume_git.models.providers import key_variable, model_settings
    from lume_git.schedule.plan import default_env_file

    settings = model_settings(summaries.repo.git)
    if error := problem(settings):
        jobs_have_key = key_variable(settings) and os.path.exists(default_env_file())
        yield Problem.of("summariser", error, "note" if jobs_have_key else "error")
    elif would_downgrade(summaries, settings):
        message = "a model has been writing the summaries, and a close here would only outline"
        yield Problem("summariser", message, "run `git lume init --summariser NAME`", "note")


def _unsupported(summaries: SummaryIndex) -> Iterator[Problem]:
    for label, refs in sorted(summaries.refs.items()):
        by_model = any(ref.hash and ref.by not in BUILT_IN_WRITERS for ref in refs)
        period = read_period(label) if by_model else None
        summary = summaries.summary(period) if period else None
        claims = summary.marker.get("unsupported") if summary else None
        if summary and claims:
            yield Problem(
                "unsupported",
                f"{summary.path}:{summary.line}: the summary of {label} has what its sources "
                f"lack: {claims.replace(',', ', ')}",
                f"compare `git lume show {label}`, or run `git lume close {label} --redo`",
                "note",
            )
