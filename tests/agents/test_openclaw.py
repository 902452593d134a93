"""OpenClaw's settings and hooks, without OpenClaw. `test_real_openclaw.py` runs the gateway."""

import json

import pytest
from scratch import Scratch, set_clock

DAY = "memory/2026-04-11.md"


@pytest.fixture
def event(workspace, fire):
    workspace.lume("connect", "openclaw", "--capture")
    return lambda hook, **fields: fire(workspace, hook, harness="openclaw", **fields)


def context(answer):
    return answer.json["hookSpecificOutput"]["additionalContext"]


def test_the_plugin_is_installed_enabled_and_removed(workspace, home):
    state, theirs = Scratch(home / ".openclaw"), {"plugins": {"allow": ["memory-core"]}}
    state.put("openclaw.json", json.dumps(theirs))
    workspace.lume("connect", "openclaw")
    plugins = json.loads(state.read("openclaw.json"))["plugins"]
    assert plugins["allow"] == ["memory-core", "lume"] and plugins["entries"]["lume"]["enabled"]
    assert (state / "extensions/lume/index.js").exists()
    assert all("--shared" in workspace.read(file) for file in ("AGENTS.md", "skills/lume/SKILL.md"))

    workspace.lume("connect", "openclaw", "--remove")
    assert json.loads(state.read("openclaw.json")) == theirs
    assert not (state / "extensions/lume/index.js").exists()


def test_settings_with_comments_are_left_to_openclaws_own_command(workspace, home):
    Scratch(home).put(".openclaw/openclaw.json", theirs := "{ // Mine.\n}\n")
    assert "openclaw config set" in workspace.lume("connect", "openclaw").err
    assert Scratch(home).read(".openclaw/openclaw.json") == theirs


def test_waking_repeats_no_injected_file_and_tells_a_group_nothing_private(workspace, event):
    workspace.commit({"SOUL.md": "Be a lighthouse.\n", "MEMORY.md": "- Tea at four.\n"})
    workspace.write("Ferry", "The ferry leaves at nine.")
    alone = context(event("start"))
    assert "The ferry" in alone and "lighthouse" not in alone and "Tea at" not in alone
    assert "The ferry" not in context(event("start", shared=True))


def test_an_overwrite_is_refused_and_a_flush_gets_a_heading(workspace, event):
    workspace.put(DAY, "## 09:00 — Ferry\n\nThe ferry leaves at nine.\n")
    call = {"path": str(workspace / DAY), "content": "The boiler was serviced.\n"}
    assert '"deny"' in event("edit", tool_name="write", tool_input=call).out
    workspace.append(DAY, event("flush", tool_input=call).json["content"])
    event("stop", off_the_record=True)
    assert workspace.titles() == ["Ferry", "Saved before compaction"]
    assert "The boiler was serviced." in workspace.committed_text()


def test_a_flush_repeats_nothing_private_or_redacted(workspace, event):
    workspace.write("Call", "Ring Marta Quill.")
    workspace.lume("redact", "--text", "Marta Quill")
    call = {"path": str(workspace / DAY), "content": "Marta Quill booked the divorce lawyer.\n"}
    flush = event("flush", tool_input=call, private_prompts=["<private>divorce lawyer</private>"])
    assert flush.json["content"].endswith("\n[redacted] booked the [private].\n")


def test_a_silent_chat_is_captured_without_what_was_private(workspace, event):
    prompt = "Book a table. <private>For the divorce lawyer</private>"
    event("stop", prompt=prompt, last_assistant_message="Booked. For the divorce lawyer.")
    set_clock("2026-04-12T09:00")
    workspace.lume("close")
    assert "Book a table." in workspace.conversations()
    assert "divorce" not in workspace.conversations() + workspace.committed_text()


def test_a_later_reply_repeats_nothing_private(workspace, event):
    earlier = ["Book a table. <private>the divorce lawyer</private>"]
    reply = "It is for the divorce lawyer."
    event("stop", prompt="For whom?", last_assistant_message=reply, private_prompts=earlier)
    set_clock("2026-04-12T09:00")
    workspace.lume("close")
    assert "It is for [private]." in workspace.conversations()


def test_the_owners_choices_about_plugins_are_kept_and_named(workspace, home):
    entry = {"hooks": {"timeoutMs": 30_000}}
    theirs = {"enabled": False, "deny": ["lume"], "entries": {"lume": entry}}
    Scratch(home).put(".openclaw/openclaw.json", json.dumps({"plugins": theirs}))
    said = workspace.lume("connect", "openclaw").err
    assert "plugins.enabled is false" in said and "plugins.deny names it" in said
    entry["enabled"] = entry["hooks"]["allowConversationAccess"] = True
    assert json.loads(Scratch(home).read(".openclaw/openclaw.json")) == {"plugins": theirs}
