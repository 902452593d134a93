"""What every harness needs from day to day, without the harness itself."""

import json
import re
import shutil
import subprocess

import pytest
from scratch import PARTS, set_clock

from lume_git.agents.habits import habits

SETTINGS = ".claude/settings.local.json"
CAN_MOUNT = shutil.which("unshare") and not subprocess.run(("unshare", "-rm", "true")).returncode


def settings(project):
    return json.loads(project.read(SETTINGS))


@pytest.mark.parametrize(
    "sign",
    ["OPENCLAW_SHELL", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE", "CODEX_SANDBOX", "AI_AGENT"],
)
def test_an_agents_shell_may_not_do_what_is_a_persons(repo, sign):
    repo.write("Note", "The word is swordfish.")
    repo.lume("redact", "--text", "-", stdin="swordfish", env={sign: "1"}, status=1)
    assert "swordfish" in repo.committed_text()


def test_agents_md_in_a_project_holds_no_path(repo, shop):
    shop.lume("-C", repo.path, "connect", "agents-md")
    text = shop.read("AGENTS.md")
    assert str(repo.path.parent) not in text and "memory/projects/shop/NOW.md" in text
    assert all(flag in text for flag in ("--corrects", "--also", "--shared"))
    shop.write("Found by a plain command")
    assert repo.titles() == ["Found by a plain command"]


def test_the_taught_boxes_open_and_close_a_thread(repo):
    opened, ticked = re.findall(r"`(- \[.\] [^`]+)`", habits("NOW.md", "git lume", in_team=False))
    repo.write("Begun", opened)
    assert opened in repo.lume("show", "threads").out
    set_clock("2026-04-11T16:00")
    repo.write("Finished", ticked)
    assert "No thread is open." in repo.lume("show", "threads").out


def test_agents_md_holds_no_path_in_a_repo_with_a_memory_of_its_own(repo, shop):
    shop.lume("init")
    assert "LUME_REPO=" in shop.lume("-C", repo.path, "connect", "agents-md").err
    text = shop.read("AGENTS.md")
    assert str(repo.path.parent) not in text
    taught = text.partition("```sh\n")[2].partition("```")[0]
    shop.run("sh", "-c", taught, env={"LUME_REPO": str(repo.path)})
    assert (repo.titles(), shop.titles()) == (["Title"], [])


def test_a_project_may_write_the_memory_and_edit_its_own_now(repo, shop):
    shop.lume("-C", repo.path, "connect", "claude-code")
    now = repo / "memory/projects/shop/NOW.md"
    allowed = settings(shop)["permissions"]["allow"]
    assert {f"Read(/{now})", f"Edit(/{now})", "Bash(git lume fact add:*)"} <= {*allowed}
    assert settings(shop)["sandbox"]["filesystem"]["allowWrite"] == [str(repo.path)]
    assert str(now) in shop.lume("hook", "claude-code", "start", 1, **_woken_in(shop, repo)).out


def _woken_in(project, memory):
    event = {"session_id": "one", "cwd": str(project.path)}
    return {"stdin": json.dumps(event), "env": {"LUME_REPO": str(memory.path)}}


def test_a_worktrees_sandbox_may_write_the_memory_but_not_the_code(connected):
    assert settings(connected)["sandbox"]["filesystem"]["allowWrite"] == [str(connected / "memory")]
    connected.lume("connect", "claude-code", "--remove")
    assert not (connected / SETTINGS).exists()


@pytest.mark.skipif(not CAN_MOUNT, reason="needs a mount namespace")
def test_write_keeps_its_entry_where_dot_git_is_read_only(either):
    sandbox = "mount --bind .git .git && mount -o remount,bind,ro .git && "
    head = either.head()
    either.run("unshare", "-rm", "sh", "-c", sandbox + "git lume write Pool -m 'The pool leaks.'")
    assert either.head() == head
    either.lume("sync")
    assert "The pool leaks." in either.committed_text()


def test_a_resumed_session_is_told_only_what_is_new(connected, fire):
    def wake(source):
        parts = range(1, PARTS + 1)
        return "".join(fire(connected, f"start {part}", source=source).out for part in parts)

    connected.commit({"MEMORY.md": "- Tea is at four.\n"})
    connected.write("Ferry", "The ferry leaves at nine.", session="other")
    assert all(words in wake("startup") for words in ("Tea is", "The ferry"))
    set_clock("2026-04-11T16:00")
    connected.write("Pool", "The pool leaks.", session="other")
    again = wake("resume")
    assert "The pool leaks." in again and "Tea is" not in again and "The ferry" not in again
    assert "Tea is" in wake("compact")
