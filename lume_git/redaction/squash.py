"""Squashing the unpushed commits, where one of them holds text that a later one has taken out.

A stale copy that got past the hooks leaves such a commit, and so does a pull after a forced push.
The text is known only by its hashes then, so `rewrite` cannot take it out of each commit.
"""

from lume_git.guard.history import verify
from lume_git.journal.waivers import WAIVERS_FILE, read_waivers
from lume_git.repo.redactions import why_push_waits
from lume_git.repo.version import Version
from lume_git.store.landing import LandingPlan
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.restore import is_harmless
from lume_git.store.transaction import Transaction


def squash(tx: Transaction, onto: str) -> bool:
    """Replace the commits since `onto` by one with the same text, if that one can be pushed."""
    git, log = tx.repo.git, tx.repo.layout.under_root(WAIVERS_FILE)
    base, draft, seen = Version(git, tx.version.layout, onto), PendingCommit(tx.repo, tx.head), {}
    old = tx.committed(log)
    # lume's own waivers are about the commits that go, and may hold hashes of the text.
    unwanted = {one for one in tx.version.waivers if one.automatic} - set(base.waivers)
    if unwanted:
        rows = (row for row in old.split("\n") if unwanted.isdisjoint(read_waivers(row)))
        draft.write({log: "\n".join(rows)})
        seen[log] = tx.seen(log)
    commit = draft.commit(draft.tree(), [onto], "squash the commits that held redacted text")
    # An approver's signature, for one, does not carry over.
    faults = verify(git, commit, [onto], receiving=onto).failures()
    if why_push_waits(git, [commit]) or not all(one.losses or is_harmless(one) for one in faults):
        return False
    tx.land(LandingPlan(commit, draft.files, seen))
    return True
