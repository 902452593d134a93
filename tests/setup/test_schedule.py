"""Schedules, with stand-ins for systemctl, crontab and launchctl, so that no timer is real."""

import os
import plistlib
import shlex
import shutil

import pytest
from scratch import Scratch, set_clock

pytestmark = pytest.mark.usefixtures("no_real_timers")


@pytest.fixture
def odd(tmp_path):
    """A repo whose path needs quoting everywhere."""
    repo = Scratch.create(tmp_path / "Wren's 100% $HOME")
    repo.lume("init", "--timezone", "Europe/Berlin")
    return repo


def calendars(repo, *flags):
    files = repo.lume("schedule", "--system", "systemd", "--json", *flags).json["files"]
    lines = "".join(files.values()).splitlines()
    return [line.partition("=")[2] for line in lines if line.startswith("OnCalendar")]


def test_every_timer_names_the_file_of_keys_and_holds_none(repo):
    repo.put("keys", "MODEL_KEY=hunter2\n")
    for system in ("systemd", "cron", "launchd"):
        printed = repo.lume("schedule", "--system", system, "--env-file", "keys").out
        assert str(repo / "keys") in printed and "hunter2" not in printed


def test_the_times_follow_the_repo(repo, home):
    assert calendars(repo) == [
        *("*-*-* 03:00:00 UTC", "Mon *-*-* 03:30:00 UTC", "*-*-01 04:00:00 UTC", "*:0/10")
    ]
    assert calendars(repo, "--sync-only", "--sync-every", "5") == ["*:0/5"]
    repo.set_policy(day_starts="05:00", rungs=["week"])
    assert calendars(repo, "--day-at", "6:15")[:-1] == [
        *("*-*-* 06:15:00 UTC", "Mon *-*-* 05:30:00 UTC")
    ]
    for flags in (("--day-at", "04:00"), ("--week-at", "25:00"), ("--sync-every", "7")):
        repo.lume("schedule", "--install", "--system", "systemd", *flags, status=2)
    assert not (home / "calls").exists() and not (home / ".config/systemd").exists()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_units_and_they_hold_no_key(odd, home):
    odd.git("config", "lume.summariser", "anthropic")
    key = {"ANTHROPIC_API_KEY": "the-" + "private-key"}
    ran = odd.lume("schedule", "--install", "--system", "systemd", env=key)
    units = sorted((home / ".config/systemd/user").iterdir())
    assert len(units) == 8 and ".config/lume/env" in ran.err
    assert "private-key" not in ran.said + "".join(unit.read_text() for unit in units)
    assert "lume-" not in odd.run("systemd-analyze", "verify", *units).said


def test_units_are_replaced_and_removed(repo, home):
    folder = home / ".config/systemd/user"
    repo.lume("schedule", "--install", "--system", "systemd")
    (folder / "mine.timer").write_text("")
    repo.lume("schedule", "--install", "--sync-only")
    assert len(list(folder.glob("lume-*"))) == len(list(folder.glob("lume-*-sync.*"))) == 2
    assert "--user disable --now lume-repo-" in (home / "calls").read_text()
    repo.lume("schedule", "--install", "--system", "cron")
    assert [unit.name for unit in folder.iterdir()] == ["mine.timer"]


def test_the_cron_line_works_and_other_lines_stay(odd, home):
    odd.lume("schedule", "--install", "--system", "cron")
    (home / "table").write_text("@daily mine\n" + (home / "table").read_text())
    odd.lume("schedule", "--install", "--day-at", "05:00")
    [line] = [row for row in (home / "table").read_text().splitlines() if row.startswith("*/10")]
    assert "%" not in line.replace("\\%", "")
    set_clock("2026-04-12T03:00")
    command = line.split(maxsplit=5)[5]  # BusyBox's cron runs it as it is, and others unescape it.
    assert shlex.split(command) == shlex.split(command.replace("\\%", "%"))
    Scratch(home).run("sh", "-c", command)
    assert "Quiet day." in odd.read("memory/weekly-journals/2026-04-06.md")
    odd.lume("schedule", "--remove")
    assert (home / "table").read_text() == "@daily mine\n"


def test_timers_are_removed_after_a_move_but_not_by_a_copy(repo, home, tmp_path):
    repo.lume("schedule", "--install", "--system", "cron")
    copy = Scratch(shutil.copytree(repo.path, tmp_path / "copy"))
    assert not copy.lume("schedule", "--remove", "--json").json["removed"]
    assert str(repo.path) in (home / "table").read_text()
    moved = Scratch(repo.path.rename(tmp_path / "moved"))
    assert moved.lume("schedule", "--remove", "--json").json["removed"]
    assert (home / "table").read_text() == ""


def test_a_long_path_is_shortened_for_cron(repo, home):
    (long := home / ("a" * 250) / ("b" * 250)).mkdir(parents=True)
    line = repo.lume(
        "schedule", "--system", "cron", env={"PATH": f"{long}:{os.environ['PATH']}"}
    ).out
    assert str(long) not in line and os.path.dirname(shutil.which("git")) in line


def test_a_crontab_that_cannot_be_read_is_not_replaced(repo, home):
    (home / "bin/crontab").write_text('#!/bin/sh\necho "$1" >>"$HOME/calls"; exit 1\n')
    repo.lume("schedule", "--install", "--system", "cron", status=2)
    assert (home / "calls").read_text() == "-l\n"


def test_busybox_with_no_table_gets_one_that_knows_the_ssh_agent(repo, home):
    crontab = home / "bin/crontab"
    busybox = "crontab: can't open 'you': No such file or directory"
    crontab.write_text(crontab.read_text().replace("no crontab for you", busybox))
    repo.lume("schedule", "--install", "--system", "cron", env={"SSH_AUTH_SOCK": "/run/agent"})
    assert "SSH_AUTH_SOCK=/run/agent " in (home / "table").read_text()


def test_the_launchd_agent_works_and_is_removed(odd, home):
    odd.lume("schedule", "--install", "--system", "launchd")
    [file] = (home / "Library/LaunchAgents").iterdir()
    set_clock("2026-04-12T03:00")
    ran = Scratch(home).run(*plistlib.loads(file.read_bytes())["ProgramArguments"])
    assert "Closed 2026-04-11" in ran.out
    odd.lume("schedule", "--remove")
    calls = [line.split()[0] for line in (home / "calls").read_text().splitlines()]
    assert calls == ["bootstrap", "bootout"] and not file.exists()


def test_launchd_is_asked_again_while_the_old_job_is_still_going(repo, home):
    Scratch(home).script(
        "bin/launchctl",
        'case $1 in bootout) rm "$HOME/loaded"; touch "$HOME/going" ;;\n'
        'bootstrap) if rm "$HOME/going"; then exit 5; fi; touch "$HOME/loaded" ;; esac',
    )
    for minutes in (10, 5):
        repo.lume("schedule", "--install", "--system", "launchd", "--sync-every", minutes)
        assert (home / "loaded").exists()
