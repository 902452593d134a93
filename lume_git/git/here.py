"""The repo of the current folder, which a new process can open while it loads its code."""

import os
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.process import Git

_opening: list[Git] = []


def start_opening(*, settings: bool) -> None:
    with suppress(OSError, UsageError):  # `git_here` will say what is wrong.
        git = Git(os.getcwd(), inherit=True, wait=False)
        git.warm_up()
        if settings:
            git.ask_settings()
        _opening.append(git)


def git_here() -> Git:
    if _opening:
        git = _opening.pop()
        git.locate()
    else:
        git = Git(os.getcwd(), inherit=True)
        git.warm_up()
    return git
