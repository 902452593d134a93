"""Bringing a merge into the branch and the work tree."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from lume_git.errors import Blocked, Refused
from lume_git.git.hooks import run_hooks
from lume_git.git.path_settings import flags_of, has_local_edits
from lume_git.git.staging import merge_heads
from lume_git.git.trees import (
    Difference,
    diff_index,
    diff_trees,
    dirty_paths,
    is_conflicted,
    list_tree,
)
from lume_git.guard.content import redacted_again
from lume_git.guard.history import verify
from lume_git.guard.staged import staged_change
from lume_git.journal.compose import CONFLICT_MARKER
from lume_git.journal.holdings import Holdings
from lume_git.repo.files import list_files
from lume_git.repo.redactions import refuse_merge_of_rewritten
from lume_git.repo.version import Version
from lume_git.store.displaced import KnownContent
from lume_git.store.landing import LandingPlan
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.transaction import Transaction
from lume_git.sync.files import never_conflicts
from lume_git.sync.merge import Merge
from lume_git.sync.scope import first_other_commit, is_all_memory
from lume_git.sync.settle import Overruling

_SUBMODULE = "160000"


class MergeResult(NamedTuple):
    commit: str  # Holds both sides.
    in_the_way: tuple[str, ...] = ()  # Uncommitted files that kept the branch from moving to it.


def integrate(tx: Transaction, theirs: str, overruling: Overruling) -> MergeResult:
    """Bring `theirs` into the branch: by a fast-forward where that loses nothing, else a merge."""
    git, ours = tx.repo.git, tx.head
    if ours and git.is_ancestor(theirs, ours):
        return MergeResult(ours)
    commit = theirs
    if ours is None:
        draft = PendingCommit(tx.repo, theirs)
    else:
        merge = Merge(tx, ours, theirs, overruling)
        draft = merge.draft()
        tree = draft.tree()
        if merge.base != ours or diff_trees(git, theirs, tree):
            commit = draft.commit(tree, [theirs, ours], "merge with the remote")
    return MergeResult(commit, move_to(tx, commit, draft))


def move_to(
    tx: Transaction, commit: str, draft: PendingCommit, *, drops: bool = False
) -> tuple[str, ...]:
    """Bring the branch and the work tree to `commit`, or else say which files are in the way."""
    git = tx.repo.git
    changes = diff_trees(git, tx.head, commit)
    links = {d.path: d.new for d in changes if _SUBMODULE in (b.mode for b in (d.old, d.new) if b)}
    files = [change for change in changes if change.path not in links]
    seen = {change.path: tx.seen(change.path) for change in files}
    if obstacles := _in_the_way(tx, files):
        return obstacles
    draft.check_out(change.path for change in files if change.new)
    tx.land(LandingPlan(commit, draft.files, seen, links), drops=drops)
    if git.enabled("core.sparsecheckout"):
        git.attempt("sparse-checkout", "reapply")  # Takes away new files outside the patterns.
    run_hooks(git, "post-merge", "0")
    return ()


def kept_waiting_by(paths: Sequence[str]) -> Refused:
    cause = f"the remote's changes wait, since {', '.join(paths)} has uncommitted changes here"
    return Refused(cause, "commit or undo those, or use `git lume sync --all`", path=paths[0])


def finish_stopped_merge(tx: Transaction) -> bool:
    """Conclude a plain `git pull` or `git merge` of memory that only journals are holding up.

    If it brings other files too, the journals are settled and the commit is left to the user.
    """
    git, layout, heads = tx.repo.git, tx.repo.layout, merge_heads(tx.repo.git)
    if len(heads) != 1 or tx.head is None:
        return False
    refuse_merge_of_rewritten(git, heads)
    dirty = dirty_paths(git)
    unmerged = [path for path, code in dirty.items() if is_conflicted(code)]
    if not all(never_conflicts(layout.place(path)) for path in unmerged):
        return False
    staged = {change.path: change.new for change in diff_index(git, tx.head)}
    upstream = git.resolve("@{upstream}") if git.maybe("rev-parse", "@{upstream}") else None
    is_pull = upstream is not None and git.is_ancestor(heads[0], upstream)
    if not (unmerged or is_pull or redacted_again(staged_change(git, tx.policy).after, staged)):
        return False
    is_ours = is_all_memory(tx.repo, staged) and not first_other_commit(tx.repo, heads[0], tx.head)
    if not (is_ours or unmerged):
        return False
    merge = Merge(tx, tx.head, heads[0], Overruling.of(verify(git, heads[0], [tx.head]).findings))
    draft = merge.draft(
        {p: new for p, new in staged.items() if not never_conflicts(layout.place(p))}
    )
    tree = draft.tree()
    changed = {change.path for change in diff_trees(git, tx.head, tree)}
    paths = {p for p in (*changed, *staged, *unmerged) if never_conflicts(layout.place(p))}
    paths |= changed - staged.keys()
    draft.check_out(paths.intersection(list_tree(git, tree)))
    versions = [Version(git, layout, one) for one in (tree, tx.head, heads[0])]
    seen = {path: _accounted_for(tx, path, versions) for path in paths}
    if not is_ours:
        tx.land(LandingPlan(tx.head, draft.files, seen), during_merge=True)
        raise Blocked(
            "the merge's journals are settled, but it holds more than memory",
            "look it over and conclude it with `git commit`",
        )
    commit = draft.commit(tree, [tx.head, heads[0]], "finish the merge")
    tx.land(LandingPlan(commit, draft.files, seen, ends_merge=True), during_merge=True)
    return True


def _accounted_for(tx: Transaction, path: str, versions: Sequence[Version]) -> KnownContent:
    """What a stopped merge put into a file. Only an entry that all `versions` lack is new text."""
    place = tx.repo.layout.place(path)
    if place is None or not place.is_append_only:
        return tx.seen(path)
    document = place.parse(tx.repo.read(path))
    known = Holdings(file for version in versions for file in version.unit(place.unit).values())
    marked = re.search(CONFLICT_MARKER, document.text)
    old = (
        entry
        for entry in document.entries
        if known.holds(entry)
        or (marked and (entry.anchor in known.by_anchor or re.search(CONFLICT_MARKER, entry.text)))
    )
    return KnownContent("", document._replace(entries=tuple(old)).text)


def _in_the_way(tx: Transaction, changes: list[Difference]) -> tuple[str, ...]:
    """The paths whose uncommitted content `changes` would overwrite.

    A tracked journal is never among them: what was added to it by hand is put back afterwards.
    """
    repo = tx.repo
    others = [
        change
        for change in changes
        if not repo.layout.is_append_only(change.path) or repo.files.is_ignored(change.path)
    ]
    if not others:
        return ()
    dirty, leaving = dirty_paths(repo.git), {c.path for c in changes if c.new is None}
    flags = flags_of(repo.git, {change.path for change in others})
    masked = {
        c.path for c in others if c.path in flags and has_local_edits(repo.git, c.path, c.old)
    }
    found = set()
    for path, old, new in others:
        target = os.path.join(repo.top, path)
        if os.path.isdir(target) and not os.path.islink(target):
            found |= set(list_files(repo.top, path)) - leaving if new else set()
        elif path in dirty or path in masked or (old is None and os.path.lexists(target)):
            found.add(path)
        while path := os.path.dirname(path):
            parent = os.path.join(repo.top, path)
            if path not in leaving and (os.path.isfile(parent) or os.path.islink(parent)):
                found.add(path)
    return tuple(sorted(found))
