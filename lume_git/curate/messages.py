"""Commit messages for proposals, and for decisions on them."""

from collections.abc import Sequence

from lume_git.journal.proposals import Proposal
from lume_git.store.messages import in_quotes, trailers
from lume_git.text.plurals import first_few

_LISTED = 20
_WIDTH = 40  # With the prefix, a verb and "and 12 more", a subject stays within 72 characters.


def proposing(proposals: Sequence[Proposal]) -> str:
    best = sorted(proposals, key=lambda proposal: -proposal.rank)
    subject = f"propose {first_few([in_quotes(_told(p), _WIDTH) for p in best], 1)}"
    listed = "\n".join(f"- {p.id} {in_quotes(_told(p))}" for p in best[:_LISTED])
    projects = trailers([{"project": proposal.project} for proposal in best])
    return f"{subject}\n\n{listed}\n\n{projects}".rstrip()


def deciding(verb: str, proposal: Proposal, words: str = "") -> str:
    """The trailer has the proposal's original id, even if it was approved with other `words`."""
    project = trailers([{"project": proposal.project}])
    told = in_quotes(_told(proposal, words))
    return f"{verb} {told}\n\nLume-Proposal: {proposal.id}\n{project}".rstrip()


def _told(proposal: Proposal, words: str = "") -> str:
    """A short description. Some rituals' proposals have only a pointer as their text."""
    name = proposal.path.rpartition("/")[2]
    if proposal.kind == "rotate":
        return f"Shorten {name}"
    if proposal.kind == "move":
        return f"Move a section of {name} to a topic"
    if proposal.kind == "decision":
        return f"{name}: {words or proposal.text}"
    return words or proposal.text
