"""The shapes are those of real transcripts, and of what the installed programs write."""

import json
import sys
from datetime import UTC, time

import pytest
from scratch import Scratch

from lume_git.capture.turns import turns_of
from lume_git.harnesses.served import HARNESSES
from lume_git.journal.periods import Calendar

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def standing(harness, path):
    heard = turns_of(HARNESSES[harness].messages(str(path)), Calendar(UTC, time(0)))
    return [(one.turn.user, one.turn.agent) for one in heard if not one.is_rewound]


def row(number, parent, kind, content, second=None, **more):
    return {
        "type": kind,
        "uuid": f"u{number}",
        "parentUuid": parent and f"u{parent}",
        "cwd": "/srv/shop",
        "timestamp": f"2026-04-10T10:00:{second or number:02}Z",
        "message": {"content": content},
        **more,
    }


def call(name, **given):
    return [{"type": "tool_use", "name": name, "input": given}]


def result(text, **more):
    return [{"type": "tool_result", "content": text, **more}]


@pytest.fixture
def claude(tmp_path):
    def claude(*rows):
        (tmp_path / "session.jsonl").write_text(lines(rows))
        return standing("claude-code", tmp_path / "session.jsonl")

    return claude


LOOKED = row(1, None, "user", "Look."), row(2, 1, "assistant", "Slow.")
REDIS = row(3, 2, "user", "Use Redis."), row(4, 3, "assistant", "Moved.")


def test_a_rewind(claude):
    assert claude(*LOOKED, *REDIS, row(5, 2, "user", "No.")) == [("Look.", "Slow."), ("No.", "")]
    assert claude(*LOOKED, *REDIS, row(5, None, "user", "Anew.")) == [("Anew.", "")]
    back = row(5, 2, "user", "No."), row(6, 4, "user", "After all.")
    assert [user for user, _ in claude(*LOOKED, *REDIS, *back)][1:] == ["Use Redis.", "After all."]


@pytest.mark.parametrize(
    "rows",
    [
        [row(5, 2, "user", result("Late.")), row(9, 4, "user", "Go.")],
        [row(5, 2, "user", "<command-name>/clear</command-name>"), row(9, 4, "user", "Go.")],
        [row(5, None, "system", ""), row(9, 5, "user", "Go.")],
        [row(5, None, "user", "Sub.", isSidechain=True), row(9, 4, "user", "Go.")],
        [row(9, 77, "user", "Go.")],
        [row(5, 2, "user", "Use Redis.", second=3), row(9, 5, "user", "Go.")],
    ],
    ids=["parallel tools", "a command", "a compaction", "a subagent", "a lost row", "a replay"],
)
def test_other_branches_are_no_rewind(claude, rows):
    assert claude(*LOOKED, *REDIS, *rows) == [
        ("Look.", "Slow."),
        ("Use Redis.", "Moved."),
        ("Go.", ""),
    ]


def test_a_turn_that_was_kept_goes_when_it_is_rewound(repo, claude_folder):
    for rows in ([*LOOKED, *REDIS], [*LOOKED, *REDIS, row(5, 2, "user", "Index it.")]):
        claude_folder("/srv/shop").put("one.jsonl", lines(rows))
        repo.lume("import", "claude-code")
    assert repo.found("Redis index") == ["Index it."]


def test_commands_answers_objections_and_plans(claude):
    goal = "<command-name>/goal</command-name>\n<command-args>Archive nightly</command-args>"
    refusal = "The user doesn't want to proceed with this tool use. Then the user said:\nNo cron."
    assert claude(
        row(1, None, "user", goal),
        row(2, 1, "assistant", call("ExitPlanMode", plan="1. Add a cron line")),
        row(3, 2, "user", result(refusal, is_error=True)),
        row(4, 3, "user", result("Answered."), toolUseResult={"answers": {"Where?": "Frankfurt"}}),
        row(5, 4, "user", result("grep: the user said:\nNothing", is_error=True)),
        row(
            6,
            5,
            "user",
            "<command-message>init</command-message><command-name>/init</command-name>",
        ),
        row(7, 6, "user", "The command's own long prompt.", isMeta=True),
        row(8, 7, "assistant", "Wrote the guide."),
        row(9, 8, "user", "<bash-input>make</bash-input>"),
        {
            **row(10, 9, "assistant", ""),
            "message": {"content": "No reply.", "model": "<synthetic>"},
        },
    ) == [
        ("/goal Archive nightly", "1. Add a cron line"),
        ("No cron.", ""),
        ("(Asked: Where?) Frankfurt", ""),
        ("/init", "Wrote the guide."),
        ("!make", ""),
    ]


def test_a_background_tasks_notice_does_not_replace_the_reply(claude):
    notice = row(3, 2, "user", "<task-notification>Done</task-notification>")
    turns = claude(*LOOKED, notice, row(4, 3, "assistant", "The build ended."))
    assert turns == [("Look.", "Slow."), ("", "The build ended.")]


def test_a_prompt_with_a_huge_image_keeps_its_words(claude):
    image = {"type": "image", "source": {"data": "iVBO/w0+" * 1_500_000}}
    assert claude(row(1, None, "user", [image, {"type": "text", "text": "This."}])) == [
        ("This.", "")
    ]


def event(kind, at="10T10:00:00", **fields):
    payload = {"type": kind, **fields}
    return {"timestamp": f"2026-04-{at}Z", "type": "event_msg", "payload": payload}


def opening(thread, at="10T10:00:00", **fields):
    payload = {"id": thread, "cwd": "/srv/shop", **fields}
    return {"timestamp": f"2026-04-{at}Z", "type": "session_meta", "payload": payload}


def exchange(user, agent, at="10T10:00:00"):
    return [event("user_message", at, message=user), event("agent_message", at, message=agent)]


@pytest.fixture
def rollout(home):
    def rollout(name, *rows, first_ordinal=None):
        if first_ordinal is not None:
            rows = [{**row, "ordinal": number} for number, row in enumerate(rows, first_ordinal)]
        Scratch(home).put(path := f".codex/sessions/2026/rollout-{name}.jsonl", lines(rows))
        return home / path

    return rollout


def test_codexs_plans_goals_answers_and_patches(rollout):
    def item(**fields):
        return {**event(""), "type": "response_item", "payload": fields}

    asked = json.dumps({"questions": [{"id": "r", "question": "Where?"}]})
    answers = json.dumps({"answers": {"r": {"answers": ["Frankfurt"]}}})
    goal = event("thread_goal_updated", goal={"objective": "Archive nightly"})
    path = rollout(
        "1-a",
        opening("a"),
        goal,
        item(type="function_call", name="request_user_input", arguments=asked),
        item(type="function_call_output", output=answers),
        goal,
        item(name="apply_patch", input="*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"),
        event("item_completed", item={"type": "Plan", "text": "1. Move it"}),
        event("agent_message", message="That is the plan."),
    )
    assert standing("codex", path) == [
        ("/goal Archive nightly", ""),
        ("(Asked: Where?) Frankfurt", "1. Move it\n\nThat is the plan."),
    ]
    assert ("a.py",) in [one.edited for one in HARNESSES["codex"].messages(str(path))]


def test_codexs_two_ways_to_rewind(rollout):
    a, b, c, d = (exchange(name, name.lower()) for name in "ABCD")
    back = event("thread_rolled_back", num_turns=1)
    older = rollout("1-old", opening("old"), *a, *b, *c, back, back, *d)
    rollout("2-new", opening("new"), *a, *b, *c, first_ordinal=0)
    rollout("3-new_second", opening("new"), *d, first_ordinal=3)
    [newer] = HARNESSES["codex"].transcripts("new")
    assert standing("codex", older) == standing("codex", newer.path) == [("A", "a"), ("D", "d")]


@pytest.mark.parametrize("has_parent", [True, False])
def test_a_codex_fork_gives_only_its_own_turns(rollout, has_parent):
    if has_parent:
        rollout("1-parent", opening("parent"), *exchange("Go on.", "Went."))
    forked, later = "11T09:00:00", "11T09:05:00"
    rows = [*exchange("Go on.", "Went.", forked), *exchange("Go on.", "Further.", later)]
    fork = rollout("2-fork", opening("fork", forked, forked_from_id="parent"), *rows)
    assert standing("codex", fork) == [("Go on.", "Further.")]


def test_a_compressed_rollout_is_read_once_and_a_damaged_one_named(repo, rollout):
    file = rollout("1-a", opening("a"), *exchange("Raise the limit.", "Raised."))
    file.with_suffix(".jsonl.zst").write_bytes(zstd.compress(file.read_bytes()))
    assert repo.lume("import", "codex", "--dry-run", "--json").json["turns"] == 1
    text = file.read_bytes()
    file.unlink()
    assert repo.lume("import", "codex", "--json").json["turns"] == 1
    file.write_bytes(text)
    file.with_name("rollout-2-b.jsonl.zst").write_bytes(b"junk")
    again = repo.lume("import", "codex")
    assert "nothing new" in again.out and "rollout-2-b.jsonl.zst cannot be read" in again.err


def test_a_codex_subagents_hook_does_not_replace_the_sessions_transcript(repo, rollout, fire):
    repo.lume("connect", "codex", "--capture")
    rows = exchange("We chose NATS.", "Delegating.", "11T10:00:00")
    parent = rollout("1-one", opening("one"), *rows)
    child = rollout("2-sub", opening("sub", source={"subagent": {}}), *exchange("Edit.", "Done."))
    fire(repo, "prompt", harness="codex", transcript_path=str(parent))
    fire(repo, "stop", harness="codex", transcript_path=str(child), agent_id="sub")
    repo.lume("close")
    assert repo.found("NATS edit", "--layer", "conversations") == ["We chose NATS."]
