"""Which harnesses this clone is connected to, for which folders, and whether their hooks run."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.git.process import Git
from lume_git.git.worktrees import enclosing_checkout, is_checkout_of, is_inside
from lume_git.repo.disk import read_bytes
from lume_git.repo.repository import Repo

_FILE = "connected.json"
_HEARD = "heard"
COMMITTED = "LUME_COMMITTED_HOOK"  # The hooks in a team's committed settings set this variable.


class Connection(NamedTuple):
    harness: str
    file: str  # That holds the hooks.
    folder: str = ""  # Of the project; empty for every project.
    capture: bool = False
    since: float = 0.0  # When its hooks were installed, by the real clock that files go by.

    def covers(self, folder: str) -> bool:
        """Whether it serves a session in `folder`. A project's worktrees are the project."""
        if not self.folder:
            return True
        folder = os.path.realpath(folder)
        top = enclosing_checkout(folder)
        if top == self.folder:
            return True
        if enclosing_checkout(self.folder) == top:  # The project is a plain folder.
            return is_inside(folder, self.folder)
        with suppress(LumeError):
            return top is not None and is_checkout_of(Git(self.folder), top)
        return False

    def is_same(self, other: "Connection") -> bool:
        """Claude Code has a settings file for each connection, so that file identifies it."""
        is_same_place = self.folder == other.folder or self.harness == "claude-code"
        return (self.harness, self.file) == (other.harness, other.file) and is_same_place


def committed_settings(folder: str) -> str:
    """The file in which a team shares Claude Code's settings."""
    return os.path.join(folder, ".claude", "settings.json")


def has_committed_hooks(folder: str) -> bool:
    """Whether the project's shared settings hold the hooks by which a clone joins."""
    return COMMITTED.encode() in (read_bytes(committed_settings(folder)) or b"")


def is_lumes_hook(text: str, harness: str) -> bool:
    """Whether a command, or a file of settings, holds a hook that `connect` wrote."""
    calls = (" -m lume_git", f"{COMMITTED}=1 git-lume")
    return any(f"{call} hook {harness} " in text for call in calls)


def connections(repo: Repo, harness: str | None = None) -> list[Connection]:
    found = repo.state.read(_FILE, list[Connection]) or []
    return [one for one in found if harness in (None, one.harness)]


def serves_here(repo: Repo, harness: str) -> bool:
    """Whether one of the memory's connections to `harness` covers the current folder."""
    return any(one.covers(os.getcwd()) for one in connections(repo, harness))


def is_record_damaged(repo: Repo) -> bool:
    """The record cannot be rebuilt, since nothing else says who asked for capture."""
    return repo.state.has(_FILE) and repo.state.read(_FILE, list[Connection]) is None


def add_connection(repo: Repo, new: Connection, *, has_new_hooks: bool) -> Connection | None:
    """Returns the connection that it replaces, if any."""
    present = connections(repo)
    old = next(filter(new.is_same, present), None)
    since = old.since if old and not has_new_hooks else time.time()
    repo.state.save(_FILE, [*(one for one in present if one != old), new._replace(since=since)])
    return old


def remove_connection(repo: Repo, old: Connection) -> bool:
    """Returns whether it was there."""
    present = connections(repo)
    repo.state.save(_FILE, [one for one in present if not old.is_same(one)])
    return any(map(old.is_same, present))


def note_heard(repo: Repo, harness: str) -> None:
    """Record that one of its hooks has run."""
    repo.state.cache(f"{_HEARD}/{harness}.json", time.time())


def last_heard(repo: Repo, harness: str) -> float:
    """Zero if none of its hooks has ever run."""
    return repo.state.read(f"{_HEARD}/{harness}.json", float) or 0.0
