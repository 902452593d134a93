"""Git's own record of how a branch has moved."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lume_git.git.process import Git

_TAIL = 4096  # Bytes, which hold the last twenty lines or so.
_LINE = r"\n[0-9a-f]+ ([0-9a-f]+) [^\t\n]*> (\d+) [-+]\d+(?:\t(.*))?(?=\n)"


class RefMove(NamedTuple):
    commit: str  # Where it went.
    time: str
    reason: str

    @property
    def made_the_commit(self) -> bool:
        """Whether `git commit` moved it, with or without `--amend`."""
        return self.reason.startswith(("commit:", "commit (amend):"))

    @property
    def is_checkout(self) -> bool:
        """Whether `git switch` or `git checkout` moved it. They move only HEAD."""
        return self.reason.startswith("checkout:")


def moves_of(git: Git, branch: str) -> Iterator[RefMove]:
    """Newest first. Every command asks for the last few, and git would read the whole log."""
    given = 0
    for move in reversed(_last_moves(git, branch)):
        if git.resolve(move.commit):  # Git, too, passes over one that is gone.
            given += 1
            yield move
    form = ("--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    for row in islice(git.stream("log", "--walk-reflogs", "-z", *form, branch, "--"), given, None):
        commit, selector, reason = row.split(" ", 2)
        yield RefMove(commit, selector.rpartition("@")[2].strip("{}"), reason)


def _last_moves(git: Git, branch: str) -> list[RefMove]:
    """Oldest first. A reftable has no such file."""
    home = git.dir if branch == "HEAD" else git.common_dir
    with suppress(OSError), open(os.path.join(home, "logs", branch), "rb") as file:
        start = file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
        text = ("" if start else "\n") + os.fsdecode(file.read())
        return list(map(RefMove._make, re.findall(_LINE, text)))
    return []
