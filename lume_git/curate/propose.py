"""Proposing rules: those that a model has found, one that is stated directly, and corrections."""

from lume_git.curate.facts import checked_words
from lume_git.curate.filing import FiledProposals, file_proposals, queue_proposals
from lume_git.curate.proposal_builder import ProposalBuilder, as_line, evidence_of
from lume_git.curate.review_file import drop_withdrawn
from lume_git.errors import Refused
from lume_git.journal.corrections import item_text, key_of
from lume_git.journal.proposals import CORRECTED, READ, STATED, Proposal
from lume_git.ladder.found_rules import FoundRule, forget_rules, kept_rules
from lume_git.repo import notes
from lume_git.repo.corrections import Correction, Corrections
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.text.marked_blocks import without_marked_blocks
from lume_git.text.secrets import masked
from lume_git.text.visible import visible


def propose(repo: Repo) -> FiledProposals:
    """File the rules that summaries have found, and a new line for each one that was corrected."""
    days, found = Days(repo), kept_rules(repo)
    builder = ProposalBuilder(repo, days)
    # First, so that a correction's words replace their line and are not added beside it.
    drafts = _replacements(builder, Corrections(repo, days))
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


def _replacements(builder: ProposalBuilder, corrections: Corrections) -> list[Proposal]:
    """A draft for each line of a note that was corrected, or was approved from corrected text."""
    stated = [one for one in corrections.by_writers() if one.kind == "line"]
    drafts = []
    for correction in (*stated, *(line for line, _ in corrections.approved_from_corrected)):
        lines = notes.read_text(builder.repo, correction.address).split("\n")
        place = correction.line - 1
        drafts.append(_replacement(builder, correction.address, lines, place, correction))
    return drafts


def _replacement(
    builder: ProposalBuilder, path: str, lines: list[str], place: int, correction: Correction
) -> Proposal:
    """Propose the correction's first paragraph as the new line. The reviewer may edit it."""
    item, old = correction.latest[-1].item, item_text(lines, place)
    body = visible(masked(without_marked_blocks(item.entry.body)))
    said = words = as_line(body.strip().partition("\n\n")[0])
    if correction.part:
        words = as_line(old.replace(correction.text, said, 1))
    # A line that held for every project still does, wherever its correction was written.
    project = item.project if item.project and path == builder.card_of(item.project) else ""
    edit = builder.replacement(path, old, words, project)
    if lines.count(lines[place]) > 1:
        headings = (line for line in lines[place::-1] if line.startswith("#"))
        edit = edit._replace(section=next(headings, "").rstrip())
    return Proposal(
        "supersedes",
        words,
        f"an entry corrects this line of {path}",
        (edit,),
        (evidence_of(item, said),),
        about=f"{path}@{key_of(old)} corrected by {item.id}",
        project=project,
        rank=CORRECTED,
    )
