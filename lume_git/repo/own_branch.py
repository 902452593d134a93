"""A memory on its own branch, checked out in the folder `.lume/` of a code repo.

The folder is a locked linked worktree. Its records are written here, as gitrepository-layout(5)
describes them: `git worktree add` needs a first commit, runs the code's hooks, copies its sparse
patterns, and cannot take over a folder that an agent has begun to fill again.
"""

import os
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.process import NO_HOOKS, REFTABLE_HEAD, Git, short_name
from lume_git.git.worktrees import is_checkout_of, main_folder
from lume_git.news import tell
from lume_git.repo.branch import ACKNOWLEDGED, recorded_branch, tip_of
from lume_git.repo.disk import locked_folder, read_bytes, write_atomically
from lume_git.repo.state import State

OWN_BRANCH_KEY = "lume.ownbranch"
DEFAULT_BRANCH = "lume/memory"
FOLDER = ".lume"
# Under git's common directory: git's records of the folder, and its config, hooks and attributes.
_RECORDS, SETTINGS = "worktrees/lume-own-branch", "lume/own-branch"


def has_own_branch(git: Git) -> bool:
    return git.enabled(OWN_BRANCH_KEY)


def open_folder(git: Git) -> Git:
    """The checkout in `.lume/`, from any checkout of the clone. It is made again if it is gone."""
    records = os.path.join(git.common_dir, _RECORDS)
    folder = os.path.join(_parent_of_folder(git, records), FOLDER)
    if not _is_linked(folder, records):
        _check_out(git, folder, records)
    return git if git.top == folder else Git(folder)


def revive_own_branch(git: Git, branch: str | None) -> str | None:
    """Put back a memory's own branch that was deleted, and give its tip."""
    known = git.resolve(ACKNOWLEDGED) if has_own_branch(git) else None
    if known and branch:
        git.run(*NO_HOOKS, "update-ref", branch, known, "")
        tell(f"brought back {short_name(branch)}, which had been deleted")
    return known


def remove_folder(git: Git) -> None:
    """Take away the checkout that `git` is, with its records and settings. The branch stays."""
    import shutil  # Too slow for each commit.

    for folder in (git.cwd, *(os.path.join(git.common_dir, one) for one in (_RECORDS, SETTINGS))):
        shutil.rmtree(folder)
    with suppress(OSError):  # There are other worktrees.
        os.rmdir(os.path.join(git.common_dir, "worktrees"))


def code_checkout(folder: Git) -> Git:
    """The checkout, or the bare repo, in which `.lume/` stands."""
    return Git(os.path.dirname(folder.cwd))


def _parent_of_folder(git: Git, records: str) -> str:
    """The checkout that held `.lume/` last, or the main one if the repo has moved.

    Under `--separate-git-dir` a linked worktree cannot tell where the main one is.
    """
    link = os.fsdecode(read_bytes(f"{records}/gitdir") or b"").strip()
    last = os.path.dirname(os.path.dirname(link))
    if link and (last == git.common_dir or is_checkout_of(git, last)):
        return last
    return main_folder(git)


def _links(folder: str, records: str) -> dict[str, str]:
    """The two files by which a worktree and its records find each other, with their texts."""
    return {
        f"{records}/gitdir": f"{folder}/.git\n",
        # Relative, so that a copy of the repo never writes into the original.
        f"{folder}/.git": f"gitdir: {os.path.relpath(records, folder)}\n",
    }


def _is_linked(folder: str, records: str) -> bool:
    links = _links(folder, records)
    return all(read_bytes(path) == os.fsencode(text) for path, text in links.items())


def _check_out(git: Git, folder: str, records: str) -> None:
    """Check the branch out, keeping any files that are there. The link is written last, so an
    interrupted checkout is repeated."""
    branch = recorded_branch(git)
    if branch is None:
        raise UsageError("the memory's branch is not recorded", "run `git lume init --branch NAME`")
    state = State(git)
    state.make_folder(records)
    with locked_folder(records):  # An agent's start runs several hooks at once.
        if _is_linked(folder, records):
            return
        os.makedirs(folder, exist_ok=True)
        env = {"GIT_DIR": records, "GIT_WORK_TREE": folder}
        if not git.resolve(branch):
            revive_own_branch(git, branch)
        if not os.path.exists(f"{records}/locked"):
            _write_records(git, records, branch, env)
        has_only_moved = os.path.exists(f"{folder}/.git") and os.path.exists(f"{records}/index")
        if not has_only_moved and git.resolve(branch):
            git.run("read-tree", branch, env=env)
            git.run("checkout-index", "--all", "--quiet", "--index", env=env)
        for path, text in _links(folder, records).items():
            write_atomically(path, os.fsencode(text))
        for name in os.listdir(records):
            state.share(os.path.join(records, name))


def _write_records(git: Git, records: str, branch: str, env: dict[str, str]) -> None:
    published = None if git.resolve(branch) else tip_of(git, branch)
    if published:
        git.run(*NO_HOOKS, "update-ref", branch, published)
    write_atomically(f"{records}/commondir", b"../..\n")
    include = f"[include]\n\tpath = ../../{SETTINGS}/config\n"
    write_atomically(f"{records}/config.worktree", include.encode())
    if os.path.isdir(f"{git.common_dir}/reftable"):
        write_atomically(f"{records}/HEAD", os.fsencode(f"ref: {REFTABLE_HEAD}\n"))
        os.makedirs(f"{records}/reftable", exist_ok=True)
        git.run(*NO_HOOKS, "symbolic-ref", "HEAD", branch, env=env)
    else:
        write_atomically(f"{records}/HEAD", os.fsencode(f"ref: {branch}\n"))
    write_atomically(f"{records}/locked", b"lume-git keeps the memory here\n")
