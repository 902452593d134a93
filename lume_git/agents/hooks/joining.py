"""A team's committed settings for Claude Code: a clone that has them joins by itself."""

import os
import time
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.git.worktrees import main_folder
from lume_git.harnesses.claude_code import HARNESS, local_settings, user_settings
from lume_git.repo.connections import (
    COMMITTED,
    Connection,
    add_connection,
    committed_settings,
    connections,
    has_committed_hooks,
    is_lumes_hook,
)
from lume_git.repo.disk import locked_folder, read_bytes
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import memory_checkout, policy_of, repo_of
from lume_git.repo.state import State
from lume_git.repo.team import PUSH_KEY

_TRIED = "joining.json"
_PAUSE = 60.0  # Seconds. The other hooks of one start do not each wait for a silent remote.


def is_spare() -> bool:
    """Whether this is a committed hook, on a machine whose own hooks do the same work."""
    if not os.environ.get(COMMITTED):
        return False
    folders = [_folder()]
    if os.path.isfile(os.path.join(_folder(), ".git")):
        with suppress(UsageError):  # In a worktree, Claude Code reads the main checkout's too.
            folders.append(main_folder(Git(_folder())))
    files = (user_settings(), *map(local_settings, folders))
    return any(map(_has_hooks, files))


def join() -> None:
    """Set this clone up, if its settings ask for it. It starts no memory and chooses no model."""
    folder = _folder()
    if not has_committed_hooks(folder) or has_opted_out(folder):
        return
    with locked_folder(Git(folder).common_dir):  # A start runs several hooks at once.
        _join(Git(folder), Connection(HARNESS.name, committed_settings(folder), folder))


def _join(git: Git, connection: Connection) -> None:
    is_new = "lume.hooks" not in git.settings
    if is_new and not _set_up(git):
        return
    repo = repo_of(memory_checkout(git))
    if not connections(repo, HARNESS.name):
        # No person has set up this machine, so it may be gone when the turn ends.
        if is_new or os.environ.get(COMMITTED):
            repo.git.configure(PUSH_KEY, "true")
        add_connection(repo, connection, has_new_hooks=True)


def _set_up(git: Git) -> bool:
    # Too slow for each start.
    from lume_git.setup.init import Options, init
    from lume_git.setup.own_branch import find_own_branch, set_up_own_branch

    state = State(git)
    if has_own_branch(git) or policy_of(git) is None:
        if time.time() - (state.read(_TRIED, float) or 0.0) < _PAUSE:
            return False
        name = None if has_own_branch(git) else find_own_branch(git)
        if not (name or has_own_branch(git)):
            state.cache(_TRIED, time.time())
            return False
        git = set_up_own_branch(git, name, None)
    init(git, Options(hooks="native"))
    return True


def _folder() -> str:
    return os.environ.get(HARNESS.folder_variable) or os.getcwd()


def _has_hooks(file: str) -> bool:
    return is_lumes_hook(os.fsdecode(read_bytes(file) or b""), HARNESS.name)
