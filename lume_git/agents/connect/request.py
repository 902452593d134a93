"""What `connect` is asked for, where, and what came of it."""

import os
from typing import NamedTuple

from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.git.worktrees import enclosing_checkout, is_checkout_of
from lume_git.repo.repository import Repo


class ConnectRequest(NamedTuple):
    user: bool = False  # For every project, and not only the one that we stand in.
    remind: bool = False
    capture: bool = False
    team: bool = False  # Also in the settings that the team commits.


class ConnectResult(NamedTuple):
    path: str
    changed: bool
    notices: tuple[str, ...] = ()
    left: Repo | None = None  # The memory that was disconnected, unless it has gone.


def project_folder() -> str:
    """The top of the repo that we stand in, or else this folder."""
    return enclosing_checkout(os.getcwd()) or os.getcwd()


def project_git() -> Git | None:
    try:
        return Git(os.getcwd())
    except UsageError:
        return None


def is_own_project(repo: Repo) -> bool:
    """Whether we stand in the repo that holds the memory."""
    return project_folder() == repo.top or is_checkout_of(repo.git, project_folder())
