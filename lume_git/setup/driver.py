"""Telling this clone's git to merge journals by whole entries."""

import os
import re
import shlex

from lume_git.git.process import Git
from lume_git.journal.layouts import LOGS
from lume_git.repo.opened import Repo
from lume_git.repo.state import read_bytes, write_atomically
from lume_git.setup.hooks import lume_command

DRIVER_KEY = "merge.lume.driver"
_RENAMES_KEY, _RENAMES_SET_KEY = "merge.directoryrenames", "merge.lume.setdirectoryrenames"
_START, _END = "# lume-git: journals merge by whole entries\n", "# end of lume-git\n"


def install_driver(repo: Repo) -> None:
    layout = repo.layout
    root = re.sub(r"([][*?])", r"\\\\\1", layout.under_root())
    names = ("**/[0-9][0-9][0-9][0-9]*.md", f"{layout.shape.shards}/**", "INDEX.md", ".dreams/**")
    paths = (f"/{root}/{name}".replace("//", "/") for name in (*names, *repo.config.streams, *LOGS))
    lines = "".join('"{}" merge=lume\n'.format(path.replace('"', '\\"')) for path in paths)
    _set_attributes(repo.git, _START + lines + _END)
    repo.git.configure("merge.lume.name", "lume-git: whole entries")
    command = shlex.join(lume_command("hook", "merge-driver")).replace("%", "%%")
    repo.git.configure(DRIVER_KEY, f"{command} %O %A %B %P")
    if _RENAMES_KEY not in repo.git.settings:
        # Git takes a close for a rename of the shards' folder, and would move new shards with it.
        repo.git.configure(_RENAMES_KEY, "false")
        repo.git.configure(_RENAMES_SET_KEY, "true")


def remove_driver(git: Git) -> None:
    _set_attributes(git, "")
    if git.enabled(_RENAMES_SET_KEY):
        git.configure(_RENAMES_KEY, None)
    git.attempt("config", "--local", "--remove-section", "merge.lume")


def _set_attributes(git: Git, block: str) -> None:
    """In `.git/info`, since a clone without lume has no such driver."""
    path = os.path.join(git.common_dir, "info", "attributes")
    old = os.fsdecode(read_bytes(path) or b"")
    kept = re.sub(f"(?s){_START}.*?{_END}", "", old)
    new = kept + "\n" * bool(block and kept and not kept.endswith("\n")) + block
    if new != old:
        write_atomically(path, os.fsencode(new))
