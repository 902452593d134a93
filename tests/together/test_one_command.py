"""`connect --user` sets up a personal memory, and `uninstall` takes all of it out again."""

import json
import os
import sys

import pexpect
import pytest
from scratch import Scratch

AGENTS = ("claude-code", "codex")


def installed_outside(home):
    """What the agents' settings and the user's git config say of lume."""
    files = [home / ".gitconfig", *home.glob(".claude/**/*"), *home.glob(".codex/**/*")]
    return [file.name for file in files if file.is_file() and "lume" in file.read_text()]


@pytest.mark.parametrize("agent", AGENTS)
def test_it_starts_a_memory_in_the_home_folder(shop, home, agent):
    said = shop.lume("connect", agent, "--user", "--capture")
    assert f"Started a memory in {home}/memory" in said.out and f"import {agent}" in said.err
    shop.write("Ferry")
    memory = Scratch(home / "memory")
    assert memory.titles() == ["Ferry"] and shop.is_clean() and list(shop.refs()) == ["main"]
    memory.lume("doctor")
    assert "Already connected" in shop.lume("connect", agent, "--user", "--capture").out


def test_it_starts_one_where_it_is_told_even_inside_another_repo(home):
    dotfiles = Scratch.create(home)
    dotfiles.lume("connect", "claude-code", "--user", "-C", "notes/agent")
    assert dotfiles.git("config", "lume.repo").out.strip() == f"{home}/notes/agent"
    assert (home / "notes/agent/.lume.toml").exists() and dotfiles.refs() == {}


def test_it_takes_a_memory_that_is_there_and_never_a_teams(team, home):
    memory = Scratch.create(home / "memory")
    memory.lume("init")
    assert "Started" not in team.lume("connect", "codex", "--user").out
    assert team.git("config", "lume.repo").out.strip() == str(memory.path)


def test_it_starts_none_among_code_or_beside_one_that_is_out_of_reach(shop, home):
    assert "holds code" in shop.lume("connect", "codex", "--user", "-C", ".", status=2).err
    shop.git("config", "--global", "lume.repo", "/unmounted/memory")
    assert "/unmounted/memory" in shop.lume("connect", "codex", "--user", status=2).err
    assert not (home / "memory").exists() and shop.is_clean()


@pytest.mark.parametrize(("answer", "said"), [("y", "Imported"), ("n", "Nothing was imported")])
def test_on_a_terminal_it_offers_the_import(shop, home, answer, said):
    rows = [
        {"type": role, "timestamp": "2026-04-10T09:00:00Z", "uuid": role, "cwd": str(shop.path)}
        | {"message": {"content": "The ferry leaves at nine."}}
        for role in ("user", "assistant")
    ]
    Scratch(home).put(".claude/projects/shop/old.jsonl", "\n".join(map(json.dumps, rows)) + "\n")
    command = ["-m", "lume_git", "connect", "claude-code", "--user", "--capture"]
    with pexpect.spawn(sys.executable, command, cwd=shop.path, encoding="utf-8") as terminal:
        terminal.expect("Started a memory")
        terminal.expect_exact("[Y/n]")
        terminal.sendline(answer)
        terminal.expect(said)


def test_uninstall_undoes_connections_and_timers(shop, home, tmp_path, no_real_timers):
    Scratch(home).put(".claude/settings.json", '{"model": "opus"}')
    memory, gone = Scratch(home / "memory"), Scratch.create(tmp_path / "gone")
    for agent in AGENTS:
        shop.lume("connect", agent, "--user", "--capture")
        for project in (shop, gone):
            project.lume("connect", agent)
    gone.path.rename(tmp_path / "elsewhere")
    memory.lume("schedule", "--install", "--system", "cron")
    shop.write("Kept")
    assert f"-C {memory.path}" in shop.lume("uninstall").err

    assert "Codex; the timers; the hooks" in memory.lume("uninstall").out

    assert installed_outside(home) == [] and (home / "table").read_text() == ""
    assert json.loads((home / ".claude/settings.json").read_text()) == {"model": "opus"}
    assert not (shop / ".claude/settings.local.json").exists()
    assert "lume" not in memory.read(".git/config") and memory.titles() == ["Kept"]
    assert "Nothing of lume's" in memory.lume("uninstall").out


def test_uninstall_in_a_copy_leaves_the_originals_alone(shop, home, tmp_path, no_real_timers):
    shop.lume("connect", "claude-code", "--user")
    shop.lume("connect", "claude-code")
    shop.lume("schedule", "--install", "--system", "cron")
    shop.run("cp", "-a", home / "memory", tmp_path / "copy")
    Scratch(tmp_path / "copy").lume("uninstall")
    assert installed_outside(home) == [".gitconfig", "settings.json"]
    assert (shop / ".claude/settings.local.json").exists() and (home / "table").read_text()


def test_uninstall_takes_the_folder_and_keeps_its_text_on_the_branch(team, home):
    team.lume("connect", "claude-code", "--user")
    team.lume("connect", "agents-md")
    team.write("Kept")
    team.put(".lume/memory/topics/ferry.md", "Not committed yet.\n")
    team.put(".lume/sketch.svg", "<svg/>")
    assert "sketch.svg" in team.lume("uninstall", status=1).err
    assert (team / ".claude/settings.local.json").exists()
    (team / ".lume/sketch.svg").unlink()

    assert "stays on the branch lume/memory" in Scratch(team / ".lume").lume("uninstall").out

    assert {*os.listdir(team.path)} <= {".git", ".claude", "cart.py"} and team.is_clean()
    assert len(team.git("worktree", "list").out.splitlines()) == 1
    assert team.git("config", "--local", "--get-regexp", "^(lume|extensions)", status=1)
    assert "Not committed yet." in team.committed_text("lume/memory")
    assert installed_outside(home) == [".gitconfig", "settings.json"]  # The personal memory's.
    team.lume("init")
    assert team.titles() == ["Kept"]
    team.lume("doctor")


def test_uninstall_takes_its_name_and_lesson_out_of_other_projects(shop, repo, tmp_path):
    shared, moved_on = Scratch.create(tmp_path / "shared"), Scratch.create(tmp_path / "moved-on")
    plain = Scratch(tmp_path / "plain")
    plain.put("AGENTS.md", "Ours.\n")
    for project in (shop, shared, moved_on, plain):
        project.lume("-C", repo.path, "connect", "agents-md")
    shared.commit()
    moved_on.lume("init", "--branch")
    moved_on.lume("connect", "agents-md")

    repo.lume("uninstall")

    assert shop.is_clean() and plain.read("AGENTS.md") == "Ours.\n"
    assert all("lume:begin" in project.read("AGENTS.md") for project in (shared, moved_on))
    for project in (shop, shared, moved_on):
        project.git("config", "lume.repo", status=1)


def test_uninstall_outside_any_repo_names_the_personal_memory(home):
    Scratch(home).lume("connect", "codex", "--user")
    assert f"-C {home}/memory" in Scratch(home).lume("uninstall", status=2).err


def test_doctor_counts_the_note_that_it_created(home):
    Scratch(home).lume("connect", "claude-code", "--user")
    assert Scratch(home).lume("doctor").out.splitlines()[:2] == [
        f"Your personal memory: {home}/memory",
        "Read 0 journal files and 1 note of memory/.",
    ]


def test_doctor_says_how_to_reach_it_from_a_teams_repo(team, home):
    team.lume("connect", "claude-code", "--user")
    assert f"use `git lume -C {home}/memory`" in team.lume("doctor").out


@pytest.mark.parametrize(("root", "options"), [("memory", ()), ("diary", ("--root", "diary"))])
def test_it_is_not_audited_in_place_of_a_memory_that_is_not_set_up(plain, home, root, options):
    Scratch(home).lume("connect", "claude-code", "--user")
    assert f"of memory/ in {home}/memory." in plain.lume("verify").out
    path = f"{root}/2026-04-10.md"
    plain.commit({path: "- Chose Postgres.\n"})
    plain.commit({path: "- Lunch.\n"})
    assert path in plain.lume("verify", *options).out
    plain.lume("restore", *options, "--history", "--all")
    assert "Chose Postgres" in plain.read(path)
