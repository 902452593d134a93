"""Each command is stopped before each of its steps in turn, by a real SIGKILL or a full disk."""

import errno
import os
import shutil
import signal
import sys
from itertools import count

import pytest
from scratch import DAY, Scratch, set_clock

from lume_git.cli.main import execute

STEPS = {"os.rename", "os.link", "os.remove", "subprocess.Popen"}
CHANGING = {"update-ref", "update-index", "commit-tree", "push", "fetch"}


def stopped_at(repo, step, fault, *command):
    """The command's exit status, and whether it got as far as `step`."""
    reached = repo.path.parent / "reached"
    if (child := os.fork()) == 0:
        steps = count()

        def interfere(event, args):
            if event not in STEPS or ("/drafts/" in str(args[0]) and event == "os.remove"):
                return
            if event == "subprocess.Popen" and CHANGING.isdisjoint(args[1]):
                return
            if next(steps) == step:
                reached.touch()
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise OSError(errno.ENOSPC, "No space left on device")

        try:
            os.chdir(repo.path)
            sys.addaudithook(interfere)
            os._exit(execute(command))
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), reached.exists()


def each_stop(repo, fault, *command):
    for step in count():
        folder = repo.path.parent.with_name(f"{repo.path.parent.name}-{step}")
        shutil.copytree(repo.path.parent, folder, symlinks=True)
        copy = Scratch(folder / repo.path.name)
        status, reached = stopped_at(copy, step, fault, *command)
        if not reached:
            assert step > 5 and status == 0
            return
        assert status in ((-signal.SIGKILL,) if fault == "kill" else (0, 1, 3))
        yield copy, status


@pytest.mark.parametrize("fault", ["kill", "disk"])
def test_write(repo, fault):
    repo.write("Before")
    for copy, status in each_stop(repo, fault, "write", "During", "-m", "x", "--session", "one"):
        saved = status == 0 or "During" in copy.lume("show", "today").out
        assert copy.write("After")["committed"]
        text = copy.committed_text()
        assert [text.count(word) for word in ("Before", "During", "After")] == [1, saved, 1]
        assert copy.is_clean()


@pytest.mark.long
@pytest.mark.parametrize("fault", ["kill", "disk"])
def test_merging_shards(repo, fault):
    repo.write("One")
    repo.append(repo.write("Two", session="two")["path"], "\n## 14:05 — Hand\nx\n")
    for copy, _ in each_stop(repo, fault, "close-day", "today"):
        copy.lume("close-day", "today")
        assert [copy.read(DAY).count(word) for word in ("One", "Two", "Hand")] == [1, 1, 1]
        assert copy.is_clean()
        assert copy.lume("verify", "--json").json["findings"] == []


@pytest.mark.long
@pytest.mark.parametrize("fault", ["kill", "disk"])
def test_sync(repo, tmp_path, fault):
    repo.write("Shared")
    repo.git("clone", "-q", "--bare", ".", tmp_path / "server.git")
    repo.git("remote", "add", "origin", "../server.git")
    other = Scratch(tmp_path / "server.git").clone(tmp_path / "other")
    other.write("Theirs")
    other.lume("close-day", "today")
    other.commit({"code.py": "pass\n"})
    other.lume("sync", "--all")
    repo.write("Ours")
    set_clock("2026-04-11T15:00")
    for copy, _ in each_stop(repo, fault, "sync", "--all"):
        copy.lume("sync", "--all")
        text = Scratch(copy.path.parent / "server.git").committed_text()
        assert [text.count(f"— {word}") for word in ("Shared", "Theirs", "Ours")] == [1, 1, 1]
        assert copy.is_clean() and copy.read("code.py") == "pass\n"
