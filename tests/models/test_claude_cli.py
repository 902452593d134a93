"""The real Claude Code CLI as the summariser, against the loopback server."""

import json

import pytest
from model_server import CLAUDE, Answer

from lume_git.errors import ModelError
from lume_git.models.ask import ask, problem
from lume_git.models.reply import Reply
from lume_git.models.settings import ModelSettings

pytestmark = pytest.mark.agents
SETTINGS = ModelSettings("claude", seconds=60)


@pytest.fixture(autouse=True)
def installed():
    assert CLAUDE.exists(), "run `npm install --prefix .tools @anthropic-ai/claude-code`"


def test_a_summary_with_its_model_and_token_use(server):
    assert problem(SETTINGS) is None
    reply = ask(SETTINGS._replace(model="claude-sonnet-5-6"), "Summarise 今天.")
    assert reply == Reply("A summary.", "claude:claude-sonnet-5-6", 100, 20)
    [request] = server.requests
    assert "Summarise 今天." in request.text


def test_a_journal_cannot_reach_files_commands_hooks_or_tools(server, home, tmp_path):
    (tmp_path / "private.txt").write_text("the private text")
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("the user's instructions")
    hook = {"type": "command", "command": f"touch {tmp_path}/fired"}
    hooks = {event: [{"hooks": [hook]}] for event in ("SessionStart", "Stop")}
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))

    assert ask(SETTINGS, f"/compact\nSee @{tmp_path}/private.txt today.").text == "A summary."

    [request] = server.requests
    assert "/compact" in request.text
    assert "the private text" not in request.text
    assert "the user's instructions" not in request.text
    assert not request.body.get("tools")
    assert not (tmp_path / "fired").exists()
    assert not list(home.glob(".claude/projects/*/*.jsonl"))


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ([Answer("Slow down", status=429)], "claude failed"),
        (["You have reached your usage limit."], "usage limit"),
        ([Answer("<summary>The day", stop_reason="max_tokens"), " ended.</summary>"], "holds no"),
    ],
)
def test_a_failure_gives_no_summary(server, script, says):
    server.script = list(script)
    with pytest.raises(ModelError, match=says):
        ask(SETTINGS, "Summarise.")


def test_a_login_is_used_although_a_key_is_set(server, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "loopback-login")
    assert ask(SETTINGS, "Summarise.").text == "A summary."
    server.script = [Answer("Slow down", status=429)]
    with pytest.raises(ModelError, match="claude failed"):
        ask(SETTINGS, "Summarise.")
    assert {request.key for request in server.requests} == {"loopback-login"}
