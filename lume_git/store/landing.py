"""Moving the branch, the work tree and the index together, and finishing after a crash.

The branch moves first, by compare-and-swap. Until then nothing shared has changed. After it, the
saved plan lets any later command finish the job. Plain git is locked out meanwhile, so that
`git add -A` never sees half of a change.
"""

import os
import shutil
import time
from collections.abc import Mapping
from typing import NamedTuple

from lume_git.errors import Blocked, GitError
from lume_git.git.busy import lock_files
from lume_git.git.path_settings import SKIP_WORKTREE, ask_flags_of, flags_of
from lume_git.git.process import Git, reason
from lume_git.git.trees import Blob, diff_trees, joined, list_index
from lume_git.repo.repository import Repo
from lume_git.store.acknowledged import OWN_MOVE
from lume_git.store.clashes import folders_above
from lume_git.store.displaced import KnownContent, replace_file, sweep
from lume_git.store.index_lock import index_lock, link_new, release_own_index_lock
from lume_git.store.pending_commit import index_info, stage_from_work_tree

PLAN = "landing.json"
_REF_PATIENCE = 3.0


class Raced(Blocked):
    """Someone else committed first. Nothing was changed, so the job can start again."""


class LandingPlan(NamedTuple):
    commit: str
    files: str  # A folder with each path's new content; a path that it lacks is removed.
    seen: Mapping[str, KnownContent]
    links: Mapping[str, Blob | None] = {}  # Submodules, which live in the index alone.
    ends_merge: bool = False
    unstaged: tuple[str, ...] = ()  # Paths whose new content is more than the commit holds.


class Tip(NamedTuple):
    """Where the checkout stood when the commit was drafted."""

    branch: str
    commit: str | None


def land(repo: Repo, plan: LandingPlan, old: Tip, lock: int, patience: float) -> None:
    with index_lock(repo, patience):
        if Tip(repo.git.branch() or "", repo.git.head()) != old:
            raise Raced("other commits keep arriving", "try again")
        repo.state.save(PLAN, plan)
        flags = ask_flags_of(repo.git, plan.seen)
        try:
            if plan.commit != old.commit:
                _move_branch(repo, plan.commit, old, lock, patience)
        except Blocked:
            repo.state.remove(PLAN)
            raise
        _finish(repo, plan, flags())


def recover(repo: Repo, patience: float) -> None:
    """Finish or forget what a killed process left. Call it under the store's lock."""
    release_own_index_lock(repo)
    if repo.state.has(PLAN):
        with index_lock(repo, patience):
            # With a damaged plan the work tree stays behind HEAD, which the next sync mends.
            git, plan = repo.git, repo.state.read(PLAN, LandingPlan)
            head = git.head()
            if plan and head and os.path.isdir(plan.files) and git.is_ancestor(plan.commit, head):
                since = {change.path for change in diff_trees(git, plan.commit, head)}
                seen = {path: known for path, known in plan.seen.items() if path not in since}
                ends_merge = plan.ends_merge and head == plan.commit
                _finish(repo, plan._replace(seen=seen, ends_merge=ends_merge), flags_of(git, seen))
            repo.state.remove(PLAN)
    discard_drafts(repo)


def discard_drafts(repo: Repo) -> None:
    if not repo.state.has(PLAN):
        for name in repo.state.names("drafts"):
            shutil.rmtree(repo.state.path("drafts", name), ignore_errors=True)


def _move_branch(repo: Repo, new: str, tip: Tip, lock: int, patience: float) -> None:
    """Move it by name, since `git switch -c` can move HEAD without the index's lock."""
    git, deadline = repo.git, time.monotonic() + min(patience, _REF_PATIENCE)
    (branch, old), has_retried = tip, False
    while True:
        command = ("update-ref", "-m", OWN_MOVE, branch, new, old or git.zero)
        done = git.attempt(*command, env={"LUME_CHECKED": new, "LUME_IN_HOOK": "1"}, holding=lock)
        head = git.resolve(branch)
        if not done.returncode or (head and head != old and git.is_ancestor(new, head)):
            return
        if head != old:
            raise Raced("other commits keep arriving", "try again")
        locks = [path for path in lock_files(git) if not path.endswith("index.lock")]
        if locks and time.monotonic() >= deadline:
            raise Blocked(f"{' and '.join(locks)} is in the way", "if no git is running, delete it")
        if not locks and has_retried:  # The first time, a lock may just have been released.
            raise Blocked(f"git could not move the branch: {reason(done.stderr)}")
        has_retried = not locks


def _finish(repo: Repo, plan: LandingPlan, flags: Mapping[str, str]) -> None:
    sources = {path: os.path.join(plan.files, path) for path in plan.seen}
    now_folders = {p for p, at in sources.items() if os.path.isdir(at) and not os.path.islink(at)}
    sources |= dict.fromkeys(now_folders, f"{plan.files}-none")  # The file of that name goes.

    def order(path: str) -> int:
        """Journals gain their text before others give it up. Other files make way first, and so
        does a journal whose folder becomes a file, or whose name becomes a folder's."""
        if os.path.lexists(sources[path]):
            return 1
        is_in_the_way = any(os.path.isfile(f"{plan.files}/{one}") for one in folders_above(path))
        return 2 if plan.seen[path].text and not (is_in_the_way or path in now_folders) else 0

    retired = []
    for path in sorted(sources, key=order):
        is_absent = not os.path.lexists(os.path.join(repo.top, path))
        if not (is_absent and flags.get(path) == SKIP_WORKTREE):
            retired += replace_file(repo, path, sources[path], plan.seen[path])
    _stage(repo, plan, flags)
    sweep(repo, retired)
    if plan.ends_merge:
        repo.git.run("merge", "--quit")
    repo.state.remove(PLAN)


def _stage(repo: Repo, plan: LandingPlan, flags: Mapping[str, str]) -> None:
    """Update our paths in the shared index, by way of a copy since we hold its lock."""
    git, shared = repo.git, os.path.join(repo.git.dir, "index")
    copy = os.path.join(os.path.dirname(plan.files), f"shared-{os.urandom(4).hex()}")
    if os.path.exists(shared):
        link_new(shared, copy)
    if plan.links:
        lines = joined(index_info(git, plan.links))
        git.run("update-index", "-z", "--index-info", stdin=lines, env={"GIT_INDEX_FILE": copy})
    from_draft = {*flags, *plan.unstaged} & plan.seen.keys()
    if from_draft:
        _stage_from_draft(git, plan, from_draft, flags, copy)
    for attempts_left in (2, 1, 0):
        try:
            stage_from_work_tree(git, plan.seen.keys() - from_draft, copy)
            break
        except GitError:  # A file shrank or vanished while git was reading it.
            if not attempts_left:
                raise
    if os.path.exists(copy):
        os.replace(copy, shared)


def _stage_from_draft(
    git: Git, plan: LandingPlan, paths: set[str], flags: Mapping[str, str], index: str
) -> None:
    """Give `paths` the commit's blobs, whatever the disk holds. Their flags are kept."""
    draft_index = os.path.join(os.path.dirname(plan.files), "index")
    drafted = list_index(git, draft_index)
    blobs = {path: drafted.get(path) for path in paths}
    env = {"GIT_INDEX_FILE": index}
    git.run("update-index", "-z", "--index-info", stdin=joined(index_info(git, blobs)), env=env)
    for flag in set(flags.values()):
        flagged = [path for path, blob in blobs.items() if blob and flags.get(path) == flag]
        git.run("update-index", flag, "-z", "--stdin", stdin=joined(flagged), env=env)
