"""`connect` brings the agent's model, unless the clone's user has chosen."""

import os
import shlex
import socket
import sys

import pexpect
import pytest
from scratch import Scratch, set_clock

from lume_git.models.ask import ask
from lume_git.models.providers import model_settings
from lume_git.models.reply import ModelUnavailable

AGENTS = {"claude-code": "claude", "codex": "codex", "openclaw": "openclaw"}


@pytest.fixture
def installed(home, monkeypatch):
    """Each agent's program, with nobody logged in."""
    for program in AGENTS.values():
        Scratch(home).script(f"bin/{program}", "echo 'Please log in.' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")


def summariser(repo):
    return repo.git("config", "lume.summariser").out.strip()


@pytest.mark.parametrize("agent", AGENTS)
def test_it_says_so_and_how_to_decline_and_a_refusal_lasts(repo, installed, agent):
    said = repo.lume("connect", agent).err
    assert summariser(repo) == AGENTS[agent] and "tokens for each day" in said
    decline = said.partition("To decline, run `")[2].partition("`")[0]
    Scratch(repo.path.parent).run(*shlex.split(decline))
    assert "summariser" not in repo.lume("connect", agent).err
    assert summariser(repo) == "extractive"


def test_it_needs_the_program(repo):
    assert "summariser" not in repo.lume("connect", "claude-code").err
    assert summariser(repo) == "extractive"


def test_a_model_that_the_clone_has_stays(repo, installed):
    repo.git("config", "lume.summariser", "command")
    repo.lume("connect", "claude-code")
    repo.lume("connect", "claude-code", "--remove")
    assert summariser(repo) == "command"


def test_it_goes_with_the_agent_that_brought_it(repo, installed):
    said = repo.lume("connect", "claude-code", "--capture").err
    assert "summariser (claude, haiku)" in said
    repo.lume("connect", "codex")
    repo.lume("connect", "codex", "--remove")
    assert summariser(repo) == "claude"
    repo.lume("connect", "claude-code", "--remove")
    assert summariser(repo) == "extractive"


def test_a_connect_that_fails_brings_none(repo, installed):
    for name in ("settings.json", "settings.local.json"):
        repo.put(f".claude/{name}", "{ not JSON")
    repo.lume("connect", "claude-code", status=2)
    assert summariser(repo) == "extractive"


@pytest.mark.parametrize(("answer", "result"), [("", "claude"), ("n", "extractive")])
def test_a_terminal_is_asked_once(repo, installed, answer, result):
    words = ["-m", "lume_git", "connect", "claude-code"]
    child = pexpect.spawn(sys.executable, words, cwd=repo.path, encoding="utf-8", timeout=60)
    child.expect_exact("[Y/n]")
    child.sendline(answer)
    child.expect(pexpect.EOF)
    repo.lume("connect", "codex")
    assert summariser(repo) == result


@pytest.mark.parametrize("agent", AGENTS)
def test_with_no_login_the_day_stays_due_and_all_else_goes_on(repo, installed, agent):
    repo.lume("connect", agent)
    repo.commit({"MEMORY.md": "- Use npm.\n"})
    repo.lume("write", "Bun", "-m", "Use bun.", "--corrects", "MEMORY.md:1")
    set_clock("2026-04-12T09:00")
    for _ in range(4):
        assert "--redo" not in repo.lume("close", status=3).err
    assert repo.lume("status", "--json", status=None).json["due"] == ["2026-04-11"]
    assert "Use bun." in repo.read("memory/daily-journals/2026-04-11.md")
    repo.lume("propose", status=3)
    assert "Use bun." in repo.lume("review", "--list").out
    assert "Use bun." in repo.lume("boot").out


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_removing_a_connection_from_another_memorys_folder_takes_its_model_along(
    repo, installed, tmp_path, agent
):
    repo.lume("connect", agent, "--user")
    other = Scratch.create(tmp_path / "other")
    other.lume("init")
    assert "no longer writes" in other.lume("connect", agent, "--user", "--remove").err
    assert summariser(repo) == "extractive"


@pytest.mark.parametrize("fault", ["no key", "no server"])
def test_an_api_that_cannot_be_asked_is_asked_again_later(repo, fault):
    repo.lume("init", "--summariser", "openai")
    repo.git("config", "lume.model", "small")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        if fault == "no server":
            repo.git("config", "lume.baseurl", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(ModelUnavailable):
            ask(model_settings(repo.open().git), "Summarise.")
