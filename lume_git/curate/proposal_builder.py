"""From a lasting statement to a proposal: where it goes, and what it replaces."""

import re
from collections.abc import Sequence
from functools import cached_property, partial

from lume_git.curate.standing_rules import rules_in
from lume_git.journal.days import DayEntry
from lume_git.journal.note_edits import applied, link_to
from lume_git.journal.proposals import Edit, Evidence, Proposal, line_count
from lume_git.repo import notes
from lume_git.repo.days import Days
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.text.cues import rule_classifier as cues
from lume_git.text.likeness import gist, replaced_by, share
from lume_git.text.markdown import one_line, outside_fences
from lume_git.text.statements import wording
from lume_git.text.subjects import same_subject

RULES_SECTION = "## Standing rules"
TOPICS_SECTION = "## Topics"
_BULLET = r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+"
_UPDATE = re.compile(r"(?i)\b(?:now|no longer|(?:moved|changed|switched) (?:\w+ ){0,3}to)\b")


def evidence_of(item: DayEntry, quote: str) -> Evidence:
    return Evidence(item.id, str(item.day), quote)


class ProposalBuilder:
    """Drafts against the notes as they are now."""

    def __init__(self, repo: Repo, days: Days) -> None:
        self._repo, self._days = repo, days
        self.memory_path = notes.memory_path(repo)
        self.memory = repo.read(self.memory_path)
        self.topics = {notes.stem_of(path): path for path in notes.in_folder(repo, "topics")}
        self._lines: dict[str, list[str]] = {}
        self._card_of: dict[str, str] = {}

    def lines(self, path: str) -> list[str]:
        """What a newer statement could replace in a note: each line, with its wrapped rest."""
        if path not in self._lines:
            self._lines[path] = _items(self._repo.read(path))
        return self._lines[path]

    def heading_above(self, path: str, line: int) -> str:
        sections = notes.sections(path, self._repo.read(path))
        above = [one.text for one in sections if one.title and one.line < line]
        return above[-1].partition("\n")[0].rstrip() if above else ""

    def card_of(self, project: str) -> str:
        """The project's card, under any of its names, or else where one would go."""
        if project not in self._card_of:
            names = [notes.slug(project), *sorted(names_of(self._repo, self._days, project))]
            new = self._repo.layout.under_root("projects", f"{names[0][:60] or 'project'}.md")
            self._card_of[project] = next(filter(None, map(self._cards.get, names)), new)
        return self._card_of[project]

    def replaceable(self, project: str) -> dict[str, str]:
        """The lines that a rule of `project` may replace, each with its note."""
        lines = dict.fromkeys(self.lines(self.memory_path), self.memory_path)
        if not project:
            return lines
        card = self.card_of(project)
        own = {line: path for line, path in lines.items() if wording(project) in wording(line)}
        return own | dict.fromkeys(self.lines(card), card)

    def by_rules(self, item: DayEntry) -> list[Proposal]:
        """What lasts in an entry. If nothing does, the entry is transient."""
        drafts = []
        for rule in rules_in(item, partial(self._is_update, item.project or "")):
            topic = self._topic_for(rule.quote) if cues.is_technical(rule.quote) else None
            worded = partial(
                self.draft,
                evidence=[evidence_of(item, rule.quote)],
                project=self.project_of(item, rule.words),
                topic=topic or ("lessons" if rule.is_lesson else None),
            )
            draft = worded(rule.words)
            if rule.subject and draft.kind != "supersedes":
                draft = worded(f"{rule.words} ({rule.subject})", replaces="")
            drafts.append(ranked(draft, rule.clarity))
        return drafts

    def project_of(self, item: DayEntry, words: str) -> str:
        """The one project that a rule is about: the one that it names, or else its entry's."""
        if cues.holds_everywhere(words):
            return ""
        said = wording(words)
        named = [
            project
            for project in self._projects
            if any(f" {word}{wording(project)}" in said for word in ("in", "for"))
        ]
        return named[0] if len(named) == 1 else item.project or ""

    def draft(
        self,
        words: str,
        evidence: Sequence[Evidence],
        *,
        project: str,
        by: str = "rules",
        topic: str | None = None,
        replaces: str | None = None,
        why: str = "",
    ) -> Proposal:
        """With `replaces` None, a line that the words bring up to date is looked for."""
        words = as_line(words)
        draft = Proposal("durable", words, why, (), tuple(evidence), by=by, project=project)
        old = self._outdated_by(words, project) if replaces is None else replaces
        if old:
            path = self.replaceable(project)[old]
            why = why or f"it brings a line of {path} up to date"
            edit = self.replacement(path, old, words, project)
            return draft._replace(kind="supersedes", why=why, edits=(edit,))
        path = self.card_of(project) if project else self.memory_path
        edit = Edit(path, "", f"- {words}", RULES_SECTION)
        if project or (not topic and self._has_room(edit)):
            return draft._replace(why=why or "it reads as a standing rule", edits=(edit,))
        why = (why or "it is detail on one topic") if topic else f"{self.memory_path} is full"
        return draft._replace(kind="topic", why=why, edits=self._under_topic(words, topic))

    def replacement(self, path: str, old: str, words: str, project: str) -> Edit:
        """Outside its card, a project's rule says whose it is."""
        bullet = re.match(_BULLET, old)
        is_bare = (
            project and path != self.card_of(project) and wording(project) not in wording(words)
        )
        label = f"In {as_line(project)}: " if is_bare else ""
        return Edit(path, old, f"{bullet[0] if bullet else '- '}{label}{words}")

    @cached_property
    def _cards(self) -> dict[str, str]:
        return {notes.slug(card.name): card.path for card in notes.cards(self._repo)}

    @cached_property
    def _projects(self) -> list[str]:
        stored = {notes.slug(name): name for name, _ in self._days.projects()}
        return list(({name: name for name in self._cards} | stored).values())

    def _under_topic(self, words: str, topic: str | None) -> tuple[Edit, ...]:
        name = notes.slug(topic or "standing rules")[:60] or "notes"
        new = self._repo.layout.under_root("topics", f"{name}.md")
        path = self.topics.get(topic or name, new)
        line = Edit(path, "", f"- {words}")
        pointer = Edit(self.memory_path, "", f"- {link_to(path, self.memory_path)}", TOPICS_SECTION)
        if f"topics/{notes.stem_of(path)}.md" not in self.memory and self._has_room(pointer):
            return line, pointer
        return (line,)

    def _topic_for(self, sentence: str) -> str | None:
        named = (name for name in self.topics if share(name, sentence) == 1)
        return max(named, key=lambda name: len(gist(name).terms), default=None)

    def _outdated_by(self, words: str, project: str) -> str | None:
        lines = (line for line in self.replaceable(project) if same_subject(words, line))
        return replaced_by(words, lines)

    def _is_update(self, project: str, sentence: str) -> bool:
        if not _UPDATE.search(sentence):
            return False
        old = self._outdated_by(sentence, project)
        return old is not None and share(sentence, old) >= 0.5 and not cues.is_doubtful(sentence)

    def _has_room(self, edit: Edit) -> bool:
        return line_count(applied(self.memory, edit)) <= self._repo.config.limits["memory_lines"]


def as_line(words: str) -> str:
    """Fit to stand after a bullet."""
    return re.sub(rf"^{_BULLET}", "", one_line(words)).replace("<!--", "<\\!--")


def _items(note: str) -> list[str]:
    text = note.removeprefix("\ufeff").replace("\r\n", "\n")
    item = re.compile(rf"{_BULLET}.*(?:\n(?!{_BULLET})[ \t]+(?!```|~~~)\S.*)*|.*")
    found, end = [], 0
    for start in outside_fences(r"(?m)^[^#\n<|]", text):
        match = item.match(text, start) if start >= end else None
        if match:
            found.append(match[0].rstrip())
            end = match.end()
    return found


def ranked(draft: Proposal, clarity: int) -> Proposal:
    """One that replaces a fact comes first, since that fact is served until then."""
    return draft._replace(rank=clarity + 1 if draft.kind == "supersedes" else clarity)
