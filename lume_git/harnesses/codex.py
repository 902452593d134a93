"""Codex: its patches, its compactions and its transcripts, which it calls rollouts."""

import json
import os
import re
from collections import deque
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from glob import escape, glob
from itertools import chain
from typing import NamedTuple

from lume_git.harnesses.interface import FileEdit, Harness, Message, Payload, Transcript
from lume_git.harnesses.tools import patching
from lume_git.harnesses.transcripts import Row, answered, first_row, read_rows
from lume_git.journal.instants import instant_in

_SPEAKS = re.compile(
    rb'"(?:UserMessage|AgentMessage|FileChange|Plan|user_message|agent_message|apply_patch'
    rb'|request_user_input|thread_goal_updated|task_started)"|"output": ?"\{\\"answers'
)
_BRANCHES = re.compile(rb'"(?:UserMessage|user_message|thread_rolled_back|session_meta)"')
_OPENS = re.compile(rb'"session_meta"')
_COMPACTS = re.compile(rb'"type": ?"compacted"')
_REQUEST = "## My request for Codex:"  # In an editor, its open files and selection come first.
_PREAMBLE = r"\AAnother language model started to solve this problem[^\n]*\n"
_PROMPTS = ("user_message", "UserMessage")  # The older form, and the newer.
_SDKS = ("codex_sdk_ts", "codex_python_sdk")
_COPYING = timedelta(seconds=5)  # More than a fork takes to copy its parent's rows.

Position = tuple[int, int]  # The number of a thread's file, and that of a line in it.


def home() -> str:
    return os.path.abspath(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))


def _edits(payload: Payload) -> Iterator[FileEdit]:
    return patching(payload["tool_input"]["command"])


def _checkpoint(payload: Payload) -> str:
    """The hook is not given the summary, but the transcript has it, unless OpenAI encrypted it."""
    if not payload.get("transcript_path"):
        return ""
    last = deque(read_rows(payload["transcript_path"], _COMPACTS, _compaction), maxlen=1)
    return re.sub(_PREAMBLE, "", "".join(last))


def _compaction(row: Row, place: str) -> str | None:
    # A space, so that an empty summary still hides the one before it.
    return str(row["payload"]["message"] or " ") if row["type"] == "compacted" else None


def _messages(path: str) -> Iterator[Message]:
    """The thread's messages, without those that it copied from its parent when it was forked."""
    files = _files_of_thread(path)
    rewound, is_copied = _rewound(files), _Copies(files[0])
    for number, file in enumerate(files):
        for message in _all_messages(file):
            position = number, _line_of(message.key)
            if not is_copied(message):
                yield message._replace(is_rewound=any(a <= position < b for a, b in rewound))


def _all_messages(file: str) -> Iterator[Message]:
    last = None
    for message in read_rows(file, _SPEAKS, _Events().message):
        said = message.role, message.text, message.edited, message.plan
        if said != last:  # A message may be logged in both the older and the newer form.
            yield message
        last = said


class _Events:
    """Reads messages from event rows, since the model's rows also hold text that Codex injected."""

    def __init__(self) -> None:
        self._questions: dict[str, str] = {}  # By id.
        self._goal = ""

    def message(self, row: Row, place: str) -> Message | None:
        at, event = instant_in(row["timestamp"], zoned=True), row["payload"]
        if at is None or event.get("type") == "item_started":
            return None
        user, agent = partial(Message, place, at, "user"), partial(Message, place, at, "assistant")
        match row["type"], event.get("item", event):
            case "event_msg", {"type": "user_message" | "UserMessage"} as item:
                return user(_text_of(item).split(_REQUEST, 1)[-1].strip())
            case "event_msg", {"type": "agent_message" | "AgentMessage"} as item:
                return agent(_text_of(item).strip())
            case "event_msg", {"type": "Plan", "text": str(plan)}:
                return agent("", plan=plan)
            case "event_msg", {"type": "FileChange", "changes": changes}:
                return agent("", tuple(map(str, changes)))
            case "event_msg", {"type": "task_started"}:
                return user("")
            case "event_msg", {"goal": {"objective": str(goal)}} if goal != self._goal:
                self._goal = goal
                return user(f"/goal {goal}")
            case "response_item", {"name": "apply_patch", "input": str(patch)}:
                return agent("", tuple(edit.path for edit in patching(patch)))
            case "response_item", {"name": "request_user_input", "arguments": given}:
                asked = json.loads(given)["questions"]
                self._questions = {one["id"]: one["question"] for one in asked}
            case "response_item", {"type": "function_call_output", "output": output}:
                answers = json.loads(output)["answers"].items()
                pairs = [(self._questions[id_], "; ".join(one["answers"])) for id_, one in answers]
                return user(answered(pairs))
        return None


def _text_of(item: Row) -> str:
    if "message" in item:
        return str(item["message"])
    return "\n".join(block["text"] for block in item["content"] if "text" in block)


class _Copies:
    """An older fork opens with its parent's rows, which it stamps with the time of the fork."""

    def __init__(self, file: str) -> None:
        opening = first_row(file, _OPENS, _opening)
        about = opening["payload"] if opening else {}
        parent = None if about.get("history_base") else about.get("forked_from_id")
        forked = instant_in(opening.get("timestamp")) if opening and parent else None
        self._until = forked and forked + _COPYING
        theirs = chain.from_iterable(map(_all_messages, _rollouts(parent) if parent else ()))
        self._theirs = {hash(message.text) for message in theirs}

    def __call__(self, message: Message) -> bool:
        """Whether a message is a copy. Call it for each one in order. If the parent's transcript is
        gone, the time alone decides."""
        is_theirs = not self._theirs or hash(message.text) in self._theirs
        if self._until and not (is_theirs and message.at <= self._until):
            self._until = None
        return self._until is not None


class _Step(NamedTuple):
    """A prompt, a rewind, or the opening of a file."""

    line: int
    ordinal: int  # Codex numbers a thread's rows, and goes back in that count at a rewind.
    kind: str
    words: int = 0  # The hash of a prompt.
    turns: int = 0  # How many are taken back.


def _rewound(files: list[str]) -> list[tuple[Position, Position]]:
    """Where each abandoned stretch starts and ends.

    An older Codex logs how many turns were taken back. A newer one starts another file, whose first
    row reuses the number of the first abandoned row.
    """
    prompts: list[tuple[int, _Step]] = []  # Those that stand, each with the number of its file.
    found = []
    for number, file in enumerate(files):
        last = _Step(0, 0, "")
        for step in read_rows(file, _BRANCHES, _step):
            if step.kind in _PROMPTS:
                is_other_form = last.words == step.words and last.kind != step.kind
                prompts += [] if is_other_form else [(number, step)]
                last = step
                continue
            kept = max(0, len(prompts) - step.turns)
            if step.kind == "session_meta":
                kept = sum(prompt.ordinal < step.ordinal for _, prompt in prompts)
            if prompts[kept:]:
                first_file, first = prompts[kept]
                found.append(((first_file, first.line), (number, step.line)))
                del prompts[kept:]
    return found


def _step(row: Row, place: str) -> _Step | None:
    item = row["payload"].get("item", row["payload"])
    step = _Step(_line_of(place), int(row.get("ordinal", 0)), item.get("type", row["type"]))
    if step.kind in _PROMPTS and row["payload"].get("type") != "item_started":
        return step._replace(words=hash(_text_of(item)))
    if step.kind == "thread_rolled_back":
        return step._replace(turns=int(item["num_turns"]))
    return step if step.line == 0 else None


def _line_of(place: str) -> int:
    return int(place.rpartition(":")[2])


def _files_of_thread(path: str) -> list[str]:
    """A rewound thread goes on in a file whose name adds `_` and an id of the file's own."""
    opening = first_row(path, _OPENS, _opening) if "_" in os.path.basename(path) else None
    return (opening and _rollouts(_thread_of(opening))) or [path]


def _rollouts(thread: str) -> list[str]:
    """Oldest first; with no `thread`, all. Codex compresses an idle one, until it is resumed."""
    name, found = f"rollout-*{escape(thread)}*.jsonl", {}
    for folder in ("archived_sessions", "sessions"):
        for pattern in (f"{name}.zst", name):
            for path in glob(os.path.join(escape(home()), folder, "**", pattern), recursive=True):
                found[os.path.basename(path).removesuffix(".zst")] = path
    return [found[name] for name in sorted(found)]


def _transcripts(session: str | None) -> Iterator[Transcript]:
    """One for each thread, with its newest file. Subagents' and internal threads are left out."""
    found = {}
    for path in _rollouts(session or ""):
        try:
            opening = next(read_rows(path, _OPENS, _opening), None)
        except OSError:  # Whoever reads it will say why it cannot be read.
            found[path] = Transcript(path, os.path.basename(path), "/")
            continue
        if opening:
            about, thread = opening["payload"], _thread_of(opening)
            source, by_program = about.get("source"), about.get("originator") in _SDKS
            if not (isinstance(source, dict) and source.keys() & {"subagent", "internal"}):
                found[thread] = Transcript(path, thread, str(about["cwd"]), by_program)
    return (one for one in found.values() if session in (None, one.session))


def _opening(row: Row, place: str) -> Row | None:
    return row if _thread_of(row) and row["payload"]["cwd"] else None


def _thread_of(opening: Row) -> str:
    return str(opening["payload"].get("id") or opening["payload"]["session_id"])


HARNESS = Harness(
    "codex",
    "Codex",
    edits=_edits,
    messages=_messages,
    checkpoint=_checkpoint,
    transcripts=_transcripts,
    hooks_everywhere=True,
    leaves_uncommitted=True,  # The sandbox makes `.git` read-only.
    how_to_enable="Codex skips hooks until you trust them: start it, and review them with /hooks",
)
