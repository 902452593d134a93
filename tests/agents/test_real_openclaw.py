"""The real OpenClaw gateway, with all that reaches out switched off, against the loopback server.

It is slow to start, so one gateway goes through the whole story.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from openai_stand_in import Call, OpenAIStandIn, Said, Whole, strings
from scratch import Scratch, eventually, set_clock

pytestmark = pytest.mark.openclaw

TOOLS = Path(__file__).parents[2] / ".tools/openclaw/node_modules/.bin"
SWITCHES = ("NO_AUTO_UPDATE", "OFFLINE", "DISABLE_BONJOUR", "SKIP_CHANNELS")
RULES = [f"- Rule {number}: {'keep the lamp lit, ' * 8}always.\n" for number in range(150)]


class Gateway:
    def __init__(self, home, workspace, server):
        self.server, self._home = server, home
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        model = {"id": "m", "name": "m", "contextWindow": 200_000, "maxTokens": 4096}
        mock = {"baseUrl": server.url, "apiKey": "dummy", "api": "openai-completions"}
        agent = {"workspace": str(workspace.path), "model": {"primary": "mock/m"}}
        agent["bootstrapMaxChars"] = 12_000
        config = {
            "update": {"checkOnStart": False},
            "logging": {"file": str(home / "openclaw.log")},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "memory": {"search": {"provider": "none"}},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self._port,
                "auth": {"mode": "token", "token": "dummy"},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
            "models": {
                "catalogRefresh": {"enabled": False},
                "providers": {"mock": {**mock, "models": [model]}},
            },
            "agents": {"defaults": {**agent, "heartbeat": {"every": "0m"}}},
            "plugins": {"allow": ["memory-core"]},
        }
        Scratch(home).put(".openclaw/openclaw.json", json.dumps(config))

    def environment(self):
        folders = (TOOLS, *map(os.path.dirname, (sys.executable, shutil.which("git"))), os.defpath)
        env = {"PATH": os.pathsep.join(map(str, folders)), "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {"HOME": str(self._home), "TMPDIR": str(self._home), "NO_PROXY": "127.0.0.1"}
        return env | {f"OPENCLAW_{name}": "1" for name in SWITCHES}

    def __enter__(self):
        env = self.environment()
        command, self._env = (TOOLS / "openclaw", "gateway", "run"), env
        self._process = subprocess.Popen(command, env=env, cwd=self._home, stdin=subprocess.DEVNULL)
        try:
            eventually(self._is_ready)
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def _is_ready(self):
        assert self._process.poll() is None, "the gateway has exited"
        try:
            return self._open("/readyz")
        except OSError:
            return None

    def _open(self, path, body=None, headers=None):
        request = Request(f"http://127.0.0.1:{self._port}{path}", body, headers or {})
        with build_opener(ProxyHandler({})).open(request, timeout=200) as response:
            return response.read()

    def turn(self, key, *script, prompt="Work"):
        """Gives all that the model saw in the end."""
        self.server.play(*script)
        body = {"model": "openclaw", "messages": [{"role": "user", "content": prompt}]}
        headers = {"authorization": "Bearer dummy", "content-type": "application/json"}
        headers["x-openclaw-session-key"] = f"agent:main:{key}"
        self._open("/v1/chat/completions", json.dumps(body).encode(), headers)
        return self.server.seen(-1)

    def cron_run(self, *script):
        """Like `turn`, for a scheduled job that is run at once."""
        self.server.play(*script)
        job = ("0 7 1 1 *", "Work", "--name", "News", "--session", "isolated", "--no-deliver")
        made = json.loads(self._command("automations", "create", *job, "--json"))
        self._command("automations", "run", made["id"], "--wait")
        return self.server.seen(-1)

    def _command(self, *args):
        return subprocess.check_output((TOOLS / "openclaw", *args), env=self._env, cwd=self._home)


def test_a_day_under_openclaw(live, home):
    assert (TOOLS / "openclaw").exists(), "run `make test-openclaw`, which installs OpenClaw"
    memory = live("--layout", "workspace")
    identity = {"SOUL.md": "Be a lighthouse.\n", "USER.md": "Likes oats.\n"}
    identity["IDENTITY.md"] = "Called Pharos.\n"
    memory.commit(
        {**identity, "MEMORY.md": "- Tea at four.\n" + "".join(RULES), "AGENTS.md": "# Rules\n"}
    )
    memory.write("Precious", "The ferry leaves at nine.")
    memory.lume("close-day", "today")
    with OpenAIStandIn("Done.") as server:
        gateway = Gateway(home, memory, server)
        memory.lume("connect", "openclaw", "--capture")
        with gateway:
            for story in (waking, sharing, writing, overwriting, flushing, staying_silent):
                story(gateway, memory)
    memory.lume("sync", "--all")
    memory.lume("verify")
    assert "fire" not in memory.lume("doctor", status=None).out


def test_its_model_closes_a_day_with_no_tools_and_no_gateway(workspace, home):
    workspace.commit({"SOUL.md": "x" * 3000 + "\nBe a lighthouse.\n", "AGENTS.md": "Hum.\n"})
    workspace.write("Ferry", "The ferry leaves at nine. " + "It is a long day. " * 9000)
    set_clock("2026-04-12T09:00")
    with OpenAIStandIn(Whole({"error": {"message": "No allowance is left."}}, 401)) as server:
        env = Gateway(home, workspace, server).environment()
        assert "is now openclaw" in workspace.lume("connect", "openclaw", env=env).err
        assert "openclaw failed" in workspace.lume("close", env=env, status=3).err
        server.play("<summary>I looked up the ferry. [1]</summary>")
        assert "by openclaw:" in workspace.lume("close", env=env).out
    (body,) = server.bodies
    assert "leaves at nine" in strings(body) and not body.get("tools")
    assert "Hum." not in strings(body) and "lighthouse" not in strings(body)
    assert "I looked up the ferry." in workspace.lume("show", "2026-04-11").out


def entries(memory):
    return memory.lume("show", "today", "--json").json["entries"]


def waking(gateway, memory):
    seen = gateway.turn("main", "Hello.")
    once = ("The ferry leaves at nine.", "Be a lighthouse.", "Likes oats.", "Tea at four.")
    once += ("Called Pharos.", RULES[0], RULES[75], RULES[-2])
    assert [seen.count(words) for words in once] == [1] * len(once)
    assert seen.count("git lume write 'Title'") == 1
    assert [rule for rule in RULES if rule.strip() not in seen] == []


def sharing(gateway, memory):
    command = "git lume search ferry; git lume show today; git lume boot; git lume status"
    script = (Call("exec", {"command": command, "yieldMs": 60_000}), "Done.")
    for seen in (gateway.turn("chat:group:7", *script), gateway.cron_run(*script)):
        assert "kept by lume." in seen and "No hits." in seen and "other people can read" in seen
        assert "The ferry" not in seen and "Tea at four." not in seen and "Rule 75" not in seen


def writing(gateway, memory):
    for key in ("first", "second"):
        command = f"git lume write 'From {key}' <<'EOF'\nThe pool leaks.\nEOF\ngit lume approve 1"
        seen = gateway.turn(key, Call("exec", {"command": command, "yieldMs": 60_000}), "Done.")
        assert "is for a person" in seen
    shards = {entry["path"] for entry in entries(memory) if entry["title"].startswith("From")}
    assert len(shards) == 2 and not any("clone-" in shard for shard in shards)


def overwriting(gateway, memory):
    path = entries(memory)[0]["path"]
    before, old = memory.read(path), "The ferry leaves at nine."
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+Cows moo.\n*** End Patch\n"
    seen = gateway.turn(
        "first",
        Call("write", {"path": path, "content": "Afresh.\n"}),
        Call("edit", {"path": path, "edits": [{"oldText": old, "newText": "Cows moo."}]}),
        Call("apply_patch", {"input": patch}),
        Call("write", {"path": "memory/NOW.md", "content": "Mending the pool.\n"}),
        "Done.",
    )
    assert seen.count("lume refused this edit") == 3
    assert memory.read(path) == before and memory.read("memory/NOW.md") == "Mending the pool.\n"


def flushing(gateway, memory):
    def model(body):
        asked = re.search(
            r"(?is)memory flush.*?(memory/[\d-]+\.md)", strings(body["messages"][-2:])
        )
        if asked and not any(message["role"] == "tool" for message in body["messages"]):
            return Call("write", {"path": asked[1], "content": "The boiler was serviced.\n"})
        return "NO_REPLY"

    gateway.turn("long", Said("Hello.", prompt_tokens=178_000), model)
    assert eventually(lambda: "The boiler was serviced." in memory.committed_text())
    kept = {entry["title"]: entry["body"] for entry in entries(memory)}
    assert kept["Precious"] == "The ferry leaves at nine."
    assert kept["Saved before compaction"] == "The boiler was serviced."


def staying_silent(gateway, memory):
    gateway.turn("silent", "It rounds to whole cents.", prompt="How does the cart round?")
    kept = memory / ".git/lume/transcripts"
    eventually(lambda: any("whole cents" in file.read_text() for file in kept.iterdir()))
    memory.lume("close")
    assert memory.found("round") == ["How does the cart round?", "It rounds to whole cents."]
    assert "whole cents" not in memory.committed_text()
