"""Bringing a transcript's turns into the conversations: each once, and fit to keep."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from heapq import merge
from itertools import groupby
from tempfile import TemporaryFile
from typing import IO

from lume_git.capture.turns import Heard, turns_of
from lume_git.harnesses.served import HARNESSES
from lume_git.journal.instants import timestamp
from lume_git.journal.redactor import Redactor
from lume_git.redaction.conversations import blank_redacted
from lume_git.repo.conversations import (
    Conversation,
    Turn,
    as_line,
    changing,
    conversations,
    read_turns,
    write_turns,
)
from lume_git.repo.days import Days
from lume_git.repo.places import place_at
from lume_git.repo.projects import repo_mark
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import Session
from lume_git.repo.shapes import from_json
from lume_git.repo.version import branch_version
from lume_git.text.encoding import digest
from lume_git.text.private import fit_to_keep


class Keeper:
    """Stores conversations. It caches, so make a new one for each run."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._days = repo, Days(repo.for_reading())
        # For each turn of a day, by the hash of its key: its session, and the hash of its prompt.
        self._holders: dict[date, dict[int, tuple[str, int]]] = {}

    def by_day(
        self, session: Session, between: tuple[date, date]
    ) -> Iterator[tuple[Conversation, Iterator[Heard]]]:
        """The session's turns by day. A fork leaves out the turns that another session holds."""
        messages = HARNESSES[session.harness].messages(session.transcript)
        for day, heard in groupby(turns_of(messages, self._repo.calendar), lambda one: one.day):
            if between[0] <= day <= between[1]:
                conversation = self.conversation(session, day)
                yield conversation, (one for one in heard if self._is_own(conversation, one))

    def conversation(self, session: Session, day: date) -> Conversation:
        """Where the day's turns go. A conversation that is already stored keeps its place."""
        place = place_at(self._repo, session.project, session.folder)
        mark = repo_mark(self._repo, session.project)
        new = Conversation.of(f"{place}+{mark}" if mark else place, day, session.session)
        kept = (one for one in conversations(self._repo, day) if one.session == new.session)
        return next(kept, new)

    def keep(self, conversation: Conversation, heard: Iterable[Heard]) -> int:
        """Store the turns, and return how many are new. A stored turn is left as it is, with its
        redactions, unless it has grown or was rewound."""
        repo = self._repo
        with changing(repo), TemporaryFile(dir=repo.state.dir) as spool:
            kept = {turn.key: turn.through for turn in read_turns(repo, conversation)}
            outdated, count = set(), 0
            for _, turn, is_rewound in heard:
                is_new = not is_rewound and kept.get(turn.key) != turn.through
                if is_new:
                    spool.write(as_line(self._fit(turn)))
                    count += 1
                if (is_new or is_rewound) and turn.key in kept:
                    outdated.add(turn.key)
            if count or outdated:
                old = (turn for turn in read_turns(repo, conversation) if turn.key not in outdated)
                write_turns(repo, conversation, merge(old, _spooled(spool), key=lambda t: t.at))
        if count:
            entries = self._days.entries(conversation.day) if self._redactor.has_redactions else []
            blank_redacted(repo, conversation, entries)
        return count

    def keep_checkpoint(self, session: Session, summary: str) -> None:
        repo, now = self._repo, timestamp(self._repo.now())
        turn = Turn(digest(now, summary)[:12], now, agent=summary, is_checkpoint=True)
        heard = Heard(repo.today(), turn, is_rewound=False)
        self.keep(self.conversation(session, heard.day), [heard])

    def _is_own(self, conversation: Conversation, heard: Heard) -> bool:
        if heard.day not in self._holders:
            self._holders[heard.day] = {
                hash(turn.key): (one.session, hash(turn.user))
                for one in conversations(self._repo, heard.day)
                for turn in read_turns(self._repo, one)
            }
        if heard.is_rewound:
            return True
        turn, own = heard.turn, conversation.session
        holder, words = self._holders[heard.day].setdefault(hash(turn.key), (own, hash(turn.user)))
        return holder == own or words not in (hash(turn.user), hash(self._fit(turn).user))

    def _fit(self, turn: Turn) -> Turn:
        user, agent, *files = (
            self._redactor.copied(fit_to_keep(text))
            for text in (turn.user, turn.agent, *turn.files)
        )
        return turn._replace(user=user, agent=agent, files=tuple(files))

    @cached_property
    def _redactor(self) -> Redactor:
        return branch_version(self._repo).redactor()


def _spooled(spool: IO[bytes]) -> Iterator[Turn]:
    spool.seek(0)
    return (from_json(json.loads(line), Turn) for line in spool)
