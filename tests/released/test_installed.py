"""The hooks, agent settings and timers that release 0.1.0 installed, run against today's code."""

import json
import plistlib
import re
import shlex
import sys
from pathlib import Path

import pytest
from scratch import DAY, Scratch, set_clock
from snapshots import run_once

pytestmark = pytest.mark.long
INSTALLED = Path(__file__).parents[1] / "fixtures/release-0.1.0/installed.json"
OVERWRITE = "## 14:05 — Other\n\nNew.\n"


def installed(group, repo):
    """The files of one set-up, with this test's paths in place of the recorded ones."""
    files = json.loads(INSTALLED.read_text())[group]
    places = {"@PYTHON@": sys.executable, "@TOP@": str(repo.path), "@HOME@": str(Path.home())}
    return {name: re.sub("@[A-Z]+@", lambda m: places[m[0]], text) for name, text in files.items()}


def install(group, repo):
    for name, text in installed(group, repo).items():
        repo.put(name, text)
        (repo / name).chmod(0o755)


@pytest.fixture
@run_once
def old(repo, tmp_path):
    """A clone that today's `init` has never seen, and its remote."""
    repo.write("First", "The original words.")
    repo.git("clone", "-q", "--bare", ".", tmp_path / "server.git")
    return Scratch(tmp_path / "server.git").clone(tmp_path / "old")


def shard(repo):
    return repo.lume("show", "today", "--json").json["entries"][0]["path"]


def test_the_shims_and_the_merge_driver(old, repo):
    install("hooks", old)
    path = shard(old)
    assert "append-only" in old.commit({path: OVERWRITE}, status=1).said
    assert "append-only" in old.commit(verify=False, status=128).said  # By --guard-refs.
    old.lume("restore")
    repo.write("Theirs")
    old.write("Ours")
    old.git("pull", "-q", "--no-rebase", "--no-edit", repo.path, "main")
    old.git("push", "-q")
    assert old.titles() == ["First", "Other", "Ours", "Theirs"]
    old.lume("doctor")
    (old / ".git/hooks/reference-transaction").unlink()
    assert "guards the branch" in old.lume("doctor", status=1).out
    old.commit({path: None}, verify=False)
    assert "append-only" in old.git("push", status=1).said


@pytest.mark.parametrize("then", ["uninstall", "init", "husky"])
def test_the_shims_in_front_of_a_hooks_path(old, then):
    install("hooks path", old)
    old.script(".husky/pre-commit", "echo ran >>.git/ran")
    assert old.write("Second")["committed"] and old.read(".git/ran") == "ran\n"
    if then == "husky":
        old.git("config", "core.hooksPath", ".husky")
    else:
        old.lume(then)
    assert old.git("config", "--local", "core.hooksPath").out == ".husky\n"
    old.commit({shard(old): OVERWRITE}, status=0 if then == "uninstall" else 1)
    assert old.read(".git/ran") == "ran\n" * 2


def test_the_hook_of_a_bare_remote(old, tmp_path):
    install("server", Scratch(tmp_path / "server.git"))
    old.write("Second")
    old.git("push", "-q")
    old.commit({shard(old): None})
    assert "append-only" in old.git("push", status=1).said


def test_claude_codes_settings(old):
    install("claude", old)
    hooks = json.loads(old.read(".claude/settings.local.json"))["hooks"]

    def fire(name, **fields):
        event = json.dumps({"session_id": "s", "cwd": str(old.path), **fields})
        commands = (hook["command"] for group in hooks[name] for hook in group["hooks"])
        return "".join(old.run("sh", "-c", command, stdin=event).out for command in commands)

    assert "The original words." in fire("SessionStart", source="startup")
    edit = {"file_path": shard(old), "content": OVERWRITE}
    assert '"deny"' in fire("PreToolUse", tool_input=edit)
    assert fire("UserPromptSubmit") + fire("Stop") == ""
    assert fire("PostCompact", compact_summary="We were mending the pool.") == ""
    assert "mending the pool" in old.conversations()
    old.lume("connect", "claude-code", "--remove")
    assert not (old / ".claude/settings.local.json").exists()


@pytest.mark.parametrize("system", ["systemd", "cron", "launchd"])
def test_the_timers(old, system):
    set_clock("2026-04-13T12:00")
    for name, text in installed(system, old).items():
        if name == "crontab":
            old.run("sh", "-c", re.search(r"(?m)^\*/10 \* \* \* \* (.*)", text)[1])
        elif name.endswith(".plist"):
            old.run(*plistlib.loads(text.encode())["ProgramArguments"])
        elif name.endswith(".service"):
            old.run(*shlex.split(re.search("ExecStart=(.*)", text)[1]))
    published = old.committed_text("origin/main")
    assert "## Week of 2026-04-06" in published and (old / DAY).exists()
