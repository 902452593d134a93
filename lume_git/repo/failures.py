"""What failed in this clone and has not succeeded since, for `status`, boot and the next try."""

from typing import Literal, NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.instants import timestamp
from lume_git.repo.repository import Repo

Work = Literal["close", "step", "job", "sync"]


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


class _OldRecord(NamedTuple):
    error: str = ""
    at: str = ""
    attempts: int = 0
    hash: str = ""
    weeks: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()


def failures(repo: Repo, work: Work) -> dict[str, Failure]:
    """By the name of the period, step or job."""
    if not repo.state.has(f"failures/{work}.json"):
        return _of_first_release(repo, work)
    return repo.state.read(f"failures/{work}.json", dict[str, Failure]) or {}


def set_failures(repo: Repo, work: Work, found: dict[str, Failure]) -> None:
    if found != failures(repo, work):
        repo.state.cache(f"failures/{work}.json", found)


def _of_first_release(repo: Repo, work: Work) -> dict[str, Failure]:
    """Release 0.1.0 kept each kind in a file of its own, with the cause and the fix as one text."""
    if work == "sync":
        last = repo.state.read("sync.json", _OldRecord) or _OldRecord()
        return {fault: Failure(fault, "", last.at) for fault in last.faults}
    if work == "job":
        names = (name.removesuffix(".json") for name in repo.state.names("jobs"))
        old = {name: repo.state.read(f"jobs/{name}.json", _OldRecord) for name in names}
    else:
        file = "failures.json" if work == "close" else "curation.json"
        old = {**(repo.state.read(file, dict[str, _OldRecord]) or {})}
    return {
        name: Failure(one.error, "", one.at, one.attempts, one.hash, one.weeks)
        for name, one in old.items()
        if one and one.error
    }


def record_failure(repo: Repo, work: Work, name: str, failure: Failure) -> None:
    set_failures(repo, work, {**failures(repo, work), name: failure})


def clear_failures(repo: Repo, work: Work, *names: str) -> None:
    known = failures(repo, work)
    set_failures(repo, work, {name: known[name] for name in known if name not in names})
