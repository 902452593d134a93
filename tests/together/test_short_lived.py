"""A container or a CI job: no name, no set-up, and no tomorrow."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scratch import Scratch
from snapshots import run_once

pytestmark = pytest.mark.long


def test_no_name_is_needed_but_for_a_persons_decision(team, forge, nameless, tmp_path):
    box = forge.clone(tmp_path / "box")
    box.lume("init")
    assert box.write("Ferry")["committed"]
    box.lume("fact", "add", "The ferry leaves at nine.")
    team.write("Meanwhile", session="ana")  # Git knows her name, and no address.
    team.lume("sync")
    box.lume("sync")
    authors = forge.git("log", "--format=%an", "lume/memory").out.splitlines()
    assert set(authors) == {"Ana", "An agent"} and box.titles() == ["Ferry", "Meanwhile"]
    proposal = box.lume("propose", "Take the ferry.", "--json").json["proposals"][0]["id"]
    assert "user.name" in box.lume("approve", proposal, status=2).err


def test_no_name_is_needed_on_a_side_branch(shop, nameless):
    shop.lume("init", "--root", "memory")
    side = shop.worktree(shop.path.with_name("side"))
    assert side.write("Ferry")["committed"]
    side.lume("sync")


@pytest.fixture
@run_once
def committed(team):
    team.lume("connect", "claude-code", "--team")
    team.git("add", ".claude/settings.json")
    team.git("commit", "-qm", "Share the agent's settings")
    team.git("push", "-q")
    team.write("Kickoff", "The ferry leaves at nine.")
    team.lume("sync")
    return team


def hooks(clone, event, env=None, **fields):
    """Run an event's hooks from the project's settings, all at once, as Claude Code does."""
    files = filter(Path.exists, [clone / f".claude/settings{one}.json" for one in ("", ".local")])
    groups = (group for file in files for group in json.loads(file.read_text())["hooks"][event])
    commands = [hook["command"] for group in groups for hook in group["hooks"]]
    payload = json.dumps({"session_id": "one", "cwd": str(clone.path), **fields})
    with ThreadPoolExecutor(len(commands)) as pool:
        ran = pool.map(lambda one: clone.run("sh", "-c", one, stdin=payload, env=env), commands)
        return "".join(one.said for one in ran)


@pytest.fixture
def box(committed, forge, nameless, tmp_path):
    """A shallow clone of one branch, as CI makes."""
    forge.git("clone", "-q", "--depth=1", "-b", "main", f"file://{forge.path}", tmp_path / "box")
    return Scratch(tmp_path / "box")


def test_the_settings_name_no_path_and_can_be_taken_out(committed, tmp_path):
    settings = committed.read(".claude/settings.json")
    assert str(tmp_path) not in settings and sys.prefix not in settings and "(//" not in settings
    assert hooks(committed, "SessionStart").count("The ferry leaves at nine.") == 1
    assert "--opt-out" in committed.lume("uninstall").err
    committed.lume("connect", "claude-code", "--team", "--remove")
    assert not (committed / ".claude/settings.json").exists()


def test_connecting_for_the_team_names_the_file_to_commit(shop):
    shop.lume("init")
    ran = shop.lume("connect", "claude-code", "--team")
    assert ran.out.startswith(f"Connected in {shop / '.claude/settings.json'}.")
    assert "commit .claude/settings.json" in ran.err and "settings.local.json" in ran.err
    again = shop.lume("connect", "claude-code", "--team").said
    assert again == f"Already connected in {shop / '.claude/settings.json'}.\n"


def test_a_teammate_without_lume_is_not_disturbed(box):
    for event in json.loads(box.read(".claude/settings.json"))["hooks"]:
        assert hooks(box, event, env={"PATH": os.defpath}) == ""
    assert not (box / ".lume").exists()


def test_a_fresh_clone_joins_wakes_and_sends_at_once(box, forge):
    assert hooks(box, "SessionStart").count("The ferry leaves at nine.") == 1
    assert box.write("Pool", "The pool leaks.")["warnings"] == []
    assert "The pool leaks." in forge.committed_text("lume/memory")
    box.lume("fact", "add", "The pool is old.")
    assert "The pool is old." in forge.committed_text("lume/memory")
    box.put(".lume/memory/people/an-agent/NOW.md", "Mending the pool.\n")
    assert hooks(box, "Stop") == ""
    assert "Mending the pool." in forge.committed_text("lume/memory")
    assert box.is_clean() and box.lume("status", "--json").json["summariser"] == "extractive"


def test_the_agent_is_told_at_once_if_the_remote_refuses(box, forge):
    forge.script("hooks/pre-receive", "echo 'Only your own branch.' >&2; exit 1")
    hooks(box, "SessionStart")
    assert hooks(box, "Stop") == ""
    box.put(".lume/memory/people/an-agent/NOW.md", "Mending the pool.\n")
    assert json.loads(hooks(box, "Stop"))["decision"] == "block"
    assert hooks(box, "Stop", stop_hook_active=True) == ""
    for command in (("write", "Pool", "-m", "It leaks."), ("fact", "add", "It is old.")):
        said = box.lume(*command).err
        assert "will not outlive this machine" in said and "Only your own branch" in said
    (forge / "hooks/pre-receive").unlink()
    assert hooks(box, "Stop") == "" and "It leaks." in forge.committed_text("lume/memory")


def test_it_starts_no_memory_where_the_remote_has_none(box, forge):
    forge.git("branch", "-qD", "lume/memory")
    assert "no memory was loaded" in hooks(box, "SessionStart")
    assert list(box.refs()) == list(forge.refs()) == ["main"]


def test_a_clone_that_opted_out_does_not_join(box):
    box.lume("connect", "claude-code", "--opt-out")
    assert hooks(box, "SessionStart") == "" and not (box / ".lume").exists()


def test_a_memory_in_the_codes_tree_is_joined_too(shop, forge, tmp_path):
    shop.lume("init", "--root", "memory")
    shop.lume("connect", "claude-code", "--team")
    shop.write("Kickoff", "The ferry leaves at nine.")
    shop.commit()
    shop.git("push", "-q")
    box = forge.clone(tmp_path / "box")
    assert "The ferry leaves at nine." in hooks(box, "SessionStart")
    assert box.write("Pool", "The pool leaks.")["warnings"] == []
    assert "The pool leaks." in forge.committed_text("main")
    box.git("switch", "-qc", "feature")
    assert "will not outlive" in box.write("Later")["warnings"][-1]


def test_the_agent_is_told_of_an_edit_that_cannot_be_committed(box, forge):
    hooks(box, "SessionStart")
    box.put(".lume/memory/people/an-agent/NOW.md", f"The key is ghp_{'aB3dE6' * 6}.\n")
    assert "will not outlive" in json.loads(hooks(box, "Stop"))["reason"]
    assert "The key" not in forge.committed_text("lume/memory")
