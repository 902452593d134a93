"""Proposing to replace the lines of notes that an entry has corrected."""

from lume_git.curate.proposal_builder import ProposalBuilder, as_line, evidence_of
from lume_git.journal.corrections import item_text, key_of
from lume_git.journal.proposals import CORRECTED, Proposal
from lume_git.repo import notes
from lume_git.repo.corrections import Correction, Corrections
from lume_git.text.marked_blocks import without_marked_blocks
from lume_git.text.secrets import masked
from lume_git.text.visible import visible


def replacements(builder: ProposalBuilder, corrections: Corrections) -> list[Proposal]:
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
