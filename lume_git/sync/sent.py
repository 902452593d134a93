"""The commits that this clone has sent to its inbox, until they have landed."""

from datetime import datetime, timedelta
from typing import NamedTuple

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


def note_sent(repo: Repo, commit: str, inbox: str, target: str) -> None:
    waiting = _not_landed(repo)
    if all(sent.commit != commit for sent in waiting):
        waiting.append(Sent(commit, timestamp(repo.now()), inbox, target))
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
