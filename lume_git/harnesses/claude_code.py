"""Claude Code: its tools, its compactions, its transcripts and its auto-memory."""

import json
import os
import re
from collections.abc import Iterator
from glob import escape, glob
from typing import Any, NamedTuple

from lume_git.harnesses.interface import FileEdit, Harness, Message, OwnNotes, Payload, Transcript
from lume_git.harnesses.tools import Replacement, replacing, writing
from lume_git.harnesses.transcripts import Row, answered, first_row, read_rows
from lume_git.journal.instants import instant_in

_SPEAKS = re.compile(rb'"type": ?"(?:user|assistant|queued_command)"')
_HAS_ID = re.compile(rb'"uuid"')
_HAS_FOLDER = re.compile(rb'"cwd"')
_NOT_TYPED = (
    *("<command-", "<local-command-", "<bash-stdout>", "<bash-stderr>"),
    *("<system-reminder>", "<task-", "[Request interrupted"),
)
# What the harness and the editor put beside a prompt. A selection can be any file's text.
_ADDED = re.compile(r"(?s)<(system-reminder|ide_opened_file|ide_selection)>.*?</\1>")
_COMMAND_NAME = re.compile(r"(?s)<command-name>(.*?)</command-name>")
_COMMAND_TEXT = re.compile(r"(?s)<command-args>(.*)</command-args>")
# What the user typed when they turned down an edit or a plan.
_OBJECTION = re.compile(r"(?s)The user doesn't want to proceed .*?the user said:\n(.*)")
_NOT_CONVERSATION = ("isCompactSummary", "isSidechain", "isApiErrorMessage")
_SDKS = ("sdk-ts", "sdk-py")  # `claude -p` is sdk-cli, and the user's own.
_EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def home() -> str:
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def user_settings() -> str:
    return os.path.join(home(), "settings.json")


def local_settings(folder: str) -> str:
    return os.path.join(folder, ".claude", "settings.local.json")


def _edits(payload: Payload) -> list[FileEdit]:
    given = payload["tool_input"]
    if "content" in given:
        return [writing(given["file_path"], given["content"])]
    replacements = (
        Replacement(edit["old_string"], edit["new_string"], bool(edit.get("replace_all")))
        for edit in given.get("edits") or [given]
    )
    return [replacing(given["file_path"], replacements)]


def _checkpoint(payload: Payload) -> str:
    """The model's reply comes whole: its working notes, and then the summary in tags."""
    reply = str(payload.get("compact_summary") or "")
    text = re.sub(r"(?s)\A\s*<analysis>.*?</analysis>", "", reply).strip()
    return text.removeprefix("<summary>").removesuffix("</summary>")


class _Link(NamedTuple):
    """A row's place in the tree that a transcript is."""

    id: str
    parent: str | None  # None for a root, and empty if the row does not say.
    prompt: Message | None


def _messages(path: str) -> Iterator[Message]:
    """The conversation, without tools' output, subagents and the harness's own rows."""
    is_rewound, seen = _rewinds(path), set[int]()
    for message in read_rows(path, _SPEAKS, _message):
        if hash(message.key) not in is_rewound:
            yield message
        elif not (message.text and _identity(message) in seen):
            seen.add(_identity(message))
            yield message._replace(is_rewound=is_rewound[hash(message.key)])


def _identity(message: Message) -> int:
    """Identifies a message without its id, since a compaction may repeat rows under new ids."""
    return hash((message.at, message.role, message.text))


def _rewinds(path: str) -> dict[int, bool]:
    """Whether each row was rewound, by the hash of its id.

    A rewind deletes no row: the next prompt names an earlier parent. Only prompts count as
    branches, since parallel tools, hooks and commands such as `/clear` make branches too.
    """
    turn_of: dict[int, int] = {}  # By the hash of a row's id. Turn 0 is before the first prompt.
    numbers: dict[int, int] = {}  # By a prompt's identity.
    earlier, latest = [0], 0  # The turn that each one follows.
    for link in read_rows(path, _HAS_ID, _link):
        turn = turn_of.get(hash(link.parent), latest)
        if link.prompt:
            if _identity(link.prompt) not in numbers:
                numbers[_identity(link.prompt)] = latest = len(earlier)
                earlier.append(0 if link.parent is None else turn)
            turn = numbers[_identity(link.prompt)]
        turn_of[hash(link.id)] = turn
    standing = {0}
    while latest:
        standing.add(latest)
        latest = earlier[latest]
    return {row: turn not in standing for row, turn in turn_of.items()}


def _link(row: Row, place: str) -> _Link:
    is_typed = row["type"] == "user" and "toolUseResult" not in row
    message = _message(row, place) if is_typed else None
    prompt = message if message and message.text else None
    return _Link(row["uuid"], row.get("parentUuid", ""), prompt)


def _message(row: Row, place: str) -> Message | None:
    at = instant_in(row["timestamp"], zoned=True)
    if at is None or any(map(row.get, _NOT_CONVERSATION)):
        return None
    if row["type"] in ("user", "assistant"):
        role, content = row["type"], row["message"]["content"]
    elif row["attachment"]["commandMode"] == "prompt":  # Typed while the agent was at work.
        role, content = "user", row["attachment"]["prompt"]
    else:
        return None
    if role == "assistant" and row["message"].get("model") == "<synthetic>":
        return None
    key = str(row.get("uuid") or place)
    blocks: list[Any] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if any(block["type"] == "tool_result" for block in blocks):
        answer = _answer(row, blocks[0])
        return Message(key, at, role, answer) if answer else None
    texts = [block["text"] for block in blocks if block["type"] == "text" and not row.get("isMeta")]
    text = "\n".join(filter(None, map(_typed, texts) if role == "user" else texts))
    calls = [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    edited = tuple(
        str(given.get("file_path") or given["notebook_path"])
        for tool, given in calls
        if tool in _EDITING_TOOLS
    )
    plan = "".join(given.get("plan", "") for tool, given in calls if tool == "ExitPlanMode")
    return Message(key, at, role, text, edited, plan)


def _answer(row: Row, result: Row) -> str:
    """The user's words in a tool's result: answers to the agent's questions, or an objection."""
    outcome = row.get("toolUseResult")
    if isinstance(outcome, dict) and "answers" in outcome:
        return answered(outcome["answers"].items())
    objection = _OBJECTION.match(result["content"]) if result.get("is_error") else None
    return _typed(objection[1]) if objection else ""


def _typed(block: str) -> str:
    text = _ADDED.sub("", block).strip()
    if text.startswith("<command-") and (name := _COMMAND_NAME.search(text)):
        words = "".join(_COMMAND_TEXT.findall(text)).strip()
        # A command that only works the program, such as `/clear`, begins with its name.
        return f"{name[1]} {words}".strip() if words or name.start() else ""
    if text.startswith("<bash-input>"):
        return "!" + text.removeprefix("<bash-input>").removesuffix("</bash-input>").strip()
    return "" if text.startswith(_NOT_TYPED) else text


def _transcripts(session: str | None) -> Iterator[Transcript]:
    name = escape(session) if session else "*"
    for path in sorted(glob(os.path.join(escape(home()), "projects", "*", f"{name}.jsonl"))):
        opening = first_row(path, _HAS_FOLDER, _with_folder) or {}
        folder = opening.get("cwd") or _folder_named(os.path.basename(os.path.dirname(path)))
        found = os.path.basename(path).removesuffix(".jsonl")
        yield Transcript(path, found, folder, opening.get("entrypoint") in _SDKS)


def _with_folder(row: Row, place: str) -> Row | None:
    return row if os.path.isabs(row["cwd"]) else None


def _own_notes() -> Iterator[OwnNotes]:
    """The auto-memory folders. Each is beside its transcripts, unless settings move it."""
    found: dict[str, str] = {}
    if shared := _moved_memory(user_settings()):
        found[shared] = os.path.expanduser("~")
    for directory in sorted(glob(os.path.join(escape(home()), "projects", "*"))):
        folder = _folder_of(directory, glob(os.path.join(escape(directory), "*.jsonl")))
        moved = _moved_memory(local_settings(folder))
        for path in filter(None, (os.path.join(directory, "memory"), moved)):
            found.setdefault(path, folder)
    return (OwnNotes(path, folder) for path, folder in found.items() if os.path.isdir(path))


def notes_folder(folder: str) -> str:
    """Where the auto-memory of the project in `folder` is, if it has any."""
    settings = (local_settings(folder), user_settings())
    moved = next(filter(None, map(_moved_memory, settings)), None)
    return moved or os.path.join(home(), "projects", _dashed(folder), "memory")


def _moved_memory(settings_file: str) -> str | None:
    return _path_setting(settings_file, "autoMemoryDirectory")


def _named_memory(folder: str) -> str | None:
    return _path_setting(local_settings(folder), "env", "LUME_REPO")


def _path_setting(settings_file: str, *keys: str) -> str | None:
    try:
        with open(settings_file, "rb") as file:
            value = json.load(file)
        for key in keys:
            value = value[key]
        path: str = os.path.expanduser(value)
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return os.path.normpath(path) if os.path.isabs(path) else None


def _folder_of(directory: str, transcripts: list[str]) -> str:
    """A project's folder, from its transcripts. Once they expire, only its dashed name is left."""
    for path in transcripts:
        if row := first_row(path, _HAS_FOLDER, _with_folder):
            return str(row["cwd"])
    return _folder_named(os.path.basename(directory))


def _dashed(path: str) -> str:
    """How Claude Code names a project's directory after its folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _folder_named(dashed: str, start: str = "/") -> str:
    """The folder below `start` whose dashed name is `dashed`. If it is gone, the result starts with
    the deepest part of it that still exists."""
    rest = dashed.removeprefix("-")
    names = os.listdir(start) if os.access(start, os.R_OK | os.X_OK) else []
    found = [
        _folder_named(rest[len(name) :], os.path.join(start, name))
        for name in names
        if f"{rest}-".startswith(f"{_dashed(name)}-") and os.path.isdir(os.path.join(start, name))
    ]
    gone = os.path.normpath(os.path.join(start, rest))
    return max(found, key=lambda path: (os.path.isdir(path), path.count("/")), default=gone)


HARNESS = Harness(
    "claude-code",
    "Claude Code",
    edits=_edits,
    messages=_messages,
    checkpoint=_checkpoint,
    transcripts=_transcripts,
    own_notes=_own_notes,
    named_memory=_named_memory,
    folder_variable="CLAUDE_PROJECT_DIR",
    parts=6,  # It cuts each hook's output. Six of them hold the default budget.
)
