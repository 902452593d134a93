"""Git's settings for `.lume/` alone, which keep the code's hooks and the memory's apart."""

import glob
import os

from lume_git.git.hooks import CODE_HOOKS_OFF_KEY
from lume_git.git.process import Git
from lume_git.repo.disk import read_bytes, write_atomically
from lume_git.repo.own_branch import FOLDER, SETTINGS
from lume_git.repo.state import State


def folder_config(git: Git) -> str:
    return os.path.join(git.common_dir, SETTINGS, "config")


def folder_attributes(git: Git) -> str:
    return os.path.join(git.common_dir, SETTINGS, "attributes")


def folder_hooks(git: Git) -> str:
    return os.path.join(git.common_dir, SETTINGS, "hooks")


def set_folder_apart(git: Git) -> None:
    """Hide the folder from the code's status, and give it hooks and attributes of its own."""
    exclude_from_git(git, f"/{FOLDER}/")
    state, file = State(git), folder_config(git)
    state.make_folder(os.path.dirname(file))
    settings = {
        "core.hooksPath": folder_hooks(git),
        "core.attributesFile": folder_attributes(git),
        "core.sparseCheckout": "false",
        CODE_HOOKS_OFF_KEY: "true",
    }
    for key, value in settings.items():
        git.configure(key, value, file=file)
    state.share(file)
    _allow_worktree_config(git)


def forget_folder(git: Git) -> None:
    """Undo what `set_folder_apart` did to the code's clone, once the folder is gone."""
    file = _exclude_file(git)
    lines = (read_bytes(file) or b"").splitlines(keepends=True)
    write_atomically(file, b"".join(one for one in lines if one.strip() != f"/{FOLDER}/".encode()))
    top = glob.escape(git.common_dir)
    if not (glob.glob(f"{top}/config.worktree") or glob.glob(f"{top}/worktrees/*/config.worktree")):
        git.configure("extensions.worktreeConfig", None)


def _allow_worktree_config(git: Git) -> None:
    """Turn on per-worktree config, as `git sparse-checkout` does. `includeIf` would serve too, but
    Claude Code makes no worktrees in a repo that uses it."""
    if git.enabled("extensions.worktreeconfig"):
        return
    main_only = os.path.join(git.common_dir, "config.worktree")
    values = {key: git.maybe("config", "--local", key) for key in ("core.bare", "core.worktree")}
    moving = {key: value for key, value in values.items() if value not in (None, "false")}
    for key, value in moving.items():  # From now on, every worktree would inherit these.
        git.configure(key, value, file=main_only)
    git.configure("extensions.worktreeConfig", "true")
    for key in moving:
        git.configure(key, None)


def exclude_from_git(git: Git, pattern: str) -> None:
    """Add a line to `.git/info/exclude`, which holds for every checkout and is never pushed."""
    file = _exclude_file(git)
    old = os.fsdecode(read_bytes(file) or b"")
    if pattern not in old.splitlines():
        gap = "\n" if old and not old.endswith("\n") else ""
        write_atomically(file, os.fsencode(f"{old}{gap}{pattern}\n"))
        State(git).share(file)


def _exclude_file(git: Git) -> str:
    return os.path.realpath(os.path.join(git.common_dir, "info", "exclude"))
