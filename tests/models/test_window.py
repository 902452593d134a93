"""A prompt that the model could not read whole never gives the summary of a whole."""

import re

import pytest
from model_server import Answer
from openai_stand_in import Whole, completion, strings
from scratch import set_clock
from snapshots import run_once

from lume_git.config import STEPS
from lume_git.models.settings import ModelSettings
from lume_git.models.window import PromptTooLong, require_read_whole
from lume_git.text.tokens import estimate_tokens

TOPICS = {"Topic1", "Topic2", "Topic3", "Topic4"}


def topics_in(prompt):
    return " ".join(sorted(set(re.findall(r"Topic\d", prompt)))) or "Nothing"


def reading(prompt, window):
    """The reply and the count of a model that is given only the end of a long prompt."""
    kept = prompt[-window * 4 :]
    return f"<summary>{topics_in(kept)}.</summary>", len(kept) // 4


@pytest.fixture
@run_once
def long_day(repo):
    """About 11,000 tokens."""
    repo.set_policy(steps=dict.fromkeys(STEPS, False))
    for topic in sorted(TOPICS):
        repo.write(
            topic, "".join(f"Note {n} tells of the harbour and the ferry.\n" for n in range(250))
        )
    set_clock("2026-04-12T14:05")
    return repo


def use(repo, summariser, **keys):
    for key, value in {"summariser": summariser, "model": "local", **keys}.items():
        repo.git("config", f"lume.{key}", value)


def summary_of(repo):
    return repo.lume("show", "2026-04-11", "--json").json["summary"]["text"]


@pytest.mark.parametrize("window", [2048, 3000, 8192])
def test_a_prompt_that_was_cut_goes_again_in_parts(long_day, chat, window):
    def answer(body):
        text, read = reading(strings(body["messages"]), window)
        return completion(text, read=read)

    chat.play(answer)
    use(long_day, "openai", baseurl=chat.url)
    assert f"read {window:,} tokens" in long_day.lume("close-day").said
    assert set(re.findall(r"Topic\d", summary_of(long_day))) == TOPICS


@pytest.mark.parametrize(
    "refusal",
    [
        Whole({"error": {"type": "exceed_context_size_error", "n_ctx": 4096}}, 400),
        Whole({"error": {"code": "context_length_exceeded", "message": "No."}}, 400),
        Whole({"error": {"message": "This endpoint's maximum context length is 4096"}}, 400),
        Whole("Too large", 413),
        completion("<summary>The", end="length", read=4090, written=6),
    ],
)
def test_a_prompt_that_was_refused_goes_again_in_parts(long_day, chat, refusal):
    def answer(body):
        text, read = reading(strings(body["messages"]), 4096)
        return refusal if read == 4096 else completion(text, read=read)

    chat.play(answer)
    use(long_day, "openai", baseurl=chat.url)
    long_day.lume("close-day")
    assert set(re.findall(r"Topic\d", summary_of(long_day))) == TOPICS


@pytest.mark.parametrize("refuses", [False, True])
def test_the_same_holds_behind_anthropics_api(long_day, server, refuses):
    def answer(request):
        text, read = reading(request.text, 4096)
        if refuses and read == 4096:
            return Answer("prompt is too long: 11000 tokens > 4096 maximum", status=400)
        return Answer(text, input_tokens=read)

    server.script = [answer]
    use(long_day, "anthropic")
    long_day.lume("close-day")
    assert set(re.findall(r"Topic\d", summary_of(long_day))) == TOPICS


def test_a_program_that_says_so_gets_smaller_parts(long_day):
    script = (
        'text=$(cat); [ ${#text} -lt 16000 ] || { echo "prompt is too long" >&2; exit 1; }; '
        'echo "<summary>Of" $(echo "$text" | grep -o "Topic[0-9]") "</summary>"'
    )
    use(long_day, "command", command=script)
    long_day.lume("close-day")
    assert set(re.findall(r"Topic\d", summary_of(long_day))) == TOPICS


def test_a_window_too_small_for_any_prompt_closes_nothing(long_day, chat):
    chat.play(completion("<summary>The end.</summary>", read=256))
    use(long_day, "openai", baseurl=chat.url)
    assert "give the model a larger window" in long_day.lume("close-day", status=3).said
    assert len(chat.bodies) == 1 and "The end." not in long_day.committed_text()


@pytest.mark.parametrize(
    ("sentence", "share"),
    [
        ("We moved the export job to the new queue. ", 0.8),
        ("Мы перенесли задачу экспорта в новую очередь. ", 0.3),
        ("我们把导出任务移到了新的队列。", 0.3),
        ("|" + "-" * 60 + "|\n", 0.07),
    ],
)
def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(sentence, share):
    prompt = sentence * 1000
    read = int(estimate_tokens(prompt) * share)
    require_read_whole(ModelSettings(), prompt, read, may_cut=True)
    with pytest.raises(PromptTooLong):
        require_read_whole(ModelSettings(), prompt, read // 3, may_cut=True)


def test_a_count_that_equals_a_window_tells_only_against_a_server_that_cuts():
    prompt = "word " * 3500
    require_read_whole(ModelSettings(), prompt, 4096, may_cut=False)
    with pytest.raises(PromptTooLong):
        require_read_whole(ModelSettings(), prompt, 4096, may_cut=True)
