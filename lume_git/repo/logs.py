"""The clone's own logs, under `.git/lume/logs/`. Each is capped in size."""

import os
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from lume_git.errors import Blocked
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo

MAX_BYTES = 1 << 20  # Of each file.


class Log(NamedTuple):
    name: str
    older: str  # The name of an older file, with `{}` for its number.
    kept: int  # How many older files there may be.

    def paths(self, repo: Repo) -> list[str]:
        """Its files, the oldest first."""
        names = [*(self.older.format(n) for n in range(self.kept, 0, -1)), self.name]
        return [repo.state.path("logs", name) for name in names]

    def append(self, repo: Repo, text: str) -> None:
        """Never fails: on a full or read-only disk the text is dropped."""
        path = repo.state.path("logs", self.name)
        with suppress(OSError, Blocked), lock(repo, "logs", 2):
            repo.state.make_folder(os.path.dirname(path))
            if os.path.exists(path) and os.path.getsize(path) >= MAX_BYTES:
                self._rotate(repo)
            with open(path, "ab") as file:
                file.write(text.encode(errors="replace"))
            repo.state.share(path)

    def _rotate(self, repo: Repo) -> None:
        """Each file takes the place of the next older one."""
        for older, newer in pairwise(self.paths(repo)):
            with suppress(FileNotFoundError):
                os.replace(newer, older)
