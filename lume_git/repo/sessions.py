"""Agents' sessions: which worked on which day, are still to be captured, or are shared."""

import os
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from lume_git.errors import Refused
from lume_git.journal.layouts import shard_name
from lume_git.journal.periods import read_date
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo

_WORKED = "sessions"
_TO_CAPTURE = "to-capture"
_SHARED = "shared-sessions"


class Session(NamedTuple):
    session: str
    transcript: str = ""
    project: str = ""
    harness: str = "claude-code"
    folder: str = ""  # Where it ran.


class SessionDay(NamedTuple):
    """One session's work on one day."""

    day: date
    of: Session

    @property
    def session(self) -> str:
        return self.of.session

    @property
    def name(self) -> str:
        return f"{self.day}/{shard_name(self.session)}.json"


def note_work(repo: Repo, session: Session, *, capture: bool) -> None:
    """Record that a session worked today. Each has a file of its own, so it needs no lock."""
    name = SessionDay(repo.today(), session).name
    for folder in (_WORKED, _TO_CAPTURE) if capture else (_WORKED,):
        known = repo.state.read(f"{folder}/{name}", Session)
        if known != session and (session.transcript or known is None):
            repo.state.cache(f"{folder}/{name}", session)


def note_accounted_for(repo: Repo, work: SessionDay) -> None:
    """A model has read this session, so it is not "unrecorded" even if it got no entry."""
    repo.state.remove(_WORKED, work.name)
    with suppress(OSError):
        os.rmdir(repo.state.path(_WORKED, str(work.day)))


def note_shared(repo: Repo, session: str) -> None:
    """Record for good that other people can read a session."""
    if not repo.state.has(name := f"{_SHARED}/{shard_name(session)}"):
        repo.state.write(name, b"")


def is_shared_session(repo: Repo, session: str | None = None) -> bool:
    """Whether that session is shared, or the one that this process runs in."""
    if os.environ.get("LUME_SHARED"):
        return True
    ids = filter(None, (session, os.environ.get("LUME_SESSION")))
    return any(repo.state.has(f"{_SHARED}/{shard_name(one)}") for one in ids)


def refuse_shared_session(repo: Repo, session: str | None = None) -> None:
    if is_shared_session(repo, session):
        raise Refused(
            "that may print private text, and other people can read this session",
            "ask the memory's owner to do it in private",
        )


def awaiting_capture(repo: Repo) -> list[SessionDay]:
    """Oldest first."""
    days = filter(None, map(read_date, repo.state.names(_TO_CAPTURE)))
    return [work for day in days for work in _sessions(repo, _TO_CAPTURE, day)]


def note_captured(repo: Repo, work: SessionDay) -> None:
    """Stop waiting to capture it. A session of today keeps waiting, since it may be resumed."""
    if work.day < repo.today():
        repo.state.remove(_TO_CAPTURE, work.name)
        repo.state.remove(kept_transcript(work.day, work.session))
        with suppress(OSError):
            os.rmdir(repo.state.path(_TO_CAPTURE, str(work.day)))


def kept_transcript(day: date, session: str) -> str:
    """The name, in the local state, of the transcript that lume keeps if a harness keeps none."""
    return f"transcripts/{day}-{shard_name(session)}.jsonl"


def days_worked(repo: Repo) -> list[date]:
    return list(filter(None, map(read_date, repo.state.names(_WORKED))))


def was_worked(repo: Repo, day: date) -> bool:
    return os.path.isdir(repo.state.path(_WORKED, str(day)))


def unrecorded_days(repo: Repo, days: Days) -> list[date]:
    """The days that have ended with no entry, although a session worked."""
    today = repo.today()
    ended = (day for day in days_worked(repo) if day < today)
    return [day for day in ended if not (day in days.files and days.tallies[day].entries)]


def writers(days: Days, day: date) -> set[str | None]:
    """The sessions that have an entry on `day`. Checkpoints do not count."""
    return {item.session for item in days.entries(day) if not item.entry.is_generated}


def unwritten_work(repo: Repo, days: Days, day: date) -> list[SessionDay]:
    wrote = writers(days, day)
    return [work for work in _sessions(repo, _WORKED, day) if work.session not in wrote]


def _sessions(repo: Repo, folder: str, day: date) -> list[SessionDay]:
    names = repo.state.names(f"{folder}/{day}")
    records = (repo.state.read(f"{folder}/{day}/{name}", Session) for name in names)
    return [SessionDay(day, record) for record in records if record]
