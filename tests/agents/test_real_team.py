"""Two weeks of a team of three, with the real Claude Code and no timer.

Ana and Ben each have a home folder and a personal memory. Cat's agent works in a new clone each
time, with only the committed settings and no name.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from model_server import CLAUDE, Answer, ModelServer
from scratch import Scratch, eventually, set_clock

pytestmark = pytest.mark.agents

MONDAY = datetime(2026, 4, 6, 9, tzinfo=UTC)
WORKDAYS = {0: "Ana Cat", 1: "Ben", 3: "Cat Ana", 4: "Ben", 7: "Ben Cat", 9: "Ana", 11: "Cat Ben"}
PERSONAL = {"Ana": "marzipan", "Ben": "accordion"}


def run(command):
    return Answer(tool=("Bash", {"command": command}))


def keep_now(text):
    def answer(request):
        file = re.search(r"Keep (\S+) current", request.text)[1]
        return Answer(tool=("Write", {"file_path": file, "content": text}))

    def read(request):
        return Answer(tool=("Read", {"file_path": answer(request).tool[1]["file_path"]}))

    return read, answer


def session(clone, prompt, *script):
    """Gives what the agent woke with. No tool is allowed that lume's settings do not allow."""
    path = [os.path.dirname(sys.executable), os.path.dirname(shutil.which("git")), os.defpath]
    kept = {name: os.environ[name] for name in ("HOME", "LUME_NOW", "GIT_CONFIG_NOSYSTEM")}
    with ModelServer(*script, "Done.") as server:
        env = {**server.environment(), **kept, "PATH": os.pathsep.join(path), "SHELL": "/bin/bash"}
        done = subprocess.run(
            [CLAUDE, "-p", prompt, "--output-format", "json", "--permission-mode", "dontAsk"],
            cwd=clone.path,
            env={**env, "TMPDIR": os.environ["HOME"]},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    result = json.loads(done.stdout)
    assert not result["is_error"] and result["permission_denials"] == [], result
    return server.requests[0].text


def wait_for_background(folder):
    """Until no process that a hook has left behind stands in `folder`."""

    def is_there(process):
        try:
            return (process / "cwd").resolve().is_relative_to(folder)
        except OSError:
            return False

    eventually(lambda: not any(map(is_there, Path("/proc").glob("[0-9]*"))))


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for processes in /proc")
def test_two_weeks(plain, tmp_path, monkeypatch):
    forge = Scratch.create(tmp_path / "forge.git", "--bare")
    plain.commit({"app.py": "one\n"})
    plain.git("push", "-q", forge.path, "main")
    set_clock(MONDAY.isoformat())

    def become(name):
        home = Scratch(tmp_path / name)
        user = f"name = {name}\nemail = {name}@example.com" if name in PERSONAL else ""
        if not home.path.exists():
            home.put(".gitconfig", f"[user]\nuseConfigOnly = true\n{user}\n")
            # Claude Code runs a repo's hooks anyway, but takes its allow rules only on trust.
            trusted = {str(forge.clone(home / "shop").path): {"hasTrustDialogAccepted": True}}
            home.put(".claude.json", json.dumps({"projects": trusted}))
        monkeypatch.setenv("HOME", str(home.path))
        return Scratch(home / "shop")

    ana = become("Ana")
    ana.git("lume", "connect", "claude-code", "--user", "--capture")
    ana.git("lume", "init")
    ana.git("lume", "connect", "claude-code", "--team")
    ana.git("lume", "sync")
    ana.commit(message="Share the agent's settings")
    ana.git("push", "-q")
    become("Ben").git("lume", "connect", "claude-code", "--user", "--capture")

    titles = []
    for day, names in WORKDAYS.items():
        for hour, name in enumerate(names.split()):
            set_clock((MONDAY + timedelta(days=day, hours=hour)).isoformat())
            clone, title = become(name), f"{name} on day {day}"
            script = [run(f"git lume write '{title}' -m 'The pool leaks.'")]
            script += keep_now(f"{name} mends pool {day}.\n")
            if word := PERSONAL.get(name):
                script.append(run(f"git lume write Mine -m 'More {word}, day {day}.' --private"))
                script.append(run(f"git lume fact add 'I like {word}.' --project ''"))

            woke = session(clone, f"Mend the pool. {word or ''}", *script)

            assert woke.count("How to use this memory") == 1
            assert not titles or titles[-1] in woke
            liked = [one for one in PERSONAL.values() if f"I like {one}." in woke]
            has_worked = any(earlier.startswith(name) for earlier in titles)
            assert liked == ([word] if word and has_worked else [])
            titles.append(title)
            if name == "Cat":  # The entry is safe already, whatever the background still does.
                assert title in forge.committed_text(forge.refs()["lume/memory"])
            wait_for_background(tmp_path / name)
            if name == "Cat":
                shutil.rmtree(tmp_path / name)

    set_clock((MONDAY + timedelta(days=14)).isoformat())
    for name in ("Ana", "Ben", "Cat"):
        clone = become(name)
        woke = session(clone, "Good morning.")
        wait_for_background(tmp_path / name)
        entries = clone.lume("log", "--json").json["entries"]
        assert sorted(one["title"] for one in entries if one["memory"] != "personal") == sorted(
            titles
        )
        journals = clone.git("grep", "-h", "^## ", "lume/memory", "--", "memory/daily-journals").out
        assert [journals.count(f"— {title}\n") for title in titles] == [1] * len(titles)
        status = clone.lume("status", "--json").json
        assert status["due"] == status["warnings"] == []
        assert name == "Cat" or status["personal"]["due"] == []
        for week in ("2026-W15", "2026-W16"):
            assert clone.lume("show", week, "--json").json["summary"]
        assert "Ana mends pool 9." in woke and "Ben mends pool 11." in woke
    published = forge.git("cat-file", "--batch-all-objects", "--batch").out
    assert "The pool leaks." in published
    assert [word for word in PERSONAL.values() if word in published] == []
    for name, word in PERSONAL.items():
        assert word in Scratch(tmp_path / name / "memory").committed_text()
