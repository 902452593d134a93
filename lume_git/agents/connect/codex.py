"""Connecting Codex: hooks, a rule for lume's everyday commands, and a way through the sandbox.

All three are in Codex's own folder, where one review makes the hooks trusted for every project
and worktree. They act only in the folders that are connected.
"""

import json
import os

import tomlkit
from tomlkit.exceptions import TOMLKitError

from lume_git.agents.connect import files, memory_side
from lume_git.agents.connect.hook_settings import hook, load_hook_settings, remove_hooks, set_hooks
from lume_git.agents.connect.request import (
    ConnectRequest,
    ConnectResult,
    is_own_project,
    project_folder,
)
from lume_git.agents.habits import EVERYDAY_COMMANDS
from lume_git.errors import UsageError
from lume_git.harnesses.codex import HARNESS, home
from lume_git.repo.connections import Connection, connections, remove_connection
from lume_git.repo.disk import read_bytes
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo
from lume_git.setup.launch import lume_command
from lume_git.text.encoding import decode

_WRITABLE = "sandbox_workspace_write.writable_roots"
_HOOKS, _CONFIG, _RULES = "hooks.json", "config.toml", "rules/lume.rules"


def connect(repo: Repo, request: ConnectRequest) -> ConnectResult:
    settings, config = load_hook_settings(_file(_HOOKS)), _load_config()
    notices: tuple[str, ...] = ()
    if request.user:
        notices = memory_side.name_for_every_project(repo, HARNESS.name)
    elif not (is_own_project(repo) or memory_side.name_for_this_project(repo)):
        cause = f"from {project_folder()}, `git lume` would not find the memory in {repo.top}"
        raise UsageError(cause, "connect in a git repo with no memory of its own, or add --user")
    # Without the limit of 0, Codex would cut the middle out of the context.
    start = [{**hook(HARNESS.name, "start", 60), "additionalContextLimit": 0}]
    set_hooks(
        settings,
        HARNESS.name,
        start=start,
        reads="Bash",
        edits="apply_patch",
        remind=request.remind,
    )
    changed = files.save_json(_file(_HOOKS), settings)
    files.put_file(_file(_RULES), _rules())
    if request.user or has_own_branch(repo.git) or not is_own_project(repo):
        root = repo.root_folder  # Without `.git`, where an agent could plant hooks.
        os.makedirs(root, exist_ok=True)  # If it is missing, the sandbox runs no command at all.
        if files.add_items(config, _WRITABLE, [root]):
            notices += (f"Codex's sandbox may now write in {root}",)
    for top in memory_side.note_user_of(_file(_HOOKS), repo.top, is_using=True):
        former = memory_side.other_memory(repo, top)
        if former and not connections(former, HARNESS.name):
            files.remove_items(config, _WRITABLE, [former.root_folder])
            memory_side.note_user_of(_file(_HOOKS), top, is_using=False)
    _save_config(config)
    result = ConnectResult(_file(_HOOKS), changed, notices)
    return memory_side.register(repo, _connection(request), result)


def disconnect(directory: str | None, request: ConnectRequest) -> ConnectResult:
    named = directory or (memory_side.users_memory() if request.user else None)
    repo = memory_side.memory_if_any(named)
    return remove(repo, _connection(request))._replace(left=repo)


def remove(repo: Repo | None, connection: Connection) -> ConnectResult:
    settings, config, changed = load_hook_settings(_file(_HOOKS)), _load_config(), False
    if repo:
        changed = remove_connection(repo, connection)
        if changed and not connection.folder and all(one.folder for one in connections(repo)):
            memory_side.forget_users_memory(repo)
        if connections(repo, HARNESS.name):
            return ConnectResult(_file(_HOOKS), changed, ("the hooks stay, for other projects",))
        files.remove_items(config, _WRITABLE, [repo.root_folder])
        _save_config(config)
    if memory_side.note_user_of(_file(_HOOKS), repo.top if repo else "", is_using=False):
        return ConnectResult(_file(_HOOKS), changed, ("the hooks stay, for another memory",))
    remove_hooks(settings, HARNESS.name)
    files.put_file(_file(_RULES), "")
    return ConnectResult(_file(_HOOKS), files.save_json(_file(_HOOKS), settings) or changed)


def _connection(request: ConnectRequest) -> Connection:
    folder = "" if request.user else project_folder()
    return Connection(HARNESS.name, _file(_HOOKS), folder, request.capture)


def _file(name: str) -> str:
    return os.path.join(home(), name)


def _load_config() -> tomlkit.TOMLDocument:
    try:
        config = tomlkit.parse(decode(read_bytes(_file(_CONFIG)) or b"").removeprefix("\ufeff"))
    except TOMLKitError as error:
        raise UsageError(f"{_file(_CONFIG)} is not valid TOML ({error})", "mend it first") from None
    files.require_shapes(_file(_CONFIG), config.unwrap(), {_WRITABLE: list})
    return config


def _save_config(config: tomlkit.TOMLDocument) -> None:
    if config.unwrap() != _load_config().unwrap():
        files.put_file(_file(_CONFIG), tomlkit.dumps(config))


def _rules() -> str:
    """Where `git-lume` is not on PATH, the habits teach the longer way to start lume."""
    starts = (["git", "lume"], lume_command())
    patterns = (json.dumps([*s, *command.split()]) for s in starts for command in EVERYDAY_COMMANDS)
    return "".join(f'prefix_rule(pattern={one}, decision="allow")\n' for one in patterns)
