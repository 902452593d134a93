"""What lume needs to know of a harness, in order to wake, guard, checkpoint and capture."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

Payload = Mapping[str, Any]  # The JSON that a hook is given.


class Message(NamedTuple):
    """A user's message with no text comes from the harness itself, as when it wakes its agent."""

    key: str  # The same at each reading, and in a copy of the conversation.
    at: datetime
    role: str  # user or assistant
    text: str
    edited: tuple[str, ...] = ()  # The files that it asked a tool to change.
    plan: str = ""  # What the agent put to the user for approval.
    is_rewound: bool = False  # The user went back to before it.


class Transcript(NamedTuple):
    path: str
    session: str
    folder: str  # Where the session ran.
    by_program: bool = False  # Another program prompted it, through the harness's SDK.

    @property
    def changed(self) -> float:
        """Zero if it has been deleted meanwhile."""
        return os.path.getmtime(self.path) if os.path.exists(self.path) else 0.0


class OwnNotes(NamedTuple):
    """A folder of Markdown in which a harness keeps a memory of its own."""

    path: str
    folder: str  # Of the project that it is about.


class FileEdit(NamedTuple):
    """What a tool is about to do to one file."""

    path: str  # As the agent gave it.
    # From the old text to the new, or to None if it does not fit. Without it, the file is removed.
    change: Callable[[str], str | None] | None
    moved_to: str = ""


class Harness(NamedTuple):
    name: str
    title: str
    edits: Callable[[Payload], Iterable[FileEdit]]
    messages: Callable[[str], Iterable[Message]]  # Of a transcript, by its path.
    checkpoint: Callable[[Payload], str] = lambda _: ""  # The summary, after a compaction.
    # Those on this machine: all, or those of one session.
    transcripts: Callable[[str | None], Iterable[Transcript]] = lambda _: ()
    own_notes: Callable[[], Iterable[OwnNotes]] | None = None
    # The memory that its settings in a project's folder name, if they do.
    named_memory: Callable[[str], str | None] = lambda _: None
    folder_variable: str = ""  # The variable that gives a hook the project's folder.
    parts: int = 1  # How many hooks share the boot context.
    # The files of the session's folder that it shows by itself, each with the lines that it cuts.
    injects: Callable[[Payload], Mapping[str, range]] = lambda _: {}
    hooks_everywhere: bool = False  # They are installed once, and also run where lume is unwanted.
    leaves_uncommitted: bool = False  # Its agent's entries wait for a hook to commit them.
    keeps_transcripts: bool = True  # If not, lume keeps one for as long as capture needs it.
    how_to_enable: str = ""  # What a person must do before its hooks run.
