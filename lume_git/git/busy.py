"""Whether git is in the middle of something, and the locks that it leaves."""

import os

from lume_git.git.process import Git

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def operation_in_progress(git: Git) -> str | None:
    present = (name for file, name in _OPERATIONS.items() if os.path.exists(f"{git.dir}/{file}"))
    return next(present, None)


def lock_files(git: Git) -> list[str]:
    """The lock files that would stop a commit."""
    paths = [f"{git.dir}/index.lock", f"{git.dir}/HEAD.lock"]
    paths += [f"{git.common_dir}/{name}.lock" for name in (git.branch(), "reftable/tables.list")]
    return [path for path in paths if os.path.exists(path)]
