"""What a timer or a session starts: a sync, or a close with a sync on either side of it."""

import os
import re
from typing import Literal, NamedTuple

from lume_git.actions.close import close, days_to_merge
from lume_git.actions.close_result import CloseResult
from lume_git.actions.notify import notify
from lume_git.actions.opening import open_to_write
from lume_git.actions.sync import sync
from lume_git.capture.sessions import capture_ended
from lume_git.config import Rung
from lume_git.errors import LumeError, Refused, UsageError, as_lume_error
from lume_git.git.remote import upstream_of
from lume_git.git.trees import diff_trees
from lume_git.ladder.due import CloseRequest, DuePeriods, would_downgrade
from lume_git.models.providers import model_settings
from lume_git.redaction.conversations import scrub_arrived
from lume_git.repo.days import Days
from lume_git.repo.disk import read_bytes
from lume_git.repo.failures import Failure, clear_failures, record_failure
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.schedule.plan import CLOSES, Job, Schedule, last_turn
from lume_git.schedule.runs import last_run, log_job, save_run
from lume_git.schedule.systems import has_timers
from lume_git.setup.upkeep import keep_hooks_on
from lume_git.sync.request import SyncRequest
from lume_git.sync.result import SyncResult

_SECONDS_AT_START = 20  # For the network, in the sync before a session.


class JobResult(NamedTuple):
    job: Job
    status: int
    lines: list[str]
    error: str


def read_environment(path: str) -> dict[str, str]:
    """Read `NAME=value` lines. Jobs get their keys this way, so that no timer holds one."""
    text = os.fsdecode(read_bytes(path) or b"")
    if text.strip() and os.stat(path).st_mode & 0o077:
        raise UsageError(f"others can open {path}", "run `chmod 600` on it")
    variables = {}
    for name, value in re.findall(r"(?m)^[ \t]*(?:export +)?([A-Za-z_]\w*)=([^\n\0]*)", text):
        enclosed = re.fullmatch(r"([\"'])(.*)\1", value.strip())
        variables[name] = enclosed[2] if enclosed else value.strip()
    return variables


def run_jobs(repo: Repo, job: Job | Literal["tick"], plan: Schedule) -> list[JobResult]:
    """One job; or for `tick`, each close whose time has passed, or else a sync."""
    repo = repo.home() or repo
    keep_hooks_on(repo)
    if job != "tick":
        return [_run(repo, job, plan)]
    turns = {name: str(last_turn(repo, name, at)) for name, at in plan.times.items()}
    due: list[Job] = [name for name, turn in turns.items() if last_run(repo, name).turn != turn]
    return [_run(repo, name, plan) for name in due or ["sync"]]


def _close_what_is_due(repo: Repo) -> list[str]:
    """For a clone with no timers, just after a sync. Gives notices.

    It finds nothing due where another clone has closed first, and sends on what it closes.
    """
    home = repo.home()
    if home is None or has_timers(home):
        return []
    repo, request = home.for_publishing(), CloseRequest()
    days, settings = Days(repo), model_settings(repo.git)
    summaries = SummaryIndex(repo, days)
    due = DuePeriods(summaries, request, has_model=settings.has_model).periods()
    if not (due or days_to_merge(days, repo.today(), request)):
        return []
    if would_downgrade(summaries, settings):  # A clone that has a model will do it.
        return []
    _require_remote_merged(repo)
    result = close(repo, request)
    return [*result.notices, *result.complaints, *sync(repo, SyncRequest()).notices]


def _run(repo: Repo, job: Job, plan: Schedule) -> JobResult:
    lines: list[str] = []
    try:
        variables = read_environment(plan.env_file)
        os.environ.update(variables)
        repo.git.env.update(variables)
        # If this fails nothing closes, since a day that has not arrived would be called quiet.
        synced = _sync(repo, plan, lines)
        if job == "sync":
            fault = None if synced.ok else Refused("`git lume sync` says what needs a person")
            return _end(repo, job, lines, fault)
        result = _close(repo, job, plan, lines)
    except (LumeError, OSError) as error:
        return _end(repo, job, lines, as_lume_error(error))
    except Exception as bug:  # Nobody sees a job's output, so this too must reach status.
        _end(repo, job, lines, as_lume_error(bug))
        raise
    # The close has recorded and announced the causes of its own failures.
    fault = Refused("not every period closed") if result.failed else None
    return _record(repo, JobResult(job, result.status, lines, "; ".join(result.complaints)), fault)


def _close(repo: Repo, job: Rung, plan: Schedule, lines: list[str]) -> CloseResult:
    if repo.is_on_branch():
        _require_remote_merged(repo)
        # Recorded before the close, so that a failing model is not asked again at each tick.
        if job in plan.times:
            turn = str(last_turn(repo, job, plan.times[job]))
            save_run(repo, job, last_run(repo, job)._replace(turn=turn))
    result = close(repo, CloseRequest(CLOSES[job], scheduled=True))
    lines += [*map(str, result.closed), *result.notices]
    if result.used.calls:
        lines.append(f"Used {result.used}")
    if result.closed or result.merged:
        _sync(repo, plan, lines)
    return result


def _sync(repo: Repo, plan: Schedule, lines: list[str]) -> SyncResult:
    result = sync(repo, SyncRequest(everything=plan.everything, memory_only=plan.memory_only))
    lines += result.notices
    if result.pulled or result.pushed:
        lines.append(f"Synced: {result.pulled} commits in, {result.pushed} out")
    return result


def _require_remote_merged(repo: Repo) -> None:
    """Refuse while the remote has entries that are not merged here. Code and notes may wait."""
    upstream = upstream_of(repo.git, repo.branch or "")
    theirs = repo.git.resolve(upstream.tracking) if upstream else None
    if theirs is None:
        return
    fork = repo.git.maybe("merge-base", theirs, "HEAD")
    if any(repo.layout.is_append_only(one.path) for one in diff_trees(repo.git, fork, theirs)):
        raise Refused("the remote's entries are not merged yet", "`git lume sync` says why")


def _end(repo: Repo, job: Job, lines: list[str], error: LumeError | None) -> JobResult:
    if error is None:
        return _record(repo, JobResult(job, 0, lines, ""), None)
    if not last_run(repo, job).has_failed:  # Once, and not every ten minutes.
        lines += notify(repo, f"the {job} job failed: {error}")
    return _record(repo, JobResult(job, error.status, lines, str(error)), error)


def _record(repo: Repo, result: JobResult, error: LumeError | None) -> JobResult:
    job = result.job
    if error:
        record_failure(repo, "job", job, Failure.of(repo, error))
    else:
        clear_failures(repo, "job", job)
    save_run(repo, job, last_run(repo, job)._replace(has_failed=bool(result.error)))
    if result.lines or result.error or job != "sync":
        log_job(repo, job, [*result.lines, f"failed: {result.error}" if result.error else "done"])
    return result


def before_session() -> list[str]:
    """Sync. Gives notices."""
    return sync(open_to_write(None), SyncRequest(seconds=_SECONDS_AT_START)).notices


def after_session(session: str) -> list[str]:
    """Capture the session, sync, and close. Gives notices. Whatever fails is tried again by the
    next close or sync, which reports it."""
    repo = open_to_write(None)
    try:
        notices = capture_ended(repo, session).notices
    except LumeError as error:
        notices = [str(error)]
    # If this fails nothing closes, since a day that has not arrived would be called quiet.
    notices += sync(repo, SyncRequest()).notices
    scrub_arrived(repo)
    return [*notices, *_close_what_is_due(repo)]
