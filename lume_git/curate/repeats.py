"""Whether a draft repeats a line of a note, or the words or evidence of an earlier proposal."""

from collections import defaultdict

from lume_git.curate.backlog import Backlog
from lume_git.journal.proposals import (
    FROM_ENTRIES,
    Proposal,
    ProposalState,
    same_grounds,
    worded_lines,
)
from lume_git.repo.notes import memory_path
from lume_git.repo.repository import Repo
from lume_git.text.encoding import readable
from lume_git.text.likeness import plain_statement
from lume_git.text.markdown import slug


class Repeats:
    """Built once for many drafts, since a backfill brings thousands."""

    def __init__(self, repo: Repo, backlog: Backlog) -> None:
        self._repo, self._memory = repo, memory_path(repo)
        self._notes: dict[str, set[str]] = {}
        self._said: dict[tuple[str, ProposalState], set[str]] = defaultdict(set)
        self._keys: set[str] = set()
        self._by_entry: dict[str, list[tuple[Proposal, ProposalState]]] = defaultdict(list)
        for name, proposal in backlog.ledger.proposals.items():
            if name in backlog.withdrawn:
                continue  # If its rule is stated again, it may be proposed again.
            state = backlog.ledger.state(proposal)
            self.add(proposal, state)
            for item in proposal.evidence:
                self._by_entry[item.id].append((proposal, state))

    def add(self, proposal: Proposal, state: ProposalState = "waiting") -> None:
        self._keys |= {proposal.id, proposal.about} - {""}
        if proposal.kind in FROM_ENTRIES:
            self._said[slug(proposal.project), state].add(plain_statement(proposal.text))

    def holds(self, draft: Proposal) -> bool:
        if draft.about or draft.kind not in FROM_ENTRIES:
            return draft.id in self._keys or draft.about in self._keys
        # A candidate with the same words does not block a regular proposal.
        ignored = set() if draft.candidate else {"candidate"}
        cited = (pair for item in draft.evidence for pair in self._by_entry.get(item.id, ()))
        if any(state not in ignored and same_grounds(draft, other) for other, state in cited):
            return True
        if draft.kind == "supersedes":  # A rule may change back to what it once was.
            ignored.add("approved")
        said = [
            statements
            for (project, state), statements in self._said.items()
            if project in ("", slug(draft.project)) and state not in ignored
        ]
        said += map(self._in_note, {draft.path, self._memory})
        return any(plain_statement(draft.text) in statements for statements in said)

    def _in_note(self, path: str) -> set[str]:
        if path not in self._notes:
            self._notes[path] = set(
                map(plain_statement, worded_lines(readable(self._repo.read(path))))
            )
        return self._notes[path]
