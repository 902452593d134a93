"""Syncing and closing for a session. A shared one is told nothing that may quote the memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from lume_git.actions.close import Progress, close
from lume_git.actions.close_result import CloseResult
from lume_git.actions.sync import sync
from lume_git.errors import LumeError, Refused
from lume_git.ladder.due import CloseRequest
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session
from lume_git.sync.request import SyncRequest
from lume_git.sync.result import SyncResult

_CAUSE = "something failed, and the reason may quote private text"
_FIX = "ask the memory's owner to run this in private"


def sync_for_session(repo: Repo, request: SyncRequest, session: str | None = None) -> SyncResult:
    if not is_shared_session(repo, session):
        return sync(repo, request)
    with _withholding_errors():
        done = sync(repo, request)
    told = SyncResult()
    told.remote, told.pulled, told.pushed = done.remote, done.pulled, done.pushed
    told.left_out = done.left_out
    if not done.ok:
        told.errors.append(Refused(_CAUSE, _FIX))
    return told


def close_for_session(
    repo: Repo, request: CloseRequest, session: str | None = None, doing: Progress = lambda _: None
) -> CloseResult:
    if not is_shared_session(repo, session):
        return close(repo, request, doing)
    with _withholding_errors():
        done = close(repo, request, doing)
    return done._replace(
        closed=[period._replace(unsupported=(), faults=()) for period in done.closed],
        failed={period: _withheld(error) for period, error in done.failed.items()},
        notices=[],
    )


@contextmanager
def _withholding_errors() -> Iterator[None]:
    try:
        yield
    except LumeError as error:
        raise _withheld(error) from None


def _withheld(error: LumeError) -> LumeError:
    told = LumeError(_CAUSE, _FIX)
    told.status = error.status
    return told
