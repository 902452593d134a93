"""The README's set-ups, left to their timers and agents, send no private text anywhere."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from model_server import ModelServer
from scratch import Scratch, set_clock

pytestmark = pytest.mark.long
README = (Path(__file__).parents[2] / "README.md").read_text()
_, PERSONAL, TEAM, OPENCLAW, *_ = re.findall(r"(?ms)^```sh\n(.*?)^```", README)
MARK = "zq-private"


@pytest.fixture
def server(monkeypatch):
    """The shell holds a key for it from the start, and no agent is installed."""
    with ModelServer() as server:
        for name, value in (server.environment() | {"PATH": os.environ["PATH"]}).items():
            monkeypatch.setenv(name, value)
        yield server


def published_code(path, tmp_path, files):
    forge = Scratch.create(tmp_path / "forge.git", "--bare")
    code = Scratch.create(path)
    code.commit(files)
    code.git("remote", "add", "origin", forge.path)
    code.git("push", "-qu", "origin", "main")
    return code


def personal(home, tmp_path):
    """Like the other set-ups, it gives the memory's folder, the agent's, and the agent's name."""
    code = published_code(home / "shop", tmp_path, {"app.py": "pass\n"})
    Scratch(home).put(".claude/projects/shop/empty.jsonl", "")
    Scratch(home).run("sh", "-ec", PERSONAL)
    memory = Scratch(home / "memory")
    memory.lume("init", "--remote", Scratch.create(tmp_path / "backup.git", "--bare").path)
    return memory, code, "claude-code"


def team(home, tmp_path):
    code = published_code(home / "shop", tmp_path, {"app.py": "pass\n"})
    code.run("sh", "-ec", TEAM)
    return code, code, "claude-code"


def openclaw(home, tmp_path):
    files = {"AGENTS.md": "Be brief.\n", "memory/2026-04-10.md": "- Chose Postgres.\n"}
    workspace = published_code(home / ".openclaw/workspace", tmp_path, files)
    Scratch(home).run("sh", "-ec", OPENCLAW)
    return workspace, workspace, "openclaw"


def run_a_session(folder, harness, session, transcript):
    said = f"Tidy up. <private>{MARK}-in-a-prompt</private> The word is {MARK}-in-a-string."
    transcript(session, ("2026-04-11T15:00", "user", said), cwd=folder.path)
    event = {"session_id": session, "cwd": str(folder.path), "source": "startup", "prompt": said}
    hooks = {"claude-code": ("start 1", "prompt", "stop", "end"), "openclaw": ("start", "stop")}
    for hook in hooks[harness]:
        folder.lume("hook", harness, *hook.split(), stdin=json.dumps(event))
    folder.lume("hook", "after-session", session)  # What the end has started, in the foreground.


def run_the_timers(home):
    """The cron line's command, in this process: a new one takes seconds to import a model's SDK."""
    table = Scratch(home).read("table")
    [arguments] = re.findall(r"(?m)^\*/10 \* \* \* \* .* -m lume_git (.*) >/dev/null", table)
    Scratch(home).lume(*shlex.split(arguments), status=None)


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize("set_up", [personal, team, openclaw])
def test_no_private_text_reaches_a_remote_or_a_model(
    home, tmp_path, server, no_real_timers, transcript, set_up, has_model
):
    memory, project, harness = set_up(home, tmp_path)
    memory.lume("schedule", "--install", "--system", "cron")
    if has_model:
        memory.lume("init", "--summariser", "anthropic")
    memory.write("Queue", "We keep Postgres for the queue.")
    memory.write(f"Door {MARK}-in-a-string", f"The door's word is {MARK}-in-a-string.")
    whole = memory.write(f"{MARK}-in-a-title", f"All of this, {MARK}-in-an-entry, must go.")
    memory.lume("redact", "--text", f"{MARK}-in-a-string")
    memory.lume("redact", whole["id"])
    for folder in (memory, project):
        folder.put("draft.md", f"{MARK}-in-an-untracked-file\n")
    run_the_timers(home)

    project.put("skill.py", f"# {MARK}-in-code\n")
    project.git("add", "skill.py")
    project.git("commit", "-qm", f"Unfinished, {MARK}-in-a-subject")
    run_a_session(project, harness, "silent", transcript)
    for now in ("2026-04-12T04:00", "2026-04-13T04:00", "2026-05-01T05:00"):
        set_clock(now)
        run_the_timers(home)

    remotes = [Scratch(path) for path in tmp_path.glob("*.git")]
    objects = ("cat-file", "--batch-all-objects", "--batch")
    published = "".join(remote.git(*objects).out for remote in remotes)
    asked = "".join(request.text for request in server.requests)
    assert re.findall(rf"{MARK}\S*", published + asked) == []
    assert "We keep Postgres" in published
    assert "We keep Postgres" in asked if has_model else asked == ""
