"""What failed in this clone and has not succeeded since, for `status`, boot and the next try."""

from typing import Literal, NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.instants import timestamp
from lume_git.repo.repository import Repo

Work = Literal["close", "step", "job", "sync", "stash"]


class Failure(NamedTuple):
    cause: str
    fix: str
    at: str
    attempts: int = 0  # How many were paid for, on the same entries.
    entries: str = ""  # The hash of those entries.
    periods: tuple[str, ...] = ()  # Those that a step has yet to do.
    command: str = ""  # The one that runs that step by hand.

    @classmethod
    def of(cls, repo: Repo, error: LumeError) -> "Failure":
        return cls(error.cause, error.fix, timestamp(repo.now()))

    def __str__(self) -> str:
        return f"{self.cause}; {self.fix}" if self.fix else self.cause


def failures(repo: Repo, work: Work) -> dict[str, Failure]:
    """By the name of the period, step or job."""
    return repo.state.read(f"failures/{work}.json", dict[str, Failure]) or {}


def set_failures(repo: Repo, work: Work, found: dict[str, Failure]) -> None:
    if found != failures(repo, work):
        repo.state.cache(f"failures/{work}.json", found)


def record_failure(repo: Repo, work: Work, name: str, failure: Failure) -> None:
    set_failures(repo, work, {**failures(repo, work), name: failure})


def clear_failures(repo: Repo, work: Work, *names: str) -> None:
    known = failures(repo, work)
    set_failures(repo, work, {name: known[name] for name in known if name not in names})
