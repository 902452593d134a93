"""Connecting OpenClaw: lume's plugin, the habits in `AGENTS.md`, and a skill.

The workspace is the memory's repo. One plugin serves all of a gateway's agents, and acts only in
the workspaces that are connected.
"""

import json
import os
import shlex

from lume_git.agents.connect import files, memory_side
from lume_git.agents.connect.request import ConnectRequest, ConnectResult
from lume_git.agents.habits import lesson
from lume_git.errors import UsageError
from lume_git.harnesses.openclaw import HARNESS, config_file, home
from lume_git.repo.connections import Connection, remove_connection
from lume_git.repo.now import now_for_anybody
from lume_git.repo.repository import Repo, open_repo
from lume_git.repo.team import code_folder
from lume_git.setup.launch import lume_command
from lume_git.shipped import shipped

_SHIPPED = ("package.json", "openclaw.plugin.json", "index.js")
_COMMAND = "command.json"  # How the plugin starts this installation.
_ENTRY, _ALLOWED, _DENIED = "plugins.entries.lume", "plugins.allow", "plugins.deny"
_ENABLED = {"enabled": True, "hooks": {"allowConversationAccess": True}}


def connect(repo: Repo, request: ConnectRequest) -> ConnectResult:
    now = memory_side.from_checkout(repo, now_for_anybody(repo, None))
    texts = _lessons(repo, lesson(now))
    texts |= {_plugin(name): shipped(f"hooks/openclaw/{name}") for name in _SHIPPED}
    texts[_plugin(_COMMAND)] = json.dumps(lume_command()) + "\n"
    changes = [files.put_file(file, text) for file, text in texts.items()]
    memory_side.note_user_of(_plugin(_COMMAND), repo.top, is_using=True)
    notices: tuple[str, ...] = ()
    try:
        changes.append(_set_enabled(True))
        notices = _obstacles()
    except UsageError:  # It may be JSON5, whose comments only OpenClaw's own command would mind.
        command = shlex.join(["openclaw", "config", "set", _ENTRY, json.dumps(_ENABLED)])
        notices = (
            f"{config_file()} is not plain JSON, so enable the plugin yourself: `{command}`; "
            f'if it has {_ALLOWED}, add "lume" to that',
        )
    else:
        if any(changes):
            said = f"the habits are in AGENTS.md too, and {config_file()} enables the plugin"
            notices = (*notices, said)
    result = ConnectResult(_skill(repo), any(changes), notices)
    return memory_side.register(repo, _connection(repo, request), result)


def disconnect(directory: str | None, request: ConnectRequest) -> ConnectResult:
    repo = open_repo(directory)
    return remove(repo, _connection(repo, request))._replace(left=repo)


def remove(repo: Repo, connection: Connection) -> ConnectResult:
    changes = [files.put_file(file, text) for file, text in _lessons(repo, "").items()]
    changes.append(remove_connection(repo, connection))
    if memory_side.note_user_of(_plugin(_COMMAND), repo.top, is_using=False):
        return ConnectResult(_skill(repo), any(changes), ("the plugin stays, for another memory",))
    notices: tuple[str, ...] = ()
    try:
        _set_enabled(False)
    except UsageError:
        notices = (f"{config_file()} is not plain JSON; run `openclaw config unset {_ENTRY}`",)
    changes += [files.put_file(_plugin(name), "") for name in (*_SHIPPED, _COMMAND)]
    return ConnectResult(_skill(repo), any(changes), notices)


def _connection(repo: Repo, request: ConnectRequest) -> Connection:
    return Connection(HARNESS.name, _plugin(_COMMAND), code_folder(repo), request.capture)


def _skill(repo: Repo) -> str:
    return os.path.join(code_folder(repo), "skills/lume/SKILL.md")


def _plugin(name: str) -> str:
    return os.path.join(home(), "extensions/lume", name)


def _lessons(repo: Repo, text: str) -> dict[str, str]:
    agents, skill = os.path.join(code_folder(repo), "AGENTS.md"), _skill(repo)
    return {
        agents: files.with_block(agents, text),
        skill: files.with_block(skill, text, alone=shipped("prompts/agent-skill.md")),
    }


def _obstacles() -> tuple[str, ...]:
    """Choices of the owner's that keep the plugin from loading. They are not lume's to undo."""
    config, found = files.load_json(config_file()), []
    if files.value_at(config, "plugins.enabled") is False:
        found.append("plugins.enabled is false")
    if "lume" in (files.value_at(config, _DENIED) or ()):
        found.append(f"{_DENIED} names it")
    return tuple(f"the plugin will not load while {why}, in {config_file()}" for why in found)


def _set_enabled(is_enabled: bool) -> bool:
    file = config_file()
    config = files.load_json(file)
    files.require_shapes(file, config, {f"{_ENTRY}.hooks": dict, _ALLOWED: list, _DENIED: list})
    if is_enabled:  # The entry may hold more, such as its owner's time limits.
        files.set_value(config, f"{_ENTRY}.enabled", True)
        files.set_value(config, f"{_ENTRY}.hooks.allowConversationAccess", True)
    else:
        files.set_value(config, _ENTRY, None)
    allowed = files.value_at(config, _ALLOWED)
    if allowed and is_enabled:  # With no list, every plugin is allowed.
        files.add_items(config, _ALLOWED, ["lume"])
    elif allowed and allowed != ["lume"]:
        files.remove_items(config, _ALLOWED, ["lume"])
    return files.save_json(file, config)
