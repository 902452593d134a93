"""What stays true from day to day: identity, `NOW.md`, `MEMORY.md`, facts, cards and topics."""

import re
from functools import cache, cached_property

from lume_git.errors import LumeError
from lume_git.recall.boot.budget import Budget, NoteKind, Offer
from lume_git.recall.boot.last_changes import LastChanges
from lume_git.recall.boot.viewpoint import Viewpoint
from lume_git.repo import notes
from lume_git.repo.amended import without_corrected
from lume_git.repo.facts import load_facts, strengths
from lume_git.repo.now import (
    ask_now_path,
    common_now,
    everybodys_now,
    folder_name,
    own_name,
    persons_now,
)
from lume_git.repo.repository import Repo
from lume_git.repo.sharing import is_shared_note
from lume_git.shipped import shipped
from lume_git.text.clipping import clipped
from lume_git.text.markdown import outside_fences, slug
from lume_git.text.words import terms

_OTHERS_WIDTH = 200
_LIST_ITEM = r"(?m)^(?:[-*+]|\d+[.)]) "


class BootNotes:
    def __init__(self, repo: Repo, view: Viewpoint, budget: Budget, *, shared: bool) -> None:
        self._repo, self._view, self._budget, self._shared = repo, view, budget, shared
        self.faults: list[str] = []
        self._changes = LastChanges(repo)
        self.ask_path_of_now = cache(lambda: ask_now_path(repo, view.project))

    def ask_age_of_now(self) -> None:
        self._changes.ask(common_now(self._repo, self._view.project))

    def named(self, kind: NoteKind, *names: str) -> list[Offer]:
        return self.files(kind, [path for name in names for path in self._repo.notes_named(name)])

    @cached_property
    def own_now(self) -> str | None:
        """The path of the reader's `NOW.md`, where each person has their own."""
        repo, project = self._repo, self._view.project
        own = persons_now(repo, project, own_name(repo))
        path_of_now = self.ask_path_of_now()
        return own if path_of_now() == own else None

    def now(self) -> list[Offer]:
        """The reader's `NOW.md`, and one line from each other person's.

        A reader with none of their own gets the project's common one, or else the memory's.
        """
        repo, me = self._repo, own_name(self._repo)
        projects: list[str | None] = [*sorted(self._view.names)] or [None]
        common = self.files("now", [common_now(repo, name) for name in projects if name])
        common = common or self.named("now", "NOW.md")
        people = {
            name: path for one in projects for name, path in everybodys_now(repo, one).items()
        }
        blank = shipped("prompts/agent-now.md")
        filled = [note for note in common if repo.read(note.address) != blank]
        if not (people or self.own_now):
            return filled if repo.after else common
        for note in filled:  # It belongs to whoever changed it last.
            author = self._changes.author(note.address)
            people.setdefault(folder_name(author) if author else me, note.address)
        own = self.files("now", [people.pop(me)] if me in people else [])
        lines = [] if self._shared else [self._in_a_line(*one) for one in people.items()]
        title = "What others have in hand"
        return [*own, Offer("now", title, lambda: filter(None, lines), noun="others' NOW.md")]

    def _in_a_line(self, name: str, path: str) -> str:
        pieces = (piece for note in self.files("now", [path]) for piece in note.pieces)
        text = clipped(re.sub(r"(?m)^# .*", "", "".join(pieces)), _OTHERS_WIDTH)
        return text and f"- {name}: {text} ({path}, {self._changes.age(path)})\n"

    def memory(self) -> list[Offer]:
        """`MEMORY.md`. A memory that is only notes, with no such index, is given whole."""
        found, layout = self.named("memory", "MEMORY.md"), self._repo.layout
        folder = layout.shape.given_at_boot
        if found or folder is None:
            return found
        paths = notes.in_folder(self._repo, folder, nested=bool(folder))
        plain = (p for p in paths if layout.kind_of(p) == "note" and not layout.is_named_note(p))
        return self.files("memory", list(plain))

    def files(self, kind: NoteKind, paths: list[str]) -> list[Offer]:
        blocks = []
        for path in paths:
            try:
                text = notes.read_text(self._repo, path)
            except LumeError as error:
                self.faults.append(str(error))
                continue
            is_soul = kind == "identity" and notes.stem_of(path).lower() == "soul"
            if text.strip() and (not self._shared or is_shared_note(text, is_soul=is_soul)):
                blocks.append(self._block(kind, path, self._current(path, text)))
        return blocks

    def card(self) -> list[Offer]:
        names = self._view.names
        paths = notes.in_folder(self._repo, "projects", nested=False) if names else []
        return self.files("project", [p for p in paths if slug(notes.stem_of(p)) in names])

    def topics(self, topic: str) -> list[Offer]:
        """The topic files whose names match; failing those, the ones that hold all its words."""
        paths, wanted = notes.in_folder(self._repo, "topics"), set(terms(topic))
        start = len(self._repo.layout.under_root("topics"))
        named = [
            path
            for path in paths
            if (slug(topic) or topic) in slug(path[start:-3])
            or wanted.intersection(terms(path[start:-3]))
        ]
        # What is private counts as absent, or the answer would tell that it exists.
        blocks = self.files("topic", named)
        if blocks or not wanted:
            return blocks
        blocks = self.files("topic", paths)
        return [block for block in blocks if wanted <= set(terms("".join(block.pieces)))]

    def facts(self) -> list[Offer]:
        """The active facts, the least faded first, and other projects' last."""
        repo = self._repo
        try:
            facts = load_facts(repo).active[::-1]
        except LumeError as error:
            self.faults.append(str(error))
            return []
        facts = [fact for fact in facts if not self._view.given.has_fact(fact)]
        if not facts:
            return []
        left, view = strengths(repo, facts), self._view
        facts.sort(key=lambda fact: (view.is_others(fact.project), -left[fact.id]))
        first = facts[: self._budget.reach([fact.text for fact in facts])]
        further = len(facts) - len(first)
        return [
            Offer("facts", "Facts", lambda: map(view.fact, first), noun="facts", further=further)
        ]

    def _current(self, path: str, text: str) -> str:
        """The note with its corrections. Those are private, so a group loses the lines instead."""
        if not self._shared:
            return notes.without_front_matter(self._view.note(path, text))
        corrections = self._view.corrections.in_note(path)
        return notes.without_front_matter(without_corrected(text, corrections))

    def _block(self, kind: NoteKind, path: str, text: str) -> Offer:
        title = f"{path}, {self._changes.age(path)}" if kind == "now" else path
        return Offer(kind, title, lambda: self._pieces(text), address=path)

    def _pieces(self, text: str) -> list[str]:
        """Its sections. One that could never fit is taken item by item, if it has items."""
        sections, headings = [], ""
        for part in notes.sections("", text + "\n"):
            headings += part.text  # A heading with nothing under it goes with what follows.
            if not part.title or part.text.partition("\n")[2].strip():
                sections.append(headings)
                headings = ""
        if headings:
            sections.append(headings)
        pieces = []
        for section in sections:
            starts = [0]
            if self._budget.share(section) > (0.5 if sections[1:] else 0.1):
                breaks = _LIST_ITEM if sections[1:] else rf"{_LIST_ITEM}|(?<=\n\n)\S"
                starts += list(outside_fences(breaks, section))[1:]
            pieces += [section[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        return pieces
