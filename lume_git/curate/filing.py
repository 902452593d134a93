"""Committing the drafts that are new and sound."""

from collections.abc import Sequence
from typing import NamedTuple

from lume_git.curate.backlog import Backlog, read_backlog, withdrawn
from lume_git.curate.messages import proposing
from lume_git.curate.proposals import load_ledger, obstacle, proposals_path
from lume_git.curate.repeats import Repeats
from lume_git.curate.review_file import review_edits
from lume_git.journal.instants import timestamp
from lume_git.journal.jsonl import log_line, with_lines
from lume_git.journal.proposals import Proposal
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.store.transaction import Transaction, transact
from lume_git.store.write import queue_record
from lume_git.text.encoding import readable
from lume_git.text.secrets import likely_secrets


class FiledProposals(NamedTuple):
    proposals: list[Proposal]
    notices: list[str]  # Why a draft that was no repeat was left out.


def file_proposals(repo: Repo, drafts: Sequence[Proposal]) -> FiledProposals:
    """If no draft is new and sound, nothing is written."""
    if not drafts:
        return FiledProposals([], [])

    def job(tx: Transaction) -> FiledProposals:
        filed = _sifted(repo, drafts)
        if filed.proposals:
            path = proposals_path(repo)
            log = with_lines(tx.committed(path), [log_line(p.record()) for p in filed.proposals])
            tx.commit({path: log, **review_edits(tx, log)}, proposing(filed.proposals))
        return filed

    return transact(repo, job)


def queue_proposals(repo: Repo, drafts: Sequence[Proposal]) -> FiledProposals:
    """For when no checkout is on the memory's branch. The next command there commits them."""
    filed = _sifted(repo, drafts)
    for proposal in filed.proposals:
        queue_record(repo, proposals_path(repo), log_line(proposal.record()))
    return filed


def offered(backlog: Backlog, filed: Sequence[Proposal]) -> list[Proposal]:
    """Those of `filed` that are shown for review now, best first. The rest are queued."""
    names = {proposal.id for proposal in filed}
    return [proposal for proposal in backlog.waiting + backlog.candidates if proposal.id in names]


def _sifted(repo: Repo, drafts: Sequence[Proposal]) -> FiledProposals:
    corrections, at = Corrections(repo, Days(repo)), timestamp(repo.now())
    backlog = read_backlog(load_ledger(repo), corrections)
    repeats, outdated = Repeats(repo, backlog), withdrawn(drafts, corrections)
    # A ritual's proposal that is undecided, and still fits, need not be made afresh.
    pending = {
        (p.kind, p.path)
        for p in backlog.waiting + backlog.queued
        if p.kind in ("rotate", "decision") and not obstacle(repo, p)
    }
    filed = FiledProposals([], [])
    for draft in drafts:
        if (draft.kind, draft.path) in pending or draft.id in outdated or repeats.holds(draft):
            continue
        texts = "\n".join([draft.text, draft.why, *(part for edit in draft.edits for part in edit)])
        unfit = likely_secrets(texts) or readable(texts) != texts
        fault = "it holds a credential or bad bytes" if unfit else obstacle(repo, draft)
        if fault:
            origin = f"from entry {draft.evidence[0].id}" if draft.evidence else f"for {draft.path}"
            filed.notices.append(f"a proposal {origin} was left out: {fault}")
        else:
            filed.proposals.append(draft._replace(at=at))
            repeats.add(draft)
    return filed
