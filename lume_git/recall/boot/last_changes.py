"""When a note was last changed, and by whom."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import NamedTuple

from lume_git.errors import GitError, LumeError
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest, encode
from lume_git.text.plurals import counted


class _Change(NamedTuple):
    blob: str
    head: str  # Up to which history was searched.
    at: int
    author: str = ""


class LastChanges:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._asked: dict[str, Callable[[], _Change]] = {}

    def ask(self, path: str) -> None:
        """Set git looking, for a note that will most likely be asked about."""
        with suppress(LumeError):  # Its reader names a file that cannot be read.
            self._question(path)

    def author(self, path: str) -> str:
        return self._question(path)().author

    def age(self, path: str) -> str:
        stamp = self._question(path)().at
        minutes = max(0, int(self._repo.now().timestamp() - stamp) // 60)
        count, unit = next(
            (minutes // size, unit)
            for size, unit in ((1440, "day"), (60, "hour"), (1, "minute"))
            if minutes >= size or size == 1
        )
        when = datetime.fromtimestamp(stamp, self._repo.calendar.zone)
        return f"changed {counted(count, unit)} ago ({when:%Y-%m-%d %H:%M})"

    def _question(self, path: str) -> Callable[[], _Change]:
        if path not in self._asked:
            self._asked[path] = cache(_ask_last_change(self._repo, path))
        return self._asked[path]


def _ask_last_change(repo: Repo, path: str) -> Callable[[], _Change]:
    """From git if the file is unchanged, since a checkout resets every modification time."""
    lines = encode(repo.read(path)).splitlines()
    for tip in filter(None, (repo.git.head(), repo.files.also)):
        committed = repo.git.lookup(f"{tip}:{path}")
        if committed and committed[1].splitlines() == lines:
            return _ask_last_commit(repo, path, committed[0], tip)
    return lambda: _Change("", "", int(os.path.getmtime(repo.files.absolute(path))))


def _ask_last_commit(repo: Repo, path: str, blob: str, head: str) -> Callable[[], _Change]:
    """Only the commits since the last boot are searched: all of them can take a second."""
    file = f"cache/now/{digest(path)[:12]}.json"
    known = repo.state.read(file, _Change)
    if known is None or known.blob != blob or not repo.git.resolve(known.head):
        known = _Change(blob, "", 0)
    if known.head == head:
        return lambda: known
    log = ("log", "-z", "--no-show-signature", "--format=%m %at %an")
    span = ("--left-right", f"{known.head}...{head}") if known.head else ("-1", head)
    asked = repo.git.ask(*log, *span, "--", f":(literal){path}")

    def answer() -> _Change:
        found = known._replace(head=head)
        with suppress(GitError):  # A memory is read even if its history is damaged.
            commits = asked()
            if any(commit.startswith("<") for commit in commits):  # It has left the branch.
                commits = repo.git.fields(*log, "-1", head, "--", f":(literal){path}")
            if commits:
                _, at, author = commits[0].split(" ", 2)
                found = found._replace(at=int(at), author=author)
            if not repo.git.is_shallow():  # Older commits may yet come.
                repo.state.cache(file, found)
        return found

    return answer
