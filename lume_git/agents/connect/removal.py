"""Taking out every connection of one memory, for `uninstall`."""

import os
from collections.abc import Callable
from contextlib import suppress

from lume_git.agents.connect import claude_code, codex, files, memory_side, model, openclaw
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.git.worktrees import is_checkout_of
from lume_git.harnesses.served import HARNESSES
from lume_git.repo.connections import Connection, connections, remove_connection
from lume_git.repo.repository import Repo
from lume_git.repo.team import code_folder

_REMOVERS: dict[str, Callable[[Repo, Connection], object]] = {
    "claude-code": claude_code.remove,
    "codex": codex.remove,
    "openclaw": openclaw.remove,
}


def disconnect_all(repo: Repo) -> list[str]:
    """Gives the names of the agents that were connected."""
    found = connections(repo)
    for one in found:
        _REMOVERS[one.harness](repo, one)
        remove_connection(repo, one)
        if one.folder:
            _forget_in_project(repo, one.folder)
        if model.is_left_over(repo, one.harness):
            model.drop_model(repo)
    personal = memory_side.users_memory()
    if personal and is_checkout_of(repo.git, personal):
        memory_side.forget_users_memory(repo)
    lesson = os.path.join(code_folder(repo), "AGENTS.md")
    if not Git(code_folder(repo)).maybe("grep", "-l", "lume:begin", "HEAD", "--", "AGENTS.md"):
        with suppress(UsageError):  # It is in disorder, so `connect` has not written it.
            files.put_file(lesson, files.with_block(lesson, ""))
    return list(dict.fromkeys(HARNESSES[one.harness].title for one in found))


def _forget_in_project(repo: Repo, folder: str) -> None:
    with suppress(UsageError):  # It is gone, or is no repo.
        Git(folder).attempt(
            "config", "--local", "--fixed-value", "--unset-all", "lume.repo", repo.top
        )
