"""What scheduled jobs leave behind: how each last ran, and a log."""

from collections.abc import Iterable
from typing import NamedTuple

from lume_git.journal.instants import timestamp
from lume_git.repo.logs import Log
from lume_git.repo.repository import Repo
from lume_git.schedule.plan import Job

_LOG = Log("jobs.log", "jobs.log.{}", kept=3)


class Run(NamedTuple):
    turn: str = ""  # The date for which it last ran. A tick runs it once for each date.
    has_failed: bool = False  # A failure that goes on is announced only once.


def last_run(repo: Repo, job: Job) -> Run:
    return repo.state.read(f"jobs/{job}.json", Run) or Run()


def save_run(repo: Repo, job: Job, run: Run) -> None:
    repo.state.cache(f"jobs/{job}.json", run)


def log_path(repo: Repo) -> str:
    return _LOG.paths(repo)[-1]


def log_job(repo: Repo, job: Job, lines: Iterable[str]) -> None:
    stamp = timestamp(repo.now())
    rows = (row for line in lines for row in line.splitlines())
    _LOG.append(repo, "".join(f"{stamp} {job}: {row}\n" for row in rows))
