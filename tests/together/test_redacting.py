"""What a person redacts in one of their two memories does not leave by way of the other."""

import json

import pytest
from scratch import Scratch
from snapshots import run_once

WORDS = "The side door opens with zebra-pickle."


@pytest.fixture
@run_once
def own(team, home):
    team.lume("connect", "claude-code", "--user", "--capture")
    return Scratch(home / "memory")


@pytest.fixture
def capture(team, own, home):
    def capture(session):
        row = {"type": "user", "timestamp": "2026-04-11T10:00:00Z", "cwd": str(team.path)}
        row |= {"uuid": session, "message": {"content": f"Mind {session}. {WORDS}"}}
        Scratch(home).put(f".claude/projects/shop/{session}.jsonl", json.dumps(row) + "\n")
        own.lume("import", "claude-code")

    return capture


def test_a_session_that_is_captured_later_lacks_the_teams_redacted_text(team, own, capture):
    team.write("Door", WORDS)
    head = own.head()
    team.lume("redact", "--text", "zebra-pickle")
    assert own.head() == head
    capture("later")
    assert "Mind later" in own.conversations() and "zebra" not in own.conversations()


def test_a_teams_entry_leaves_the_personal_conversations(team, own, capture):
    entry = team.write("Door", WORDS)
    capture("earlier")
    assert "conversations" in team.lume("redact", entry["id"], "--dry-run").out
    assert "zebra" in own.conversations()
    team.lume("redact", entry["id"])
    capture("later")
    assert own.conversations().count("Mind") == 2 and "zebra" not in own.conversations()


def test_a_branch_does_not_tell_the_team_a_name_that_was_redacted(team, own, forge):
    team.lume("write", "Pay", "-m", "Marta Quill is leaving.", "--private")
    team.lume("redact", "--text", "Marta Quill")
    team.git("switch", "-qc", "marta-quill-leaves")
    team.write("Till", "It rounds.")
    team.lume("sync")
    history = forge.git("log", "--all", "-p").out
    assert "It rounds." in history and "quill" not in history.lower()
