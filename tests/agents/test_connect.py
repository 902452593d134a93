import json
import os
import shlex
import shutil
import sys

import pytest
from scratch import Scratch

SETTINGS = ".claude/settings.local.json"
THEIRS = {
    "model": "opus",
    "permissions": {"allow": ["Bash(ls:*)"], "deny": ["WebFetch"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
}


def test_settings_are_merged_and_put_back(repo):
    repo.put(SETTINGS, json.dumps(THEIRS))
    (repo / SETTINGS).chmod(0o600)
    assert repo.lume("connect", "claude-code", "--json").json["changed"]
    merged = json.loads(first := repo.read(SETTINGS))
    assert merged["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert merged["permissions"]["allow"][:2] == ["Bash(ls:*)", "Bash(git lume write:*)"]
    assert (repo / SETTINGS).stat().st_mode & 0o777 == 0o600
    assert repo.is_clean() and "memory/NOW.md" in repo.git("ls-files").out

    head = repo.head()
    assert "Already" in repo.lume("connect", "claude-code").out
    assert (repo.read(SETTINGS), repo.head()) == (first, head)
    assert "remind" not in first
    repo.lume("connect", "claude-code", "--remind")
    assert repo.read(SETTINGS).count("lume_git hook claude-code remind") == 1

    repo.lume("connect", "claude-code", "--remove")
    assert json.loads(repo.read(SETTINGS)) == THEIRS
    assert repo.lume("status", "--json").json["connected"] == []
    assert not repo.lume("connect", "claude-code", "--remove", "--json").json["changed"]


@pytest.mark.parametrize("text", ["{broken", "[]", '{"hooks": {"Stop": "x"}}', '{"env": null}'])
def test_bad_settings_change_nothing(repo, text):
    repo.put(SETTINGS, text)
    head = repo.head()
    assert SETTINGS in repo.lume("connect", "claude-code", status=2).err
    assert (repo.read(SETTINGS), repo.head()) == (text, head)


def test_a_user_connects_every_project(repo, home, tmp_path, fire):
    (home / ".claude").mkdir()
    (home / "dotfile.json").write_text("{}")
    (home / ".claude/settings.json").symlink_to(home / "dotfile.json")
    repo.lume("connect", "claude-code", "--user")
    assert "SessionStart" in (home / "dotfile.json").read_text()

    shop = Scratch.create(tmp_path / "shop")
    shop.write("Fixed the cart")
    assert "Fixed the cart" in fire(shop, "start 1").out

    stranger = repo.clone(tmp_path / "stranger")
    head = stranger.head()
    assert "not connected" in fire(stranger, "start 1").json["systemMessage"]
    fire(stranger, "compacted", compact_summary="Private matters.")
    assert stranger.head() == head

    shop.lume("connect", "claude-code", "--user", "--remove")
    assert json.loads((home / ".claude/settings.json").read_text()) == {}
    repo.git("config", "lume.repo", status=1)


def test_another_project_is_told_where_the_memory_is(repo, tmp_path):
    shop = Scratch.create(tmp_path / "shop")
    shop.lume("-C", repo.path, "connect", "claude-code")
    assert json.loads(shop.read(SETTINGS))["env"] == {"LUME_REPO": str(repo.path)}
    assert shop.is_clean()
    shop.lume("connect", "claude-code", "--remove")
    assert not (shop / SETTINGS).exists()


def test_a_lost_installation_blocks_nothing_and_doctor_names_it(connected, tmp_path):
    broken = tmp_path / "python"
    command = json.loads(connected.read(SETTINGS))["hooks"]["Stop"][0]["hooks"][0]["command"]
    python = command.partition(" -E ")[0]
    broken.write_text("#!/bin/sh\nexit 2\n")
    broken.chmod(0o755)
    command = command.replace(python, str(broken))
    connected.run("sh", "-c", command, env={"PATH": os.defpath}, status=1)
    connected.run("sh", "-c", command, stdin='{"session_id": "by-the-one-on-path"}')
    assert list(connected.path.glob(".git/lume/sessions/*/by-the-one-on-path.json"))
    broken.unlink()
    connected.put(SETTINGS, connected.read(SETTINGS).replace(python, str(broken)))
    assert f"{broken}, which is gone" in connected.lume("doctor", status=1).out


@pytest.mark.parametrize("theirs", ["# Rules\n\nBe kind.\n", "# Rules\r\n\r\nBe kind.\r\n", None])
def test_the_block_in_agents_md(repo, theirs):
    if theirs:
        repo.put("AGENTS.md", theirs)
    repo.lume("connect", "agents-md")
    text = repo.read("AGENTS.md")
    assert text.startswith(theirs or "<!--") and str(repo.path) not in text
    assert all(f"git lume {habit}" in text for habit in ("write", "search", "close"))
    assert not repo.lume("connect", "agents-md", "--json").json["changed"]
    repo.lume("connect", "agents-md", "--remove")
    assert repo.read("AGENTS.md") == theirs if theirs else not (repo / "AGENTS.md").exists()


def test_a_block_with_no_end_is_left_alone(repo):
    repo.put("AGENTS.md", text := "<!-- lume:begin -->\nMy own words.\n")
    repo.lume("connect", "agents-md", status=2)
    assert repo.read("AGENTS.md") == text


def test_the_openclaw_skill(workspace):
    import frontmatter

    workspace.lume("connect", "openclaw")
    skill = frontmatter.loads(workspace.read("skills/lume/SKILL.md"))
    assert skill["name"] == "lume" and skill["description"] and "git lume write" in skill.content
    workspace.lume("connect", "openclaw", "--remove")
    assert not (workspace / "skills/lume/SKILL.md").exists()


@pytest.mark.parametrize("harness", ["claude-code", "codex", "openclaw"])
def test_doctor_finds_an_installation_whose_path_needs_quoting(
    workspace, tmp_path, monkeypatch, harness
):
    python = tmp_path / "Zoë O'Neil/python"
    Scratch(tmp_path).script(python, f'exec {shlex.quote(sys.executable)} "$@"')
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(python))
        workspace.lume("connect", harness)
    workspace.lume("doctor")
    python.unlink()
    assert f"{python}, which is gone" in workspace.lume("doctor", status=1).out


def test_doctor_names_settings_that_were_cleaned_away_but_not_a_deleted_project(repo, shop):
    shop.lume("-C", repo.path, "connect", "claude-code")
    shop.append(SETTINGS, ",")
    assert "cannot be read" in repo.lume("doctor").out
    shop.git("clean", "-xdf")
    assert "no longer holds lume's hooks" in repo.lume("doctor").out
    shutil.rmtree(shop.path)
    assert "no longer holds" not in repo.lume("doctor").out
