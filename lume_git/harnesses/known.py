"""How harnesses mark their agents' shells. Those that also have hooks are in `served.py`."""

import os
from typing import NamedTuple


class ShellSigns(NamedTuple):
    session: tuple[str, ...] = ()  # The variables that hold the session's id, the best first.
    others: tuple[str, ...] = ()


SIGNS = {
    "claude-code": ShellSigns(("CLAUDE_CODE_SESSION_ID",), ("CLAUDECODE",)),
    # A subagent has a thread of its own, and its parent's session.
    "codex": ShellSigns(("CODEX_SESSION_ID", "CODEX_THREAD_ID"), ("CODEX_SANDBOX",)),
    "openclaw": ShellSigns(others=("OPENCLAW_SHELL",)),  # lume's plugin sets `LUME_SESSION`.
    "cursor": ShellSigns(("CURSOR_CONVERSATION_ID",), ("CURSOR_AGENT",)),
    "gemini": ShellSigns(("GEMINI_SESSION_ID",), ("GEMINI_CLI",)),
    "opencode": ShellSigns(others=("OPENCODE",)),
    "any": ShellSigns(others=("AI_AGENT",)),
}


def harness_session() -> str | None:
    """The id of the agent's session that this process runs in, if its harness gives one."""
    ids = (os.environ.get(name) for signs in SIGNS.values() for name in signs.session)
    return next(filter(None, ids), None)


def current_harness() -> str | None:
    """The name of the harness whose shell this process runs in."""
    for name, signs in SIGNS.items():
        if any(map(os.environ.get, (*signs.session, *signs.others))):
            return name
    return None


def is_agent() -> bool:
    """Whether this process is an agent's, or a model's, as far as its variables tell."""
    marks = map(os.environ.get, ("LUME_SESSION", "LUME_IN_MODEL"))
    return current_harness() is not None or any(marks)
