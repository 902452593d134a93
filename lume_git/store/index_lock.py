"""Git's own lock on the index, which keeps plain git out while a commit lands."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from shutil import copyfileobj, copystat

from lume_git.errors import Blocked
from lume_git.git.busy import running_commit
from lume_git.repo.disk import read_bytes, remove_file
from lume_git.repo.repository import Repo

_TOKEN = b"lume-git holds this lock; if it was killed, any `git lume` command releases it\n"
_INDEX_PATIENCE = 5.0
_ABANDONED_AFTER = 30.0


@contextmanager
def index_lock(repo: Repo, patience: float) -> Iterator[None]:
    """Wait for a running commit. Then keep plain git out, by linking our token to `index.lock`."""
    token, file = repo.state.path("token"), os.path.join(repo.git.dir, "index.lock")
    if read_bytes(token) != _TOKEN:
        repo.state.write("token", _TOKEN)
    deadline = time.monotonic() + min(patience, _INDEX_PATIENCE)
    while (commit := running_commit(repo.git)) or not link_new(token, file):
        with suppress(FileNotFoundError):
            age = time.time() - os.stat(commit or file).st_mtime
            if time.monotonic() >= deadline or age > _ABANDONED_AFTER:
                if commit:
                    raise Blocked(
                        "a `git commit` is in progress",
                        f"let it finish; if no git is running, delete {commit}",
                    )
                raise Blocked(f"{file} exists", "if no git is running, delete it")
        time.sleep(0.005)
    try:
        yield
    finally:
        release_own_index_lock(repo)


def release_own_index_lock(repo: Repo) -> None:
    """Only under the store's lock, where one with our token cannot have a living owner.

    Any other lock cannot be proved dead, and is never deleted.
    """
    file = os.path.join(repo.git.dir, "index.lock")
    with suppress(FileNotFoundError):
        if os.path.getsize(file) == len(_TOKEN) and read_bytes(file) == _TOKEN:
            remove_file(file)


def link_new(source: str, target: str) -> bool:
    """Give `source` a second name, unless it is taken. Copies where the disk cannot link."""
    try:
        try:
            os.link(source, target, follow_symlinks=False)
        except (FileExistsError, FileNotFoundError):
            raise
        except OSError:
            _copy_new(source, target)
    except FileExistsError:
        return False
    return True


def _copy_new(source: str, target: str) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    with open(source, "rb") as original, open(target, "xb") as copy:
        copyfileobj(original, copy)
    copystat(source, target)
