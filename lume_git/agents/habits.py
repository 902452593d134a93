"""The few lines that teach an agent to use its memory."""

from lume_git.shipped import shipped

# A harness is told to run these without asking.
EVERYDAY_COMMANDS = ("write", "search", "show", "log", "boot", "fact add", "fact list", "propose")


def habits(now: str | None, lume: str, *, in_team: bool) -> str:
    """`now` says where the work in hand is kept; a subagent leaves that to its parent.

    `lume` is the command that finds the memory.
    """
    lines = shipped("prompts/agent-habits.md").splitlines(keepends=True)
    lines = [line for line in lines if now or "{now}" not in line]
    lines = [line for line in lines if in_team or "{team}" not in line]
    return "".join(lines).format(lume=lume, now=now, team="")


def lesson(now: str, lume: str = "git lume", *, in_team: bool = False) -> str:
    """The habits, and what hooks would otherwise do for the agent."""
    taught = habits(now, lume, in_team=in_team).strip()
    return shipped("prompts/agent-lesson.md").format(lume=lume, habits=taught)
