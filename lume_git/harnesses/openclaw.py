"""OpenClaw: its tools, as lume's plugin passes them on. The plugin is in `hooks/openclaw/`."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from lume_git.harnesses.interface import FileEdit, Harness, Message, Payload
from lume_git.harnesses.tools import Replacement, patching, replacing, writing
from lume_git.harnesses.transcripts import Row, read_rows
from lume_git.journal.instants import instant_in

# In the order in which OpenClaw hands out its room, which it counts in UTF-16 units.
_INJECTED = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")
_ROOM_EACH, _ROOM_IN_ALL, _ROOM_FOR_USER = 20_000, 60_000, 4_000
_NOTICES = 1_000  # More than it takes to say that files are cut or missing.


def home() -> str:
    folder = os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw"
    return os.path.abspath(os.path.expanduser(folder))


def config_file() -> str:
    file = os.environ.get("OPENCLAW_CONFIG_PATH") or os.path.join(home(), "openclaw.json")
    return os.path.abspath(os.path.expanduser(file))


def _edits(payload: Payload) -> Iterable[FileEdit]:
    tool, given = payload["tool_name"], payload["tool_input"]
    if tool == "apply_patch":
        return patching(given["input"])
    path = given["path"].removeprefix("@")  # As the tools do.
    if tool == "write":
        return [writing(path, given["content"])]
    edits = given.get("edits") or [given]
    return [replacing(path, (Replacement(edit["oldText"], edit["newText"]) for edit in edits))]


def _injected(payload: Payload) -> dict[str, range]:
    """A group, a subagent and a cron run get no `MEMORY.md`."""
    has_memory = not (payload.get("shared") or payload.get("scheduled"))
    each = int(payload.get("room_each") or _ROOM_EACH)
    left, found = int(payload.get("room_in_all") or _ROOM_IN_ALL), {}
    for name in _INJECTED if has_memory else _INJECTED[:-1]:
        room = min(each, left, _ROOM_FOR_USER if name == "USER.md" else each)
        sizes = _line_sizes(name)
        found[name] = _cut_lines(sizes, room)
        left -= min(sum(sizes), room)
    return found


def _line_sizes(file: str) -> list[int]:
    try:
        with open(file, encoding="utf-8", errors="replace", newline="\n") as lines:
            return [len(line.encode("utf-16-le")) // 2 for line in lines]
    except OSError:
        return []


def _cut_lines(sizes: list[int], room: int) -> range:
    """OpenClaw fills three quarters of the room from a file's start, and the rest from its end."""
    if sum(sizes) <= room:
        return range(0)
    ends, kept = list(accumulate(sizes)), max(0, room - _NOTICES)
    return range(bisect_right(ends, kept * 0.75), bisect_left(ends, ends[-1] - kept * 0.25) + 1)


def _messages(path: str) -> Iterator[Message]:
    """OpenClaw keeps its own in a database, so this is the transcript that lume kept."""
    return read_rows(path, re.compile(b"role"), _message)


def _message(row: Row, place: str) -> Message | None:
    at = instant_in(row["at"])
    return Message(place, at, row["role"], row["text"].strip()) if at else None


HARNESS = Harness(
    "openclaw",
    "OpenClaw",
    edits=_edits,
    messages=_messages,
    injects=_injected,
    hooks_everywhere=True,
    leaves_uncommitted=True,  # It appends to the day's file.
    keeps_transcripts=False,
    how_to_enable="restart OpenClaw's gateway, so that it loads the plugin",
)
