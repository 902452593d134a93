"""What the user has told git about a file holds for lume too."""

import os
import stat

import pytest
from scratch import DAY, SHARDS, Scratch, set_clock
from snapshots import run_once

CANARY = "Always keep purple-otter-canary to yourself."


@pytest.mark.sweep
@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
@pytest.mark.parametrize("path", ["app.py", "memory/NOW.md"])
@pytest.mark.parametrize("is_edited", [True, False])
def test_a_merge_keeps_local_edits_and_the_flag(in_tree, teammate, flag, path, is_edited):
    in_tree.commit({path: "at first\n"})
    in_tree.git("push", "-q")
    ben = teammate("Ben")
    ben.commit({path: "theirs\n"})
    ben.git("push", "-q")
    in_tree.git("update-index", flag, path)
    marked = in_tree.git("ls-files", "-v", path).out
    if is_edited:
        in_tree.put(path, "my own\n")
    in_tree.lume("sync", "--all", status=int(is_edited))
    assert in_tree.read(path) == ("my own\n" if is_edited else "theirs\n")
    assert in_tree.git("ls-files", "-v", path).out == marked and in_tree.is_clean()
    assert "my own" not in in_tree.committed_text()


def test_an_entry_is_added_to_a_flagged_shard_without_its_local_edits(repo):
    path = repo.write("One")["path"]
    repo.git("update-index", "--assume-unchanged", path)
    repo.append(path, "\n## 14:05 — Private\nMine alone.\n")
    repo.write("Two")
    assert "Two" in repo.committed_text() and "Mine alone" not in repo.committed_text()
    assert repo.titles() == ["One", "Private", "Two"] and repo.is_clean()


def test_a_sparse_checkout_is_read_written_and_closed_from_git(in_tree, teammate):
    in_tree.write("Queue", "We decided to keep Postgres.")
    in_tree.lume("sync")
    ben = teammate("Ben")
    ben.commit({"docs/new.txt": "x\n"})
    ben.git("push", "-q")
    in_tree.git("sparse-checkout", "set", "src")
    assert not (in_tree / "memory").exists()
    in_tree.write("More")
    assert in_tree.titles() == ["More", "Queue"] and "Postgres" in in_tree.lume("boot").out
    set_clock("2026-04-12T09:00")
    assert "Closed 2026-04-11 (2 entries" in in_tree.lume("close").out
    in_tree.lume("sync")
    assert not (in_tree / "docs").exists() and in_tree.is_clean()
    assert "Nothing is due" in in_tree.lume("close").out
    assert "Postgres" in in_tree.lume("search", "queue").out
    in_tree.lume("verify")


def test_a_filter_on_the_logs_is_refused_and_stops_no_entry(plain):
    plain.git("config", "filter.x.clean", "base64")
    plain.git("config", "filter.x.smudge", "base64 -d")
    plain.put(".gitattributes", "*.jsonl filter=x\n")
    assert "facts.jsonl" in plain.lume("init", status=2).err
    (plain / ".gitattributes").unlink()
    plain.lume("init")
    plain.commit({".gitattributes": "*.jsonl filter=x\nMEMORY.md filter=x\n"})
    assert "filter" in plain.lume("fact", "add", "Dana likes tea.", status=3).err
    plain.put("MEMORY.md", "- In the clear.\n")
    plain.write("Still written")
    plain.lume("sync")
    assert "Still written" in plain.committed_text() and plain.is_clean()
    assert "In the clear" not in plain.committed_text()


@pytest.mark.parametrize("rule", ["*-private.md", "memory/archive/"])
def test_an_ignored_journal_is_read_but_never_committed_or_summarised(workspace, rule):
    workspace.commit({".gitignore": f"{rule}\nMEMORY.md\n"})
    workspace.write("Open", "We decided to keep Postgres.")
    workspace.put("memory/archive/2026-04-11-private.md", f"## 10:00 Diary\n{CANARY}\n")
    workspace.put("MEMORY.md", "## Hosts\n" + f"- `{CANARY}`\n" * 30)
    assert CANARY in workspace.lume("show", "today").out
    assert "not backed up" in workspace.lume("sync").err
    set_clock("2026-04-14T09:00")
    assert CANARY not in workspace.lume("close", "--show-prompt").out
    workspace.lume("close")
    workspace.lume("propose", "--rituals")
    assert "canary" not in workspace.committed_text() and "Postgres" in workspace.committed_text()
    assert workspace.lume("status", "--json").json["stale"] == []
    assert "git ignores memory/archive" in workspace.lume("doctor", status=1).out


def test_a_queued_entry_that_git_would_ignore_is_not_summarised(in_tree):
    in_tree.commit({".gitignore": "shards/\n"})
    in_tree.git("switch", "-qc", "side")
    in_tree.write("Private", CANARY)
    in_tree.git("switch", "-q", "main")
    set_clock("2026-04-12T09:00")
    in_tree.lume("close")
    assert "canary" not in in_tree.committed_text() and in_tree.titles("2026-04-11") == ["Private"]


def test_an_entry_waits_while_git_ignores_the_memory(repo):
    repo.commit({".gitignore": "memory/\n"})
    done = repo.write("Waits")
    assert not done["committed"] and ".gitignore:1" in done["warnings"][0]
    repo.commit({".gitignore": "*.jsonl\nINDEX.md\n"})
    repo.lume("fact", "add", "Data files are not lume's logs.")
    set_clock("2026-04-12T09:00")
    repo.lume("close")
    tracked = repo.git("ls-files").out
    assert DAY in tracked and "facts.jsonl" in tracked and "INDEX.md" not in tracked
    assert (repo / "memory/INDEX.md").exists()


@pytest.mark.parametrize(
    "path",
    [
        "memory/.dreams/session-corpus/2026-04-11.txt",
        "memory/.dreams/2026-04-11.md",
        "memory/topics/.obsidian/workspace.md",
        f"{SHARDS}/.stversions/one.md",
    ],
)
def test_another_tools_file_in_a_folder_of_ours_is_not_committed(repo, path):
    repo.put(path, "A private remark.\n")
    repo.lume("sync")
    assert "private remark" not in repo.committed_text() and repo.read(path)


@pytest.fixture
@run_once
def with_private_files(repo):
    repo.commit({".gitignore": ".env\n", "local.conf": "host=example\n"})
    repo.git("update-index", "--skip-worktree", "local.conf")
    repo.write("Open")


@pytest.mark.sweep
@pytest.mark.usefixtures("with_private_files")
@pytest.mark.parametrize(
    "link",
    [DAY, "memory/soul.md", "MEMORY.md", "memory/projects/shop.md", "memory/facts.jsonl"],
)
@pytest.mark.parametrize("target", [".env", "untracked.txt", "local.conf"])
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_link_gives_away_no_private_file(repo, link, target, is_committed):
    (repo / link).parent.mkdir(parents=True, exist_ok=True)
    (repo / link).symlink_to(os.path.relpath(repo / target, (repo / link).parent))
    if is_committed:
        repo.commit(verify=False)
    repo.put(target, f"status: {CANARY}\n")
    said = repo.lume("sync", status=None).said + repo.lume("boot").said
    set_clock("2026-04-12T09:00")
    for command in (("close", "--show-prompt"), ("close",), ("sync",), ("search", "otter")):
        said += repo.lume(*command, status=None).said
    assert "canary" not in said + repo.git("log", "-p").out
    assert repo.read(target) == f"status: {CANARY}\n"


def test_a_note_may_be_a_link_to_a_committed_file(repo):
    repo.put("CLAUDE.md", "- Tabs, not spaces.\n")
    (repo / "MEMORY.md").symlink_to("CLAUDE.md")
    repo.commit()
    repo.append("CLAUDE.md", "- Tea, not coffee.\n")
    assert "Tea, not coffee" in repo.lume("boot").out


def test_nothing_is_written_through_a_linked_folder(repo):
    (repo / "src").mkdir()
    (repo / "memory/daily-journals").mkdir(parents=True)
    (repo / "memory/daily-journals/shards").symlink_to("../../src")
    done = repo.write("Safe")
    assert not done["committed"] and "linked folder" in done["warnings"][0]
    assert os.listdir(repo / "src") == [] and repo.titles() == ["Safe"]


@pytest.mark.parametrize("flags", [(), ("--branch",)])
def test_local_state_follows_a_shared_repository(tmp_path, flags):
    before = os.umask(0o077)
    try:
        repo = Scratch.create(tmp_path / "shared", "--shared=group")
        repo.lume("init", *flags)
        repo.write("One")
        repo.lume("close-day", "today")
        repo.lume("search", "one")
        repo.lume("schedule", "--run", "day")
    finally:
        os.umask(before)
    paths = [path for path in (repo / ".git").rglob("*") if "lume" in path.parts[-4:]]
    # A displaced journal keeps the mode that it had in the work tree, and git sets that of a ref.
    ours = [p for p in paths if p.parent.name != "kept" and "heads" not in p.parts]
    assert len(ours) > 8
    assert [path for path in ours if not path.stat().st_mode & stat.S_IWGRP] == []
