"""`git-lume hook HARNESS EVENT`: what a harness calls. It never fails with a status that would
block the agent: a refusal is an answer, and a fault is a message for the user."""

import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from lume_git.agents.hooks.event import Event, read_event
from lume_git.agents.hooks.joining import is_spare, join
from lume_git.agents.hooks.opened_files import briefings, files_read
from lume_git.agents.hooks.tool_use import denial, edits_of
from lume_git.cli.report import Report
from lume_git.errors import UsageError, as_lume_error

# A fault that stops every hook is told once, at the start, and not again at each prompt.
_TOLD_AT_START = ("start", "start 1")


def run_agent_hook(harness: str, args: Sequence[str]) -> Report:
    name, payload, event = " ".join(args), sys.stdin.buffer.read(), None
    if os.environ.get("LUME_IN_MODEL") or is_spare():
        return Report(None)
    try:
        if harness == "claude-code" and name.startswith("start"):
            join()
        # Importing every harness is too slow before each tool.
        module = import_module(f"lume_git.harnesses.{harness.replace('-', '_')}")
        event = read_event(module.HARNESS, payload)
        return Report(None, _answer(name, event) if event else "")
    except Exception as error:
        why, is_start = str(as_lume_error(error)), name.startswith("start")
        if name in _TOLD_AT_START or (event and not is_start):
            what = "no memory was loaded" if is_start else f"its {name} hook failed"
            return Report(None, json.dumps({"systemMessage": f"lume: {what}: {why}"}))
        return Report(None, notices=[why])


def _answer(name: str, event: Event) -> str:
    parts = {f"start {part}": part for part in range(1, event.harness.parts + 1)}
    if name == "start" or name in parts:
        # Too slow for the hook that runs at each prompt.
        from lume_git.agents.hooks.waking import wake, wake_in_parts

        if name in parts:
            return wake_in_parts(event, parts[name])
        return _specific("SessionStart", additionalContext=wake(event))
    for each in event.for_each:
        each.repo.is_hurried = name in ("read", "edit")
    if name == "read":
        return _about(event, files_read(event))
    if name == "subagent":
        # Too slow for the hook that runs at each prompt.
        from lume_git.agents.hooks.waking import wake_subagent

        return _specific("SubagentStart", additionalContext=wake_subagent(event))
    if name == "end":
        # Too slow for the hook that runs at each prompt.
        from lume_git.agents.hooks.background import start_lume

        for each in event.for_each:
            start_lume(each.repo, "hook", "after-session", event.session)
        return ""
    event.note_work()
    if name == "prompt":
        return ""
    if name != "edit":
        return _record(name, event)
    if reason := next(filter(None, map(denial, event.for_each)), None):
        return _specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)
    return _about(event, [edit.path for edit in edits_of(event)])


def _about(event: Event, files: list[str]) -> str:
    """The briefings on `files`. It decides nothing, so the harness's permissions still apply."""
    text = briefings(event, files) if files else ""
    return text and _specific("PreToolUse", additionalContext=text)


def _record(name: str, event: Event) -> str:
    # Too slow for the hook that runs at each prompt.
    from lume_git.actions.sending import send_after_turn
    from lume_git.agents.hooks import recording

    if name == "compacted":
        if own := event.for_capture:
            recording.save_checkpoint(own)
    elif name == "stop":
        for each in event.for_each:
            recording.end_turn(each)
        if warnings := send_after_turn(event.repo):
            return json.dumps({"decision": "block", "reason": f"lume: {warnings[0]}"})
    elif name == "flush":
        return json.dumps({"content": recording.flushed(event)})
    elif name == "remind":
        if reason := recording.reminder(event):
            return json.dumps({"decision": "block", "reason": reason})
    else:
        fix = f"run `git lume connect {event.harness.name}` to renew them"
        raise UsageError("there is no such hook", fix)
    return ""


def _specific(event_name: str, **fields: str) -> str:
    """Claude Code's form of an answer, which Codex and lume's plugin for OpenClaw share."""
    return json.dumps({"hookSpecificOutput": {"hookEventName": event_name, **fields}})
