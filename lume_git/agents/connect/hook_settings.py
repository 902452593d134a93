"""lume's hooks in a settings file of Claude Code's shape, which Codex shares."""

import shlex
from collections.abc import Callable, Sequence

from lume_git.agents.connect.files import Settings, load_json, not_settings, set_value
from lume_git.repo.connections import COMMITTED, is_lumes_hook
from lume_git.setup.launch import lume_command


def load_hook_settings(file: str) -> Settings:
    settings = load_json(file)
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise not_settings(file)
    for groups in hooks.values():
        if not (_are_tables(groups) and all(_are_tables(one.get("hooks", [])) for one in groups)):
            raise not_settings(file)
    return settings


def hook(harness: str, name: str, seconds: int) -> Settings:
    """A hook's definition. It names no memory, so a harness that finds it in both the user's and
    the project's settings runs it only once."""
    words = ("hook", harness, *name.split())
    # Status 2 would block the agent, and a broken installation could exit with anything.
    command = f"{shlex.join(lume_command(*words))} || git-lume {shlex.join(words)} || exit 1"
    return {"type": "command", "command": command, "timeout": seconds}


def committed_hook(harness: str, name: str, seconds: int) -> Settings:
    """A hook for a team's settings. It names no path, and does nothing where lume is missing."""
    call = f"{COMMITTED}=1 git-lume hook {harness} {name} || exit 1"
    command = f"command -v git-lume >/dev/null || exit 0; {call}"
    return {"type": "command", "command": command, "timeout": seconds}


def set_hooks(
    settings: Settings,
    harness: str,
    *,
    start: list[Settings],
    reads: str,
    edits: str,
    remind: bool,
    hook: Callable[[str, str, int], Settings] = hook,
) -> None:
    """`reads` and `edits` match the names of the tools that do so to files."""
    at_stop = ["stop", "remind"] if remind else ["stop"]
    ours: dict[str, list[Settings]] = {
        "SessionStart": [{"hooks": start}],
        "SubagentStart": [{"hooks": [hook(harness, "subagent", 30)]}],
        "UserPromptSubmit": [{"hooks": [hook(harness, "prompt", 10)]}],
        "PreToolUse": [
            {"matcher": edits, "hooks": [hook(harness, "edit", 30)]},
            {"matcher": reads, "hooks": [hook(harness, "read", 10)]},
        ],
        "PostCompact": [{"hooks": [hook(harness, "compacted", 60)]}],
        "Stop": [{"hooks": [hook(harness, name, 30) for name in at_stop]}],
        "SessionEnd": [{"hooks": [hook(harness, "end", 3)]}],
    }
    hooks = settings.setdefault("hooks", {})
    # Those that are there already keep their place, by which Codex knows the ones it trusts.
    for event, wanted in ours.items():
        groups = hooks.setdefault(event, [])
        if missing := [group for group in wanted if group not in groups]:
            _drop_ours(groups, harness, keep=wanted)
            groups += missing


def remove_hooks(settings: Settings, harness: str) -> bool:
    """Says whether any was there. If not, nothing else in the file is lume's to remove."""
    had_any = False
    for event, groups in list(settings.get("hooks", {}).items()):
        if _drop_ours(groups, harness):
            set_value(settings, f"hooks.{event}", groups)
            had_any = True
    return had_any


def _drop_ours(groups: list[Settings], harness: str, keep: Sequence[Settings] = ()) -> bool:
    had_any = False
    for group in [group for group in groups if group not in keep]:
        present = group.get("hooks", [])
        others = [one for one in present if not is_lumes_hook(str(one.get("command")), harness)]
        if others != present:
            had_any, group["hooks"] = True, others
            if not others:
                groups.remove(group)
    return had_any


def _are_tables(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)
