"""Where this clone last found or put the memory's branch."""

from typing import NamedTuple

from lume_git.git.process import Git
from lume_git.repo.state import State
from lume_git.text.encoding import digest

_FILE = "published.json"


class Published(NamedTuple):
    address: str = ""  # A hash of the URL and the ref.
    remote: str = ""

    def is_at(self, url: str, ref: str) -> bool:
        return self.address == digest(url, ref)


def last_published(git: Git) -> Published | None:
    return State(git).read(_FILE, Published)


def note_published(git: Git, remote: str, url: str, ref: str) -> None:
    State(git).cache(_FILE, Published(digest(url, ref), remote))


def allow_first_push(git: Git) -> None:
    """Let the next sync make the branch on the remote, even if it has been there before."""
    State(git).save(_FILE, Published())
