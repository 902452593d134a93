"""Each of doctor's checks finds its fault, and its fix ends it."""

import os

import pytest
from scratch import DAY, SHARDS, set_clock


def found(repo):
    """Each problem's level, by its check."""
    ran = repo.lume("doctor", "--json", status=None)
    levels = {problem["check"]: problem["level"] for problem in ran.json["problems"]}
    assert ran.status == ("error" in levels.values())
    assert all(problem["message"] and problem["fix"] for problem in ran.json["problems"])
    return levels


def test_a_new_memory_is_well(either):
    either.write("First")
    assert found(either) == {}


def test_a_detached_head(repo):
    repo.git("switch", "-q", "--detach")
    assert found(repo) == {"detached": "error"}
    repo.git("switch", "-q", "main")
    assert found(repo) == {}


def test_an_approver_that_is_no_key(repo):
    repo.set_policy(approvers=["omar@example.com"])
    assert found(repo) == {"approvers": "error"}


def test_approval_that_no_rule_enforces(repo):
    repo.set_policy(approval="required", rules={"memory": "warn"})
    assert found(repo) == {"approval": "error"}


def test_one_missed_night_is_no_fault_and_three_are(repo):
    repo.write("First")
    set_clock("2026-04-13T09:00")
    assert found(repo) == {}
    set_clock("2026-04-15T09:00")
    assert found(repo) == {"unclosed": "error"}
    repo.lume("close")
    assert found(repo) == {}


def test_a_summary_that_its_entries_have_outgrown(repo):
    repo.write("First")
    set_clock("2026-04-12T09:00")
    repo.lume("close")
    repo.commit({f"{SHARDS}/late.md": "## 23:00 — Late\n\nIt came by another road.\n"})
    assert found(repo) == {"stale": "error"}
    repo.lume("close")
    assert found(repo) == {}


def test_days_from_before_init_are_only_a_note(plain):
    plain.commit({"memory/2026-03-02.md": "## Tea\n\nWe chose green tea.\n"})
    plain.lume("init")
    assert found(plain) == {"backfill": "note"}
    plain.lume("close", "--backfill")
    assert found(plain) == {}


def test_a_stale_lock(repo):
    repo.put(".git/index.lock", "")
    assert found(repo) == {}
    os.utime(repo / ".git/index.lock", (0, 0))
    assert found(repo) == {"lock": "error"}


def test_a_missing_merge_driver(repo):
    repo.git("config", "--remove-section", "merge.lume")
    assert found(repo) == {"driver": "error"}
    repo.lume("init")
    assert found(repo) == {}


def test_a_semicolon_in_a_name_does_not_end_up_in_the_fix(repo):
    path = DAY.replace(".md", " a; b.md")
    repo.commit({path: "## Tea\n".encode("utf-16")}, verify=False)
    problems = repo.lume("doctor", "--json", status=1).json["problems"]
    (problem,) = (one for one in problems if one["check"] == "unreadable")
    assert (problem["message"], problem["fix"]) == (
        f"{path} is UTF-16 or binary",
        "save it as UTF-8",
    )


@pytest.mark.parametrize("command", ["status", "doctor"])
def test_an_area_that_cannot_be_checked_is_named_and_hides_no_other(repo, command):
    repo.git("config", "lume.summariser", "gpt")
    (repo / ".git/hooks/pre-commit").unlink()
    said = repo.lume(command, status=None).out
    assert "lume.summariser is 'gpt'" in said and "hooks are missing" in said


def test_a_clone_that_lacks_the_frameworks_hooks_is_told_to_install_those(plain):
    plain.lume("init", "--hooks", "pre-commit")
    (plain / ".git/hooks/pre-commit").unlink()
    assert "`pre-commit install -t pre-commit" in plain.lume("doctor", status=1).out


def test_a_typo_in_the_policy_is_to_be_mended_and_not_discarded(repo):
    said = repo.commit({".lume.toml": repo.read(".lume.toml") + "[rules\n"}, status=1).said
    assert "not valid TOML" in said and "git checkout" not in said
