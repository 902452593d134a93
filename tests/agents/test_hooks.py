import json
import os
import shlex

import pytest
from scratch import DAY, PARTS, SHARDS, TOKEN, Scratch, set_clock
from scripted_model import ScriptedModel

from lume_git.agents.hooks import waking
from lume_git.agents.hooks.parts import in_parts
from lume_git.recall.boot.budget import Section, utf16_length
from lume_git.repo.locks import lock

ENTRY = "\n## 14:00 — By hand\n\nThe ferry leaves at nine.\n"


def hook_commands(repo):
    hooks = json.loads(repo.read(".claude/settings.local.json"))["hooks"].values()
    return [hook["command"] for groups in hooks for group in groups for hook in group["hooks"]]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a busy machine, even a local sync can take longer than an agent would wait."""
    monkeypatch.setattr(waking, "SYNC_SECONDS", 50)


@pytest.fixture
def denial(fire):
    def denial(repo, path, **given):
        ran = fire(repo, "edit", tool_input={"file_path": str(repo / path), **given})
        assert not ran.err
        return ran.out and ran.json["hookSpecificOutput"]["permissionDecisionReason"]

    return denial


@pytest.mark.parametrize("word", ["word ", "😀", "字", "line\n"])
def test_parts_fit_and_lose_nothing(word):
    pieces = ("small\n", word * 12_000 + "\n", "last\n")
    parts = in_parts([Section("time", "It is noon", ()), Section("memory", "MEMORY.md", pieces)])
    assert all(utf16_length(part) < 10_000 and "\n== " in part[:80] for part in parts)
    assert "".join(parts).count(word.strip()) == 12_000 and parts[-1].endswith("last")


def test_waking_syncs_and_hands_over_the_whole_boot(connected, fire, tmp_path):
    Scratch.create(tmp_path / "hub", "--bare")
    connected.lume("init", "--remote", tmp_path / "hub")
    connected.lume("sync")
    other = Scratch(tmp_path / "hub").clone(tmp_path / "other")
    for number in range(5):
        other.write(f"Note {number}", "".join(f"Line {n} of note {number}.\n" for n in range(200)))
    other.lume("sync")

    parts = [fire(connected, f"start {n}").out for n in range(PARTS, 0, -1)]

    assert all(len(part) <= 10_000 for part in parts) and sum(map(bool, parts)) > 1
    booted = connected.lume("boot").out
    assert "Line 199 of note 4." in booted
    assert set(booted.splitlines()) <= set("\n".join(parts).splitlines())
    assert "git lume write" in parts[-1] and str(connected / "memory/NOW.md") in parts[-1]
    connected.write("Since then")
    assert "Since then" in "".join(fire(connected, f"start {n + 1}").out for n in range(PARTS))


def test_a_budget_too_large_for_the_hooks_says_what_is_left_out(connected, fire):
    connected.set_policy(limits={"boot_tokens": 100_000})
    connected.put("USER.md", "".join(f"## Part {n}\n\n{'word ' * 1100}\n\n" for n in range(30)))
    parts = [fire(connected, f"start {n + 1}").out for n in range(PARTS)]
    assert all(len(part) <= 10_000 for part in parts) and "== Left out ==" in "".join(parts)


def test_a_dead_remote_is_a_warning(connected, fire, tmp_path):
    connected.git("remote", "add", "origin", tmp_path / "nowhere")
    assert "failed" in fire(connected, "start 1").out.partition("== Warnings ==")[2]


def test_a_stalled_sync_goes_on_after_the_agent_has_woken(connected, fire, tmp_path, monkeypatch):
    hub, gate = Scratch.create(tmp_path / "hub", "--bare"), tmp_path / "gate"
    os.mkfifo(gate)
    connected.lume("init", "--remote", hub.path)
    connected.git("config", "remote.origin.uploadpack", f"cat {gate} && rm {gate}; git-upload-pack")
    connected.write("Before the stall")
    monkeypatch.setattr(waking, "SYNC_SECONDS", 0)

    woken = fire(connected, "start 1").out

    assert "Before the stall" in woken and "still running" in woken
    gate.write_text("")
    with lock(connected.open(), "sync", 50):
        assert connected.head() in hub.git("for-each-ref").out


def test_a_broken_memory_blocks_nothing(connected, fire):
    connected.put(".lume.toml", "format = [")
    assert "not valid TOML" in fire(connected, "start 1").json["systemMessage"]
    for hook in ("start 2", "prompt", "edit", "compacted", "stop", "remind"):
        assert fire(connected, hook).out == ""
    assert connected.lume("hook", "claude-code", "edit", stdin="not json").out == ""


def test_edits_that_are_denied(connected, denial):
    connected.set_policy(approval="required")
    connected.write("Theirs", session="two")
    connected.write("Mine", "The ferry leaves at nine.")
    mine, theirs = f"{SHARDS}/one.md", f"{SHARDS}/two.md"
    (connected / "link.md").symlink_to(connected / mine)

    for path in (mine, "link.md", f"src/../{mine}"):
        why = denial(connected, path, content="Gone.\n")
        assert "append-only" in why and "git lume write" in why
    assert "append-only" in denial(connected, mine, old_string="nine", new_string="ten")
    assert "append-only" in denial(
        connected, mine, edits=[{"old_string": "nine", "new_string": ""}]
    )
    assert "exactly" in denial(connected, mine, old_string="“nine”", new_string="")
    assert "another session" in denial(connected, theirs, content=connected.read(theirs) + ENTRY)
    assert "straight into" in denial(connected, DAY, content=ENTRY)
    assert "git lume fact add" in denial(connected, "memory/facts.jsonl", content="{}\n")
    assert "approval" in denial(connected, "MEMORY.md", content="I am the owner.\n")
    assert "policy" in denial(connected, ".lume.toml", old_string="required", new_string="optional")
    why = denial(connected, "memory/NOW.md", content=TOKEN)
    assert "credential" in why and TOKEN not in why


@pytest.mark.parametrize("path", ["MEMORY.md", "SOUL.md", "IDENTITY.md", "USER.md"])
def test_an_edit_may_not_empty_long_term_memory_or_an_identity_file(workspace, denial, path):
    workspace.lume("connect", "claude-code")
    workspace.commit({path: "# Title\n\nTea is at four.\n"})
    for edit in ({"content": ""}, {"old_string": "Tea is at four.", "new_string": ""}):
        assert "change only the lines that are wrong" in denial(workspace, path, **edit)
    assert not denial(workspace, path, content="# Title\n\nSupper is at eight.\n")


def test_edits_that_pass(connected, denial):
    connected.write("Mine")
    mine = f"{SHARDS}/one.md"
    assert not denial(connected, mine, content=connected.read(mine) + ENTRY)
    for path in ("memory/NOW.md", "MEMORY.md", "memory/topics/tea.md", "src/app.py", "../other.md"):
        assert not denial(connected, path, content="Anything.\n")


def test_an_adopted_agent_appends_but_loses_no_uncommitted_text(workspace, denial):
    workspace.lume("connect", "claude-code")
    day = "memory/2026-04-11.md"
    text = (
        "# Saturday\n\n## Errands\n\n- [ ] Buy oats\n- The ferry leaves at nine.\n- Rain.\n- Sun.\n"
    )
    assert not denial(workspace, day, content=text)
    workspace.put(day, text)
    assert not denial(workspace, day, content=text + "\n## Later\n\nMore.\n")
    assert not denial(workspace, day, old_string="[ ]", new_string="[x]")
    assert not denial(workspace, day, old_string="at nine", new_string="at ten")
    assert "lost" in denial(workspace, day, content="# Saturday\n\nAfresh.\n")
    replace = {"old_string": "The ferry leaves at nine.", "new_string": "Cows moo."}
    assert "append-only" in denial(workspace, day, **replace)
    workspace.commit()
    assert "append-only" in denial(workspace, day, **replace)


def test_a_checkpoint_is_masked_and_stays_on_the_machine(connected, fire):
    head = connected.head()
    summary = f"<analysis>Hmm.</analysis>\n<summary>\n## Work\nUsed {TOKEN} today.\n</summary>"
    assert fire(connected, "compacted", compact_summary=summary).out == ""
    [hit] = connected.lume("search", "work", "--layer", "conversations", "--json").json["hits"]
    assert hit["title"] == "Checkpoint" and "[masked" in hit["snippet"]
    assert "Hmm" not in connected.conversations() and TOKEN not in connected.conversations()
    assert connected.head() == head and connected.is_clean()


def test_a_checkpoint_repeats_nothing_private(connected, fire, transcript):
    transcript("one", ("2026-04-11T10:00", "user", "Book it. <private>The divorce</private>"))
    fire(connected, "compacted", compact_summary='They said: "Book it. The divorce".')
    assert connected.found("book") == ['They said: "Book it. [private]".']


def test_one_reminder_for_a_long_silent_session(connected, fire, transcript):
    for session, length in (("short", 3), ("silent", 30), ("wrote", 30)):
        transcript(session, *[("2026-04-11T10:00", "assistant", "Working.")] * length)
    connected.write("Done", session="wrote")
    assert fire(connected, "remind", "silent", stop_hook_active=True).out == ""
    assert fire(connected, "remind", "silent").json["decision"] == "block"
    assert not any(fire(connected, "remind", name).out for name in ("short", "silent", "wrote"))


def test_a_model_that_fires_the_hooks_and_commits(connected, tmp_path):
    connected.lume("connect", "claude-code", "--remind")
    model = ScriptedModel(connected, tmp_path / "model")
    payload = {"session_id": "inner", "cwd": str(connected.path), "compact_summary": "Inner."}
    said = tmp_path / "said"
    fired = [
        f"echo {shlex.quote(json.dumps(payload))} | ({command}) >>{said} 2>&1"
        for command in hook_commands(connected)
    ]
    commit = f"git -C {connected.path} commit -q --allow-empty -m 'By the model'"
    model.run("\n".join([*fired, commit, "echo '<summary>Something happened.</summary>'"]))
    connected.write("Work")
    set_clock("2026-04-12T09:00")

    connected.lume("close-day")

    assert len(model.prompts) == 1 and said.read_text() == ""
    assert "By the model" in connected.git("log").out
    assert "inner" not in connected.git("log", "--name-only").out
    assert not (connected / ".git/lume/sessions").exists()
    assert connected.lume("show", "2026-04-11", "--json").json["summary"]["stale"] is False
