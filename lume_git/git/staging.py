"""What the commit that is being made has as its parents, and how it differs from each."""

import os
from collections.abc import Callable
from contextlib import suppress

from lume_git.git.process import Git
from lume_git.git.trees import Difference, ask_diff_index

AskedDiffs = dict[str | None, Callable[[], list[Difference]]]  # By parent; None for a first commit.


def ask_staged(git: Git) -> AskedDiffs:
    return {parent: ask_diff_index(git, parent) for parent in (git.head(), *merge_heads(git))}


def merge_heads(git: Git) -> list[str]:
    """The commits being merged. A clean merge has no MERGE_HEAD yet, only `GITHEAD_*` variables."""
    written = []
    with suppress(FileNotFoundError), open(os.path.join(git.dir, "MERGE_HEAD")) as file:
        written = file.read().split()
    named = [key.removeprefix("GITHEAD_") for key in os.environ if key.startswith("GITHEAD_")]
    return list(filter(None, map(git.resolve, written or named)))
