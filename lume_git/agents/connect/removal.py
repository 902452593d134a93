"""Taking out every connection of one memory, for `uninstall`."""

import os
from collections.abc import Callable
from contextlib import suppress

from lume_git.agents.connect import claude_code, codex, files, memory_side, model, openclaw
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.git.worktrees import is_checkout, is_checkout_of
from lume_git.harnesses.served import HARNESSES
from lume_git.repo.connections import Connection, connections, remove_connection
from lume_git.repo.disk import read_bytes
from lume_git.repo.repository import Repo, has_memory
from lume_git.repo.team import code_folder

_REMOVERS: dict[str, Callable[[Repo, Connection], object]] = {
    "claude-code": claude_code.remove,
    "codex": codex.remove,
    "openclaw": openclaw.remove,
}


def disconnect_all(repo: Repo) -> list[str]:
    """Gives the names of the agents that were connected."""
    found, noted = connections(repo), memory_side.noted_projects(repo)
    for folder in {code_folder(repo), *noted}:
        with suppress(UsageError):  # Git will not open it, or `connect` has not written the file.
            _take_out_lesson(repo, folder)
    for folder in {*noted, *(one.folder for one in found if one.folder)}:
        _forget_in_project(repo, folder)
    repo.state.remove(memory_side.NAMED_IN)
    for one in found:
        _REMOVERS[one.harness](repo, one)
        remove_connection(repo, one)
        if model.is_left_over(repo, one.harness):
            model.drop_model(repo)
    personal = memory_side.users_memory()
    if personal and is_checkout_of(repo.git, personal):
        memory_side.forget_users_memory(repo)
    return list(dict.fromkeys(HARNESSES[one.harness].title for one in found))


def _take_out_lesson(repo: Repo, folder: str) -> None:
    """Remove lume's block from `AGENTS.md`, unless it is committed or serves another memory."""
    lesson = os.path.join(folder, "AGENTS.md")
    if is_checkout(folder):
        git = Git(folder)
        if git.maybe("grep", "-l", "lume:begin", "HEAD", "--", "AGENTS.md"):
            return
        named = folder if has_memory(git) else git.maybe("config", "--type=path", "lume.repo")
        if memory_side.other_memory(repo, named):
            return
    elif repo.top not in os.fsdecode(read_bytes(lesson) or b""):
        return
    files.put_file(lesson, files.with_block(lesson, ""))


def _forget_in_project(repo: Repo, folder: str) -> None:
    with suppress(UsageError):  # It is gone, or is no repo.
        Git(folder).attempt(
            "config", "--local", "--fixed-value", "--unset-all", "lume.repo", repo.top
        )
