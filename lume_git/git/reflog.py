"""Git's own record of how a branch has moved."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lume_git.git.process import Git

_TAIL = 4096  # Bytes, which hold the last line of a reflog unless its reason is very long.
_LAST_LINE = r"(?m)^[0-9a-f]+ ([0-9a-f]+) [^\t\n]*> (\d+) [-+]\d+(?:\t(.*))?\n\Z"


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


def last_move(git: Git, branch: str) -> RefMove | None:
    """Every command asks, and git would read the whole log. A reftable has no such file."""
    with suppress(OSError), open(os.path.join(git.common_dir, "logs", branch), "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
        if found := re.search(_LAST_LINE, os.fsdecode(file.read())):
            return RefMove(*found.groups(""))
    return next(moves_of(git, branch), None)
