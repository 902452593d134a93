"""The real Claude Code CLI, in a clean environment, against the loopback server."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from model_server import CLAUDE, Answer, ModelServer
from scratch import Scratch, eventually, set_clock

from lume_git.agents.habits import habits

pytestmark = pytest.mark.agents


@pytest.fixture
def memory(live):
    assert CLAUDE.exists(), "run `make test-agents`, which installs the Claude Code CLI"
    memory = live()
    memory.lume("connect", "claude-code")
    return memory


def start(project, server, *args):
    """`git-lume` is not on this PATH, and no tool is allowed that `connect` did not allow."""
    path = os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])
    env = {**server.environment(), "PATH": path, "SHELL": "/bin/bash", "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.Popen(
        [CLAUDE, "-p", *args, "--output-format", "json", "--permission-mode", "dontAsk"],
        cwd=project.path,
        env={**env, "HOME": os.environ["HOME"], "TMPDIR": os.environ["HOME"]},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    )


def claude(project, server, *args):
    with start(project, server, *args) as process:
        result = json.loads(process.stdout.read())
    assert not result["is_error"], result
    return result


def writing(title):
    return Answer(tool=("Bash", {"command": f'git lume write "{title}" -m "The pool leaks."'}))


def entries(memory):
    return memory.lume("show", "today", "--json").json["entries"]


def test_the_boot_text_reaches_the_model_whole_and_once(memory):
    memory.lume("connect", "claude-code", "--user")
    for number in range(6):
        lines = (f"Line {n} of note {number} tells of the harbour 😀.\n" for n in range(100))
        memory.write(f"Note {number}", "".join(lines))
    booted = memory.lume("boot").out
    with ModelServer("Hello.") as server:
        claude(memory, server, "Hi")
    seen = server.requests[0].text
    assert len(booted) > 20_000 and seen.count("How to use this memory") == 1
    lines = [line for line in booted.splitlines() if not line.startswith(("== It is", "== memory"))]
    assert [line for line in lines if line not in seen] == []


def test_two_sessions_at_once_get_two_shards(memory, tmp_path):
    shop = Scratch.create(tmp_path / "shop")
    shop.lume("-C", memory.path, "connect", "claude-code")
    both = threading.Barrier(2, timeout=40)

    def session(project):
        def once_both_run(_):
            both.wait()
            return writing(project.path.name)

        with ModelServer(once_both_run, "Done.") as server:
            return claude(project, server, "Work")["session_id"]

    with ThreadPoolExecutor() as pool:
        ids = list(pool.map(session, (memory, shop)))
    shards = {os.path.basename(entry["path"]): entry["project"] for entry in entries(memory)}
    assert shards == {f"{ids[0]}.md": None, f"{ids[1]}.md": "shop"}
    assert memory.is_clean()


def test_an_overwrite_is_denied(memory):
    memory.write("Precious", "The ferry leaves at nine.")
    memory.lume("close-day", "today")
    [entry] = entries(memory)
    file, now = str(memory / entry["path"]), str(memory / "memory/NOW.md")
    before = memory.read(file)
    calls = [
        ("Read", {"file_path": file}),
        ("Write", {"file_path": file, "content": "Afresh.\n"}),
        ("Edit", {"file_path": file, "old_string": "nine", "new_string": "ten"}),
        ("Read", {"file_path": now}),
        ("Write", {"file_path": now, "content": "Mending the pool.\n"}),
    ]
    with ModelServer(*(Answer(tool=call) for call in calls), "Done.") as server:
        claude(memory, server, "Tidy up", "--allowedTools", "Read,Write,Edit")
    assert server.requests[-1].text.count("lume refused this edit") == 2
    assert memory.read(file) == before and memory.read(now) == "Mending the pool.\n"


def test_compaction_leaves_a_checkpoint_and_boots_again(memory):
    summary = "<analysis>Thinking.</analysis><summary>We were mending the pool.</summary>"
    with ModelServer("Hello.", summary, "Going on.") as server:
        session = claude(memory, server, "Hi")["session_id"]
        claude(memory, server, "/compact", "--resume", session)
        claude(memory, server, "Go on", "--resume", session)
    assert memory.found("mending") == ["We were mending the pool."] and entries(memory) == []
    assert "How to use this memory" in server.requests[-1].text


def test_a_killed_session_is_closed_and_a_silent_one_reconstructed(memory):
    def kill(_):
        process.kill()
        return "Too late."

    with ModelServer(writing("Found"), kill) as server, start(memory, server, "Look") as process:
        assert process.wait() == -signal.SIGKILL
    with ModelServer("The cart rounds to whole cents.") as server:
        claude(memory, server, "How does the cart round?")
    day = entries(memory)[0]["date"]
    set_clock((datetime.now(UTC) + timedelta(days=1)).isoformat())

    assert f"{day} (2 entries" in memory.lume("close-day", day, "--from-transcripts").out

    assert memory.found("cart") == ["How does the cart round?", "The cart rounds to whole cents."]
    assert "The pool leaks." in memory.committed_text() and "cart" not in memory.committed_text()


def test_a_silent_session_and_its_auto_memory_are_captured(memory, shop, claude_folder):
    shop.lume("-C", memory.path, "connect", "claude-code", "--capture")
    note = {"file_path": str(claude_folder(shop.path) / "memory/cents.md"), "content": "Cents.\n"}
    with ModelServer(Answer(tool=("Write", note)), "It rounds to whole cents.") as server:
        claude(shop, server, "How does the cart round? <private>PIN 4711</private>")

    assert eventually((memory / "memory/projects/shop/claude-code/cents.md").exists)

    [entry] = entries(memory)
    assert entry["project"] == "shop" and "cents.md" in entry["body"]
    assert memory.found("round") == ["How does the cart round?", "It rounds to whole cents."]
    assert "nothing new" in memory.lume("import", "claude-code").out


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_everyday_use_needs_no_permission(memory, shop, scope):
    shop.lume("-C", memory.path, "connect", "claude-code", *scope)
    now = str(memory / "memory/projects/shop/NOW.md")
    body = '# It\'s $5, or `id`\n\n$(touch hurt) & "more"; * ! \\n {a,b}'
    taught = habits(now, "git lume", in_team=False).partition("```sh\n")[2].partition("\n```")[0]
    calls = [
        ("Bash", {"command": taught.replace("What and why.", body)}),
        ("Bash", {"command": "git lume fact add 'The ferry leaves at nine'"}),
        ("Bash", {"command": "git lume search 'boat' --also 'ferry'"}),
        ("Bash", {"command": "git lume boot"}),
        ("Bash", {"command": "git lume propose 'Round once' --project ''"}),
        ("Bash", {"command": "git lume log --file cart.py"}),
        ("Write", {"file_path": now, "content": "Mending the cart.\n"}),
        ("Read", {"file_path": now}),
        ("Edit", {"file_path": now, "old_string": "cart", "new_string": "till"}),
        ("Write", {"file_path": str(memory / "USER.md"), "content": "Not allowed.\n"}),
    ]
    with ModelServer(*(Answer(tool=call) for call in calls), "Done.") as server:
        denied = claude(shop, server, "Work")["permission_denials"]
    assert [one["tool_input"] for one in denied] == [calls[-1][1]]
    assert f"Keep {now} current" in server.requests[0].text
    assert entries(memory)[0]["body"] == body and memory.read(now) == "Mending the till.\n"


def test_a_resumed_session_gets_only_what_is_new(memory):
    memory.write("Old", "The ferry leaves at nine.")
    with ModelServer("Hello.") as server:
        session = claude(memory, server, "Hi")["session_id"]
        memory.write("New", "The pool leaks.", session="two")
        claude(memory, server, "Go on", "--resume", session)
    seen = server.requests[-1].text
    assert seen.count("The ferry leaves at nine.") == seen.count("The pool leaks.") == 1


def test_the_reminder_comes_once(memory):
    memory.lume("connect", "claude-code", "--remind")
    busy = [Answer(tool=("Bash", {"command": f"echo {n}"})) for n in range(22)]
    with ModelServer(*busy, "Done.") as server:
        claude(memory, server, "Work")
    assert len(server.requests) == 24 and "written nothing" in server.requests[-1].text


def test_a_team_of_three_in_one_code_repo(plain, tmp_path, monkeypatch):
    monkeypatch.delenv("LUME_NOW")
    forge = Scratch.create(tmp_path / "forge.git", "--bare")
    plain.commit({"app.py": "one\n"})
    plain.git("push", "-q", forge.path, "main")
    ana, ben, cat, website = (forge.clone(tmp_path / name) for name in ("Ana", "Ben", "Cat", "web"))
    for person in (ana, ben, cat):
        person.git("config", "user.name", person.path.name)
    day_starts = f"{datetime.now(UTC) + timedelta(hours=12):%H:00}"
    ana.git("lume", "init", "--branch", "--day-starts", day_starts)
    ana.write("Kickoff", "The ferry leaves at nine.")
    ana.git("lume", "sync")
    for person in (ben, cat):
        person.git("lume", "init")
        person.git("lume", "connect", "claude-code")

    # Ana's feature is amended, rebased and squashed.
    ana.git("switch", "-qc", "cart")
    ana.commit({"cart.py": "draft\n"})
    ana.write("Cart begun")
    ana.put("cart.py", "final\n")
    ana.git("commit", "-qa", "--amend", "-m", "Add the cart")
    ben.commit({"app.py": "two\n"})
    ben.git("push", "-q")
    ana.git("pull", "-q", "--rebase", "origin", "main")
    ana.write("Cart rebased")
    ana.git("push", "-qu", "origin", "cart")
    website.git("pull", "-q")
    website.git("merge", "-q", "--squash", "origin/cart")
    website.commit()
    website.git("push", "-q")
    pushed = {"main": website.head(), "cart": ana.head()}
    ana.git("lume", "sync")

    # Ben has unfinished code on main and on a private branch when his agent wakes and blunders.
    ben.commit({"app.py": "half\n"})
    spike = ben.worktree(tmp_path / "spike", "-b", "spike")
    spike.commit({"spike.py": "private\n"})
    spike.write("Spike failed")
    journal = str(ben / ".lume" / entries(ben)[0]["path"])
    overwrite = [
        Answer(tool=("Read", {"file_path": journal})),
        Answer(tool=("Write", {"file_path": journal, "content": "Afresh.\n"})),
    ]
    with ModelServer(*overwrite, "Done.") as server:
        claude(ben, server, "Tidy up", "--allowedTools", "Read,Write")
    assert "lume refused this edit" in server.requests[-1].text
    ben.git("worktree", "remove", spike.path)
    ben.git("branch", "-qD", "spike")

    # Cat's agent works in a worktree, which is then thrown away.
    with ModelServer(writing("Pool"), "Done.") as server:
        claude(cat, server, "Work", "--worktree", "pool")
    assert re.search(r"Kickoff \(\w+, by Ana,", server.requests[0].text)
    assert ".claude/worktrees/pool" in server.requests[0].text
    cat.git("worktree", "remove", "--force", "--force", ".claude/worktrees/pool", status=None)
    cat.git("clean", "-qffdx")

    for person in (ben, cat, ana, ben):
        person.git("lume", "sync")
    titles = ["Cart begun", "Cart rebased", "Kickoff", "Pool", "Spike failed"]
    for person in (ana, ben, cat):
        assert person.titles() == titles and person.is_clean()
        text = person.committed_text("lume/memory")
        assert [text.count(f"— {title}\n") for title in titles] == [1] * len(titles)
    assert forge.refs() == {**pushed, "lume/memory": ana.refs()["lume/memory"]}
    assert forge.git("ls-tree", "--name-only", "main").out == "app.py\ncart.py\n"


def test_an_agent_in_a_worktree_has_the_memory_of_the_main_checkout(memory):
    memory.git("config", "core.hooksPath", ".husky/_")
    memory.write("Precious", "The ferry leaves at nine.")
    with ModelServer(writing("Pool"), "Done.") as server:
        claude(memory, server, "Work", "--worktree", "pool")
    assert "The ferry leaves at nine." in server.requests[0].text
    assert "The pool leaks." in memory.committed_text("main")


def test_a_broken_lume_stops_no_work(memory):
    memory.put(".lume.toml", "format = [")
    write = Answer(tool=("Write", {"file_path": str(memory / "app.py"), "content": "pass\n"}))
    with ModelServer(write, "Done.") as server:
        claude(memory, server, "Work", "--allowedTools", "Write")
    assert memory.read("app.py") == "pass\n"


def test_a_slash_command_is_kept_as_it_was_typed_and_is_not_committed(memory):
    memory.put(".claude/commands/mend.md", "Mend this with care: $ARGUMENTS\n")
    with ModelServer("Mended.") as server:
        claude(memory, server, "/mend the cart")
    memory.lume("import", "claude-code")
    [entry] = entries(memory)
    assert "the cart" not in entry["title"] + entry["body"]
    assert "/mend the cart" in memory.conversations() and "with care" not in memory.conversations()


def test_a_file_brings_its_entries_once(memory, shop):
    shop.lume("-C", memory.path, "connect", "claude-code")
    shop.commit({"till.py": "pass\n", "other.py": "pass\n"})
    for name in ("cart.py", "till.py"):
        shop.lume("-C", memory.path, "write", "Rule", "-m", f"{name} must round once.")
    shop.commit({"cart.py": "changed\n"})
    calls = [
        ("Read", {"file_path": str(shop / "other.py")}),
        ("Read", {"file_path": str(shop / "cart.py")}),
        ("Edit", {"file_path": str(shop / "cart.py"), "old_string": "changed", "new_string": "x"}),
        ("Bash", {"command": "cat till.py"}),
    ]
    with ModelServer(*(Answer(tool=call) for call in calls), "Done.") as server:
        denied = claude(shop, server, "Work")["permission_denials"]
    counts = [request.text.count("kept by lume, on ") for request in server.requests]
    assert counts == [0, 0, 1, 1, 2] and [one["tool_name"] for one in denied] == ["Edit"]
    briefing = server.requests[2].text.partition("kept by lume, on cart.py")[2]
    assert "cart.py must round once." in briefing and "cart.py has changed since" in briefing


def test_a_subagent_wakes_and_writes_to_its_parents_session(memory):
    memory.put("MEMORY.md", "- Never push on a Friday.\n")
    task = {"description": "Look", "prompt": "Look at the pool", "run_in_background": False}
    script = (Answer(tool=("Agent", task)), writing("Pool"), "It leaks.", "Done.")
    with ModelServer(*script) as server:
        session = claude(memory, server, "Delegate")["session_id"]
    seen = server.requests[1].text
    assert "Delegate" not in seen and "on a Friday" in seen and "git lume search" in seen
    assert [entry["session"] for entry in entries(memory)] == [session]
