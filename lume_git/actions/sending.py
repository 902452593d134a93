"""On a short-lived machine, getting what was written to the remote at once."""

from lume_git.actions.opening import open_to_write
from lume_git.errors import LumeError, as_lume_error
from lume_git.git.trees import dirty_paths
from lume_git.repo.queue import queued
from lume_git.repo.repository import Repo
from lume_git.repo.team import PUSH_KEY

_SECONDS = 10.0  # For each wait. The hook at the end of a turn has 30 in all.
_WARNED = "unsent.json"


def send_at_once(repo: Repo) -> list[str]:
    """Push after a write, if this clone is set to. If that fails, returns a warning."""
    if not repo.git.enabled(PUSH_KEY):
        return []
    why = _send(repo)
    repo.state.cache(_WARNED, why is not None)
    if why is None:
        return []
    return [
        "what you wrote is not on the remote and will not outlive this machine, so put whatever "
        f"must last in your reply: {why}"
    ]


def send_after_turn(repo: Repo) -> list[str]:
    """Push edits by hand and writes that failed to go. The agent is warned only once."""
    if not (repo.git.enabled(PUSH_KEY) and _has_unsent(repo.home() or repo)):
        return []
    was_warned = repo.state.read(_WARNED, bool)
    warnings = send_at_once(repo)
    return [] if was_warned else warnings


def _has_unsent(repo: Repo) -> bool:
    ahead = repo.git.maybe("rev-list", "-1", repo.branch or "HEAD", "--not", "--remotes", "--")
    return bool(ahead or queued(repo) or dirty_paths(repo.git, repo.layout.pathspecs))


def _send(repo: Repo) -> str | None:
    """Returns why it could not be sent, or None."""
    # Too slow for each `write`.
    from lume_git.actions.withheld import sync_for_session
    from lume_git.sync.request import SyncRequest

    try:
        done = sync_for_session(
            open_to_write((repo.home() or repo).top), SyncRequest(seconds=_SECONDS)
        )
    except (LumeError, OSError) as error:
        return as_lume_error(error).cause
    if done.left_out:
        return done.left_out.cause
    if done.remote is None:
        return "this clone has no remote"
    if done.errors and _has_unsent(repo.home() or repo):
        return done.errors[0].cause
    return "git cannot commit it" if queued(repo) else None
