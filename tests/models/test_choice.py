"""Only a person chooses a model, and its text takes no other road."""

import pytest
from model_server import ModelServer
from openai_stand_in import OpenAIStandIn, completion
from scratch import set_clock

from lume_git.models.ask import ask
from lume_git.models.endpoints import host_of, is_loopback

PROXY_VARIABLES = ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")


@pytest.mark.parametrize("key", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"])
def test_a_key_in_the_environment_sends_nothing(plain, chat, monkeypatch, key):
    monkeypatch.setenv(key, "dummy")
    plain.git("config", "lume.baseUrl", chat.url)
    said = plain.lume("init").out
    assert "extractive (built in" in said and (f"{key} is set" in said) == key.endswith("KEY")
    plain.write("Clinic", "The results came back.")
    set_clock("2026-04-12T09:00")
    plain.lume("close")
    assert plain.lume("show", "yesterday", "--json").json["summary"]["by"] == "extractive"
    assert chat.bodies == []


def test_a_clone_keeps_the_api_that_it_has_and_status_says_where_text_goes(repo):
    repo.git("config", "lume.summariser", "anthropic")
    repo.lume("init")
    assert "journals to Anthropic's API" in repo.lume("status").out
    said = repo.lume("status", env={"ANTHROPIC_BASE_URL": "https://me:word@gateway.test/v1"}).out
    assert "journals to gateway.test)" in said and "--summariser extractive" in said


@pytest.fixture
def proxy(monkeypatch):
    """Every variable names it, and none makes an exception for loopback."""
    with OpenAIStandIn(completion("<summary>From the proxy.</summary>")) as proxy:
        for name in PROXY_VARIABLES:
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "intranet.test")
        yield proxy


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_local_server_is_called_directly(chat, proxy, configured, host):
    settings = configured(summariser="openai", baseurl=chat.url.replace("127.0.0.1", host))
    assert ask(settings, "Summarise.").text == "A summary."
    assert proxy.bodies == []


def test_so_is_one_with_anthropics_api_that_a_variable_names(proxy, configured, monkeypatch):
    with ModelServer("<summary>Direct.</summary>") as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        assert ask(configured(summariser="anthropic"), "Summarise.").text == "Direct."
    assert proxy.bodies == []


def test_a_models_program_is_told_to_use_no_proxy_for_loopback(proxy, configured):
    settings = configured(summariser="command", command='echo "<summary>$no_proxy</summary>"')
    assert ask(settings, "Summarise.").text.startswith("intranet.test,localhost,127.0.0.1")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://127.8.0.1:80/v1", True),
        ("http://[::1]:8080", True),
        ("http://[::ffff:127.0.0.1]", True),
        ("http://0.0.0.0:11434/v1", True),
        ("https://Model.LOCALHOST./v1", True),
        ("https://localhost.example.org", False),
        ("https://127.0.0.1@example.org", False),
        ("http://192.0.2.7", False),
        ("http://[", False),
    ],
)
def test_which_addresses_are_on_this_machine(url, expected):
    assert is_loopback(host_of(url)) == expected
