"""A memory, its local state, and the hooks and timers, all as release 0.2.0 left them."""

import json
import plistlib
import re
import shlex
import sys
from pathlib import Path

import pytest
from scratch import Scratch, set_clock
from snapshots import run_once

pytestmark = pytest.mark.long
FIXTURES = Path(__file__).parents[1] / "fixtures"


def installed(group, repo):
    """The files of one set-up, with this test's paths in place of the recorded ones."""
    files = json.loads((FIXTURES / "release-0.2.0/installed.json").read_text())[group]
    places = {
        "@PYTHON@": sys.executable,
        "@BIN@": str(Path(sys.executable).parent),
        "@TOP@": str(repo.path),
        "@BESIDE@": str(repo.path.parent),
        "@HOME@": str(Path.home()),
    }
    return {name: re.sub("@[A-Z]+@", lambda m: places[m[0]], text) for name, text in files.items()}


@pytest.fixture
@run_once
def old(plain, tmp_path):
    """A clone that today's `init` has never seen. Its remote is `hub.git`, beside it."""
    plain.git("fast-import", stdin=(FIXTURES / "format-1-by-0.2.0.fast-export").read_text("utf-8"))
    plain.git("reset", "--hard")
    plain.git("clone", "-q", "--bare", ".", tmp_path / "hub.git")
    for name, text in (installed("hooks", plain) | installed("state", plain)).items():
        plain.put(name, text)
        (plain / name).chmod(0o755)
    plain.git("fetch", "-q")
    set_clock("2026-07-06T13:00")
    return plain


def test_entries_and_their_corrections_open(old):
    entries = {e["title"]: e for e in old.lume("show", "2026-06-29", "--json").json["entries"]}
    assert entries.keys() == {
        *("Queue", "Tasks", "Queue again", "Port", "Office", "Tea", "Coffee", "Customer"),
        *("Redacted", "Typo", "Keys"),
    }
    assert (entries["Queue"]["project"], entries["Queue"]["author"]) == ("shop", "Test")
    assert entries["Queue again"]["corrects"] == [entries["Queue"]["id"]]
    assert entries["Office"]["corrects"] == ["MEMORY.md"]
    assert "It read every order twice." in old.lume("show", "2026-06-30").out
    boot = old.lume("boot", "--project", "shop").out
    for words in ("moves to Postgres", "8443", "Porto", "green tea", "Renew the certificate"):
        assert words in boot
    assert "Moving the queue." in boot


def test_facts_and_proposals_open(old):
    facts = old.lume("fact", "list", "--json").json["facts"]
    assert [(f["text"], f["project"], f["until"]) for f in facts] == [
        ("The shop is closed.", "shop", "2027-01-03")
    ]
    proposals = old.lume("review", "--all").out
    assert re.search("green tea.*approved", proposals) and "grind coffee" in proposals


def test_no_summary_is_stale(old):
    for period in ("2026-06-29", "2026-06-30", "2026-W27", "2026-06", "2026-Q2"):
        assert old.lume("show", period, "--json").json["summary"]["stale"] is False


def test_what_was_let_go_stays_gone_and_what_waited_arrives(old):
    old.lume("verify")
    old.lume("restore", "--history")
    old.lume("sync")
    published = old.committed_text("origin/main")
    for gone in ("Quillfeather", "usual band", "A line to let go", "hunter2x9"):
        assert gone not in published
    assert published.count("Written on a feature branch.") == 1
    assert published.count("Typed on a feature branch.") == 1


def test_the_hooks_still_guard(old):
    assert "append-only" in old.commit({"memory/2026-06-30.md": "Gone.\n"}, status=1).said


def test_claude_codes_settings_still_wake_a_session(old):
    settings = installed("agents", old)[".claude/settings.json"]
    Scratch(Path.home()).put(".claude/settings.json", settings)
    event = json.dumps({"session_id": "s", "cwd": str(old.path), "source": "startup"})
    groups = json.loads(settings)["hooks"]["SessionStart"]
    commands = [hook["command"] for group in groups for hook in group["hooks"]]
    assert "green tea" in "".join(old.run("sh", "-c", one, stdin=event).out for one in commands)


def test_the_upgrade_steps_renew_the_hooks_and_keep_the_connections(old):
    home = Scratch(Path.home())
    for name, text in installed("agents", old).items():
        home.put(name, text)
    old.git("config", "--global", "lume.repo", old.path)
    assert "lacks the hooks that brief subagents" in old.lume("doctor", status=None).out
    old.lume("init")
    assert old.lume("status").out.count("with capture") == 2
    for agent in ("claude-code", "codex"):
        old.lume("connect", agent, "--user", "--capture")
    old.lume("sync")
    old.lume("close")
    assert "lacks the hooks" not in old.lume("doctor").out
    assert len(old.lume("status", "--json").json["connected"]) == 2
    hooks = json.loads(home.read(".claude/settings.json"))["hooks"]
    assert "SubagentStart" in hooks and len(hooks["SessionStart"]) == 1
    assert "green tea" in old.wake()
    assert "append-only" in old.commit({"memory/2026-06-30.md": "Gone.\n"}, status=1).said


@pytest.mark.parametrize("system", ["systemd", "cron", "launchd"])
def test_the_timers_still_close_and_sync(old, system):
    set_clock("2026-07-07T12:00")
    old.git("config", "lume.summariser", "command")
    old.git("config", "lume.command", "echo '<summary>A branch was begun.</summary>'")
    for name, text in installed(system, old).items():
        if name == "crontab":
            old.run("sh", "-c", re.search(r"(?m)^\*/10 \* \* \* \* (.*)", text)[1])
        elif name.endswith(".plist"):
            old.run(*plistlib.loads(text.encode())["ProgramArguments"])
        elif name.endswith(".service"):
            old.run(*shlex.split(re.search("ExecStart=(.*)", text)[1]))
    assert "Written on a feature branch." in old.committed_text("origin/main")
    old.git("cat-file", "-e", "origin/main:memory/digests/2026-07-06.md")
