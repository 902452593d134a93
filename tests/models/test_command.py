import fcntl
import json
import os
import shlex
import sys

import pytest

from lume_git.errors import ModelError
from lume_git.models.ask import ask, problem
from lume_git.models.reply import Reply
from lume_git.models.settings import ModelSettings


def running(command, **changes):
    return ModelSettings("command", command=command, **changes)


def printing(text):
    return running(f"printf %s {shlex.quote(text)}")


def test_the_prompt_goes_to_standard_input():
    settings = running("echo '<facts>'; cat; echo '</facts>'")
    assert ask(settings, "Привет, 世界", tag="facts") == Reply("Привет, 世界", "command", 0, 0)


@pytest.mark.parametrize(
    ("output", "says"),
    [
        ("Usage limit reached. Resets at 5pm.", 'says "Usage limit reached. Resets at 5pm."'),
        ("", "empty"),
        ("<summary> … </summary>", "empty"),
        ("<summary>The day began", "cut off"),
        ("</summary>The day<summary>", "cut off"),
        ("ended well.</summary>", "holds no <summary>"),
        ("<summary>One.</summary><summary>Two.</summary>", "more than one"),
        ("<think>I could say <summary>this</summary>", "empty"),
        ("<source-a877fd>\nMade up.\n</source-a877fd>\n<summary>So.</summary>", "more material"),
    ],
)
def test_a_notice_nothing_or_half_a_reply_is_no_summary(output, says):
    with pytest.raises(ModelError, match=says) as caught:
        ask(printing(output), "Summarise.")
    assert caught.value.status == 3


def test_a_real_summary_about_rate_limits_is_accepted():
    text = "Usage limit reached, the API said all day: error 429."
    assert ask(printing(f"<summary>\n{text}\n</summary>\n"), "Summarise.").text == text


def test_thinking_aloud_and_an_echoed_prompt_are_not_the_reply():
    prompt = "Answer in <summary>your words</summary>."
    thinking = printing("<think>Use <summary> tags.</think><summary>Yes.</summary>")
    assert ask(thinking, prompt).text == "Yes."
    assert ask(running("cat; echo '<summary>Yes.</summary>'"), prompt).text == "Yes."
    with pytest.raises(ModelError):
        ask(running("cat"), prompt)


@pytest.mark.parametrize(
    "output",
    [
        "Thinking...\nI need <summary> and </summary>.\n...done thinking.\n\n<summary>{}</summary>",
        "\x1b[?25l\x1b[90mThinking...\n<summary>?\n...done thinking.\x1b[0m<summary>{}</summary>",
        "So I open <summary>, and close it.\n</think>\n<summary>{}</summary>",
        "[Start thinking]<summary>x</summary>[End thinking]<summary>{}</summary>",
        "<summary><think>What happened?</think>{}</summary>",
        "<summary>The pool leaked in the exp\x1b[3D\x1b[K\nexport job.</summary>",
        "<summary>The pool \x1b[1mleaked\x1b[0m in the \x1b[K\nexport job.\x07</summary>",
    ],
)
def test_thinking_and_terminal_codes_stay_out(output):
    text = "The pool leaked in the export job."
    assert ask(printing(output.format(text)), "Summarise.").text == text


def test_a_summary_may_speak_of_thinking():
    text = "Thinking... is what ollama prints, and </think> ends it elsewhere."
    assert ask(printing(f"<summary>Now {text}</summary>"), "Hi").text == f"Now {text}"


def test_an_empty_answer_can_be_allowed():
    assert ask(printing("<facts></facts>"), "List.", "facts", allow_empty=True).text == ""


def test_a_failing_command_gives_no_summary_and_no_key(monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "opaque-value")
    command = "echo '<summary>Yes.</summary>'; echo bad key $LOCAL_API_KEY >&2; exit 4"
    with pytest.raises(ModelError, match=r'status 4 and said "bad key \[masked\]"'):
        ask(running(command), "Summarise.")


def test_the_child_is_marked_and_cannot_find_the_repo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "LUME_REPO", "PWD"):
        monkeypatch.setenv(name, str(tmp_path))
    seen = ask(running("echo '<summary>'; pwd; env; echo '</summary>'"), "Hi").text.splitlines()
    assert "LUME_IN_MODEL=1" in seen
    assert not [line for line in seen if line.endswith(str(tmp_path))]
    assert not os.path.exists(seen[0])


def test_the_limit_stops_the_command_and_its_children(tmp_path):
    with open(tmp_path / "lock", "w") as lock:
        hold = f"import fcntl,time; f=open({lock.name!r}); fcntl.flock(f, 2); time.sleep(900)"
        command = f"{shlex.join([sys.executable, '-c', hold])} & wait"
        with pytest.raises(ModelError, match=r"within 0\.5 s"):
            ask(running(command, seconds=0.5), "Hi")
        fcntl.flock(lock, fcntl.LOCK_EX)  # would wait for a child that survived


def test_endless_output_is_stopped():
    with pytest.raises(ModelError, match="over 16 MB"):
        ask(running("yes"), "Hi")


def test_a_command_need_not_read_a_large_prompt():
    assert ask(printing("<summary>Yes.</summary>"), "word " * 200_000).text == "Yes."


@pytest.mark.parametrize(
    ("command", "says"),
    [("", "not set"), ("./model.sh", "full path"), ("lume-no-model", "full path")],
)
def test_doctor_and_a_call_agree_on_the_problem(command, says):
    assert says in str(problem(running(command)))
    with pytest.raises(ModelError, match=says):
        ask(running(command), "Hi")


@pytest.mark.parametrize("command", ["cat -u", "A=1 cat", "cd /; cat", '"$HOME"/model'])
def test_doctor_accepts_shell_syntax(command):
    assert problem(running(command)) is None


@pytest.mark.parametrize(
    ("printed", "says"),
    [
        (None, "not on PATH"),
        ("unknown option --safe-mode", "unknown option"),
        (json.dumps({"is_error": True, "result": "Please log in"}), "Please log in"),
        (json.dumps({"result": "<summary>A.</summary>", "stop_reason": "refusal"}), "refused"),
    ],
)
def test_a_missing_old_or_failing_claude_program(tmp_path, monkeypatch, printed, says):
    monkeypatch.setenv("PATH", str(tmp_path))
    if printed:
        (tmp_path / "claude").write_text(f"#!/bin/sh\necho {shlex.quote(printed)}\n")
        (tmp_path / "claude").chmod(0o755)
    with pytest.raises(ModelError, match=says):
        ask(ModelSettings("claude"), "Hi")
