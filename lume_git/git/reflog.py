"""Git's own record of how a branch has moved."""

from collections.abc import Iterator
from typing import NamedTuple

from lume_git.git.process import Git


class RefMove(NamedTuple):
    commit: str  # Where it went.
    time: str
    reason: str

    @property
    def made_the_commit(self) -> bool:
        """Whether `git commit` moved it, with or without `--amend`."""
        return self.reason.startswith(("commit:", "commit (amend):"))


def moves_of(git: Git, branch: str) -> Iterator[RefMove]:
    """Newest first."""
    form = ("--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    for row in git.stream("log", "--walk-reflogs", "-z", *form, branch, "--"):
        commit, selector, reason = row.split(" ", 2)
        yield RefMove(commit, selector.rpartition("@")[2].strip("{}"), reason)
