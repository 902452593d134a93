"""What each session was told when it woke, so that a resumed one gets only what is new."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from lume_git.agents.hooks.event import Event
from lume_git.agents.hooks.opened_files import TOLD
from lume_git.journal.layouts import shard_name
from lume_git.recall.boot.budget import Section
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest

_FOLDER = "told"
_KEPT_FOR = 30 * 86_400
# Given whole when they change, since what was taken out of them is news too.
_REPLACED = ("now", "memory", "project", "identity", "facts")
_STILL_HOLDS = "What your memory told you earlier still holds, except where this differs.\n"


def untold(event: Event, sections: Sequence[Section]) -> list[Section]:
    """All of `sections`, unless the session still has an earlier context."""
    told = _told(event)
    if not told:
        return list(sections)
    found = [Section("habits", "New since this session last ran", (_STILL_HOLDS,))]
    for section in sections:
        new = tuple(piece for piece in section.pieces if _key(piece) not in told)
        if section.kind == "time" or (section.kind in _REPLACED and _whole(section) not in told):
            found.append(section)
        elif new and section.kind != "left-out":
            found.append(section._replace(pieces=new))
    return found


def note_told(event: Event, sections: Sequence[Section]) -> None:
    pieces = {_key(piece) for section in sections for piece in section.pieces}
    # Only a note's latest text counts as told, in case it goes back to an earlier one.
    earlier = {key for key in _told(event) if not key.startswith("whole")}
    event.repo.state.cache(_name(event), sorted({*earlier, *pieces, *map(_whole, sections)}))
    _forget_old(event.repo, _FOLDER)
    _forget_old(event.repo, TOLD)


def _told(event: Event) -> set[str]:
    if event.text("source") != "resume":
        return set()
    return set(event.repo.state.read(_name(event), list[str]) or ())


def _name(event: Event) -> str:
    return f"{_FOLDER}/{shard_name(event.text('session_id'))}.json"


def _key(piece: str) -> str:
    return digest(piece.strip())[:12]


def _whole(section: Section) -> str:
    return f"whole-{_key(''.join(section.pieces))}"


def _forget_old(repo: Repo, folder: str) -> None:
    for name in repo.state.names(folder):
        with suppress(OSError):
            if time.time() - os.path.getmtime(repo.state.path(folder, name)) > _KEPT_FOR:
                repo.state.remove(folder, name)
