"""The month's ritual of cleaning the facts log. It only proposes."""

from collections import defaultdict
from collections.abc import Sequence

from lume_git.curate.proposals import load_ledger
from lume_git.journal.decay import PRIORITIES
from lume_git.journal.facts import Fact
from lume_git.journal.proposals import Evidence, Proposal, ProposalKind
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.facts import faded, load_facts
from lume_git.repo.repository import Repo
from lume_git.text.likeness import plain_statement
from lume_git.text.plurals import counted
from lume_git.text.secrets import masked

_AT_ONCE = 25  # Facts in one proposal: as many as a person will really read.


def clean_facts(repo: Repo) -> list[Proposal]:
    facts = _unasked(repo)
    duplicates = _duplicates(facts)
    return [
        *_in_lots("retract", list(duplicates), "another fact says the same"),
        *_archivals(repo, [fact for fact in facts if fact not in duplicates]),
    ]


def retractable(repo: Repo) -> list[Fact]:
    """The active facts, less the corrected ones: boot gives each correction in its fact's place."""
    corrections = Corrections(repo, Days(repo))
    return [fact for fact in load_facts(repo).active if not corrections.in_fact(fact.id)]


def archive_faded(repo: Repo) -> list[Proposal]:
    return _archivals(repo, _unasked(repo))


def _unasked(repo: Repo) -> list[Fact]:
    """The facts that may be retracted, less those for which that has been proposed before."""
    asked = {name for p in load_ledger(repo).proposals.values() for name in p.retracts}
    return [fact for fact in retractable(repo) if fact.id not in asked]


def _duplicates(facts: Sequence[Fact]) -> dict[Fact, None]:
    """The facts that repeat another of their project. In each group the one that is kept has the
    highest priority, then the highest confidence, then the latest date."""
    groups: dict[tuple[str | None, str], list[Fact]] = defaultdict(list)
    for fact in facts:
        groups[fact.project, plain_statement(fact.text)].append(fact)
    spare: dict[Fact, None] = {}
    for group in groups.values():
        kept = min(reversed(group), key=lambda f: (PRIORITIES.index(f.priority), f.confidence))
        spare |= dict.fromkeys(fact for fact in group if fact is not kept)
    return spare


def _archivals(repo: Repo, facts: list[Fact]) -> list[Proposal]:
    return _in_lots("archive", faded(repo, facts), "faded by over 75%, with no recall since")


def _in_lots(kind: ProposalKind, facts: Sequence[Fact], why: str) -> list[Proposal]:
    return [_retraction(kind, facts[n : n + _AT_ONCE], why) for n in range(0, len(facts), _AT_ONCE)]


def _retraction(kind: ProposalKind, facts: Sequence[Fact], why: str) -> Proposal:
    text = f"{kind.capitalize()} {counted(len(facts), 'fact')}"
    projects = {fact.project or "" for fact in facts}
    draft = Proposal(kind, text, why, (), tuple(map(_cited, facts)), tuple(f.id for f in facts))
    return draft._replace(project=projects.pop()) if len(projects) == 1 else draft


def _cited(fact: Fact) -> Evidence:
    return Evidence(fact.id, str(fact.at.date()), masked(fact.text))
