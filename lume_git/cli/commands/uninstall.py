"""Undo all that lume installed for this memory on this machine: agents' connections, timers, git
hooks, the merge driver and the folder .lume/. The memory's text and branch stay, and so does
.lume.toml. `git lume init` sets it up again."""

import os
import shlex
from argparse import Namespace

from lume_git.agents.connect.memory_side import users_memory
from lume_git.agents.connect.removal import disconnect_all
from lume_git.agents.connect.request import project_git
from lume_git.cli.report import Report
from lume_git.errors import Refused, UsageError
from lume_git.git.process import Git
from lume_git.repo.connections import has_committed_hooks
from lume_git.repo.disk import read_bytes
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo, committed_repo_of, memory_checkout, named_git
from lume_git.repo.team import code_folder
from lume_git.schedule.systems import remove_recorded
from lume_git.setup.framework import FRAMEWORK_CONFIG
from lume_git.setup.uninstall import empty_folder, uninstall
from lume_git.text.plurals import first_few

# Files that every clone shares, each with the words by which lume's part is known.
_SHARED = {FRAMEWORK_CONFIG: b"lume-check", "AGENTS.md": b"lume:begin"}


def run(args: Namespace) -> Report:
    git = _named_git(args)
    try:
        repo = committed_repo_of(git)
    except UsageError:
        if has_own_branch(git):  # Its folder may hold text that cannot be committed just now.
            raise
        return _without_memory(git)
    if has_own_branch(git) and (left := empty_folder(repo)):
        cause = f"nothing was removed, since lume cannot commit {first_few(left, 5)}"
        raise Refused(cause, "move that elsewhere, and run this again")
    parts = [f"the connection to {agent}" for agent in disconnect_all(repo)]
    parts += ["the timers"] if remove_recorded(repo) else []
    stays, notices = f"The memory stays in {repo.top}.", _still_shared(repo)
    if has_own_branch(git):
        parts.append(f"the folder {repo.top}")
        stays = f"The memory stays on the branch {repo.branch_name}."
    hooks = uninstall(git)
    parts += [f"the hooks {', '.join(hooks)}"] if hooks else []
    text = f"Removed {'; '.join(parts)}." if parts else "Nothing of lume's is installed here."
    return Report({"ok": True, "removed": hooks}, f"{text} {stays}", notices=notices)


def _named_git(args: Namespace) -> Git:
    """The repo to uninstall from. `lume.repo` is ignored, since it would name the wrong memory."""
    named, personal = args.directory or os.environ.get("LUME_REPO"), users_memory()
    if personal and not (named or project_git()):
        raise UsageError("this folder is in no repo", _for_personal(personal))
    return memory_checkout(named_git(named or os.getcwd()))


def _for_personal(path: str) -> str:
    return f"for your personal memory, add -C {shlex.quote(path)}"


def _without_memory(git: Git) -> Report:
    """A server's bare repo, or a repo whose policy is missing or broken."""
    hooks, personal = uninstall(git), users_memory()
    text = f"Removed the hooks {', '.join(hooks)}." if hooks else "No hook of lume's is here."
    notices = [_for_personal(personal)] if personal and not hooks else []
    return Report({"ok": True, "removed": hooks}, text, notices=notices)


def _still_shared(repo: Repo) -> list[str]:
    folder = code_folder(repo)
    notices = [
        f"{name} is shared by every clone, so it still names lume"
        for name, words in _SHARED.items()
        if words in (read_bytes(os.path.join(folder, name)) or b"")
    ]
    if has_committed_hooks(folder):
        notices.append(
            "by .claude/settings.json, the next session would join again; "
            "`git lume connect claude-code --opt-out` stops that"
        )
    return notices
