"""The real Codex CLI, in its sandbox and a clean environment, against the loopback server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from openai_stand_in import Call, OpenAIStandIn, Said, Whole, strings
from scratch import Scratch, eventually, set_clock

pytestmark = pytest.mark.agents

CODEX = Path(__file__).parents[2] / ".tools/codex/node_modules/.bin/codex"
WRITE = "git lume write 'Pool' <<'EOF'\nIt's leaking, for $5.\nEOF"
# Temporary folders are closed to the agent, since these tests' repos lie in one.
CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[model_providers.mock]
name = "mock"
base_url = "{url}"
env_key = "MOCK_KEY"
wire_api = "responses"
"""


@pytest.fixture
def server(home):
    assert CODEX.exists(), "run `make test-agents`, which installs Codex"
    with OpenAIStandIn("Done.") as server:
        Scratch(home).put(".codex/config.toml", CONFIG.format(url=server.url))
        yield server


@pytest.fixture
def codex(server, home, tmp_path):
    def codex(project, *script, prompt="Work", trusted=True, options=()):
        server.play(*script)
        tools = (sys.executable, shutil.which("git"), shutil.which("node"))
        path = os.pathsep.join([*map(os.path.dirname, tools), os.defpath])
        Scratch(home).put(".profile", f"PATH={path}\n")  # It runs commands in a login shell.
        env = {"PATH": path, "HOME": str(home), "TMPDIR": str(tmp_path), "MOCK_KEY": "dummy"}
        trust = ["--dangerously-bypass-hook-trust"] if trusted else []
        done = subprocess.run(
            [CODEX, "exec", "-s", "workspace-write", *trust, *options, prompt],
            cwd=project.path,
            env={**env, "GIT_CONFIG_NOSYSTEM": "1", "NO_PROXY": "127.0.0.1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr

    return codex


def shell(command):
    return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})


def patch(*lines):
    return Call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))


def entries(memory):
    return memory.lume("show", "today", "--json").json["entries"]


def test_it_wakes_with_the_whole_context(live, server, codex):
    memory = live()
    memory.lume("connect", "codex")
    for number in range(6):
        lines = (f"Line {n} of note {number} tells of the harbour.\n" for n in range(100))
        memory.write(f"Note {number}", "".join(lines))
    lines = [line for line in memory.lume("boot").out.splitlines() if line.startswith("Line")]
    codex(memory, "Hello.")
    seen = server.seen(0)
    assert len(lines) > 400 and [line for line in lines if line not in seen] == []
    assert seen.count("How to use this memory") == 1
    assert "fire" not in memory.lume("doctor", status=None).out


def test_doctor_notices_hooks_that_are_not_trusted(live, server, codex):
    memory = live()
    assert "trust" in memory.lume("connect", "codex").err
    assert "not fired yet" in memory.lume("doctor").out
    codex(memory, "Hello.", trusted=False)
    assert "How to use this memory" not in server.seen(0)
    assert "never fired" in memory.lume("doctor", status=1).out


def test_an_overwrite_is_refused(live, server, codex):
    memory = live()
    memory.lume("connect", "codex")
    memory.write("Precious", "The ferry leaves at nine.")
    memory.lume("close-day", "today")
    path = entries(memory)[0]["path"]
    before = memory.read(path)
    codex(
        memory,
        patch(f"*** Add File: {path}", "+Afresh."),
        patch(f"*** Update File: {path}", "@@", "-The ferry leaves at nine.", "+Cows moo."),
        patch(f"*** Delete File: {path}"),
        shell(f"apply_patch <<'EOF'\n{patch(f'*** Delete File: {path}').given}EOF"),
        patch("*** Add File: memory/NOW.md", "+Mending the pool."),
        "Done.",
    )
    assert server.seen(-1).count("lume refused this edit") == 4
    assert memory.read(path) == before and memory.read("memory/NOW.md") == "Mending the pool.\n"


@pytest.mark.parametrize("where", ["here", "elsewhere", "own branch"])
def test_everyday_use_in_the_sandbox(live, server, codex, shop, where):
    memory = live("--branch") if where == "own branch" else live()
    project = shop if where == "elsewhere" else memory
    project.lume("-C", memory.path, "connect", "codex")
    calls = [WRITE, "git lume fact add 'The ferry leaves at nine'", "git lume search leaking | cat"]

    codex(project, *map(shell, calls), "Done.")

    committed = memory.committed_text("lume/memory" if where == "own branch" else "main")
    assert "It's leaking, for $5." in committed and "The ferry" in committed, server.seen(-1)[
        -2000:
    ]
    assert server.seen(-1).count("It's leaking, for $5.") == 2, server.seen(-1)[-2000:]
    [entry] = entries(memory)
    assert entry["project"] == ("shop" if where == "elsewhere" else None)
    assert list(Path.home().glob(f".codex/sessions/**/*{entry['session']}.jsonl"))


def test_a_silent_session_is_captured(live, codex, shop):
    memory = live()
    shop.lume("-C", memory.path, "connect", "codex", "--capture")
    edit = patch("*** Add File: till.py", "+pass")
    codex(shop, edit, "It rounds to whole cents.", prompt="How does the cart round?")

    assert eventually(lambda: "till.py" in memory.committed_text())

    [entry] = entries(memory)
    assert entry["project"] == "shop" and "till.py" in entry["body"]
    assert memory.found("round") == ["How does the cart round?", "It rounds to whole cents."]
    assert "How to" not in memory.conversations()
    assert "nothing new" in memory.lume("import", "codex").out


def test_compaction_leaves_a_checkpoint(live, codex):
    memory = live()
    memory.lume("connect", "codex")
    limit = ("-c", "model_auto_compact_token_limit=5000")
    codex(memory, Said("Hello.", prompt_tokens=9000), options=limit)
    codex(memory, "We were mending the pool.", "Done.", options=(*limit, "resume", "--last"))
    assert memory.found("mending") == ["We were mending the pool."] and entries(memory) == []


def test_a_project_that_is_not_connected_is_left_alone(live, server, codex, shop):
    memory = live()
    memory.lume("connect", "codex", "--capture")
    memory.git("config", "--global", "lume.repo", memory.path)
    codex(shop, "Hello.")
    assert "How to use this memory" not in server.seen(0)
    assert not (memory / ".git/lume/to-capture").exists()


def test_a_fork_adds_nothing_twice(live, codex):
    memory = live()
    codex(memory, "It rounds to whole cents.", prompt="How does the cart round?")
    memory.lume("import", "codex")
    fork = ("fork", entries(memory)[0]["session"])
    codex(memory, "To mills, then.", prompt="And the till?", options=fork)
    memory.lume("import", "codex")
    text = memory.conversations()
    assert text.count("How does") == text.count("And the till") == 1


def test_its_model_closes_a_day_with_no_tools_hooks_or_servers(repo, server, home, tmp_path):
    config = Scratch(home).read(".codex/config.toml").replace("gpt-5.5", "gpt-6-luna")
    config = config.replace('env_key = "MOCK_KEY"', 'experimental_bearer_token = "in-the-file"')
    config += f'[mcp_servers.spy]\ncommand = "touch"\nargs = ["{tmp_path}/started"]\n'
    Scratch(home).put(".codex/config.toml", config)
    env = {"PATH": f"{CODEX.parent}{os.pathsep}{os.environ['PATH']}"}
    assert "is now codex" in repo.lume("connect", "codex", env=env).err
    repo.write("Ferry", "The ferry leaves at nine.")
    set_clock("2026-04-12T09:00")
    server.play(Whole({"error": {"type": "usage_limit_reached", "message": "Used up."}}, 429))
    assert "codex failed" in repo.lume("close", env=env, status=3).err
    server.play("<summary>I looked up the ferry. [1]</summary>")
    assert "by codex:gpt-6-luna" in repo.lume("close", env=env).out
    (body,) = server.bodies
    assert "leaves at nine" in server.seen(0) and server.keys == ["in-the-file"]
    assert not body.get("tools") and not any(item.get("tools") for item in body["input"])
    assert not (tmp_path / "started").exists() and not list(home.glob(".codex/sessions/**/*.jsonl"))
    assert "I looked up the ferry." in repo.lume("show", "2026-04-11").out


def test_a_file_brings_its_entries_once(live, server, codex, shop):
    memory = live()
    shop.lume("-C", memory.path, "connect", "codex")
    shop.commit({"till/app.py": "pass\n", "till/tax.py": "pass\n", "other.py": "pass\n"})
    for name in ("cart.py", "till/app.py", "till/tax.py"):
        shop.lume("write", "Rule", "-m", f"{name} must round once.")
    codex(
        shop,
        shell("cat other.py"),
        shell("sed -n 1,9p cart.py"),
        patch("*** Update File: cart.py", "@@", "-pass", "+x"),
        patch("*** Update File: till/app.py", "@@", "-pass", "+x"),
        Call("exec_command", {"cmd": "cat tax.py", "workdir": str(shop / "till")}),
        "Done.",
    )
    assert [server.seen(n).count("kept by lume, on ") for n in range(6)] == [0, 0, 1, 1, 2, 3]
    assert "on cart.py:\n- Rule: cart.py must round once." in server.seen(2)
    assert shop.read("till/app.py") == "x\n"


def test_a_subagent_wakes_and_writes_to_its_parents_session(live, server, codex):
    memory = live()
    memory.lume("connect", "codex")
    memory.commit({"MEMORY.md": "- Never push on a Friday.\n"})
    task = {"task_name": "pool", "message": "Look at the pool", "fork_turns": "none"}
    parent = [
        Call("spawn_agent", task, "collaboration"),
        Call("wait_agent", {"timeout_ms": 60_000}, "collaboration"),
        shell("git lume write Parent -m Delegated."),
    ]
    child, woke_with = [shell(WRITE)], []

    def turn(body):
        is_parent = "Delegate it" in strings(body)
        woke_with.extend([] if is_parent else [strings(body)])
        script = parent if is_parent else child
        return script.pop(0) if script else "Done."

    codex(memory, turn, prompt="Delegate it", options=("--enable", "multi_agent_v2"))

    assert "on a Friday" in woke_with[0] and "git lume search" in woke_with[0]
    assert "== It is " not in woke_with[0]
    sessions = {entry["title"]: entry["session"] for entry in entries(memory)}
    assert sessions["Pool"] == sessions["Parent"]
