"""Proposing rules: those that a model has found, one that is stated directly, and corrections."""

from lume_git.curate.corrected import replacements
from lume_git.curate.facts import checked_words
from lume_git.curate.filing import FiledProposals, file_proposals, queue_proposals
from lume_git.curate.proposal_builder import ProposalBuilder
from lume_git.curate.review_file import drop_withdrawn
from lume_git.errors import Refused
from lume_git.journal.proposals import READ, STATED, Proposal
from lume_git.ladder.found_rules import FoundRule, forget_rules, kept_rules
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo


def propose(repo: Repo) -> FiledProposals:
    """File the rules that summaries have found, and a new line for each one that was corrected."""
    days, found = Days(repo), kept_rules(repo)
    builder = ProposalBuilder(repo, days)
    # First, so that a correction's words replace their line and are not added beside it.
    drafts = replacements(builder, Corrections(repo, days))
    drafts += (_drafted(repo, builder, rule) for rules in found.values() for rule in rules)
    filed = file_proposals(repo, drafts)
    for name in found:
        forget_rules(repo, name)
    drop_withdrawn(repo)
    return filed


def propose_rule(repo: Repo, text: str, project: str | None, session: str | None) -> FiledProposals:
    """If no checkout is on the memory's branch, the proposal waits in the queue."""
    home = repo.home()
    reader = home.for_publishing() if home else repo.for_reading()
    draft = ProposalBuilder(reader, Days(reader)).draft(
        checked_words(text, "the rule"),
        project=checked_words(project, "the project") if project else "",
        by=f"session {checked_words(repo.session(session), 'the session')}",
        why="it was stated as a rule",
    )
    file = file_proposals if home else queue_proposals
    filed = file(reader, [draft._replace(rank=STATED)])
    if filed.notices:
        raise Refused(filed.notices[0], "put it in other words")
    return filed


def _drafted(repo: Repo, builder: ProposalBuilder, rule: FoundRule) -> Proposal:
    draft = builder.draft(
        rule.text,
        evidence=[rule.evidence],
        project=rule.project,
        by=rule.by,
        why=rule.why or "a model read it as a lasting rule",
        topic=rule.topic,
        replaces=(rule.path, rule.line) if rule.line else None,
    )
    # A replacement ranks higher, since agents read the outdated line until it is approved.
    rank = READ + 1 if rule.line else READ
    return draft._replace(rank=rank, candidate=rule.evidence.date < str(repo.config.since))
