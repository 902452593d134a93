"""Which memory and which project the sessions that ran in a folder belong to."""

import os

from lume_git.errors import LumeError
from lume_git.git.process import Git
from lume_git.git.worktrees import enclosing_checkout, home_folder, is_checkout_of, main_folder
from lume_git.harnesses.served import HARNESSES
from lume_git.repo.connections import connections
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.projects import project_at, project_once_at
from lume_git.repo.repository import Repo, has_memory
from lume_git.repo.team import is_teams, personal_beside, teams_memory_at


def why_not_ours(repo: Repo, folder: str) -> str:
    """Why nothing from `folder` may go into this memory; empty if it may."""
    if has_opted_out(folder):
        return "it has opted out"
    if personal_beside(repo):
        return "capture goes to your personal memory"
    top = _checkout(folder)
    if top and is_checkout_of(repo.git, top):
        return ""
    if any(one.folder and one.covers(folder) for one in connections(repo)):
        return ""
    if _names_another_memory(repo, folder) or (top and _has_another_memory(repo, top)):
        return "it has a memory of its own"
    if is_teams(repo) and all(one.folder or not one.since for one in connections(repo)):
        return "this memory belongs to one code repo"  # Colleagues may read it.
    return ""


def project_of(repo: Repo, folder: str) -> str:
    """Empty for a folder that was deleted before lume saw it: its name could be any repo's."""
    if _checkout(folder) or os.path.isdir(folder):
        return project_at(repo, folder) or ""
    return project_once_at(repo, folder) or ""


def _checkout(folder: str) -> str | None:
    """The checkout that holds `folder`. A deleted folder is no part of a repo of dotfiles."""
    top = enclosing_checkout(folder)
    return None if top == home_folder() and not os.path.isdir(folder) else top


def _has_another_memory(repo: Repo, top: str) -> bool:
    try:
        git = Git(top)
    except LumeError:
        return False
    named = git.maybe("config", "--local", "--type=path", "lume.repo")
    if named and os.path.realpath(named) != repo.top:
        return True
    if any(_names_another_memory(repo, folder) for folder in (top, main_folder(git))):
        return True
    return has_memory(git) and teams_memory_at(top, repo) is None


def _names_another_memory(repo: Repo, folder: str) -> bool:
    named = (harness.named_memory(folder) for harness in HARNESSES.values())
    return any(path and os.path.realpath(path) != repo.top for path in named)
