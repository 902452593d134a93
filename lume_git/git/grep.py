"""Looking for fixed strings in the work tree's files, tracked or not."""

import os
from collections.abc import Collection, Iterable

from lume_git.errors import GitError
from lume_git.git.process import Git, reason
from lume_git.text.encoding import encode

GREP = ("grep", "--no-color", "--no-recurse-submodules", "--untracked", "--fixed-strings")


def files_holding(
    git: Git, lines: Collection[str], pathspecs: Iterable[str] = (), *, any_case: bool = False
) -> list[str]:
    """The files that have any of `lines`."""
    if not lines:
        return []
    options = ("-lz", *(["-i"] if any_case else []), "-f", "-")
    done = git.attempt(*GREP, *options, "--", *pathspecs, stdin=encode("\n".join(lines)))
    if done.returncode > 1:
        raise GitError(f"git grep failed: {reason(done.stderr)}")
    return os.fsdecode(done.stdout).split("\0")[:-1]
