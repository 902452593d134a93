"""Squashing the unpushed commits, where one of them holds text that a later one has taken out.

A stale copy that got past the hooks leaves such a commit, and so does a pull after a forced push.
The text is known only by its hashes then, so `rewrite` cannot take it out of each commit.
"""

from lume_git.git.trees import diff_trees
from lume_git.guard.history import verify
from lume_git.journal.waivers import WAIVERS_FILE, read_waivers
from lume_git.repo.redactions import why_push_waits
from lume_git.repo.version import Version
from lume_git.store.landing import LandingPlan
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.restore import is_harmless
from lume_git.store.transaction import Edits, Transaction


def squash(tx: Transaction, tip: str, onto: str) -> bool:
    """Replace the commits from `onto` to `tip` by one with the same text, if it can be pushed."""
    if tx.head != tip:
        return False
    git, log = tx.repo.git, tx.repo.layout.under_root(WAIVERS_FILE)
    draft = PendingCommit(tx.repo, tip)
    edits = _without_automatic_waivers(tx.version, Version(git, tx.version.layout, onto), log)
    draft.write(edits)
    commit = onto
    if diff_trees(git, onto, tree := draft.tree()):
        commit = draft.commit(tree, [onto], "squash the commits that held withdrawn text")
    # Sync settles a loss or a fault of form afterwards, but cannot sign for an approver.
    faults = verify(git, commit, [onto], receiving=onto).failures()
    if why_push_waits(git, [commit]) or not all(one.losses or is_harmless(one) for one in faults):
        return False
    tx.land(LandingPlan(commit, draft.files, {path: tx.seen(path) for path in edits}))
    return True


def _without_automatic_waivers(tip: Version, base: Version, log: str) -> Edits:
    """Those that lume made since `base` are about the commits that go, and may hash the text."""
    unwanted = {waiver for waiver in tip.waivers if waiver.automatic}.difference(base.waivers)
    rows = (tip.text(log) or "").split("\n")
    kept = [row for row in rows if unwanted.isdisjoint(read_waivers(row))]
    return {log: "\n".join(kept)} if unwanted else {}
