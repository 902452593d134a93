"""Whether git is in the middle of something, and the locks that it leaves."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lume_git.git.process import Git

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
COMMITTING = "lume-committing"
LONGEST_COMMIT = 3600  # Seconds.


def operation_in_progress(git: Git) -> str | None:
    present = (name for file, name in _OPERATIONS.items() if os.path.exists(f"{git.dir}/{file}"))
    return next(present, "run of the pre-commit hooks" if is_committing(git) else None)


def replayed_commit(git: Git) -> str | None:
    """The commit that a rebase is applying. Git sets REBASE_HEAD only once it has stopped."""
    try:
        with open(f"{git.dir}/rebase-merge/done", "rb") as file:
            _, commit, *_ = file.read().splitlines()[-1].split()
    except (OSError, IndexError, ValueError):
        return None
    return git.resolve(os.fsdecode(commit))


@contextmanager
def committing(git: Git) -> Iterator[None]:
    """Mark that hooks are checking a person's commit. If lume moved the branch meanwhile, that
    commit would fail."""
    descriptor = os.open(f"{git.dir}/{COMMITTING}", os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def is_committing(git: Git) -> bool:
    try:
        with open(f"{git.dir}/{COMMITTING}", "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def running_commit(git: Git) -> str | None:
    """A file that names a `git commit` which is in its hooks or its editor.

    A shim writes git's process id and HEAD there, and nothing clears them.
    """
    path = f"{git.dir}/{COMMITTING}"
    try:
        with open(path) as file:
            age = time.time() - os.fstat(file.fileno()).st_mtime
            process, _, parent = file.read().partition(" ")
        is_running = age < LONGEST_COMMIT and is_alive(int(process))
    except (OSError, ValueError):
        return None
    # Once HEAD has moved, git is only running the hooks that follow a commit.
    return path if is_running and parent.strip() in ("", git.head() or "unborn") else None


def is_alive(process: int) -> bool:
    """Whether this user has such a process."""
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True


def lock_files(git: Git) -> list[str]:
    """The lock files that would stop a commit."""
    paths = [f"{git.dir}/index.lock", f"{git.dir}/HEAD.lock"]
    paths += [f"{git.common_dir}/{name}.lock" for name in (git.branch(), "reftable/tables.list")]
    return [path for path in paths if os.path.exists(path)]
