"""A person chooses, once, where a memory goes."""

import os
import shutil

import pytest
from scratch import Scratch, set_clock

from lume_git import Memory

pytestmark = pytest.mark.long
AGENT = {"CLAUDECODE": "1"}


def history(remote):
    return remote.git("log", "--all", "-p").out


def sync_unattended(clone):
    clone.wake()
    clone.lume("hook", "after-session", "s")
    clone.lume("sync", env=AGENT)
    for job in ("sync", "tick"):
        clone.lume("schedule", "--run", job)


@pytest.mark.parametrize("flags", [(), ("--root", "memory")], ids=["own branch", "in the tree"])
def test_only_a_person_publishes_it_the_first_time(code, forge, flags):
    code.lume("init", *flags)
    code.write("Tender")
    set_clock("2026-04-12T09:00")
    sync_unattended(code)
    assert "Tender" not in history(forge)
    for command in ("status", "boot"):
        assert "its owner publishes it" in code.lume(command).said
    assert "weekly-journals" in code.git("log", "--all", "--name-only").out  # It closed anyway.
    assert "at ../forge.git" in code.lume("sync").err and "Tender" in history(forge)
    code.write("Award")
    assert "published" not in code.lume("schedule", "--run", "sync").said
    assert "Award" in history(forge)
    assert "its owner publishes it" not in code.lume("status").said


def test_a_remote_that_is_added_or_moved_gets_nothing_by_itself(repo, forge, tmp_path):
    repo.git("remote", "add", "origin", forge.path)
    sync_unattended(repo)
    assert "its owner publishes it" in Memory(repo.path).sync().skipped
    assert forge.refs() == {}
    repo.lume("sync")
    repo.write("Award")
    assert Memory(repo.path).sync().pushed
    other = Scratch.create(tmp_path / "other.git", "--bare")
    repo.git("remote", "set-url", "origin", other.path)
    sync_unattended(repo)
    repo.lume("schedule", "--run", "sync", "--all")
    assert other.refs() == {}


def test_an_agent_cannot_name_the_first_remote(repo, forge):
    said = repo.lume("init", "--remote", forge.path, env=AGENT).said
    assert forge.refs() == {} and "in step" not in said and "its owner" in said


def test_a_teammates_memory_of_the_same_name_is_not_this_one(code, forge, teammate):
    ben = teammate("Ben")
    for clone in (code, ben):
        clone.lume("init")
    ben.write("Private to Ben")
    code.lume("sync")
    sync_unattended(ben)
    assert "Private to Ben" not in history(forge)


def test_a_remote_that_has_the_adopted_journals_holds_the_memory(code, forge):
    code.commit({"memory/2026-04-10.md": "- Chose Postgres.\n"})
    code.git("push", "-q")
    code.lume("init")
    code.write("Next")
    code.lume("schedule", "--run", "sync")
    assert "Next" in history(forge)


@pytest.mark.parametrize("is_published", [True, False])
def test_plain_git_sends_the_memorys_branch_to_no_other_remote(code, forge, tmp_path, is_published):
    private = Scratch.create(tmp_path / "private.git", "--bare")
    code.lume("init", *["--remote", private.path] * is_published)
    code.write("Tender")
    code.git("tag", "snapshot", "lume/memory")
    for push in (
        ("--all", "origin"),
        ("--mirror", "origin"),
        ("--tags", forge.path),
        ("origin", "lume/memory:refs/heads/other"),
    ):
        assert "would send the memory" in code.git("push", *push, status=1).err
    Scratch(code / ".lume").git("push", forge.path, "HEAD", status=1)
    code.commit({"app.py": "two\n"})
    code.git("push", "-q")
    assert list(forge.refs()) == ["main"] and "two" in history(forge)
    if is_published:
        code.git("push", "-q", "--all", "lume")
        assert "Tender" in history(private)


@pytest.mark.parametrize("folder", [".git/hooks", ".husky"])
def test_the_codes_own_hooks_still_run_and_uninstall_puts_them_back(code, folder):
    for hook in ("pre-commit", "pre-push"):
        code.script(f"{folder}/{hook}", f"echo {hook} >>.git/ran")
    if folder == ".husky":
        code.git("config", "core.hooksPath", folder)
    before = sorted(os.listdir(code / ".git/hooks")), code.read(f"{folder}/pre-push")
    code.lume("init")
    code.commit({"app.py": "two\n"})
    code.git("push", "--all", status=1)
    assert code.read(".git/ran") == "pre-commit\npre-push\n"
    code.lume("uninstall")
    assert (sorted(os.listdir(code / ".git/hooks")), code.read(f"{folder}/pre-push")) == before
    code.git("push", "-q", "--all")


def test_a_clone_without_that_hook_gets_it_at_its_next_write(code):
    code.lume("init")
    shutil.rmtree(code / ".git/hooks")
    assert "git push --all" in code.lume("doctor", status=1).out
    code.write("Tender")
    code.git("push", "--all", status=1)


def test_a_push_url_is_a_remote_like_any_other(repo, forge, tmp_path):
    repo.lume("init", "--remote", forge.path)
    repo.git("config", "remote.origin.pushurl", f"file://{forge.path}")
    repo.write("Tender")
    sync_unattended(repo)
    assert "Tender" in history(forge)
    mirror = Scratch.create(tmp_path / "mirror.git", "--bare")
    repo.git("config", "--add", "remote.origin.pushurl", mirror.path)
    repo.write("Award")
    sync_unattended(repo)
    assert mirror.refs() == {}


@pytest.mark.parametrize("how", [(), ("--push",), ("--add",)], ids=["moved", "push URL", "added"])
def test_plain_git_does_not_send_it_to_a_new_address_of_its_remote(code, forge, tmp_path, how):
    code.lume("init")
    code.write("Tender")
    code.lume("sync")
    code.git("push", "-q", "origin", "lume/memory:refs/heads/backup")
    public = Scratch.create(tmp_path / "public.git", "--bare")
    code.git("remote", "set-url", *how, "origin", public.path)
    assert "no sync has published" in code.git("push", "--all", status=1).err
    code.git("push", "-q", "origin", "main")
    assert list(public.refs()) == ["main"]
