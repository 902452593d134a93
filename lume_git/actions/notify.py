"""Telling a person of a close or a failure, through the clone's `lume.notify` command."""

import os
from contextlib import suppress

from lume_git.actions.close_result import CloseResult
from lume_git.children import run_child
from lume_git.curate.undecided import count_undecided
from lume_git.errors import LumeError
from lume_git.repo.repository import Repo
from lume_git.text.encoding import readable
from lume_git.text.plurals import counted

_SECONDS = 30
_MOST_PERIODS = 5


def announce(repo: Repo, result: CloseResult) -> list[str]:
    """Notify of the periods that closed or failed. No text of the memory is sent."""
    if not (result.closed or result.failed) or not repo.setting("notify"):
        return []
    lines = [*result.complaints, *map(str, result.closed[-_MOST_PERIODS:])]
    if len(result.closed) > _MOST_PERIODS:
        lines.append(f"And {len(result.closed) - _MOST_PERIODS:,} before those")
    with suppress(LumeError):
        lines.append(f"{counted(count_undecided(repo)[0], 'proposal')} waiting")
    return notify(repo, "\n".join(lines))


def notify(repo: Repo, message: str) -> list[str]:
    """Give `message` to the command, if there is one. Returns a notice if that fails."""
    command = repo.setting("notify")
    if not command:
        return []
    done = run_child(
        ("/bin/sh", "-c", command),
        cwd=repo.top,
        env={**os.environ, "LUME_IN_HOOK": "1"},  # A close started from it would wait for ours.
        stdin=readable(f"lume, {os.path.basename(repo.top)}: {message}\n").encode(),
        seconds=_SECONDS,
    )
    if done.status is None:
        return [f"lume.notify was stopped after {_SECONDS} s; try it by hand"]
    return [f"lume.notify failed with status {done.status}; try it by hand"] if done.status else []
