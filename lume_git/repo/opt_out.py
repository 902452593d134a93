"""Folders in which no agent is woken or captured, and whose sessions `import` passes over.

An opt-out is recorded twice. One record moves with the folder: its repo's config, or else a file in
it. The other is its path in the user's config, which outlives it, as its transcripts do.
"""

import os
import subprocess

from lume_git.git.process import Git
from lume_git.git.worktrees import checkouts, home_folder, is_checkout
from lume_git.repo.disk import remove_file, write_atomically

_KEY, _PATHS_KEY = "lume.optout", "lume.optedoutfolder"
_FILE = ".lume-opt-out"
_EXPLANATION = "lume wakes and captures no agent in this folder. Connecting one here undoes that.\n"


def has_opted_out(folder: str) -> bool:
    """`folder` may be in no repo, or be gone."""
    return opted_out_by(folder) is not None


def opted_out_by(folder: str) -> str | None:
    """The nearest folder at or above `folder` that has opted out. An opt-out of the home folder
    does not apply to the repos below it."""
    chain, home = _upwards(os.path.realpath(folder)), home_folder()
    tops = list(filter(is_checkout, chain))
    nearest = _settings(tops[0] if tops else None)
    listed = nearest.get(_PATHS_KEY, [])
    for one in chain:
        if one == home and tops and home in _upwards(tops[0])[1:]:
            continue
        if one in listed:
            return one
        settings = {} if one not in tops else nearest if one == tops[0] else _settings(one)
        is_set = settings.get(_KEY, ["false"])[-1].lower() in ("true", "yes", "on", "1", "")
        if is_set or os.path.exists(os.path.join(one, _FILE)):
            _list(one, True)  # It has moved here, or is a new worktree.
            return one
    return None


def set_opt_out(folder: str, is_out: bool) -> None:
    """`folder` is the top of a checkout, or in no repo."""
    folder = os.path.realpath(folder)
    git = Git(folder) if is_checkout(folder) else None
    if git:
        git.configure(_KEY, "true" if is_out else None)
    if is_out and not git:
        write_atomically(os.path.join(folder, _FILE), _EXPLANATION.encode())
    elif not is_out:
        remove_file(os.path.join(folder, _FILE))
    for one in {folder, *(checkouts(git) if git else ())}:
        _list(one, is_out)


def _upwards(folder: str) -> list[str]:
    """The folder and its parents. `pathlib` is too slow to import before each tool."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *_upwards(parent)]


def _list(folder: str, is_out: bool) -> None:
    change = ("--replace-all", _PATHS_KEY, folder) if is_out else ("--unset-all", _PATHS_KEY)
    command = ("git", "config", "--global", "--fixed-value", *change, folder)
    subprocess.run(command, cwd="/", capture_output=True)


def _settings(top: str | None) -> dict[str, list[str]]:
    """Without a `Git`, since there may be no repo."""
    command = ("git", "-C", top or "/", "config", "-z", "--get-regexp", r"^lume\.opt")
    found: dict[str, list[str]] = {}
    for row in os.fsdecode(subprocess.run(command, capture_output=True).stdout).split("\0"):
        key, _, value = row.partition("\n")
        found.setdefault(key, []).append(value)
    return found
