"""Looking for fixed strings. They reach git on its input, where no other user can read them."""

import os
from collections.abc import Collection, Iterable

from lume_git.errors import GitError
from lume_git.git.process import Git, reason
from lume_git.text.encoding import decode, encode

GREP = ("grep", "--no-color", "--no-recurse-submodules", "--untracked", "--fixed-strings")


def files_holding(
    git: Git, lines: Collection[str], pathspecs: Iterable[str] = (), *, any_case: bool = False
) -> list[str]:
    """The work tree's files that have any of `lines`, tracked or not."""
    if not lines:
        return []
    options = ("-lz", *(["-i"] if any_case else []), "-f", "-")
    done = git.attempt(*GREP, *options, "--", *pathspecs, stdin=encode("\n".join(lines)))
    if done.returncode > 1:
        raise GitError(f"git grep failed: {reason(done.stderr)}")
    return os.fsdecode(done.stdout).split("\0")[:-1]


def lines_holding(
    git: Git, strings: Collection[str], commits: Collection[str], pathspecs: Iterable[str]
) -> str:
    """The lines of the commits' files that have any of `strings`."""
    if not (strings and commits):
        return ""
    search = ("grep", "-haF", "--no-color", "-f", "-", *commits, "--", *pathspecs)
    return decode(git.attempt(*search, stdin=encode("\n".join(strings))).stdout)
