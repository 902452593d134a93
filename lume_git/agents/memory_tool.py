"""A backend for the Anthropic memory tool: under lume's rules, and each change a commit."""

import os
from collections import Counter
from collections.abc import Callable

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types.beta import (
    BetaCacheControlEphemeralParam,
    BetaMemoryTool20250818Command,
    BetaMemoryTool20250818CreateCommand,
    BetaMemoryTool20250818DeleteCommand,
    BetaMemoryTool20250818InsertCommand,
    BetaMemoryTool20250818RenameCommand,
    BetaMemoryTool20250818StrReplaceCommand,
    BetaMemoryTool20250818ViewCommand,
)

from lume_git.actions.opening import as_seen_from_here
from lume_git.agents.memory_files import BOOT, NEW_ENTRY, TOP, Folder, change
from lume_git.errors import LumeError, Refused
from lume_git.git.objects import closing_batches
from lume_git.memory import Memory
from lume_git.recall.file_text import shown_text
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo, open_repo
from lume_git.repo.sessions import refuse_shared_session
from lume_git.repo.summary_index import SummaryIndex
from lume_git.shipped import shipped
from lume_git.store.transaction import Edits, Transaction
from lume_git.text.encoding import readable

_LISTED = 40  # Files of one subfolder: ten years of days would fill the model's context.
_LONGEST_VIEW = 100_000
_REQUIRED: dict[str, dict[str, type]] = {
    "view": {"path": str},
    "create": {"path": str, "file_text": str},
    "str_replace": {"path": str, "old_str": str, "new_str": str},
    "insert": {"path": str, "insert_line": int, "insert_text": str},
    "delete": {"path": str},
    "rename": {"old_path": str, "new_path": str},
}


class LumeMemoryTool(BetaAbstractMemoryTool):
    """Pass one in `tools=` of `client.beta.messages.tool_runner`."""

    def __init__(
        self, memory: Memory, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory = memory

    @closing_batches()
    def execute(self, command: BetaMemoryTool20250818Command) -> str:
        # The SDK hands on the model's input unchecked.
        required = _REQUIRED.get(str(getattr(command, "command", None)))
        if required is None:
            raise ToolError(f"the command must be one of {', '.join(_REQUIRED)}")
        for name, kind in required.items():
            if not isinstance(getattr(command, name, None), kind):
                raise ToolError(f"{command.command} needs `{name}`, of type {kind.__name__}")
        try:
            return readable(str(super().execute(command)))
        except (LumeError, OSError) as error:
            raise ToolError(readable(str(error))) from error

    def view(self, command: BetaMemoryTool20250818ViewCommand) -> str:
        if command.path.rstrip("/") == BOOT:
            return self._memory.boot().text
        repo = as_seen_from_here(self._open(), self._memory.project)
        folder = Folder(repo)
        path = folder.path_of(command.path)
        if path == repo.layout.under_root():
            return f"{_listing(repo, folder, TOP)}\n\n{shipped('prompts/agent-memory-tool.md')}"
        if os.path.isdir(repo.files.absolute(path)):
            return _listing(repo, folder, folder.address_of(path))
        if repo.files.on_disk(folder.file_of(command.path)) is None:
            raise _missing(command.path)
        text = shown_text(SummaryIndex(repo, Days(repo)), path, repo.read(path))
        return _numbered(text, command.view_range)

    def create(self, command: BetaMemoryTool20250818CreateCommand) -> str:
        if command.path.rstrip("/").removesuffix(".md") == NEW_ENTRY:
            title, _, body = command.file_text.strip().partition("\n")
            done = self._memory.write(title.lstrip("# "), body.strip("\n") or title)
            return "\n".join([f"Saved entry {done.id} in today's journal.", *done.warnings])
        path = Folder(self._open()).file_of(command.path)
        self._change(f"write {path}", lambda _: {path: command.file_text})
        return f"File created successfully at: {command.path}"

    def str_replace(self, command: BetaMemoryTool20250818StrReplaceCommand) -> str:
        def replaced(text: str) -> str:
            count = text.count(command.old_str)
            if count != 1:
                raise Refused(f"old_str must occur once in {command.path}, not {count} times")
            return text.replace(command.old_str, command.new_str)

        return self._edit(command.path, replaced)

    def insert(self, command: BetaMemoryTool20250818InsertCommand) -> str:
        def inserted(text: str) -> str:
            lines, at = _lines(text), command.insert_line
            if not 0 <= at <= len(lines):
                raise Refused(f"insert_line is {at}", f"it must be from 0 to {len(lines)}")
            lines.insert(at, command.insert_text.removesuffix("\n"))
            return "\n".join(lines) + "\n"

        return self._edit(command.path, inserted)

    def delete(self, command: BetaMemoryTool20250818DeleteCommand) -> str:
        path, files = self._whole(command.path)
        self._change(f"delete {path}", lambda _: dict.fromkeys(files))
        return f"Successfully deleted {command.path}"

    def rename(self, command: BetaMemoryTool20250818RenameCommand) -> str:
        folder = Folder(self._open())
        path, files = self._whole(command.old_path)
        moves = {file: folder.file_of(command.new_path + file[len(path) :]) for file in files}

        def plan(tx: Transaction) -> Edits:
            if any(tx.read(target) is not None for target in moves.values()):
                raise Refused(f"{command.new_path} exists already", "choose another name")
            return {new: tx.read(old) for old, new in moves.items()} | dict.fromkeys(moves)

        self._change(f"rename {path}", plan)
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def _open(self) -> Repo:
        repo = open_repo(self._memory.path)
        refuse_shared_session(repo, self._memory.session)
        return repo

    def _change(self, message: str, plan: Callable[[Transaction], Edits]) -> None:
        change(self._open(), self._memory.session, message, plan)

    def _edit(self, address: str, edit: Callable[[str], str]) -> str:
        path = Folder(self._open()).file_of(address)

        def plan(tx: Transaction) -> Edits:
            text = tx.read(path)
            if text is None:
                raise _missing(address)
            return {path: edit(text)}

        self._change(f"edit {path}", plan)
        return f"The file {address} has been edited."

    def _whole(self, address: str) -> tuple[str, list[str]]:
        """A file or a folder that is to go, and all the files that it stands for."""
        repo = self._open()
        folder = Folder(repo)
        path = folder.path_of(address)
        if path == repo.layout.under_root():
            raise Refused(f"{TOP} itself stays", "name a file or a folder in it")
        files = folder.files_in(path)
        if not files:
            raise _missing(address)
        return path, files


def _missing(address: str) -> Refused:
    return Refused(f"{address} does not exist", f"view {TOP} to see what does")


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _numbered(text: str, span: object) -> str:
    lines = _lines(text)
    match span or (1, -1):
        case (int(first), int(last)) if first <= max(len(lines), 1):
            pass
        case _:
            raise Refused(f"view_range takes a first and a last line, from 1 to {len(lines)}")
    chosen = list(enumerate(lines, 1))[max(first, 1) - 1 : None if last == -1 else last]
    view = "\n".join(f"{number:6}\t{line}" for number, line in chosen)
    if len(view) > _LONGEST_VIEW:
        return f"{view[:_LONGEST_VIEW]}\n[cut here; use view_range for more of {len(lines)} lines]"
    return view or "(empty)"


def _listing(repo: Repo, folder: Folder, address: str) -> str:
    """Two levels deep, with sizes in bytes. Of a crowded subfolder, only its last names."""
    sizes: dict[str, Counter[str]] = {}
    for file in folder.files_in(folder.path_of(address)):
        parts = folder.address_of(file)[len(address) + 1 :].split("/")
        name = "/".join(parts[:2]) + ("/" if len(parts) > 2 else "")
        group = sizes.setdefault(parts[0], Counter())
        group[name] += os.path.getsize(os.path.join(repo.top, file))
    lines = [f"Files in {address}, two levels deep:"]
    for top, group in sizes.items():
        if len(group) > _LISTED:
            lines.append(f"({len(group) - _LISTED} more: view {address}/{top})")
        lines += [f"{size}\t{address}/{name}" for name, size in [*group.items()][-_LISTED:]]
    return "\n".join(lines)
