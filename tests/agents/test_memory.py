import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scratch import set_clock

from lume_git import Memory
from lume_git.errors import LumeError


def test_importing_the_package_loads_nothing(plain):
    code = "import sys; before = {*sys.modules}; import lume_git; print({*sys.modules} - before)"
    assert plain.run(sys.executable, "-c", code).out == "{'lume_git'}\n"


def test_the_example(repo):
    out = repo.run(sys.executable, Path(__file__).parents[2] / "examples/remember.py").out
    assert "Found" in out and "== Facts ==" in out and repo.is_clean()


def test_a_day_in_the_life(repo):
    memory = Memory(repo.path, session="py", project="shop")
    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(lambda n: memory.write(f"Step {n}", f"Did step {n}."), range(4)))
    assert {item.id for item in memory.show("today").entries} == {one.id for one in written}
    assert len(memory.search("step", project="shop").hits) == 4
    old = memory.add_fact("Tea is green.")
    new = memory.add_fact("Tea is black.", supersedes=old.id)
    assert [fact.id for fact in memory.facts()] == [new.id]
    memory.retract_fact(new.id)
    assert memory.facts() == []
    set_clock("2026-04-12T09:00")
    assert memory.status()["due"] == ["2026-04-11"]
    assert [one.period.label for one in memory.close().closed] == ["2026-04-11"]
    assert memory.sync().ok and not memory.verify().failures()


def test_no_git_runs_on_between_calls(repo):
    memory = Memory(repo.path)
    gc.collect()
    gc.disable()  # It would end them too, at some time of its own.
    try:
        pipes = set(os.listdir("/dev/fd"))
        memory.write("Tea", "It is green.")
        answers = [memory.boot(), memory.status(), memory.verify(), memory.close(), memory.sync()]
        with pytest.raises(LumeError) as kept:
            memory.write("Tea", "It is black.", corrects=["nothing"])
        assert set(os.listdir("/dev/fd")) <= pipes
    finally:
        gc.enable()
    assert "It is green." in answers[0].text and kept.value.fix


def test_a_repo_that_is_not_set_up(plain):
    with pytest.raises(LumeError, match="git lume init"):
        Memory(plain.path)
