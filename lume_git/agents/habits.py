"""The few lines that teach an agent to use its memory."""

from lume_git.shipped import shipped

# A harness is told to run these without asking.
EVERYDAY_COMMANDS = ("write", "search", "show", "log", "boot", "fact add", "fact list", "propose")


def habits(now: str | None, lume: str = "git lume") -> str:
    """`now` says where the work in hand is kept; a subagent leaves that to its parent.

    `lume` is the command that finds the memory.
    """
    lines = shipped("prompts/agent-habits.md").splitlines(keepends=True)
    return "".join(line for line in lines if now or "{now}" not in line).format(lume=lume, now=now)


def lesson(now: str, lume: str = "git lume") -> str:
    """The habits, and what hooks would otherwise do for the agent."""
    return shipped("prompts/agent-lesson.md").format(lume=lume, habits=habits(now, lume).strip())
