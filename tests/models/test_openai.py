"""The real SDK against a loopback server."""

import sys

import pytest
from openai_stand_in import Whole, completion

from lume_git.errors import ModelError
from lume_git.models.ask import ask, problem
from lume_git.models.model import Model
from lume_git.models.reply import Reply
from lume_git.models.settings import ModelSettings

GOOD = "<summary>A good day.</summary>"
KEY = "loopback" + "-key-0123456789"


@pytest.fixture
def settings(chat, configured):
    return configured(summariser="openai", model="local", baseurl=chat.url)


def test_a_local_server_needs_no_key_and_its_reasoning_is_not_read(chat, settings):
    chat.play(completion(GOOD, read=71, reasoning="<summary>No.", reasoning_content="<summary>"))
    assert problem(settings) is None
    assert ask(settings, "Summarise.") == Reply("A good day.", "openai:m", 71, 10)
    messages = [{"role": "user", "content": "Summarise."}]
    options = {"max_tokens": 8000, "temperature": 0.3}
    assert chat.bodies == [{"model": "local", "messages": messages, **options}]
    ask(settings._replace(model="openai/gpt-5.5"), "Summarise.")
    assert "temperature" not in chat.bodies[1]


def test_a_model_that_cannot_keep_to_tags_is_held_to_json(chat, settings, repo):
    def small_model(body):
        forced = body.get("response_format")
        return completion('{"summary": "A good\\nday."}' if forced else "<source>Once upon a time")

    chat.play(small_model)
    model = Model(repo.open(), settings)
    assert [model.ask("Summarise.").text for _ in range(2)] == ["A good\nday."] * 2
    assert model.used.calls == len(chat.bodies) == 3


def test_forced_records_come_a_line_each(chat, settings):
    chat.play(completion('{"records": [{"a": "1"}, {"b": "2"}]}'))
    reply = ask(settings, "List.", "records", schema={"type": "array"})
    assert reply.text == '{"a": "1"}\n{"b": "2"}'


def test_a_notice_is_no_summary_in_either_form(chat, settings, repo):
    chat.play(completion("Usage limit reached."))
    with pytest.raises(ModelError, match=r'holds no <summary>.*"Usage limit reached."'):
        Model(repo.open(), settings).ask("Summarise.")


def test_the_key_is_sent_and_never_repeated(chat, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat.play(Whole({"error": {"message": f"Wrong key {KEY}"}}, 401))
    with pytest.raises(ModelError, match=r"Wrong key \[masked\].*check OPENAI_API_KEY"):
        ask(settings, "Summarise.")
    assert chat.keys == [KEY]


def test_a_server_that_counts_nothing_is_believed(chat, settings):
    chat.play(Whole({**completion(GOOD).body, "usage": None}))
    assert ask(settings, "word " * 5000) == Reply("A good day.", "openai:m", 0, 0)


def test_a_passing_error_is_retried(chat, settings):
    chat.play(Whole({"error": {"message": "Slow down"}}, 429), completion(GOOD))
    assert ask(settings, "Summarise.").text == "A good day."


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (completion(GOOD, end="length", written=8000), "ran out of room"),
        (completion(GOOD, end="content_filter"), "refused"),
        (completion(None, refusal="I cannot."), "refused"),
        (completion(GOOD, end="error"), r"stopped early \(error\)"),
        (completion(GOOD, end=None), "cut off"),
        (completion(None), "empty"),
        (Whole({"error": {"code": 502, "message": "Provider is down"}}), "Provider is down"),
        (Whole({"choices": [{"error": {"message": "It broke off"}}]}), "It broke off"),
        (Whole({"error": "model 'local' not found"}, 404), "not found.*check lume.model"),
        (Whole({"choices": []}), "unreadable"),
        (Whole("<html>"), "unreadable"),
    ],
)
def test_a_failure_names_its_cause(chat, settings, answer, says):
    chat.play(answer)
    with pytest.raises(ModelError, match=says):
        ask(settings, "Summarise.")


def test_a_missing_key_or_package_is_named(settings, monkeypatch):
    assert "set OPENAI_API_KEY" in str(problem(ModelSettings("openai")))
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ModelError, match="needs the `openai` package"):
        ask(settings, "Summarise.")


@pytest.mark.parametrize("end", ["stop", "eos", "eos_token"])
def test_other_servers_forms_of_a_reply(chat, settings, end):
    parts = [{"type": "thinking", "thinking": "<summary>No."}, {"type": "text", "text": GOOD}]
    chat.play(completion(parts, end=end))
    assert ask(settings, "Summarise.").text == "A good day."


def test_a_model_with_a_lower_limit_for_its_reply_is_left_to_that(chat, settings):
    refusal = Whole({"error": {"message": "max_tokens is too large: 8000."}}, 400)
    chat.play(lambda body: refusal if "max_tokens" in body else completion(GOOD))
    assert ask(settings, "Summarise.").text == "A good day."


def test_a_wrong_address_is_named_before_the_key(chat, settings):
    chat.play(Whole({"error": {"message": "No."}}, 403))
    with pytest.raises(ModelError) as raised:
        ask(settings, "Summarise.")
    assert raised.value.fix.startswith(f"check that {settings.base_url} is")


def test_options_that_a_gateways_model_refuses_are_changed(chat, settings):
    def gateway(body):
        refusals = {
            "max_tokens": "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
            "temperature": "invalid temperature: only 1 is allowed for this model",
        }
        said = next((why for option, why in refusals.items() if option in body), None)
        return Whole({"error": {"message": said}}, 400) if said else completion(GOOD)

    chat.play(gateway)
    assert ask(settings, "Summarise.").text == "A good day."
    assert chat.bodies[-1]["max_completion_tokens"] == 8000
    chat.play(Whole({"error": {"message": "No temperature suits me."}}, 400))
    with pytest.raises(ModelError, match="suits me"):
        ask(settings, "Summarise.")
    assert len(chat.bodies) == 2
