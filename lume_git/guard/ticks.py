"""Who ticked a box in `REVIEW.md`, and what an approver's signature on a tick allows."""

from collections.abc import Iterator

from lume_git.git.process import Git
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.signatures import is_signed
from lume_git.journal.layouts import PROPOSALS_FILE, REVIEW_FILE
from lume_git.journal.note_edits import Stale, applied
from lume_git.journal.proposals import read_ledger, worded_lines
from lume_git.journal.review import Box, change_of, ticks_in
from lume_git.text.encoding import decode


def maker_of(git: Git, tip: str, path: str, tick: Box) -> str | None:
    """The commit that made a tick which `tip` has. None if a shallow clone lacks that history."""
    commit = tip
    while True:
        commit = git.text("rev-list", "-1", commit, "--", f":(literal){path}")
        parents = _parents(git, commit)
        if not all(map(git.lookup, parents)):
            return None
        holders = [parent for parent in parents if tick in _ticks_at(git, parent, path)]
        if not holders:
            return commit
        commit = holders[0]


def new_ticks(change: Change, path: str) -> Iterator[Finding]:
    """For a commit that an agent is making."""
    before = {tick for edge in change.edges for tick in ticks_in(edge.before.text(path))}
    if not before.issuperset(ticks_in(change.after.text(path))):
        message = "a tick is a person's to make, and this is an agent's session"
        fix = f"take it back with `git checkout HEAD -- {path}`, and ask the memory's owner"
        yield Finding("memory", "error", path, 1, message, fix, "", path, code="unapproved")


def applies_signed_ticks(change: Change, path: str) -> bool:
    """Whether all that the change does to `path` is what an approver has ticked and signed.

    So a clone with no key can apply a tick. Each counts once, for the words that it stood under.
    """
    before, layout = change.edges[0].before, change.after.layout
    log = layout.under_root(PROPOSALS_FILE)
    old, new = read_ledger(before.text(log) or ""), read_ledger(change.after.text(log) or "")
    decided = old.decided
    approvals = [approval for approval in new.approvals if approval.id not in decided]
    text = before.text(path) or ""
    for approval in approvals:
        proposal = new.proposals.get(approval.id)
        if proposal is None or not approval.tick.isalnum():
            return False
        tick = Box("approve", approval.id, change_of(proposal), is_ticked=True)
        if not _is_signed_tick(change, approval.tick, tick):
            return False
        try:
            for edit in proposal.edits:
                text = applied(text, edit) if edit.path == path else text
        except Stale:
            return False
    return bool(approvals) and worded_lines(text) == worded_lines(change.after.text(path))


def _is_signed_tick(change: Change, commit: str, tick: Box) -> bool:
    git, path = change.git, change.after.layout.under_root(REVIEW_FILE)
    if not is_signed(git, commit, change.config.approvers):
        return False
    ticked = [other for other in _ticks_at(git, commit, path) if other.id == tick.id]
    return ticked == [tick] and maker_of(git, commit, path, tick) == commit


def _ticks_at(git: Git, commit: str, path: str) -> list[Box]:
    return ticks_in(decode(git.read(f"{commit}:{path}") or b""))


def _parents(git: Git, commit: str) -> list[str]:
    """From the object itself, since git hides the parents that a shallow clone lacks."""
    headers = decode(git.read(commit) or b"").partition("\n\n")[0].split("\n")
    return [line.removeprefix("parent ") for line in headers if line.startswith("parent ")]
