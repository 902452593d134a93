"""What users and their agents said. It stays in the clone's local state, for its owner alone.

Each day of a session is a file of JSON lines, a turn to a line, in the folder of its place. No file
is ever held whole in memory.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from datetime import date
from glob import escape, glob
from typing import NamedTuple

from lume_git.journal.layouts import shard_name
from lume_git.journal.periods import read_date
from lume_git.journal.repo_marks import new_names
from lume_git.repo.days import Days
from lume_git.repo.disk import write_atomically
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo
from lume_git.repo.shapes import from_json
from lume_git.text.encoding import digest
from lume_git.text.markdown import slug

FOLDER = "conversations"
INDEX = "index-1.db"  # Search's, which holds the same words.
ADDRESS = r"c-(\d{4})(\d\d)(\d\d)-[0-9a-f]{8}(?:-[0-9a-f]{6})?"
_PATIENCE = 600.0


class Turn(NamedTuple):
    """The user's words, and the agent's last reply to them. Either may be empty."""

    key: str
    at: str  # On the memory's clock.
    user: str = ""
    agent: str = ""
    files: tuple[str, ...] = ()  # That the agent asked to edit.
    through: str = ""  # The mark of its last message. An entry that tells this much carries it.
    is_read: bool = False  # A model has looked in it for what lasts.
    is_checkpoint: bool = False  # Then `agent` is the harness's summary at a compaction.

    @property
    def speeches(self) -> list[tuple[str, str]]:
        """Pairs of a speaker and their text."""
        said = (("User", self.user), ("Checkpoint" if self.is_checkpoint else "Agent", self.agent))
        return [(speaker, text) for speaker, text in said if text]


class Conversation(NamedTuple):
    """One day of one session."""

    folder: str  # A place's name; for a project, with `+` and its repo's mark.
    day: date
    session: str  # As its file spells it.

    @classmethod
    def of(cls, folder: str, day: date, session: str) -> "Conversation":
        return cls(folder, day, shard_name(session))

    @property
    def name(self) -> str:
        """In the local state."""
        return f"{FOLDER}/{self.folder}/{self.day}_{self.session}.jsonl"

    @property
    def address(self) -> str:
        return f"c-{self.day:%Y%m%d}-{digest(self.session)[:8]}"

    def address_of(self, turn: Turn) -> str:
        return f"{self.address}-{turn.key[:6]}"


def conversations(repo: Repo, day: date | None = None) -> list[Conversation]:
    """Oldest first."""
    found = []
    for path in glob(f"*/{day or '*'}_*.jsonl", root_dir=repo.state.path(FOLDER)):
        folder, name = path.split("/")
        if its_day := read_date(name[:10]):
            found.append(Conversation(folder, its_day, name[11:].removesuffix(".jsonl")))
    return sorted(found, key=lambda one: one.day)


def conversation_at(repo: Repo, address: str) -> Conversation | None:
    """The one with that address, or the one that holds the turn with it."""
    match = re.fullmatch(ADDRESS, address)
    day = match and read_date("-".join(match.groups()))
    found = conversations(repo, day) if day else []
    return next((one for one in found if address.startswith(one.address)), None)


def place_of_folder(days: Days, folder: str) -> str:
    """The place that a folder of conversations belongs to, under its project's current name."""
    name, _, mark = folder.partition("+")
    if not mark:
        return name
    return slug(new_names([*days.claims, (name, mark)]).get((name, mark), name))


def read_turns(repo: Repo, conversation: Conversation) -> Iterator[Turn]:
    """In order. A damaged line is passed over."""
    with suppress(FileNotFoundError), open(repo.state.path(conversation.name), "rb") as file:
        for line in file:
            try:
                yield from_json(json.loads(line), Turn)
            except ValueError:
                continue


def write_turns(repo: Repo, conversation: Conversation, turns: Iterable[Turn]) -> None:
    """Replace the file. `turns` may still be reading from it. Hold the lock of `changing`."""
    path = repo.state.path(conversation.name)
    for folder in (repo.state.path(FOLDER), os.path.dirname(path)):
        os.makedirs(folder, 0o700, exist_ok=True)
    write_atomically(path, map(as_line, turns), durable=True, mode=0o600)
    if not os.path.getsize(path):
        os.unlink(path)


def as_line(turn: Turn) -> bytes:
    fields = {name: value for name, value in turn._asdict().items() if value}
    return f"{json.dumps(fields, ensure_ascii=False)}\n".encode(errors="replace")


def changing(repo: Repo) -> AbstractContextManager[int]:
    return lock(repo, FOLDER, _PATIENCE)


def indexing(repo: Repo) -> AbstractContextManager[int]:
    return lock(repo, f"{FOLDER}-index", _PATIENCE)


def drop_index(repo: Repo) -> None:
    """Delete the search index, and drafts left by killed processes. Both may hold redacted text."""
    top = escape(repo.state.path(FOLDER))
    with indexing(repo), changing(repo):
        for path in (*glob(f"{top}/index-*"), *glob(f"{top}/*/.draft-*")):
            os.unlink(path)
