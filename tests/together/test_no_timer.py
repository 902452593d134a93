"""Periods close when a connected agent's session ends."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import Scratch, eventually, set_clock

pytestmark = pytest.mark.long
WEEK = "memory/weekly-journals/2026-04-06.md"
REPLY = "<summary>The ferry leaves at nine.</summary>"


def end_session(clone):
    """What the hook starts in the background."""
    return clone.git("lume", "hook", "after-session", "ended", status=None)


def with_model(clone, home):
    Scratch(home).script("model", f"cat >/dev/null; echo call >>{home}/calls; echo '{REPLY}'")
    clone.git("config", "lume.summariser", "command")
    clone.git("config", "lume.command", f"{home}/model")


def calls(home):
    return len((home / "calls").read_text().split()) if (home / "calls").exists() else 0


def due(clone):
    return clone.lume("status", "--json").json["due"]


def test_the_hook_closes_in_the_background_and_sends_it_on(team, forge, fire):
    team.write("Ferry", "The ferry leaves at nine.")
    set_clock("2026-04-12T09:00")
    fire(team, "end")
    eventually(lambda: forge.git("cat-file", "-e", f"lume/memory:{WEEK}", status=None).status == 0)


def test_the_first_clone_does_it_for_all(team, teammate, home):
    ben = teammate("Ben")
    for clone in (team, ben):
        with_model(clone, home)
        clone.write("Ferry", "The ferry leaves at nine.", session=clone.path.name)
        end_session(clone)
    assert calls(home) == 0
    set_clock("2026-04-13T09:00")
    end_session(ben)
    paid = calls(home)
    end_session(team)
    assert calls(home) == paid > 0 and due(team) == []


def test_two_at_once_do_no_harm(team, teammate, home):
    clones = (team, teammate("Ben"))
    for clone in clones:
        with_model(clone, home)
        clone.write(clone.path.name, "The ferry leaves at nine.", session=clone.path.name)
        clone.lume("sync")
    set_clock("2026-04-13T09:00")
    with ThreadPoolExecutor() as pool:
        list(pool.map(end_session, clones))
    for clone in (*clones, team):
        clone.lume("sync")
    for clone in clones:
        assert clone.titles("2026-04-11") == ["Ben", "shop"] and due(clone) == []
        clone.lume("doctor")


def test_it_keeps_to_the_limit_of_calls(repo, home):
    repo.set_policy(limits={"model_calls": 2})
    with_model(repo, home)
    for day in range(11, 16):
        repo.write("Ferry", "The ferry leaves at nine.", at=f"2026-04-{day}T15:00")
    end_session(repo)
    assert 0 < calls(home) <= 3 and due(repo)  # A reply that needs mending gets its second call.


def test_nothing_closes_unsynced_or_beside_timers(team, teammate, forge, no_real_timers):
    ben = teammate("Ben")
    ben.lume("schedule", "--install", "--sync-only", "--system", "cron")
    set_clock("2026-04-12T09:00")
    end_session(ben)
    forge.path.rename(forge.path.with_name("away"))
    end_session(team)
    assert due(ben) == due(team) == ["2026-04-11"]


def test_a_clone_with_no_model_leaves_it_to_one_that_has(team, teammate, home):
    with_model(team, home)
    for day in (11, 12):
        end_session(team)
        team.write("Ferry", "The ferry leaves at nine.", at=f"2026-04-{day}T15:00")
    end_session(team)
    set_clock("2026-04-13T09:00")
    ben = teammate("Ben")
    end_session(ben)
    status = ben.lume("status", "--json").json
    assert "2026-04-12" in status["due"] and status["warnings"] == []
