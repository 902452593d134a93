"""Codex's settings and hooks, without Codex. `test_real_codex.py` runs the program."""

import json
import os

import pytest
from scratch import Scratch

THEIRS = '# Mine.\nmodel = "gpt-5.5"\n'


@pytest.fixture
def codex_home(home):
    return Scratch(home / ".codex")


def test_connecting_and_removing_keep_the_users_settings(repo, shop, codex_home):
    codex_home.put("config.toml", THEIRS)
    assert "trust" in shop.lume("-C", repo.path, "connect", "codex").err
    assert codex_home.read("config.toml").startswith(THEIRS)
    assert json.dumps(str(repo / "memory")) in codex_home.read("config.toml")
    assert '["git", "lume", "write"]' in codex_home.read("rules/lume.rules")
    assert "Already" in shop.lume("connect", "codex").out

    shop.lume("connect", "codex", "--remove")
    assert codex_home.read("config.toml").strip() == THEIRS.strip()
    assert [file.name for file in codex_home.path.rglob("*.*")] == ["config.toml"]


def test_broken_settings_change_nothing(repo, codex_home):
    codex_home.put("config.toml", "model = ")
    assert "not valid TOML" in repo.lume("connect", "codex", status=2).err
    assert not (codex_home / "hooks.json").exists()


def test_doctor_says_when_codex_ran_and_no_hook_did(repo, codex_home, fire):
    repo.lume("connect", "codex")
    assert "not fired yet" in repo.lume("doctor").out
    row = {"type": "session_meta", "payload": {"id": "thread", "cwd": str(repo.path)}}
    codex_home.put("sessions/2026/04/11/rollout-x-thread.jsonl", json.dumps(row))
    os.utime(codex_home / "sessions/2026/04/11/rollout-x-thread.jsonl", (2**32, 2**32))
    assert "never fired" in repo.lume("doctor", status=1).out
    fire(repo, "prompt", harness="codex")
    assert "fired" not in repo.lume("doctor").out


def test_it_wakes_only_where_it_is_connected(repo, shop, fire):
    repo.write("Ferry", "The ferry leaves at nine.")
    repo.lume("connect", "codex")
    repo.git("config", "--global", "lume.repo", repo.path)
    woken = fire(repo, "start", harness="codex").json["hookSpecificOutput"]
    assert "The ferry leaves at nine." in woken["additionalContext"]
    assert fire(shop, "start", harness="codex").out == ""


@pytest.mark.parametrize(
    ("lines", "is_refused"),
    [
        (["*** Add File: {}", "+Afresh."], True),
        (["*** Delete File: {}"], True),
        (["*** Update File: {}", "@@", "-The ferry leaves at nine.", "+Cows moo."], True),
        (["*** Update File: {}", "*** Move to: old.md", "@@", " The ferry leaves at nine."], True),
        (["*** Add File: cart.py", "+pass", "*** Delete File: {}"], True),
        (["*** Add File: memory/NOW.md", "+Mending the pool."], False),
    ],
)
def test_a_patch_that_would_lose_text_is_refused(repo, fire, lines, is_refused):
    repo.lume("connect", "codex")
    path = repo.write("Ferry", "The ferry leaves at nine.")["path"]
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"]).format(path)
    answer = fire(repo, "edit", harness="codex", tool_input={"command": patch}).out
    assert '"deny"' in answer if is_refused else answer == ""


def test_comments_among_the_writable_roots_stay(repo, codex_home):
    theirs = '[sandbox_workspace_write]\nwritable_roots = [\n  "/cache", # For pip.\n]\n'
    codex_home.put("config.toml", theirs)
    repo.lume("connect", "codex", "--user")
    assert all(words in codex_home.read("config.toml") for words in ("For pip", str(repo.path)))
    repo.lume("connect", "codex", "--user", "--remove")
    assert codex_home.read("config.toml") == theirs


def test_another_memory_for_every_project_replaces_the_first(repo, shop, codex_home):
    shop.lume("init")
    for harness in ("codex", "claude-code"):
        repo.lume("connect", harness, "--user")
    said = shop.lume("-C", ".", "connect", "codex", "--user").err
    assert "`git lume connect claude-code --user`" in said
    assert str(repo.path) not in codex_home.read("config.toml")
    shop.lume("connect", "codex", "--user", "--remove")
    assert list(codex_home.path.rglob("*.*")) == []
