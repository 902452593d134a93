"""`init --branch`: the memory on a branch of its own, in `.lume/`."""

import os
import re
import shutil
import subprocess

import pytest
from scratch import SHARDS, Scratch, set_clock
from snapshots import run_once

from lume_git import Memory


@pytest.fixture
@run_once
def own(code):
    code.lume("init", "--branch")
    return code


def test_the_code_never_sees_the_memory(code, forge):
    for hook in ("pre-commit", "commit-msg", "pre-push", "reference-transaction", "post-checkout"):
        code.script(f".git/hooks/{hook}", f"echo {hook} >>'{code.path}/.git/ran'; exit 1")
    code.git("config", "hook.lint.command", "false")
    code.git("config", "hook.lint.event", "pre-commit")
    hooks, head = sorted(os.listdir(code / ".git/hooks")), code.head()
    assert "lume/memory" in code.git("lume", "init", "--branch").out
    assert code.write("First")["committed"]
    code.lume("sync")
    assert code.head() == head == forge.refs()["main"] and code.is_clean()
    assert "First" in forge.committed_text("lume/memory")
    assert forge.git("merge-base", "main", "lume/memory", status=1).out == ""
    assert sorted(os.listdir(code / ".git/hooks")) == hooks and not (code / ".git/ran").exists()
    for key in ("core.hooksPath", "merge.directoryRenames", "merge.lume.driver"):
        code.git("config", key, status=1)
    code.lume("doctor")


def test_plain_git_in_the_folder_is_guarded(own):
    path = own.write("Kept")["path"]
    folder = Scratch(own / ".lume")
    assert "append-only" in folder.commit({path: "## 14:05 — Other\n"}, status=1).said
    own.lume("restore")
    assert own.titles() == ["Kept", "Other"]


def test_every_branch_and_worktree_shares_it(own, tmp_path):
    own.git("switch", "-qc", "feature")
    own.write("On a branch")
    side = own.worktree(tmp_path / "side", "--detach")
    (side / "src").mkdir()
    assert Scratch(side / "src").write("In a worktree")["committed"]
    assert own.titles() == side.titles() == ["In a worktree", "On a branch"]
    assert {entry["project"] for entry in own.lume("show", "today", "--json").json["entries"]} == {
        None
    }


@pytest.mark.parametrize("name", ["lume/memory", "team-notes"])
def test_plain_init_in_a_fresh_clone_joins(code, teammate, name):
    code.lume("init", "--branch", name, "--timezone", "Europe/Oslo")
    code.write("Ours")
    code.lume("sync")
    ben = teammate("Ben")
    assert ben.lume("init", "--json").json["branch"] == name
    assert ben.titles() == ["Ours"] and ben.is_clean() and not (ben / ".lume.toml").exists()
    ben.write("Theirs")
    ben.lume("sync")
    code.lume("sync")
    booted = code.lume("boot").out
    assert re.findall(r"(\w+) \(\w+, by (\w+),", booted) == [("Ours", "Test"), ("Theirs", "Ben")]


def test_one_author_is_not_named(own):
    own.write("Ours")
    assert "Test" not in own.lume("boot").out


def test_a_shallow_clone_of_one_branch_joins_too(own, teammate):
    own.write("Ours")
    own.lume("sync")
    ben = teammate("Ben", "--depth=1")
    ben.lume("init")
    ben.write("Theirs")
    ben.lume("sync")
    own.lume("sync")
    assert own.titles() == ben.titles() == ["Ours", "Theirs"]


def test_two_who_start_it_at_once_end_up_with_one_memory(own, teammate):
    ben = teammate("Ben")
    set_clock("2026-04-11T15:00")
    ben.lume("init", "--branch", "--timezone", "Europe/Oslo")
    for clone, title in ((own, "Ours"), (ben, "Theirs")):
        clone.write(title)
    own.lume("sync")
    ben.git("fetch", "-q")
    ben.lume("sync")
    own.lume("sync")
    assert own.titles() == ben.titles() == ["Ours", "Theirs"]
    own.lume("verify")


@pytest.mark.parametrize(
    "removal", [("clean", "-qffdx"), ("worktree", "remove", "--force", "--force", ".lume")]
)
def test_the_folder_comes_back_by_itself(own, removal):
    own.put(".lume/MEMORY.md", "- Tea.\n")
    own.write("Before")
    own.lume("sync")
    memory = Memory(own.path)
    own.git(*removal)
    assert not (own / ".lume").exists()
    own.put(".lume/memory/NOW.md", "Written into the gap.\n")
    writers = [
        subprocess.Popen(["git", "lume", "write", f"After {n}", "-m", "x"], cwd=own.path)
        for n in range(3)
    ]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    own.lume("sync")
    assert own.titles() == ["After 0", "After 1", "After 2", "Before"]
    text = own.committed_text("lume/memory")
    assert "- Tea." in text and "into the gap" in text
    own.git(*removal)
    assert "Before" in memory.boot().text
    own.lume("doctor")


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_repo_keeps_to_itself(own, tmp_path, move):
    move(own.path, tmp_path / "moved")
    moved = Scratch(tmp_path / "moved")
    assert moved.write("Here")["committed"] and "Here" in moved.committed_text("lume/memory")
    moved.lume("doctor")
    if own.path.exists():
        assert own.titles() == []


def test_the_memory_can_have_a_private_remote(code, forge, tmp_path):
    private = Scratch.create(tmp_path / "private.git", "--bare")
    code.lume("init", "--branch", "--remote", private.path)
    code.write("Private")
    code.lume("sync")
    assert "Private" in private.committed_text("lume/memory")
    code.git("config", "remote.pushDefault", "origin")
    code.lume("sync")
    code.git("remote", "remove", "lume")
    assert "init --remote" in code.lume("sync", status=1).err
    assert list(forge.refs()) == ["main"]


def test_a_fork_joins_the_memory_of_its_upstream(own, teammate, forge, tmp_path):
    fork = Scratch.create(tmp_path / "fork.git", "--bare")
    own.write("Ours")
    own.lume("sync")
    ben = teammate("Ben", "--origin=upstream")
    ben.git("remote", "add", "origin", fork.path)
    ben.lume("init")
    assert ben.titles() == ["Ours"]


def test_no_branch_of_code_is_taken_for_it(in_tree, teammate):
    in_tree.git("switch", "-q", "--orphan", "gh-pages")
    in_tree.commit({"index.html": "x"})
    assert in_tree.lume("init", "--json").json["path"] == str(in_tree.path)
    assert not (in_tree / ".lume").exists()


@pytest.mark.parametrize("name", ["add-lume", "lume/try-it"])
def test_a_pull_request_that_adds_lume_is_not_taken_for_it(code, teammate, name):
    code.git("switch", "-qc", name)
    code.lume("init", "--root", "memory")
    code.git("push", "-q", "origin", name)
    ben = teammate("Ben", "--depth=1", "--no-single-branch")
    assert ben.lume("init", "--branch", "--json").json["branch"] == "lume/memory"


def test_a_separate_git_dir_has_one_folder(teammate, code, tmp_path):
    ben = teammate("Ben", f"--separate-git-dir={tmp_path}/apart.git")
    ben.lume("init", "--branch")
    side = ben.worktree(tmp_path / "side", "-b", "side")
    side.lume("status")
    ben.put(".lume/MEMORY.md", "- Tea.\n")
    for checkout in (ben, side):
        checkout.lume("sync")
    assert "- Tea." in ben.committed_text("lume/memory")


def test_a_sparse_checkout_of_the_code_leaves_the_memory_whole(code):
    code.git("sparse-checkout", "set", "src")
    code.lume("init", "--branch")
    assert (code / ".lume" / code.write("One")["path"]).exists()
    code.git("clean", "-qffdx")
    assert code.titles() == ["One"] and (code / ".lume" / SHARDS).is_dir()


def test_it_works_in_a_submodule_and_in_a_worktree_of_a_bare_clone(code, forge, tmp_path):
    outer = Scratch.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", forge.path, "inner")
    forge.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    linked = Scratch(tmp_path / "bare.git").worktree(tmp_path / "linked", "--detach")
    for checkout in (Scratch(outer / "inner"), linked):
        checkout.lume("init", "--branch")
        assert checkout.write("Here")["committed"] and checkout.is_clean()
        assert checkout.git("rev-parse", "--show-toplevel").out == f"{checkout.path}\n"
        checkout.lume("doctor")


def test_it_works_before_the_codes_first_commit(plain):
    plain.lume("init", "--branch")
    assert plain.write("Early")["committed"] and list(plain.refs()) == ["lume/memory"]


@pytest.mark.parametrize(
    ("files", "branch"),
    [
        ({}, "lume/memory"),
        ({"memory/pool.c": "x", "memory/README.md": "x", "memory/design.md": "x"}, "lume/memory"),
        ({"src/memory/pool.rs": "x", "src/memory/2026-01-05-design.md": "x"}, "lume/memory"),
        ({"tests/fixtures/memory/2026-01-05.md": "x"}, "lume/memory"),
        ({"memory/2026-04-10.md": "x", "memory/state.json": "{}"}, "main"),
        ({"memory-bank/progress.md": "x"}, "main"),
        ({"memory/people.md": "x"}, "main"),
        ({"MEMORY.md": "x"}, "main"),
        ({"SOUL.md": "x", "AGENTS.md": "x"}, "main"),
    ],
)
def test_plain_init_beside_code_chooses_it_unless_there_is_a_memory(code, files, branch):
    code.commit({"lib.py": "x", **files})
    assert code.lume("init", "--json").json["branch"] == branch


def test_plain_init_counts_code_that_is_not_committed_yet(plain):
    plain.put("app.py", "x")
    assert plain.lume("init", "--json").json["branch"] == "lume/memory"


@pytest.mark.parametrize(
    ("files", "args", "words"),
    [
        ({".lume.toml": "format = 1\n"}, (), "in its tree already"),
        ({"memory/2026-04-10.md": "## Notes\nx\n"}, (), "in its tree already"),
        ({".lume/mine.txt": "x"}, (), "in the way"),
        ({}, ("main",), "checked out"),
        ({}, ("main/memory",), "cannot have both"),
        ({}, ("a..b",), "no valid branch name"),
        ({}, ("--timezone", "Mars/Olympus"), "IANA"),
    ],
)
def test_it_refuses_and_changes_nothing(code, files, args, words):
    for name, text in files.items():
        code.put(name, text)
    before = code.refs(), code.read(".git/config"), sorted(code.path.iterdir())
    assert words in code.lume("init", "--branch", *args, status=2).err
    assert (code.refs(), code.read(".git/config"), sorted(code.path.iterdir())) == before


def test_it_refuses_a_branch_of_code_and_a_memory_on_another_branch(code):
    code.git("branch", "old")
    assert "no memory's own branch" in code.lume("init", "--branch", "old", status=2).err
    code.lume("init", "--root", "memory")
    code.git("switch", "-q", "old")
    assert "on main" in code.lume("init", "--branch", status=2).err


def test_a_branch_that_was_deleted_with_its_folder_comes_back_with_its_notes(own):
    own.put(".lume/memory/topics/db.md", "Use a pool.\n")
    own.write("Before")
    own.lume("sync")
    own.git("worktree", "remove", "--force", "--force", ".lume")
    own.git("branch", "-qD", "lume/memory")
    own.git("update-ref", "-d", "refs/remotes/origin/lume/memory")
    ran = own.lume("log")
    assert "Before" in ran.out and "brought back lume/memory" in ran.err
    assert own.read(".lume/memory/topics/db.md") == "Use a pool.\n"
    assert own.git("-C", ".lume", "status", "--porcelain").out == ""
