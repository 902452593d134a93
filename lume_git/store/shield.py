"""Running the pre-commit framework so that its stash passes over the memory.

pre-commit and prek save the unstaged changes, reset the files, and apply the changes again, which
destroys what is appended in between. Git does none of that to a file marked `skip-worktree`, so
they get a copy of the index in which the memory's files have that mark.
"""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext

from lume_git.errors import LumeError
from lume_git.git.busy import committing, is_committing, lock_files
from lume_git.git.process import Git
from lume_git.git.trees import joined
from lume_git.repo.disk import remove_file
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo, committed_repo_of
from lume_git.repo.state import State

_BEFORE_THE_COMMIT = ("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg")
# In a sparse checkout, git would otherwise drop the mark of each file that it finds on the disk.
_KEEP_MARKS = "'sparse.expectFilesOutsideOfPatterns=true'"
_MARKED = "marked.json"
_LONGEST_COMMIT = 3600


def run_shielded(git: Git, stage: str, command: Sequence[str]) -> int:
    """Gives the command's exit status. What it stages goes into the real index."""
    # Ctrl-C reaches the framework too, which needs time to put its stash back.
    signal.signal(signal.SIGINT, lambda *_: None)
    paths = _memory_files(git)
    if not paths:
        return subprocess.call(command)
    real = git.staging_env.get("GIT_INDEX_FILE") or os.path.join(git.dir, "index")
    copy = os.path.join(git.dir, f"lume-index-{os.getpid()}")
    # Relative where git's own would be, so that it leads no hook's `git -C ELSEWHERE` back here.
    name = os.path.relpath(copy) if os.path.relpath(git.dir) == ".git" else copy
    settings = f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} {_KEEP_MARKS}".lstrip()
    env = {"GIT_INDEX_FILE": name, "GIT_CONFIG_PARAMETERS": settings}
    try:
        shutil.copy2(real, copy)
        _mark(git, "--skip-worktree", paths, env)
        before = _staged(git, env)
        with committing(git) if stage in _BEFORE_THE_COMMIT else nullcontext():
            status = subprocess.call(command, env={**os.environ, **env})
        _stage_changes(git, before, _staged(git, env))
        return status
    finally:
        remove_file(copy)


def shield_from_within(git: Git, framework: int) -> None:
    """For the one run in which a framework that was just installed calls lume before its stash.

    It cannot be given another index, so the real one is marked until that process has ended.
    """
    paths = _memory_files(git)
    if not paths or git.attempt("diff", "--quiet", env=git.staging_env).returncode == 0:
        return  # With nothing unstaged, there is no stash.
    with committing(git):
        State(git).save(_MARKED, paths, durable=True)
        _mark(git, "--skip-worktree", paths, git.staging_env)
        if os.fork():
            return
        os.setsid()
        for stream in range(3):  # Whoever reads the hook's output would wait for these.
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        deadline = time.monotonic() + _LONGEST_COMMIT
        while (_is_running(framework) or lock_files(git)) and time.monotonic() < deadline:
            time.sleep(0.01)
    clear_marks(git)
    os._exit(0)


def clear_marks(git: Git) -> None:
    """Undo `shield_from_within`, also if it was killed."""
    state = State(git)
    if (paths := state.read(_MARKED, list[str])) and not is_committing(git):
        tracked = set(git.fields("ls-files", "-z"))
        _mark(git, "--no-skip-worktree", filter(tracked.__contains__, paths), {})
        state.remove(_MARKED)


def memory_in(git: Git) -> Repo | None:
    """The memory that this checkout holds. One on its own branch is out of the stash's reach."""
    try:
        return None if has_own_branch(git) else committed_repo_of(git)
    except LumeError:
        return None


def _memory_files(git: Git) -> list[str]:
    """The memory's files in the index, except those that are marked or have a conflict."""
    repo = memory_in(git)
    if repo is None:
        return []
    layout = repo.layout
    rows = git.fields("ls-files", "-z", "-t", "--", *layout.pathspecs, env=git.staging_env)
    return [row[2:] for row in rows if row[0] == "H" and layout.is_memory(row[2:])]


def _mark(git: Git, flag: str, paths: Iterable[str], env: Mapping[str, str]) -> None:
    git.run("update-index", flag, "-z", "--stdin", stdin=joined(paths), env=env)


def _staged(git: Git, env: Mapping[str, str]) -> dict[str, str]:
    """Each path's mode, blob and stage."""
    rows = (row.partition("\t") for row in git.fields("ls-files", "-z", "--stage", env=env))
    return {path: info for info, _, path in rows}


def _stage_changes(git: Git, before: Mapping[str, str], after: Mapping[str, str]) -> None:
    rows = [f"0 {git.zero}\t{path}" for path in before.keys() - after.keys()]
    rows += [f"{info}\t{path}" for path, info in after.items() - before.items()]
    if rows:
        git.run("update-index", "-z", "--index-info", stdin=joined(rows), env=git.staging_env)


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True
