import json
import os
import signal
import tracemalloc

from scratch import TOKEN, set_clock

from lume_git.harnesses.claude_code import HARNESS

EDIT = {"type": "tool_use", "name": "Edit", "input": {"file_path": "/shop/cart.py"}}


def shown(repo, address="2026-04-11"):
    return repo.lume("show", address, "--json").json


def test_an_unrecorded_day_is_reported_and_reconstructed(either, fire, transcript):
    either.lume("connect", "claude-code")
    transcript(
        "one",
        '{"type": "api-request-blob", "message": {"type": "user", "content": "Noise"}}',
        ("2026-04-10T10:00", "user", "Noise of the day before."),
        ("2026-04-11T10:00", "user", f"## Fix the cart. {'x' * 360} {TOKEN}"),
        ("2026-04-11T10:01", "user", "Noise", {"isMeta": True}),
        ("2026-04-11T10:01", "user", "<command-name>Noise</command-name>"),
        ("2026-04-11T10:02", "assistant", [{"type": "text", "text": "Noise on the way."}, EDIT]),
        ("2026-04-11T10:03", "user", [{"type": "tool_result", "content": "Noise"}]),
        ("2026-04-11T10:04", "assistant", "The cart now rounds prices to whole cents. \ud83d"),
        '{"type": "user", "message": {"cont',
    )
    fire(either, "prompt")
    fire(either, "compacted", compact_summary="A checkpoint is no entry.")
    assert either.lume("status", "--json").json["unrecorded"] == []
    set_clock("2026-04-13T09:00")
    assert either.lume("status", "--json").json["unrecorded"] == ["2026-04-11"]
    assert "(unrecorded)" in either.lume("close-day", "--dry-run").out

    closed = either.lume("close-day")
    assert "2026-04-11 (unrecorded)" in closed.out and "2026-04-12 (quiet)" in closed.out
    assert "--from-transcripts" in closed.err
    assert "Unrecorded day" in shown(either)["summary"]["text"]
    head = either.head()
    assert "Would reconstruct" in either.lume("close-day", "--from-transcripts", "--dry-run").out
    assert either.head() == head

    done = either.lume("close-day", "--from-transcripts", "--json").json
    assert done["reconstructed"] == [{"date": "2026-04-11", "session": "one"}]
    [entry], said = shown(either)["entries"], either.conversations()
    assert (entry["time"], entry["body"]) == ("10:00", "Edits were asked for in: cart.py.")
    assert "Fix the cart" in said and "whole cents" in said and "Noise" not in said
    assert "reconstructed=transcript" in either.committed_text()
    assert TOKEN[:10] not in said
    assert shown(either)["summary"]["by"] == "extractive"
    assert "Nothing is due" in either.lume("close-day", "--from-transcripts").out
    assert either.lume("status", "--json").json["unrecorded"] == []
    either.lume("verify")


def test_a_named_day_takes_in_every_silent_session(connected, fire, transcript):
    transcript("long", *[("2026-04-11T10:00", "user", f"Step {n}.") for n in range(500)])
    for session in ("one", "long", "lost"):
        fire(connected, "prompt", session)
    connected.write("Wrote")
    set_clock("2026-04-12T09:00")
    assert connected.lume("close-day", "--from-transcripts", "--json").json["reconstructed"] == []

    ran = connected.lume("close-day", "2026-04-11", "--from-transcripts")

    assert "lost on 2026-04-11 stays unrecorded" in ran.err
    long, own = shown(connected)["entries"]
    assert own["title"] == "Wrote" and long["session"] == "long"
    assert connected.conversations().count("Step") == 500


def test_an_unrecorded_week_has_nothing_to_summarise(connected, fire):
    fire(connected, "stop")
    set_clock("2026-04-13T09:00")
    assert "2026-W15 (unrecorded)" in connected.lume("close").out


def test_a_transcript_is_streamed(tmp_path):
    row = {"type": "user", "timestamp": "2026-04-11T10:00:00Z"}
    with open(file := tmp_path / "huge.jsonl", "w") as out:
        for content in ["x " * 30_000_000, *["y" * 50_000] * 800, "The end."]:
            out.write(json.dumps({**row, "message": {"content": content}}) + "\n")
    tracemalloc.start()
    starts = [message.text[:8] for message in HARNESS.messages(str(file))]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    file.unlink()
    assert len(starts) == 801 and starts[-1] == "The end." and peak < 30_000_000


def test_a_session_is_killed_with_no_end_event(connected, fire):
    fire(connected, "prompt")
    script = "git lume write Found -m 'The leak is in the pool.' && kill -9 $$"
    env = {**os.environ, "CLAUDE_CODE_SESSION_ID": "one"}
    connected.run("sh", "-c", script, env=env, status=-signal.SIGKILL)
    assert "The leak is in the pool." in connected.committed_text()
    set_clock("2026-04-12T09:00")
    assert "2026-04-11 (1 entry" in connected.lume("close").out
    assert "- Found [" in shown(connected)["summary"]["text"]


def test_the_advice_holds_when_the_transcript_is_gone(connected, fire, transcript, tmp_path):
    transcript("one", ("2026-04-11T10:00", "user", "Mend the gate."))
    fire(connected, "prompt")
    set_clock("2026-04-12T09:00")
    assert "--from-transcripts" in connected.lume("status").out
    (tmp_path / "one.jsonl").unlink()
    assert "no transcript is left" in connected.lume("status").out
