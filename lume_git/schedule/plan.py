"""Which jobs run when. What each system's files look like is in `files`."""

import os
import re
from datetime import date, time, timedelta
from typing import Literal, NamedTuple

from lume_git.config import Rung
from lume_git.errors import UsageError
from lume_git.journal.periods import Period
from lume_git.repo.repository import Repo

Job = Rung | Literal["sync"]
# The closing jobs, each named for how often it runs, and the rungs that each closes.
CLOSES: dict[Rung, tuple[Rung, ...]] = {
    "day": ("day",),
    "week": ("week",),
    "month": ("month", "quarter"),
}
SYNC_MINUTES = 10
_EARLIEST = time(3)
_MINUTES_APART = 30


class Schedule(NamedTuple):
    times: dict[Rung, time]  # Of each closing job, in the repo's zone.
    sync_minutes: int
    env_file: str
    memory_only: bool = False  # Its syncs are `sync --memory-only`.
    everything: bool = False  # Its syncs are `sync --all`.


def default_env_file() -> str:
    return os.path.join(config_home(), "lume", "env")


def config_home() -> str:
    return os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")


def plan_jobs(
    repo: Repo,
    chosen: dict[Rung, str | None],
    *,
    sync_minutes: int = SYNC_MINUTES,
    sync_only: bool = False,
    env_file: str | None = None,
    memory_only: bool = False,
    everything: bool = False,
) -> Schedule:
    """`chosen` holds the times that the user gave, by job."""
    if sync_minutes < 1 or 60 % sync_minutes:
        raise UsageError(
            f"--sync-every is {sync_minutes}", "give minutes that divide an hour, as 10"
        )
    if sync_only and any(chosen.values()):
        raise UsageError("--sync-only schedules no close", "leave out either it or the times")
    first = max(_EARLIEST, repo.config.day_starts)
    times = {}
    for number, job in enumerate(() if sync_only else CLOSES):
        minute = min(first.hour * 60 + first.minute + number * _MINUTES_APART, 24 * 60 - 1)
        given = chosen.get(job)
        times[job] = time(*divmod(minute, 60)) if given is None else _clock(repo, job, given)
    # The nightly job stays even without its rung, since it is what merges the shards.
    kept = {"day", *repo.config.rungs}
    times = {job: at for job, at in times.items() if not kept.isdisjoint(CLOSES[job])}
    file = os.path.abspath(os.path.expanduser(env_file or default_env_file()))
    return Schedule(times, sync_minutes, file, memory_only, everything)


def last_turn(repo: Repo, job: Rung, at: time) -> date:
    """The date on which a closing job was last meant to run."""
    now = repo.now()
    day = now.date()
    if now.time() < at:
        day -= timedelta(days=1)
    return Period.containing(job, day).start


def describe(repo: Repo, plan: Schedule) -> list[str]:
    what = {
        "day": "days close at",
        "week": "weeks close on Mondays at",
        "month": "months and quarters close on the 1st at",
    }
    lines = [f"{what[job]} {at:%H:%M} ({repo.config.timezone})" for job, at in plan.times.items()]
    command = "sync --all" if plan.everything else "sync"
    return [*lines, f"{command} runs every {plan.sync_minutes} min"]


def _clock(repo: Repo, job: Rung, text: str) -> time:
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text)
    if match is None:
        raise UsageError(f"--{job}-at is {text!r}", "write it like 03:30")
    at, starts = time(int(match[1]), int(match[2])), repo.config.day_starts
    if at < starts:
        raise UsageError(f"the {job} has not ended by {text}", f"choose {starts:%H:%M} or later")
    return at
