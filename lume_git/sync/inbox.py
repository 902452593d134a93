"""Inboxes: branches from which CI lands a clone's commits, where the host takes no direct push."""

from datetime import datetime, timedelta
from typing import NamedTuple

from lume_git.git.process import short_name
from lume_git.git.remote import Upstream, fetch
from lume_git.journal.instants import timestamp
from lume_git.repo.repository import Repo

INBOX_KEY = "lume.inbox"
CHECK_CI = "look at the checks of that branch; if CI does not run there, unset `lume.inbox`"
_FILE = "inbox.json"
_TIME_TO_LAND = timedelta(hours=1)


class Sent(NamedTuple):
    commit: str
    at: str
    inbox: str
    target: str  # The remote-tracking branch that it is to reach.

    def is_overdue(self, repo: Repo) -> bool:
        return repo.now() - datetime.fromisoformat(self.at) > _TIME_TO_LAND

    def __str__(self) -> str:
        return f"what was sent to {self.inbox} at {self.at} has not landed"


def inbox_of(upstream: Upstream, clone: str) -> Upstream:
    return upstream._replace(ref=f"refs/heads/lume-inbox/{short_name(upstream.ref)}/{clone}")


def others_waiting(repo: Repo, upstream: Upstream, ours: str, seconds: float) -> list[str]:
    """The tips of the inboxes that have work which `ours` lacks. A merge alone is no work."""
    git, every = repo.git, inbox_of(upstream, "*")
    fetch(git, every, seconds)
    tips = set(git.text("for-each-ref", "--format=%(objectname)", every.tracking).split())
    related = (tip for tip in sorted(tips) if git.maybe("merge-base", ours, tip))
    return [tip for tip in related if git.text("rev-list", "-1", "--no-merges", f"{ours}..{tip}")]


def note_sent(repo: Repo, commit: str, inbox: Upstream, upstream: Upstream) -> None:
    waiting = _not_landed(repo)
    if all(sent.commit != commit for sent in waiting):
        waiting.append(Sent(commit, timestamp(repo.now()), inbox.name, upstream.tracking))
    repo.state.cache(_FILE, waiting)


def oldest_not_landed(repo: Repo) -> Sent | None:
    return next(iter(_not_landed(repo)), None) if repo.git.enabled(INBOX_KEY) else None


def _not_landed(repo: Repo) -> list[Sent]:
    """The sent commits that still wait. They land in the order in which they were sent."""
    git, waiting = repo.git, repo.state.read(_FILE, list[Sent]) or []
    while waiting:
        commit, tip = git.resolve(waiting[0].commit), git.resolve(waiting[0].target)
        if commit and tip and git.text("rev-list", "-1", "--no-merges", f"{tip}..{commit}"):
            break
        waiting.pop(0)
    return waiting
