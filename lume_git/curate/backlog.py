"""Which of the undecided proposals are put before a person.

It follows from the log and the corrections alone. So clones agree without recording anything, and
when one proposal is decided, the next best takes its place.
"""

from collections.abc import Iterable
from typing import NamedTuple

from lume_git.journal.periods import read_date
from lume_git.journal.proposals import FROM_ENTRIES, UPKEEP, Ledger, Proposal, ProposalState
from lume_git.repo.corrections import Correction, Corrections

MOST_WAITING = 10
MOST_CANDIDATES = 50


class Backlog(NamedTuple):
    """Each list has its best first."""

    ledger: Ledger
    waiting: list[Proposal]
    candidates: list[Proposal]
    queued: list[Proposal]  # Those for which the other two have no room yet.
    withdrawn: dict[str, Correction]  # By id: what has become of the text that it rests on.

    def states(self) -> dict[str, ProposalState]:
        """Of every proposal in the log, by its id."""
        states = {name: self.ledger.state(one) for name, one in self.ledger.proposals.items()}
        for proposal in self.queued:
            states[proposal.id] = "queued"
        for name in self.withdrawn:
            states[name] = "withdrawn"
        return states


def read_backlog(ledger: Ledger, corrections: Corrections) -> Backlog:
    undecided = ledger.open(candidates=True)
    gone = withdrawn(undecided, corrections)
    undecided = [proposal for proposal in undecided if proposal.id not in gone]
    # At equal rank the oldest proposal comes first, but the newest candidate: it may still hold.
    fresh = sorted((p for p in undecided if not p.candidate), key=_rank, reverse=True)
    old = sorted((p for p in reversed(undecided) if p.candidate), key=_rank, reverse=True)
    queued = fresh[MOST_WAITING:] + old[MOST_CANDIDATES:]
    return Backlog(ledger, fresh[:MOST_WAITING], old[:MOST_CANDIDATES], queued, gone)


def withdrawn(proposals: Iterable[Proposal], corrections: Corrections) -> dict[str, Correction]:
    """Those that rest on words which a writer has corrected, by id."""
    found = {}
    for proposal in (one for one in proposals if one.kind in FROM_ENTRIES):
        for item in proposal.evidence:
            day = read_date(item.date)
            for correction in corrections.on(day) if day else ():
                is_wrong = correction.address == item.id and correction.covers(item.quote)
                if is_wrong and not _outlives(proposal, correction):
                    found[proposal.id] = correction
    return found


def _outlives(proposal: Proposal, correction: Correction) -> bool:
    """Whether the proposal's words were said again, in the correction or on a later day."""
    last = correction.latest[-1].item
    return any(
        item.id == last.id or item.date > str(last.day) or correction.restates(item.quote)
        for item in proposal.evidence
    )


def _rank(proposal: Proposal) -> int:
    """With no stored rank, a step's edit of a file gets `UPKEEP`, and any other comes last."""
    return proposal.rank or (UPKEEP if proposal.edits and proposal.kind not in FROM_ENTRIES else 0)
