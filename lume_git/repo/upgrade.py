"""Bringing what earlier releases stored in a clone into today's form, when the clone is opened."""

import os
from contextlib import suppress

from lume_git.errors import GitError
from lume_git.git.process import Git
from lume_git.repo.state import PER_CHECKOUT, State

_OLD_CONNECTIONS, _CONNECTIONS = "connections.json", "connected.json"
_FORMER_PATH, _WAS_LOCAL = "lume.formerhookspath", "lume.formerhookspathwaslocal"


def upgrade_clone(git: Git) -> None:
    """Each step does nothing once it is done. If `.git` is read-only, a later command does it."""
    state = State(git)
    with suppress(OSError, GitError):
        for folder in state.linked_dirs():
            for name in set(os.listdir(folder)).difference(PER_CHECKOUT):
                _move_to_shared_state(state, folder, name)
        _merge_connections(state)
        _give_back_hooks_path(git)


def _move_to_shared_state(state: State, folder: str, name: str) -> None:
    """Release 0.1.0 kept all state in each worktree, even its queue of entries."""
    source, target = os.path.join(folder, name), state.path(name)
    with suppress(OSError):
        if os.path.isdir(source):
            for inner in os.listdir(source):
                _move_to_shared_state(state, folder, f"{name}/{inner}")
            os.rmdir(source)
        elif not os.path.exists(target):
            state.make_folder(os.path.dirname(target))
            os.rename(source, target)


def _merge_connections(state: State) -> None:
    """Release 0.1.0 listed Claude Code's settings files in a record of its own."""
    old = state.read(_OLD_CONNECTIONS, dict[str, list[str]])
    if old is None:
        return
    records = state.read(_CONNECTIONS, list[dict[str, str | bool | float]])
    if records is not None or not state.has(_CONNECTIONS):  # A damaged one is left for `doctor`.
        known = {record.get("file") for record in records or ()}
        missing = (file for file in old.get("claude-code", ()) if file not in known)
        added = [{"harness": "claude-code", "file": file} for file in missing]
        state.save(_CONNECTIONS, [*(records or ()), *added])
    state.remove(_OLD_CONNECTIONS)


def _give_back_hooks_path(git: Git) -> None:
    """Release 0.1.0 overwrote `core.hooksPath`, and kept the user's value under another key."""
    former = git.settings.get(_FORMER_PATH)
    if not former:
        return
    from lume_git.git.hooks import OWN_FOLDER, configure_hooks  # Too slow before each tool.

    current = git.maybe("config", "--local", "core.hooksPath") or ""
    if current.endswith(OWN_FOLDER):
        State(git).share(configure_hooks(git, {"core.hooksPath": current}))
        git.configure("core.hooksPath", former if git.enabled(_WAS_LOCAL) else None)
    git.configure(_FORMER_PATH, None)
    git.configure(_WAS_LOCAL, None)
