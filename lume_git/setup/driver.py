"""Telling this clone's git to merge journals by whole entries."""

import os
import re

from lume_git.git.hooks import END_OF_STASH, STASH_FILTER
from lume_git.git.process import Git
from lume_git.journal.layouts import LOGS
from lume_git.repo.disk import read_bytes, write_atomically
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo
from lume_git.repo.state import State
from lume_git.setup.folder_settings import folder_attributes, folder_config
from lume_git.setup.launch import shell_function

DRIVER_KEY = "merge.lume.driver"
_RENAMES_KEY, _RENAMES_SET_KEY = "merge.directoryrenames", "merge.lume.setdirectoryrenames"
_START, _END = "# lume-git: journals merge by whole entries\n", "# end of lume-git\n"


def install_driver(repo: Repo) -> None:
    layout = repo.layout
    root = re.sub(r"([][*?])", r"\\\\\1", layout.under_root())
    names = ("**/[0-9][0-9][0-9][0-9]*.md", f"{layout.shape.shards}/**", "INDEX.md", ".dreams/**")
    paths = (f"/{root}/{name}".replace("//", "/") for name in (*names, *repo.config.streams, *LOGS))
    lines = "".join('"{}" merge=lume\n'.format(path.replace('"', '\\"')) for path in paths)
    lines += f"/{END_OF_STASH} filter={STASH_FILTER}\n"
    git = repo.git
    file = _config_file(git)
    _set_attributes(git, _START + lines + _END)
    git.configure("merge.lume.name", "lume-git: whole entries", file=file)
    start = shell_function().replace("%", "%%")
    git.configure(DRIVER_KEY, f"{start}; lume hook merge-driver %O %A %B %P", file=file)
    if _RENAMES_KEY not in git.settings:
        # Git takes a close for a rename of the shards' folder, and would move new shards with it.
        git.configure(_RENAMES_KEY, "false", file=file)
        git.configure(_RENAMES_SET_KEY, "true", file=file)


def remove_driver(git: Git) -> None:
    file = _config_file(git)
    _set_attributes(git, "")
    if git.enabled(_RENAMES_SET_KEY):
        git.configure(_RENAMES_KEY, None, file=file)
    for key in ("merge.lume.name", DRIVER_KEY, _RENAMES_SET_KEY):
        git.configure(key, None, file=file)


def _config_file(git: Git) -> str | None:
    """A memory on its own branch has its own settings, so the code's merges stay as they are."""
    return folder_config(git) if has_own_branch(git) else None


def _set_attributes(git: Git, block: str) -> None:
    """Keep lume's lines in an untracked file, since a clone without lume has no such driver."""
    path = os.path.join(git.common_dir, "info", "attributes")
    if has_own_branch(git):
        path = folder_attributes(git)
    old = os.fsdecode(read_bytes(path) or b"")
    kept = re.sub(f"(?s){_START}.*?{_END}", "", old)
    gap = "\n" if block and kept and not kept.endswith("\n") else ""
    new = kept + gap + block
    if new != old:
        write_atomically(path, os.fsencode(new))
        State(git).share(path)
