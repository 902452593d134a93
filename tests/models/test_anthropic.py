"""The real SDK against the loopback server."""

import pytest
from model_server import KEY, Answer, ModelServer

from lume_git.errors import ModelError
from lume_git.models.ask import ask, problem
from lume_git.models.reply import Reply
from lume_git.models.settings import ModelSettings

SETTINGS = ModelSettings("anthropic", "claude-opus-5-6")
GOOD = "<summary>A good day.</summary>"


def failure(settings=SETTINGS):
    with pytest.raises(ModelError) as caught:
        ask(settings, "Summarise.")
    message = str(caught.value)
    assert "\n" not in message and KEY not in message
    return message


def test_a_good_reply_is_streamed_from_the_newest_opus(server, configured):
    server.script = [Answer(f"Here: {GOOD}", thinking="<summary>no", input_tokens=71)]
    reply = ask(configured(summariser="anthropic"), "Summarise.")
    assert reply == Reply("A good day.", "anthropic:claude-opus-5-6", 71, 20)
    [request] = server.requests
    assert (request.body["stream"], request.key, request.text) == (True, KEY, "Summarise.")


@pytest.mark.parametrize("limit", [4096, 8192])
def test_a_model_with_a_short_limit_on_replies_is_asked_for_less(server, configured, limit):
    refusal = Answer(f"max_tokens: over {limit}, the most output tokens for this model", 400)
    server.script = [lambda request: refusal if request.body["max_tokens"] > limit else GOOD]
    assert ask(configured(summariser="anthropic"), "Summarise.").text == "A good day."


def test_the_model_and_base_url_come_from_git_config(server, configured):
    with ModelServer(GOOD) as gateway:
        settings = configured(summariser="anthropic", model="m1", baseurl=gateway.url)
        assert ask(settings, "Hi").by == "anthropic:m1"
    assert (len(gateway.requests), server.requests) == (1, [])


def test_secrets_and_bad_bytes_never_reach_the_server(server):
    ask(SETTINGS, "caf\udce9 " + "ghp_" + "a1B2" * 9)
    assert server.requests[0].text == "caf? [masked GitHub token]"


@pytest.mark.parametrize("status", [429, 529])
def test_a_passing_error_is_retried(server, status):
    server.script = [Answer(status=status), GOOD]
    assert ask(SETTINGS, "Summarise.").text == "A good day."


@pytest.mark.parametrize(
    ("answer", "says", "calls"),
    [
        (Answer(status=429), "rate limit", 3),
        (Answer(status=429, headers={"retry-after": "7200"}), "rate limit", 1),
        (Answer(status=529), "overloaded", 3),
        (Answer(f"invalid key {KEY}", status=401), "check ANTHROPIC_API_KEY", 1),
        (Answer(status=404), "check lume.model", 1),
        (Answer(GOOD, cut="close"), "cut off", 1),
        (Answer(GOOD, cut="drop"), "cut off", 1),
        (Answer(GOOD, cut="error"), "mid-reply", 1),
        (Answer(GOOD, stop_reason="max_tokens"), "max_tokens", 1),
        (Answer(GOOD, stop_reason="refusal"), "refused", 1),
        (Answer(GOOD, tool=("Bash", {"command": "ls"})), "tool_use", 1),
        (Answer(""), "empty", 1),
    ],
)
def test_a_failure_names_its_cause(server, answer, says, calls):
    server.script = [answer]
    assert says in failure()
    assert len(server.requests) == calls


def test_a_stream_that_never_ends_meets_the_limit(server):
    server.script = [Answer(GOOD, cut="ping")]
    assert "within 0.3 s" in failure(SETTINGS._replace(seconds=0.3))


def test_no_key(server, monkeypatch):
    assert problem(SETTINGS) is None
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "set ANTHROPIC_API_KEY" in failure()
    assert str(problem(SETTINGS)) == failure()
    assert server.requests == []


def test_a_malformed_key_is_not_repeated(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", f"{KEY}\nmore")
    assert "key" in failure()
