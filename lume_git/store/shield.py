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
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

from lume_git.errors import LumeError
from lume_git.git.busy import LONGEST_COMMIT, committing, is_alive, is_committing, lock_files
from lume_git.git.hooks import END_OF_STASH, HOOKS_CONFIG, configure_hooks
from lume_git.git.process import Git
from lume_git.git.trees import joined
from lume_git.repo.disk import remove_file
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo, committed_repo_of
from lume_git.repo.state import State

_BEFORE_THE_COMMIT = ("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg")
# In a sparse checkout, git would otherwise drop the mark of each file that it finds on the disk.
_KEEP_MARKS = "sparse.expectFilesOutsideOfPatterns"
_MARKED = "marked.json"
_PATIENCE = 3.0


def run_shielded(git: Git, stage: str, command: Sequence[str]) -> int:
    """Gives the command's exit status. What it stages goes into the real index."""
    # Ctrl-C reaches the framework too, which needs time to put its stash back.
    signal.signal(signal.SIGINT, lambda *_: None)
    repo = memory_in(git)
    paths = memory_files(repo) if repo else []
    if not paths:
        return subprocess.call(command)
    real = git.staging_env.get("GIT_INDEX_FILE") or os.path.join(git.dir, "index")
    copy = os.path.join(git.dir, f"lume-index-{os.getpid()}")
    # Relative where git's own would be, so that it leads no hook's `git -C ELSEWHERE` back here.
    name = os.path.relpath(copy) if os.path.relpath(git.dir) == ".git" else copy
    settings = f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} '{_KEEP_MARKS}=true'".lstrip()
    env = {"GIT_INDEX_FILE": name, "GIT_CONFIG_PARAMETERS": settings, "LUME_SHIELDED": "1"}
    try:
        shutil.copy2(real, copy)
        _mark(git, "--skip-worktree", paths, env)
        before = _staged(git, env)
        with committing(git) if stage in _BEFORE_THE_COMMIT else nullcontext():
            status = subprocess.call(command, env={**os.environ, **env})
        _stage_changes(git, before, _staged(git, env))
        if stage == "pre-commit":
            _forget_tree(git, paths[0])
        return status
    finally:
        remove_file(copy)


def shield_from_within(repo: Repo, framework: int) -> None:
    """For the one run in which a framework that was just installed calls lume before its stash."""
    git = repo.git
    if git.attempt("diff", "--quiet", env=git.staging_env).returncode:  # Or else there is no stash.
        with marked(git, memory_files(repo), framework):
            pass


@contextmanager
def marked(git: Git, paths: Collection[str], framework: int) -> Iterator[None]:
    """A framework that has started cannot be given another index, so the real one is marked.

    Unless the block fails, the marks outlast it. The stash's last change calls `end_stash`, in time
    for the next git command. A process also stays behind: it keeps lume from committing, and
    takes the marks off if the framework ends in some other way.
    """
    if not paths:
        yield
        return
    with committing(git):
        try:
            State(git).save(_MARKED, sorted(paths), durable=True)
            if git.enabled("core.sparsecheckout"):
                configure_hooks(git, {_KEEP_MARKS: "true"})
            _mark(git, "--skip-worktree", paths, git.staging_env)
            yield
            is_watcher = not os.fork()
        except BaseException:
            end_stash(git)
            raise
        if not is_watcher:
            return
        _wait_for_end(git, framework)
    try:
        git.staging_env = {}  # The index of a `commit --all` has become the real one, or is gone.
        clear_marks(git)
    finally:
        os._exit(0)


def _wait_for_end(git: Git, framework: int) -> None:
    os.setsid()
    for stream in range(3):  # Whoever reads the hook's output would wait for these.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    deadline = time.monotonic() + LONGEST_COMMIT
    while State(git).has(_MARKED) and time.monotonic() < deadline:
        if not is_alive(framework) and not lock_files(git):
            return
        time.sleep(0.01)


def end_stash(git: Git) -> None:
    state = State(git)
    remove_file(os.path.join(git.cwd, END_OF_STASH))
    if paths := state.read(_MARKED, list[str]):
        env = git.staging_env
        tracked = set(git.fields("ls-files", "-z", env=env))
        _mark(git, "--no-skip-worktree", tracked.intersection(paths), env)
        if git.enabled("core.sparsecheckout"):
            git.configure(_KEEP_MARKS, None, file=os.path.join(git.common_dir, HOOKS_CONFIG))
        state.remove(_MARKED)


def clear_marks(git: Git) -> None:
    """Undo `marked`, also if it was killed."""
    if State(git).has(_MARKED) and not is_committing(git):
        end_stash(git)


def memory_in(git: Git) -> Repo | None:
    """The memory that this checkout holds. One on its own branch is out of the stash's reach."""
    try:
        return None if has_own_branch(git) else committed_repo_of(git)
    except LumeError:
        return None


def memory_files(repo: Repo) -> list[str]:
    """The memory's files in the index, except those that are marked or have a conflict.

    Nor those of `git add -N`, which the framework itself keeps out of its stash.
    """
    git, layout = repo.git, repo.layout
    within, env = ("-z", "--", *layout.pathspecs), git.staging_env
    listing = ("diff-files", "--name-only", "--diff-filter=A", "--ita-invisible-in-index")
    intended = set(git.fields(*listing, *within, env=env))
    paths = (row[2:] for row in git.fields("ls-files", "-t", *within, env=env) if row[0] == "H")
    return [path for path in paths if layout.is_memory(path) and path not in intended]


def _mark(git: Git, flag: str, paths: Iterable[str], env: Mapping[str, str]) -> None:
    """Any `git status` may hold the index's lock for a moment, so this tries for a while."""
    command, lines = ("update-index", flag, "-z", "--stdin"), joined(paths)
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        if not git.attempt(*command, stdin=lines, env=env).returncode:
            return
        time.sleep(0.01)
    git.run(*command, stdin=lines, env=env)


def _forget_tree(git: Git, unmarked: str) -> None:
    """Make the next `git write-tree` write the index, so that lume hears of a run by hand."""
    git.attempt("update-index", "--no-skip-worktree", "--", unmarked, env=git.staging_env)


def _staged(git: Git, env: Mapping[str, str]) -> dict[str, str]:
    """Each path's mode, blob and stage."""
    rows = (row.partition("\t") for row in git.fields("ls-files", "-z", "--stage", env=env))
    return {path: info for info, _, path in rows}


def _stage_changes(git: Git, before: Mapping[str, str], after: Mapping[str, str]) -> None:
    rows = [f"0 {git.zero}\t{path}" for path in before.keys() - after.keys()]
    rows += [f"{info}\t{path}" for path, info in after.items() - before.items()]
    if rows:
        git.run("update-index", "-z", "--index-info", stdin=joined(rows), env=git.staging_env)
