"""The memory that `connect --user` connects, which is started if there is none yet."""

import os
import subprocess
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.process import Git, reason
from lume_git.git.worktrees import is_checkout
from lume_git.repo.repository import Repo, find_git, has_memory, open_repo
from lume_git.repo.team import is_teams
from lume_git.setup.init import Options, init
from lume_git.setup.own_branch import is_code_without_memory

USUAL_FOLDER = "~/memory"


def memory_for_every_project(directory: str | None, current: str | None) -> tuple[Repo, bool]:
    """Returns the memory, and whether it is new. `current` is the path in `lume.repo`, if any.

    A team's memory is taken only if it is named, never because we stand in its repo.
    """
    named = directory or os.environ.get("LUME_REPO")
    found = _memory_at(named)
    if found and (named or not is_teams(found)):
        return found, False
    if current and not named:  # It may be out of reach, and a second one would hide it.
        return open_repo(current), False
    folder = os.path.abspath(os.path.expanduser(named or USUAL_FOLDER))
    if is_checkout(folder) and _memory_at(folder):
        return open_repo(folder), False
    return init(_repo_in(folder), Options()).repo, True


def _memory_at(directory: str | None) -> Repo | None:
    git = None
    with suppress(UsageError):
        git = find_git(directory)
    return open_repo(directory) if git and has_memory(git) else None


def _repo_in(folder: str) -> Git:
    if not is_checkout(folder):
        done = subprocess.run(("git", "init", "-q", "--", folder), capture_output=True)
        if done.returncode:
            cause = f"git cannot start a repo in {folder} ({reason(done.stderr)})"
            raise UsageError(cause, "name another folder with -C")
    git = Git(folder)
    if is_code_without_memory(git):
        raise UsageError(f"{folder} holds code, and no memory", "name another folder with -C")
    return git
