"""What the timers run."""

import pytest
from scratch import Scratch, set_clock
from scripted_model import ScriptedModel
from snapshots import run_once

WEEK = "memory/weekly-journals/2026-04-06.md"


@pytest.fixture
@run_once
def other(repo, tmp_path):
    """A second machine, with the same remote."""
    remote = Scratch.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.lume("sync")
    return remote.clone(tmp_path / "other")


def job(repo, name, at, *more, status=0):
    set_clock(at)
    return repo.lume("schedule", "--run", name, "--json", *more, status=status).json


def test_a_job_syncs_before_and_after_its_close(repo, other):
    other.write("Elsewhere", "We decided it elsewhere.")
    other.lume("sync")
    job(repo, "day", "2026-04-12T03:00")
    other.lume("sync")
    assert "- Elsewhere [" in other.read(WEEK)
    assert "day: Closed 2026-04-11" in repo.read(".git/lume/logs/jobs.log")


def test_no_day_is_called_quiet_while_the_remote_is_away(repo, other, tmp_path):
    repo.git("config", "lume.notify", f"cat >>{tmp_path}/heard")
    (tmp_path / "remote").rename(tmp_path / "away")
    job(repo, "tick", "2026-04-12T03:00", status=3)
    heard = (tmp_path / "heard").read_text()
    job(repo, "tick", "2026-04-12T03:10", status=3)
    assert not (repo / WEEK).exists()
    assert (tmp_path / "heard").read_text() == heard and "the day job failed" in heard
    assert "the day job failed" in repo.lume("status", status=None).said
    (tmp_path / "away").rename(tmp_path / "remote")
    job(repo, "tick", "2026-04-12T03:20")
    assert "Quiet day." in repo.read(WEEK) and "failed" not in repo.lume("status").said


def test_a_tick_keeps_the_repo_s_zone_and_catches_up(repo):
    repo.set_policy(timezone="Asia/Shanghai")

    def tick(at):
        return [one["job"] for one in job(repo, "tick", f"{at}:00+08:00")["jobs"]]

    tick("2026-04-12T12:00")
    assert tick("2026-04-13T02:50") == ["sync"]
    assert tick("2026-04-13T03:00") == ["day"]
    assert not (repo / "memory/monthly-journals").exists()
    assert tick("2026-04-13T03:30") == ["week"]
    assert tick("2026-04-13T03:40") == ["sync"]
    assert tick("2026-05-02T15:00") == ["day", "week", "month"]
    assert repo.lume("status", "--json").json["due"] == []


def test_a_job_does_not_follow_a_model_with_quotes_unless_that_was_chosen(repo, tmp_path):
    ScriptedModel(repo, tmp_path / "model")
    repo.write("Pool")
    job(repo, "day", "2026-04-12T03:00")
    repo.git("config", "lume.summariser", "extractive")
    repo.write("More", at="2026-04-12T10:00")
    job(repo, "day", "2026-04-13T03:00", status=2)
    assert "by=extractive" not in repo.read(WEEK)
    repo.lume("init", "--summariser", "extractive")
    job(repo, "day", "2026-04-13T03:10")
    assert "by=extractive" in repo.read(WEEK)


def test_the_key_comes_from_a_private_file(repo, home, tmp_path):
    ScriptedModel(repo, tmp_path / "model").run('echo "<summary>With $MODEL_NAME.</summary>"')
    repo.write("Pool")
    Scratch(home).put(".config/lume/env", "# mine\nexport MODEL_NAME='a b'\n")
    (home / ".config/lume/env").chmod(0o644)
    assert "chmod 600" in job(repo, "day", "2026-04-12T03:00", status=2)["jobs"][0]["error"]
    (home / ".config/lume/env").chmod(0o600)
    job(repo, "day", "2026-04-12T03:00")
    assert "With a b." in repo.read(WEEK)


def test_another_file_of_keys_can_be_named(repo, tmp_path):
    ScriptedModel(repo, tmp_path / "model").run('echo "<summary>With $OTHER_NAME.</summary>"')
    repo.write("Pool")
    (tmp_path / "keys").write_text("OTHER_NAME=elsewhere\n")
    (tmp_path / "keys").chmod(0o600)
    job(repo, "day", "2026-04-12T03:00", "--env-file", tmp_path / "keys")
    assert "With elsewhere." in repo.read(WEEK)


def test_a_sync_keeps_to_its_repo_whatever_gits_variables_name(repo, other, tmp_path):
    other.write("Elsewhere")
    other.lume("sync")
    foreign = tmp_path / "foreign"
    foreign.mkdir()
    repo.run("git-lume", "sync", "-C", ".", env={"GIT_OBJECT_DIRECTORY": str(foreign)})
    assert repo.titles() == ["Elsewhere"] and not any(foreign.iterdir())


def test_the_log_is_rotated(repo):
    for number in range(5):
        repo.put(".git/lume/logs/jobs.log", f"{number}\n" * 600_000)
        job(repo, "day", "2026-04-11T15:00")
    logs = sorted(repo.path.glob(".git/lume/logs/jobs.log*"))
    assert [log.read_text()[:2] for log in logs] == ["20", "4\n", "3\n", "2\n"]
