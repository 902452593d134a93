"""What a subagent wakes with: the standing rules, and the project's card."""

import re

from lume_git.journal.proposals import RULES_SECTION
from lume_git.recall.boot.budget import Budget, Offer, Room, Section, each
from lume_git.recall.boot.left_out import account, missing_from_blocks
from lume_git.recall.boot.notes import BootNotes
from lume_git.recall.boot.viewpoint import Viewpoint
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex

_ACCOUNT = 0.1  # Of the budget, for naming what is left out.


def standing_rules(repo: Repo, project: str | None, chars: int, *, shared: bool) -> list[Section]:
    """Approved rules get room first, and the card gets up to half of it each time."""
    budget, view = Budget(chars * 3, chars), Viewpoint(SummaryIndex(repo, Days(repo)), project)
    reader = BootNotes(repo, view, budget, shared=shared)
    cards = reader.card()
    notes, room = [*reader.memory(), *cards], Room(budget, 1 - _ACCOUNT, repo.label)
    room.fill(_approved(cards), room.free / 2)
    room.fill(_approved(notes))
    room.fill(each(*cards), room.free / 2)
    room.fill(each(*notes))
    for note in notes:
        if note not in room.taken:  # Not even one piece of it fits whole.
            room.put_last(note, room.free)
    sections = room.sections(notes)
    if left_out := missing_from_blocks(room, notes):
        accounts = (
            account(left_out, listed, repo.label) for listed in range(len(left_out), -1, -1)
        )
        sections += [next(one for one in accounts if budget.share(one.text) < _ACCOUNT + room.free)]
    return sections


def _approved(notes: list[Offer]) -> list[tuple[Offer, int]]:
    """The pieces under the heading to which `approve` adds rules."""
    found = []
    for note in notes:
        is_inside = False
        for number, piece in enumerate(note.pieces):
            if headings := re.findall(r"(?m)^##? .*", piece):
                is_inside = headings[-1].strip().lower() == RULES_SECTION.lower()
            if is_inside:
                found.append((note, number))
    return found
