"""From a lasting statement to a proposal: where it goes, and what it replaces."""

import os
import re
from collections.abc import Sequence

from lume_git.journal.days import DayEntry
from lume_git.journal.note_edits import applied, link_to
from lume_git.journal.proposals import RULES_SECTION, Edit, Evidence, Proposal, line_count
from lume_git.repo import notes
from lume_git.repo.days import Days
from lume_git.repo.projects import card_path
from lume_git.repo.repository import Repo
from lume_git.text.markdown import one_line, slug
from lume_git.text.statements import wording

TOPICS_SECTION = "## Topics"
_BULLET = r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+"


def evidence_of(item: DayEntry, quote: str) -> Evidence:
    return Evidence(item.id, str(item.day), quote)


class ProposalBuilder:
    """Drafts against the notes as they are now."""

    def __init__(self, repo: Repo, days: Days) -> None:
        self.repo, self._days = repo, days
        self._memory_path = notes.memory_path(repo)
        self._memory = repo.read(self._memory_path)

    def card_of(self, project: str) -> str:
        return card_path(self.repo, self._days, project)

    def draft(
        self,
        words: str,
        *,
        project: str,
        by: str,
        why: str,
        evidence: Sequence[Evidence] = (),
        topic: str = "",
        replaces: tuple[str, str] | None = None,
    ) -> Proposal:
        """`replaces` is a note and one of its lines."""
        words = as_line(words)
        draft = Proposal("durable", words, why, (), tuple(evidence), by=by, project=project)
        if replaces:
            edit = self.replacement(*replaces, words, project)
            return draft._replace(kind="supersedes", edits=(edit,))
        path = self.card_of(project) if project else self._memory_path
        edit = Edit(path, "", f"- {words}", RULES_SECTION)
        if project or (not topic and self._has_room(edit)):
            return draft._replace(edits=(edit,))
        why = why if topic else f"{self._memory_path} is full"
        return draft._replace(kind="topic", why=why, edits=self._under_topic(words, topic))

    def replacement(self, path: str, old: str, words: str, project: str) -> Edit:
        """Replace the line `old`. Outside its project's card, the new line names the project."""
        bullet = re.match(_BULLET, old)
        is_bare = (
            project and path != self.card_of(project) and wording(project) not in wording(words)
        )
        label = f"In {as_line(project)}: " if is_bare else ""
        return Edit(path, old, f"{bullet[0] if bullet else '- '}{label}{words}")

    def _under_topic(self, words: str, topic: str) -> tuple[Edit, ...]:
        name = slug(topic or "standing rules")[:60] or "notes"
        topics = notes.topic_files(self.repo)
        path = topics.get(topic or name, self.repo.layout.under_root("topics", f"{name}.md"))
        line = Edit(path, "", f"- {words}")
        link = link_to(path, self._memory_path)
        pointer = Edit(self._memory_path, "", f"- {link}", TOPICS_SECTION)
        if os.path.basename(path) not in self._memory and self._has_room(pointer):
            return line, pointer
        return (line,)

    def _has_room(self, edit: Edit) -> bool:
        return line_count(applied(self._memory, edit)) <= self.repo.config.limits["memory_lines"]


def as_line(words: str) -> str:
    """Fit to stand after a bullet."""
    return re.sub(rf"^{_BULLET}", "", one_line(words)).replace("<!--", "<\\!--")
