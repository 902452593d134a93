"""Connecting Claude Code: hooks, allow rules and the sandbox, all in one settings file."""

import os
import re

from lume_git.agents.connect import files, memory_side
from lume_git.agents.connect.hook_settings import hook, load_hook_settings, remove_hooks, set_hooks
from lume_git.agents.connect.request import (
    ConnectRequest,
    ConnectResult,
    is_own_project,
    project_folder,
    project_git,
)
from lume_git.agents.habits import EVERYDAY_COMMANDS
from lume_git.harnesses.claude_code import HARNESS, home, local_settings
from lume_git.repo.connections import Connection, connections, remove_connection
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.projects import now_path, project_at
from lume_git.repo.repository import Repo
from lume_git.setup.folder_settings import exclude_from_git

_ALLOW, _WRITABLE, _MEMORY = "permissions.allow", "sandbox.filesystem.allowWrite", "env.LUME_REPO"
_COMMAND_RULES = [f"Bash(git lume {command}:*)" for command in EVERYDAY_COMMANDS]
_NOW_RULE = r"(?i)(Read|Edit)\((//|\./)(.*/)?NOW\.md\)"


def connect(repo: Repo, request: ConnectRequest) -> ConnectResult:
    file = _settings_file(request.user)
    settings, is_elsewhere = _load(file), not (request.user or is_own_project(repo))
    start = [hook(HARNESS.name, f"start {part}", 60) for part in range(1, HARNESS.parts + 1)]
    tools = "Write|Edit|MultiEdit"
    set_hooks(settings, HARNESS.name, start=start, tools=tools, remind=request.remind)
    before = memory_side.users_memory() if request.user else files.value_at(settings, _MEMORY)
    if before and before != repo.top:
        _close_memory(settings, before)
        if former := memory_side.other_memory(repo, before):
            remove_connection(former, Connection(HARNESS.name, file))
    files.add_items(settings, _ALLOW, [*_COMMAND_RULES, *_now_rules(repo, request.user)])
    files.add_items(settings, _WRITABLE, [_writable(repo, request.user or is_elsewhere)])
    files.set_value(settings, _MEMORY, repo.top if is_elsewhere else None)
    notices: tuple[str, ...] = ()
    if request.user:
        notices = memory_side.name_for_every_project(repo, HARNESS.name)
    else:
        _keep_out_of_git(file)
    result = ConnectResult(file, files.save_json(file, settings), notices)
    folder = "" if request.user else project_folder()
    return memory_side.register(
        repo, Connection(HARNESS.name, file, folder, request.capture), result
    )


def disconnect(directory: str | None, request: ConnectRequest) -> ConnectResult:
    return _take_out(directory, _settings_file(request.user), request.user)


def remove(repo: Repo, connection: Connection) -> None:
    """Its file may have come to serve another memory, or may be that of a copy's original."""
    file = connection.file
    is_users = os.path.basename(file) == os.path.basename(_settings_file(user=True))
    named = memory_side.users_memory() if is_users else files.value_at(_load(file), _MEMORY)
    if not memory_side.other_memory(repo, named or (None if is_users else os.path.dirname(file))):
        _take_out(repo.top, file, is_users)


def _take_out(directory: str | None, file: str, is_users: bool) -> ConnectResult:
    settings = _load(file)
    named = memory_side.users_memory() if is_users else files.value_at(settings, _MEMORY)
    repo, remaining = memory_side.memory_if_any(directory or named), []
    if repo:
        remove_connection(repo, Connection(HARNESS.name, file))
        remaining = connections(repo)
    notices: tuple[str, ...] = ()
    if any(one.file == _settings_file(user=True) for one in remaining):
        notices = ("the connection made with --user still serves this project; see --opt-out",)
    if not remove_hooks(settings, HARNESS.name):
        return ConnectResult(file, False, notices)
    files.remove_items(settings, _ALLOW, _COMMAND_RULES)
    _close_memory(settings, named or (_writable(repo, False) if repo else ""))
    files.set_value(settings, _MEMORY, None)
    files.save_json(file, settings)
    if is_users and all(one.folder or one.harness == HARNESS.name for one in remaining):
        memory_side.forget_users_memory(repo)
    return ConnectResult(file, True, notices)


def _settings_file(user: bool) -> str:
    if user:
        return os.path.join(home(), "settings.json")
    return local_settings(project_folder())


def _load(file: str) -> files.Settings:
    settings = load_hook_settings(file)
    files.require_shapes(file, settings, {_ALLOW: list, _WRITABLE: list, _MEMORY: str})
    return settings


def _writable(repo: Repo, is_elsewhere: bool) -> str:
    """The sandbox opens only the session's checkout, which may be a worktree of the memory's."""
    if is_elsewhere or has_own_branch(repo.git):
        return repo.top
    return memory_side.root_folder(repo)


def _now_rules(repo: Repo, user: bool) -> list[str]:
    """Rules are patterns as in `.gitignore`. `//` starts at the root, and `./` in the session."""
    path = _literal(now_path(repo, None if user else project_at(repo)))
    places = [f"/{_literal(repo.top)}/{path}"]
    if user:
        projects = os.path.join(repo.top, repo.layout.under_root("projects"))
        places.append(f"/{_literal(projects)}/*/NOW.md")
    elif is_own_project(repo) and not has_own_branch(repo.git):
        places.append(f"./{path}")  # A worktree has its own.
    return [f"{tool}({place})" for place in places for tool in ("Read", "Edit")]


def _literal(path: str) -> str:
    return re.sub(r"[*?\[\]\\]", r"\\\g<0>", path)


def _close_memory(settings: files.Settings, top: str) -> None:
    """Take back the agent's right to write there."""
    rules = map(str, files.value_at(settings, _ALLOW) or ())
    files.remove_items(settings, _ALLOW, [rule for rule in rules if re.fullmatch(_NOW_RULE, rule)])
    files.remove_items(settings, _WRITABLE, [top])


def _keep_out_of_git(file: str) -> None:
    """The settings name this machine's paths, and `sync --all` would commit them."""
    git = project_git()
    if git and git.top and git.attempt("check-ignore", "-q", "--no-index", file).returncode == 1:
        exclude_from_git(git, "/.claude/settings.local.json")
