"""The week's rituals: keeping project cards and `MEMORY.md` short. Each only proposes."""

import re
from collections import Counter
from itertools import groupby

from lume_git.journal.note_edits import link_to
from lume_git.journal.proposals import RULES_SECTION, Edit, Proposal, line_count, worded_lines
from lume_git.repo import notes
from lume_git.repo.notes import NoteSection, memory_path
from lume_git.repo.repository import Repo
from lume_git.text.markdown import fenced_lines, slug

LONG_SECTION = 20  # Lines.
_DATE = r"\d{4}-\d\d(?:-\d\d)?"
_TECHNICAL = r"^\||`|\w/\w+/|://|\w=\w|:\d{2,5}\b"  # A table, code, path, address, setting or port.


def rotate_cards(repo: Repo) -> list[Proposal]:
    drafts = (_rotation(repo, card.path) for card in notes.cards(repo))
    return [draft for draft in drafts if draft]


def move_topics(repo: Repo) -> list[Proposal]:
    memory, drafts = memory_path(repo), []
    for section in notes.chapters(repo.read(memory)):
        lines = worded_lines(section.text)[1:]
        name = slug(section.title)[:60]
        if not name or f"## {section.title}".lower() == RULES_SECTION.lower():
            continue
        if len(lines) >= LONG_SECTION and _technical_lines(lines) * 3 >= len(lines):
            path = repo.layout.under_root("topics", f"{name}.md")
            pointer = f"See {link_to(path, memory)}."
            edits = (
                Edit(memory, section.text, f"## {section.title}\n\n{pointer}"),
                Edit(path, "", section.text),
            )
            why = f"“{section.title}” is {len(lines)} lines of technical detail"
            drafts.append(Proposal("move", pointer, why, edits, about=f"{path} from {memory}"))
    return drafts


def _rotation(repo: Repo, path: str) -> Proposal | None:
    text, limit = repo.read(path), repo.config.limits["card_lines"]
    length = line_count(text)
    if length <= limit:
        return None
    every = notes.chapters(text)
    copies = Counter(section.text for section in every)
    dated = (s for s in every if copies[s.text] == 1 and re.search(_DATE, s.title))
    movable = sorted(dated, key=lambda section: re.findall(_DATE, section.title)[0])
    moved, left = [], length
    for section in movable[:-1]:  # The newest stays.
        if left > limit * 3 // 4:  # With room to grow, so that this is not asked every week.
            moved.append(section)
            left -= line_count(section.text) + 1
    if not moved:
        return None
    archive = repo.layout.under_root("projects", "archive", f"{notes.stem_of(path)}.md")
    pointer = f"Older sections ({moved[0].title} to {moved[-1].title}): {link_to(archive, path)}"
    edits: list[Edit] = []
    for moves, group in groupby(every, set(moved).__contains__):
        if moves:
            run = list(group)
            # Neighbours move as one block, under one pointer, which also lets it be undone.
            block = _stretch(text, run)
            words = f"Archived ({run[0].title} …): {link_to(archive, path)}" if edits else pointer
            edits += [Edit(path, block, f"## Archive\n\n{words}"), Edit(archive, "", block)]
    why = f"{path} has {length:,} lines, over the limit of {limit:,}"
    return Proposal("rotate", pointer, why, tuple(edits), about=f"{path} from {moved[0].title}")


def _stretch(text: str, run: list[NoteSection]) -> str:
    text = text.replace("\r\n", "\n")
    start = text.index(run[0].text)
    return text[start : text.index(run[-1].text, start) + len(run[-1].text)]


def _technical_lines(lines: list[str]) -> int:
    fenced = fenced_lines("\n".join(lines))
    return sum(
        number in fenced or bool(re.search(_TECHNICAL, line)) for number, line in enumerate(lines)
    )
