"""Whatever stands in the files under `.git/lume/`, commands work and lose no entry."""

import pytest
from scratch import Scratch, set_clock
from scripted_model import ScriptedModel
from snapshots import run_once

COMMANDS = (
    ("status",),
    ("boot",),
    ("search", "tea"),
    ("interrogate", "tea"),
    ("propose", "--rituals"),
    ("schedule", "--run", "tick"),
    ("close",),
    ("sync",),
    ("doctor",),
)


@pytest.fixture
@run_once
def used(repo, tmp_path):
    """A clone that has done a bit of everything."""
    repo.git("remote", "add", "origin", Scratch.create(tmp_path / "remote", "--bare").path)
    repo.lume("connect", "claude-code")
    repo.lume("write", "Tea", "-m", "We decided on green tea.")
    repo.wake()
    ScriptedModel(repo, tmp_path / "model").run("exit 1")
    set_clock("2026-04-13T09:00")
    for command in COMMANDS:
        repo.lume(*command, status=None)
    repo.lume("init", "--summariser", "extractive")
    return repo


@pytest.mark.parametrize(
    "damage", ['{"ok":true}', "[]", '{"a":{"b":[1]},"at":3}', "null", '{"at": "2026', b"\xff\0"]
)
def test_files_of_the_wrong_shape(used, damage):
    files = list(used.path.glob(".git/lume/**/*.json"))
    assert {"sync.json", "usage.json", "close.json", "boot.json"} <= {file.name for file in files}
    for command in COMMANDS:
        for file in files:
            used.put(file, damage)
        used.lume(*command, status=None)
    assert used.titles("2026-04-11") == ["Tea"]
    assert used.lume("status", "--json").json["due"] == []


def test_a_damaged_queue_is_set_aside_and_named(repo):
    repo.put(".git/lume/queue/lost.json", '{"text": "## 10:00 — Half an entry')
    repo.write("Next")
    (held,) = repo.lume("status", "--json").json["held"]
    assert "Half an entry" in repo.read(held)


def test_merged_shards_are_not_set_aside_for_want_of_their_records(repo):
    repo.write("First")
    repo.lume("close-day", "today")
    for record in repo.path.glob(".git/lume/kept/*.json"):
        record.write_text("")
    repo.lume("sync")
    assert repo.lume("status", "--json").json["held"] == []
