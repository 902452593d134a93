"""A plan as systemd units, cron lines or a launchd agent. None of them ever holds a key.

systemd knows time zones and missed runs, so each job has its own timer. Most crons and launchd know
neither, so they start one `tick`, which looks at the repo's clock and runs what is due.
"""

import os
import plistlib
import re
import shlex
import shutil
from typing import Literal

from lume_git.errors import UsageError
from lume_git.repo.repository import Repo
from lume_git.schedule.plan import Job, Schedule, describe
from lume_git.setup.launch import lume_command
from lume_git.text.encoding import digest

_DATES = {"day": "*-*-*", "week": "Mon *-*-*", "month": "*-*-01"}
_LONGEST_CRON_LINE = 990


def schedule_name(repo: Repo) -> str:
    """A name for the clone's timers, distinct so that one user can schedule several clones."""
    slug = re.sub(r"[^a-z0-9]+", "-", os.path.basename(repo.top).lower())[:24].strip("-")
    return f"lume-{slug or 'memory'}-{digest(repo.top)[:8]}"


def systemd_units(repo: Repo, plan: Schedule) -> dict[str, str]:
    zone = repo.config.timezone
    calendars: dict[Job, str] = {
        job: f"{_DATES[job]} {at:%H:%M}:00 {zone}" for job, at in plan.times.items()
    }
    calendars["sync"] = "hourly" if plan.sync_minutes == 60 else f"*:0/{plan.sync_minutes}"
    units = {}
    for job, calendar in calendars.items():
        name = f"{schedule_name(repo)}-{job}"
        head = f"[Unit]\nDescription=lume's {job} job for {_unit_word(repo.top)}\n\n"
        command = " ".join(map(_unit_word, _command(repo, plan, job))).replace("$", "$$")
        units[f"{name}.service"] = (
            f"{head}[Service]\nType=oneshot\nEnvironment={_unit_word(f'PATH={_path()}')}\n"
            f"ExecStart={command}\nNice=10\n"
        )
        units[f"{name}.timer"] = (
            f"{head}[Timer]\nOnCalendar={calendar}\nPersistent=true\n\n"
            "[Install]\nWantedBy=timers.target\n"
        )
    return units


def cron_lines(repo: Repo, plan: Schedule) -> dict[str, str]:
    name = schedule_name(repo)
    path = _path() if len(_path()) < _LONGEST_CRON_LINE // 2 else _short_path()
    settings = [f"PATH={_cron_word(path)}"]
    if (agent := os.environ.get("SSH_AUTH_SOCK")) and agent.isprintable():  # Cron gives none.
        settings.append(f"SSH_AUTH_SOCK={_cron_word(agent)}")
    command = " ".join([*settings, *map(_cron_word, _tick(repo, plan))])
    minutes = "0" if plan.sync_minutes == 60 else f"*/{plan.sync_minutes}"
    line = f"{minutes} * * * * {command} >/dev/null 2>&1"
    if len(line.encode()) > _LONGEST_CRON_LINE:
        raise UsageError(
            "the cron line would be too long", "use another --system, or shorter paths"
        )
    comments = [f"# {words}" for words in describe(repo, plan)]
    return {"crontab": "\n".join([f"# {name} begins", *comments, line, f"# {name} ends", ""])}


def launchd_agent(repo: Repo, plan: Schedule) -> dict[str, str]:
    agent = {
        "Label": schedule_name(repo),
        "ProgramArguments": _tick(repo, plan),
        "EnvironmentVariables": {"PATH": _path()},
        "StartInterval": plan.sync_minutes * 60,
        "RunAtLoad": True,
        "ProcessType": "Background",
    }
    return {f"{schedule_name(repo)}.plist": plistlib.dumps(agent, sort_keys=False).decode()}


def _command(repo: Repo, plan: Schedule, job: Job | Literal["tick"]) -> list[str]:
    words = lume_command("-C", repo.top, "schedule", "--run", job, "--env-file", plan.env_file)
    if plan.memory_only:
        words.append("--memory-only")
    if plan.everything:
        words.append("--all")
    if not all(word.isprintable() for word in words):
        raise UsageError("a timer cannot name a path with control characters", "rename the folder")
    return words


def _tick(repo: Repo, plan: Schedule) -> list[str]:
    times = [word for job, at in plan.times.items() for word in (f"--{job}-at", f"{at:%H:%M}")]
    return _command(repo, plan, "tick") + (times or ["--sync-only"])


def _path() -> str:
    """Today's PATH, since a timer's own lacks the folders where git and `claude` often are."""
    folders = dict.fromkeys(os.environ.get("PATH", os.defpath).split(os.pathsep))
    usable = (one for one in folders if one.isprintable() and os.path.isabs(one))
    return os.pathsep.join(filter(os.path.isdir, usable))


def _short_path() -> str:
    names = ("claude", "codex", "openclaw", "node", "git")
    programs = filter(None, (shutil.which(name, path=_path()) for name in names))
    folders = [*map(os.path.dirname, programs), "/usr/local/bin", "/usr/bin", "/bin"]
    return os.pathsep.join(dict.fromkeys(folders))


def _cron_word(word: str) -> str:
    """Most crons need a `%` escaped, and drop the backslash. BusyBox's leaves that to the shell,
    so it must stand outside the quotes."""
    return r"\%".join(map(shlex.quote, word.split("%")))


def _unit_word(word: str) -> str:
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w/.:=+@-]+", word, re.ASCII):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
