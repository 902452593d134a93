"""Connecting Claude Code: hooks, allow rules and the sandbox, all in one settings file."""

import os
import re
from collections.abc import Callable

from lume_git.agents.connect import files, memory_side
from lume_git.agents.connect.hook_settings import (
    committed_hook,
    hook,
    load_hook_settings,
    remove_hooks,
    set_hooks,
)
from lume_git.agents.connect.request import (
    ConnectRequest,
    ConnectResult,
    is_own_project,
    project_folder,
    project_git,
)
from lume_git.agents.habits import EVERYDAY_COMMANDS
from lume_git.errors import UsageError
from lume_git.harnesses.claude_code import HARNESS, local_settings, user_settings
from lume_git.repo.connections import Connection, committed_settings, connections, remove_connection
from lume_git.repo.now import common_now, persons_now
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.projects import project_at
from lume_git.repo.repository import Repo
from lume_git.setup.folder_settings import exclude_from_git

_ALLOW, _WRITABLE, _MEMORY = "permissions.allow", "sandbox.filesystem.allowWrite", "env.LUME_REPO"
_COMMAND_RULES = [f"Bash(git lume {command}:*)" for command in EVERYDAY_COMMANDS]
_ANY = "0any0"  # Stands for `*` while a path is built.
_NOW_RULE = r"(?i)(Read|Edit)\((//|\./)(.*/)?NOW\.md\)"


def connect(repo: Repo, request: ConnectRequest) -> ConnectResult:
    file = _settings_file(request.user)
    settings, is_elsewhere = _load(file), not (request.user or is_own_project(repo))
    for_team = _for_team(repo, request) if request.team else None
    _set_hooks(settings, request, hook)
    before = memory_side.users_memory() if request.user else files.value_at(settings, _MEMORY)
    notices: tuple[str, ...] = ()
    if before and before != repo.top:
        _close_memory(settings, before)
        if former := memory_side.other_memory(repo, before):
            remove_connection(former, Connection(HARNESS.name, file))
            notices = memory_side.keep_beside(repo, former) if is_own_project(repo) else ()
    files.add_items(settings, _ALLOW, [*_COMMAND_RULES, *_now_rules(repo, request.user)])
    files.add_items(settings, _WRITABLE, [_writable(repo, request.user or is_elsewhere)])
    files.set_value(settings, _MEMORY, repo.top if is_elsewhere else None)
    if request.user:
        notices = memory_side.name_for_every_project(repo, HARNESS.name)
    else:
        _keep_out_of_git(file)
    result = ConnectResult(file, files.save_json(file, settings), notices)
    if for_team:
        result = _share(for_team, result)
    folder = "" if request.user else project_folder()
    return memory_side.register(
        repo, Connection(HARNESS.name, file, folder, request.capture), result
    )


def disconnect(directory: str | None, request: ConnectRequest) -> ConnectResult:
    if request.team:
        return _take_out_of_committed(committed_settings(project_folder()))
    file = _settings_file(request.user)
    repo = memory_side.memory_if_any(directory or _memory_named_by(file, request.user))
    return _take_out(repo, file, request.user)._replace(left=repo)


def remove(repo: Repo, connection: Connection) -> None:
    """Remove a connection, unless its file now serves another memory, such as a copy's original."""
    file = connection.file
    if file == committed_settings(connection.folder):  # It is every clone's.
        return
    is_users = os.path.basename(file) == os.path.basename(user_settings())
    named = _memory_named_by(file, is_users)
    if not memory_side.other_memory(repo, named or (None if is_users else os.path.dirname(file))):
        _take_out(repo, file, is_users)


def _memory_named_by(file: str, is_users: bool) -> str | None:
    return memory_side.users_memory() if is_users else files.value_at(_load(file), _MEMORY)


def _take_out(repo: Repo | None, file: str, is_users: bool) -> ConnectResult:
    settings, named, remaining = _load(file), _memory_named_by(file, is_users), []
    if repo:
        remove_connection(repo, Connection(HARNESS.name, file))
        remaining = connections(repo)
    notices: tuple[str, ...] = ()
    if any(one.file == user_settings() for one in remaining):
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


def _set_hooks(
    settings: files.Settings, request: ConnectRequest, make: Callable[..., files.Settings]
) -> None:
    start = [make(HARNESS.name, f"start {part}", 60) for part in range(1, HARNESS.parts + 1)]
    reads, edits = "Read|Bash|NotebookEdit", "Write|Edit|MultiEdit"
    set_hooks(
        settings,
        HARNESS.name,
        start=start,
        reads=reads,
        edits=edits,
        remind=request.remind,
        hook=make,
    )


def _for_team(repo: Repo, request: ConnectRequest) -> files.Settings:
    """The committed settings, with nothing of this machine in them."""
    if not is_own_project(repo):
        cause = "--team is for a memory that the project's own repo holds"
        raise UsageError(cause, "run `git lume init` in the project, and leave out -C")
    settings = _load(committed_settings(project_folder()))
    _set_hooks(settings, request, committed_hook)
    places = [f"./{memory_side.from_checkout(repo, path)}" for path in _now_patterns(repo, None)]
    files.add_items(settings, _ALLOW, [*_COMMAND_RULES, *_may_edit(places)])
    return settings


def _share(settings: files.Settings, own: ConnectResult) -> ConnectResult:
    """Save the team's settings. The result names their file, and a notice names the user's own."""
    file, notices = committed_settings(project_folder()), own.notices
    if changed := files.save_json(file, settings):
        notices += ("commit .claude/settings.json: every clone that has lume then joins by itself",)
    if own.changed:
        notices += (f"your own connection is in {own.path}, which stays on this machine",)
    return ConnectResult(file, changed or own.changed, notices)


def _take_out_of_committed(file: str) -> ConnectResult:
    settings = _load(file)
    if not remove_hooks(settings, HARNESS.name):
        return ConnectResult(file, False)
    files.remove_items(settings, _ALLOW, _COMMAND_RULES)
    _close_memory(settings, "")
    return ConnectResult(file, files.save_json(file, settings))


def _settings_file(user: bool) -> str:
    if user:
        return user_settings()
    return local_settings(project_folder())


def _load(file: str) -> files.Settings:
    settings = load_hook_settings(file)
    files.require_shapes(file, settings, {_ALLOW: list, _WRITABLE: list, _MEMORY: str})
    return settings


def _writable(repo: Repo, is_elsewhere: bool) -> str:
    """The folder to open in the sandbox, which by default opens only the session's own checkout."""
    if is_elsewhere or has_own_branch(repo.git):
        return repo.top
    return repo.root_folder


def _now_rules(repo: Repo, user: bool) -> list[str]:
    """Rules are patterns as in `.gitignore`. `//` starts at the root, and `./` in the session."""
    projects = [None, _ANY] if user else [project_at(repo)]
    paths = [path for project in projects for path in _now_patterns(repo, project)]
    starts = [f"/{_literal(repo.top)}"]
    if not user and is_own_project(repo) and not has_own_branch(repo.git):
        starts.append(".")  # A worktree has its own.
    return _may_edit([f"{start}/{path}" for start in starts for path in paths])


def _now_patterns(repo: Repo, project: str | None) -> list[str]:
    """Patterns for the common `NOW.md` and for any person's, since authors and names can change."""
    paths = (common_now(repo, project), persons_now(repo, project, _ANY))
    return [_literal(path).replace(_ANY, "*") for path in paths]


def _may_edit(places: list[str]) -> list[str]:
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
