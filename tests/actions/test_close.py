"""A whole close among other processes: killed, overlapped, and started again by its own model."""

import subprocess
import sys

import pytest
from scratch import DAY, Scratch, set_clock
from scripted_model import ScriptedModel
from snapshots import run_once

WEEK = "memory/weekly-journals/2026-04-06.md"
# A real close that dies before or after its nth landing of a commit.
DYING = """
import os, signal, sys
from lume_git.cli.main import execute
from lume_git.store import transaction

land, steps = transaction.land, iter(range(int(sys.argv[1])))

def step():
    if next(steps, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)

transaction.land = lambda *args: (step(), land(*args), step())
sys.exit(execute(["close"]))
"""


@pytest.fixture
@run_once
def model(repo, tmp_path):
    model = ScriptedModel(repo, tmp_path / "model")
    repo.write("Pool", "The pool stays.")
    set_clock("2026-04-12T04:00")
    return model


@pytest.mark.long
def test_a_close_killed_after_each_step_ends_with_one_summary(repo, model, tmp_path):
    repo.append(DAY, "## 20:00 — By hand\n\nNot committed.\n")
    for steps in range(20):
        repo.run("cp", "-a", repo.path, tmp_path / str(steps))
        copy, calls = Scratch(tmp_path / str(steps)), len(model.prompts)
        died = copy.run(sys.executable, "-c", DYING, steps, status=None).status
        copy.lume("close")
        copy.lume("close")
        assert copy.read(WEEK).count("## 2026-04-11") == 1
        assert len(model.prompts) == calls + 1
        assert [copy.read(DAY).count(text) for text in ("pool stays", "Not committed")] == [1, 1]
        assert copy.is_clean() and (copy / "memory/INDEX.md").exists()
        if not died:
            break
    assert 6 <= steps < 19


def test_overlapping_closes_pay_once(repo, model):
    model.run("sleep 0.5; echo '<summary>Once.</summary>'")
    closes = [subprocess.Popen(("git", "lume", "close"), cwd=repo.path) for _ in range(3)]
    assert [close.wait() for close in closes] == [0, 0, 0]
    assert len(model.prompts) == 1 and repo.read(WEEK).count("Once.") == 1


def test_a_model_that_runs_lume_and_commits_causes_no_loop(repo, model):
    model.run(
        f"cd {repo.path} && git lume close >&2 && echo x >note.txt && git add note.txt &&\n"
        "git commit -qm note && echo '<summary>Done.</summary>'"
    )
    repo.lume("close")
    assert len(model.prompts) == 1 and "Done." in repo.read(WEEK) and repo.is_clean()


def test_notify_hears_of_a_close_and_of_a_failure(repo, model, tmp_path):
    repo.git("config", "lume.notify", f"cat >>{tmp_path}/heard")
    model.run("exit 7")
    repo.lume("close", status=3)
    model.say("Private words.")
    repo.lume("close")
    repo.lume("close")
    failure, _, success, proposals = (tmp_path / "heard").read_text().splitlines()
    assert "2026-04-11 did not close" in failure
    assert success == f"lume, repo: Closed 2026-04-11 (1 entry, by command) in {WEEK}"
    assert proposals == "0 proposals waiting"


def test_a_close_lets_git_tidy_up(repo, model):
    for key, value in (("gc.auto", "1"), ("gc.autoPackLimit", "1"), ("gc.autoDetach", "false")):
        repo.git("config", key, value)
    repo.git("repack", "-q")
    repo.write("More")
    repo.git("repack", "-q")
    repo.lume("close")
    assert len(list(repo.path.glob(".git/objects/pack/*.pack"))) == 1


@pytest.mark.long
def test_the_demo_runs(plain, request):
    ran = plain.run("sh", request.config.rootpath / "examples/demo.sh")
    assert "append-only" in ran.out and "## Week of 2026-04-06" in ran.out


def test_a_failed_redo_runs_no_step(repo, model):
    repo.set_policy(steps={"compress": True})
    repo.lume("close")
    repo.lume("compress", "2026-04-11", "--undo")
    head = repo.head()
    model.run("exit 1")
    repo.lume("close", "2026-04-11", "--redo", status=3)
    assert repo.head() == head
