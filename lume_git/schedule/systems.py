"""Putting a schedule in place with systemd, cron or launchd, and taking it away."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from lume_git.errors import UsageError
from lume_git.repo.disk import remove_file, write_atomically
from lume_git.repo.failures import set_failures
from lume_git.repo.repository import Repo
from lume_git.schedule import files
from lume_git.schedule.plan import Schedule, config_home
from lume_git.text.encoding import decode, encode
from lume_git.text.markdown import one_line

SystemName = Literal["systemd", "cron", "launchd"]
_RECORD = "schedule.json"
_BOOTSTRAP_PAUSES = (0.1, 0.2, 0.5, 1, 1, 2, 2, 3)  # Seconds.


class System(NamedTuple):
    program: str
    render: Callable[[Repo, Schedule], dict[str, str]]
    # Makes the named schedule exactly these files, or removes it; says if there was one before.
    replace: Callable[[str, Mapping[str, str]], bool]


class _Installed(NamedTuple):
    system: SystemName
    name: str
    top: str


def usual_system(repo: Repo) -> SystemName:
    if before := repo.state.read(_RECORD, _Installed):
        return before.system
    if sys.platform == "darwin":
        return "launchd"
    return "systemd" if os.path.isdir("/run/systemd/system") else "cron"


def has_timers(repo: Repo) -> bool:
    """False in a copy of a clone, which has the original's record but not its timers."""
    record = repo.state.read(_RECORD, _Installed)
    return record is not None and record.name == files.schedule_name(repo)


def remove_recorded(repo: Repo) -> bool:
    """Take away the timers that this clone installed, here or before it moved."""
    record = repo.state.read(_RECORD, _Installed)
    if record is None or not _is_ours(repo, record):
        return False
    was_there = _usable(record.system).replace(record.name, {})
    repo.state.remove(_RECORD)
    set_failures(repo, "job", {})
    return was_there


def _is_ours(repo: Repo, record: _Installed) -> bool:
    """A copied clone must leave its original's timers alone."""
    return record.name == files.schedule_name(repo) or not os.path.isdir(record.top)


def install(repo: Repo, system: SystemName, plan: Schedule) -> None:
    """Safe to repeat; it replaces this clone's earlier schedule, on whichever system."""
    name, before = files.schedule_name(repo), repo.state.read(_RECORD, _Installed)
    _usable(system).replace(name, SYSTEMS[system].render(repo, plan))
    if before and _is_ours(repo, before) and (before.system, before.name) != (system, name):
        _usable(before.system).replace(before.name, {})
    repo.state.save(_RECORD, _Installed(system, name, repo.top))


def remove(repo: Repo, system: SystemName) -> bool:
    """Take this clone's timers away. Says whether there were any."""
    was_there = _usable(system).replace(files.schedule_name(repo), {})
    before = repo.state.read(_RECORD, _Installed)
    if before and before.system == system:
        was_there |= remove_recorded(repo)  # They have another name if the clone has moved.
        repo.state.remove(_RECORD)
        set_failures(repo, "job", {})
    return was_there


def _usable(system: SystemName) -> System:
    program = SYSTEMS[system].program
    if not shutil.which(program):
        raise UsageError(
            f"`{program}` is not on PATH", f"install {system}, or name another --system"
        )
    return SYSTEMS[system]


def _systemd(name: str, units: Mapping[str, str]) -> bool:
    folder = os.path.join(config_home(), "systemd", "user")
    present = os.listdir(folder) if os.path.isdir(folder) else []
    old = sorted(unit for unit in present if unit.startswith(f"{name}-"))
    if not old and not units:
        return False
    _run("systemctl", "--user", "daemon-reload")  # Fails before any change if there is no session.
    if dropped := [unit for unit in old if unit.endswith(".timer") and unit not in units]:
        _run("systemctl", "--user", "disable", "--now", *dropped)
    for unit in old:
        if unit.endswith((".timer", ".service")) and unit not in units:
            remove_file(os.path.join(folder, unit))
    for unit, text in units.items():
        write_atomically(os.path.join(folder, unit), encode(text))
    _run("systemctl", "--user", "daemon-reload")
    if timers := [unit for unit in units if unit.endswith(".timer")]:
        _run("systemctl", "--user", "enable", "--now", *timers)
    return bool(old)


def _cron(name: str, block: Mapping[str, str]) -> bool:
    # Only the message tells a missing table from a failure, after which we would replace the
    # user's own lines. The second wording is BusyBox's.
    table = _run("crontab", "-l", unless="no crontab|can't open .*: no such file")
    others = re.sub(rf"(?ms)^# {name} begins\n.*?^# {name} ends$\n?", "", table)
    gap = "\n" if others and not others.endswith("\n") else ""
    if block or others != table:
        _run("crontab", "-", given=others + gap + block.get("crontab", ""))
    return others != table


def _launchd(name: str, agent: Mapping[str, str]) -> bool:
    path = os.path.expanduser(f"~/Library/LaunchAgents/{name}.plist")
    domain, was_there = f"gui/{os.getuid()}", os.path.exists(path)
    if was_there:
        with suppress(UsageError):  # It may not be loaded.
            _run("launchctl", "bootout", f"{domain}/{name}")
        remove_file(path)
    for text in agent.values():
        write_atomically(path, encode(text), mode=0o644)
        _bootstrap(domain, path)
    return was_there


def _bootstrap(domain: str, path: str) -> None:
    """`bootout` returns before the old job has gone, and until then launchd refuses a new one."""
    for pause in _BOOTSTRAP_PAUSES:
        try:
            _run("launchctl", "bootstrap", domain, path)
            return
        except UsageError:
            time.sleep(pause)
    _run("launchctl", "bootstrap", domain, path)


def _run(*command: str, given: str = "", unless: str | None = None) -> str:
    """Returns the command's output. A failure raises, unless its message matches `unless`."""
    environment = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(command, input=encode(given), capture_output=True, env=environment)
    said = one_line(done.stderr.decode(errors="replace"))[:300]
    if done.returncode and (unless is None or not re.search(unless, said.lower())):
        raise UsageError(
            f"`{' '.join(command[:3])}` failed ({said or done.returncode})",
            "mend that, or name another --system",
        )
    return "" if done.returncode else decode(done.stdout)


SYSTEMS: dict[SystemName, System] = {
    "systemd": System("systemctl", files.systemd_units, _systemd),
    "cron": System("crontab", files.cron_lines, _cron),
    "launchd": System("launchctl", files.launchd_agent, _launchd),
}
