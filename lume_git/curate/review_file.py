"""Keeping `REVIEW.md` in step with the proposals that wait."""

from collections.abc import Mapping

from lume_git.curate.backlog import Backlog, read_backlog
from lume_git.curate.proposals import load_backlog, proposals_path
from lume_git.git.busy import operation_in_progress
from lume_git.journal.layouts import REVIEW_FILE
from lume_git.journal.proposals import read_ledger
from lume_git.journal.review import (
    boxes_in,
    is_review,
    remarks_in,
    review_text,
    ticks_in,
    unclear_in,
)
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.store.left_alone import ignored_paths
from lume_git.store.transaction import Edits, Transaction, transact
from lume_git.text.encoding import decode

RENEWAL = "renew the review"


def review_path(repo: Repo) -> str:
    return repo.layout.under_root(REVIEW_FILE)


def review_edits(tx: Transaction, log: str) -> Edits:
    """The edit of `REVIEW.md` that goes with a commit which changes the proposals log to `log`.

    There is none while the file holds a tick that no sync has applied yet.
    """
    path = review_path(tx.repo)
    if not _is_lumes(tx, path):
        return {}
    ledger = read_ledger(log)
    ticked = {tick.id for text in (tx.version.text(path), tx.read(path)) for tick in ticks_in(text)}
    ticked.update(unclear_in(tx.version.text(path)))
    if any(proposal.id in ticked for proposal in ledger.open(candidates=True)):
        return {}
    backlog = read_backlog(ledger, Corrections(tx.repo, Days(tx.repo)))
    return renewed(tx, backlog, still_due(remarks_in(tx.version.text(path)), backlog))


def drop_withdrawn(repo: Repo) -> None:
    """A correction withdraws a proposal with no change to the log, so the file may be behind."""
    listed = {box.id for box in boxes_in(repo.read(review_path(repo)))}
    if listed and not listed.isdisjoint(load_backlog(repo).withdrawn):
        log = proposals_path(repo)
        transact(repo, lambda tx: tx.commit(review_edits(tx, tx.committed(log)), RENEWAL))


def still_due(remarks: Mapping[str, str], backlog: Backlog) -> dict[str, str]:
    return {p.id: remarks[p.id] for p in backlog.waiting if p.id in remarks}


def renewed(tx: Transaction, backlog: Backlog, remarks: Mapping[str, str]) -> Edits:
    """The edit that lists the waiting proposals unticked, or removes the file if none waits. Empty
    if the file already says that."""
    path = review_path(tx.repo)
    if not _is_lumes(tx, path):
        return {}
    has_more = any(not proposal.candidate for proposal in backlog.queued)
    new = review_text(backlog.waiting, remarks, has_more=has_more) if backlog.waiting else None
    old = tx.version.text(path)
    # Comparing the text would undo each change by a formatter or by another version of lume.
    is_same = (boxes_in(old), remarks_in(old)) == (boxes_in(new), remarks_in(new))
    return {} if is_same and bool(old) == bool(new) and not unclear_in(old) else {path: new}


def drop_uncommitted_edits(repo: Repo) -> list[str]:
    """Put the file back as it was committed, and say so. Nobody can tell who made such an edit."""
    path = review_path(repo)
    committed = decode(repo.git.read(f"HEAD:{path}") or b"")
    if not is_review(committed) or not repo.is_on_branch() or operation_in_progress(repo.git):
        return []
    if repo.files.is_link(path) or decode(repo.files.on_disk(path) or b"") == committed:
        return []

    def job(tx: Transaction) -> list[str]:
        old, edited = tx.version.text(path), tx.read(path)
        if old == edited or not _is_lumes(tx, path):
            return []
        tx.commit({path: old}, RENEWAL)
        notices = [f"{path} had uncommitted edits, which count for nothing and were undone"]
        for tick in ticks_in(edited):
            notices.append(f"its tick was for `git lume {tick.verdict} {tick.id}`")
        return notices

    return transact(repo, job)


def _is_lumes(tx: Transaction, path: str) -> bool:
    """Whether lume may write it here: the user has no file of that name, and git would keep it."""
    repo = tx.repo
    beside = repo.files.listing(repo.layout.under_root(), nested=False)
    if tx.branch != repo.branch or any(p != path and p.lower() == path.lower() for p in beside):
        return False  # On some disks, `review.md` is the same file.
    if repo.files.is_link(path) or (not tx.version.has(path) and ignored_paths(repo, [path])):
        return False
    return all(text is None or is_review(text) for text in (tx.version.text(path), tx.read(path)))
