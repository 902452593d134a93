"""Writing a conversation's entry: what a model finds worth keeping, or only that it took place."""

import os
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import dropwhile
from typing import NamedTuple

from lume_git.capture.wording import Wording, cost, find_what_lasts, lines_of
from lume_git.journal.days import DayEntry
from lume_git.models.model import Model
from lume_git.models.providers import cheaper_model, model_settings
from lume_git.models.usage import Usage
from lume_git.repo.conversations import Conversation, Turn, changing, read_turns, write_turns
from lume_git.repo.days import Days
from lume_git.repo.places import place_at
from lume_git.repo.repository import OWN_PLACE, Repo
from lume_git.repo.sessions import Session, SessionDay, note_accounted_for
from lume_git.repo.team import teams_memory_at
from lume_git.store.write import write
from lume_git.text.clipping import clipped
from lume_git.text.plurals import first_few
from lume_git.text.tokens import estimate_tokens

_FILES = 20


class Untold(NamedTuple):
    """The last turns of a conversation, which no entry covers yet."""

    first: Turn
    last: Turn
    files: tuple[str, ...]
    tokens: int


class Teller:
    """Writes entries for one run. Their markers say which turns they cover, so clones agree."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._days = repo, Days(repo.for_reading())
        self._entries: dict[date, list[DayEntry]] = {}
        self.model = Model(repo, cheaper_model(repo.git, model_settings(repo.git)))
        self.has_model = self.model.settings.has_model

    def untold(
        self, session: Session, conversation: Conversation, turns: Iterable[Turn], by_model: bool
    ) -> Untold | None:
        """The turns that no entry covers. With `by_model`, an entry that only says that a session
        worked covers none."""
        own = self._own_entries(session, conversation.day)
        markers = [item.entry.marker for item in self._of(conversation.day)]
        told = {one.get("through") for one in markers if not (by_model and _is_bare(one))}
        told.update(turn.through for turn in read_turns(self._repo, conversation) if turn.is_read)
        older = {item.entry.marker.get("through") for item in own if _is_older(item.entry.marker)}
        found = None
        for turn in (turn for turn in turns if not turn.is_checkpoint):
            older.discard(turn.through)
            found = None if turn.through in told else _extended(found, turn)
        if older:  # An entry by release 0.2.0 covers an unknown part of this day.
            return None
        return found if found and (found.tokens if by_model else found.files or not own) else None

    def cost(self, untold: Untold) -> Usage:
        return cost(self.model, untold.tokens)

    def tell(self, session: Session, conversation: Conversation, by_model: bool) -> bool:
        """Queues an entry, if there is something to tell, and says whether there was."""
        repo = self._repo
        untold = self.untold(session, conversation, read_turns(repo, conversation), by_model)
        wording = None
        if untold:
            wording = self._read(session, conversation, untold) if by_model else _BARE
        if untold and wording:
            self._queue(session, conversation, untold, wording)
        if untold and by_model:
            with changing(repo):
                write_turns(repo, conversation, _as_read(read_turns(repo, conversation), untold))
        if by_model:
            note_accounted_for(repo, SessionDay(conversation.day, session))
        return wording is not None

    def _read(self, session: Session, conversation: Conversation, untold: Untold) -> Wording | None:
        own = self._own_entries(session, conversation.day)
        if team := session.folder and teams_memory_at(session.folder, self._repo):
            entries = Days(team.for_reading()).entries(conversation.day)
            own += [item for item in entries if item.session == session.session]
        recorded = "\n\n".join(
            item.entry.quotable for item in own if not _is_bare(item.entry.marker)
        )

        def read() -> Wording | None:
            turns = read_turns(self._repo, conversation)
            rest = dropwhile(lambda turn: turn.key != untold.first.key, turns)
            return find_what_lasts(self.model, (t for t in rest if not t.is_checkpoint), recorded)

        return self.model.fitting(read)

    def _queue(
        self, session: Session, conversation: Conversation, untold: Untold, wording: Wording
    ) -> None:
        place = place_at(self._repo, session.project, session.folder)
        files = list(dict.fromkeys(_named(file, session.folder) for file in untold.files))
        edits = f"Edits were asked for in: {first_few(files, _FILES)}." if files else ""
        write(
            self._repo,
            f"Reconstructed: {wording.title}",
            "\n\n".join(filter(None, (wording.body, edits))) or "No edit was asked for.",
            session=session.session,
            project=session.project,
            at=datetime.fromisoformat(untold.first.at),
            marks={
                "reconstructed": "transcript",
                "conversation": conversation.address_of(untold.first),
                "through": untold.last.through,
                "by": wording.by,
                "place": "" if session.project or place == OWN_PLACE else place,
            },
            files=[os.path.join(session.folder, file) for file in untold.files],
            commit=False,
        )

    def _own_entries(self, session: Session, day: date) -> list[DayEntry]:
        return [item for item in self._of(day) if item.session == session.session]

    def _of(self, day: date) -> list[DayEntry]:
        if day not in self._entries:
            self._entries[day] = [i for i in self._days.entries(day) if not i.entry.is_generated]
        return self._entries[day]


_BARE = Wording("a session worked", "")


def _is_bare(marker: dict[str, str]) -> bool:
    return "conversation" in marker and "by" not in marker


def _is_older(marker: dict[str, str]) -> bool:
    return "reconstructed" in marker and "conversation" not in marker


def _extended(untold: Untold | None, turn: Turn) -> Untold:
    first, _, files, tokens = untold or Untold(turn, turn, (), 0)
    tokens += sum(map(estimate_tokens, lines_of(turn)))
    return Untold(first, turn, tuple(dict.fromkeys((*files, *turn.files))), tokens)


def _as_read(turns: Iterable[Turn], untold: Untold) -> Iterator[Turn]:
    return (turn._replace(is_read=turn.is_read or turn.at <= untold.last.at) for turn in turns)


def _named(file: str, folder: str) -> str:
    """From the session's folder. Of a file elsewhere only the name is given."""
    inside = os.path.relpath(os.path.join(folder or "/", file), folder or "/")
    return clipped(inside if folder and inside[:3] != "../" else os.path.basename(file), 200)
