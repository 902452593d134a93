"""A stale copy of a workspace's day file, by each road that it can take."""

import re

import pytest
from scratch import SHARDS, Scratch, join, set_clock
from snapshots import run_once

TODAY = "memory/2026-04-11.md"
MORNING = "# 2026-04-11\n" + "".join(f"- Morning note {number}\n" for number in range(12))
THEIRS = "- Dana's flight lands at 18:40\n- Invoice 77 is overdue\n- No restarts on Fridays\n"
OURS = "- Tried pnpm\n- CI is green\n- Lunch with Omar\n"


@pytest.fixture
@run_once
def written(workspace):
    workspace.commit({TODAY: MORNING})
    workspace.commit({TODAY: MORNING + THEIRS})
    return workspace


def lines_of(*texts):
    return sorted("".join(texts).splitlines())


@pytest.mark.parametrize("command", ["sync", "restore"])
def test_both_sessions_lines_are_kept(written, command):
    assert "append-only" in written.commit({TODAY: MORNING + OURS}, status=1).said
    written.lume(command)
    assert lines_of(written.committed(TODAY)) == lines_of(MORNING, THEIRS, OURS)


def test_a_merge_commit_is_judged_like_any_other(written):
    written.git("switch", "-qc", "side")
    written.commit({"side.txt": "x"})
    written.git("switch", "-q", "main")
    written.commit({"main.txt": "y"})
    written.git("merge", "-q", "--no-commit", "side")
    assert "append-only" in written.commit({TODAY: MORNING + OURS}, status=1).said
    written.commit(verify=False)
    assert "3 lines" in written.lume("verify", status=1).out
    written.lume("restore", "--history")
    assert lines_of(written.committed(TODAY)) == lines_of(MORNING, THEIRS, OURS)


@pytest.mark.parametrize("flags", [(), ("--no-verify",)], ids=["pre-push", "pre-receive"])
def test_a_forced_push_cannot_swap_the_lines(written, tmp_path, flags):
    join(written, tmp_path)
    written.git("reset", "-q", "--hard", "HEAD~")
    written.commit({TODAY: MORNING + OURS})
    assert "append-only" in written.git("push", "--force", *flags, status=1).said
    assert THEIRS in Scratch(tmp_path / "server.git").committed(TODAY)


def test_restore_returns_only_the_missing_lines_to_the_owners_folder(plain):
    set_clock("2026-04-12T09:00")
    path = "memory/daily/2026-04-11.md"
    jobs = [f"## Job {n}\n\n- Checked pump {n}.\n- Ordered filter {n}.\n\n" for n in range(4)]
    plain.commit({path: "---\n\n".join(jobs)})
    plain.commit({path: "".join(jobs).replace("- Ordered filter 2.\n", "")})
    plain.lume("init")
    plain.lume("restore", "--history", "--all")
    assert plain.read(path).replace("---", "").split() == "".join(jobs).split()
    assert plain.git("ls-files", "memory/*04-11*").out.split() == [path]


def heartbeats(numbers):
    return "".join(
        f"## Heartbeat\n\nCheck {number} found nothing unusual.\n- all quiet\n\n"
        for number in numbers
    )


def checks_by_entry(repo):
    entries = repo.lume("show", "today", "--json").json["entries"]
    return sorted([int(n) for n in re.findall(r"Check (\d+)", entry["body"])] for entry in entries)


@pytest.mark.sweep
@pytest.mark.parametrize("left", [[], range(15), [*range(15), 90], [90]])
@pytest.mark.parametrize("is_committed", [True, False])
def test_entries_of_one_pattern_under_one_heading_all_come_back(workspace, left, is_committed):
    workspace.commit({TODAY: heartbeats(range(30))})
    workspace.put(TODAY, heartbeats(left))
    if is_committed:
        workspace.commit(verify=False)
        workspace.commit({TODAY: heartbeats([*left, 91, 92])})
    workspace.lume("restore", *["--history"] * is_committed)
    found = checks_by_entry(workspace)
    wanted = {*range(30), *left, *([91, 92] if is_committed else [])}
    assert sorted(number for entry in found for number in entry) == sorted(wanted)
    assert sum(len(entry) > 1 for entry in found) <= (90 in left)
    workspace.lume("verify")


def test_the_next_row_of_a_pattern_is_no_rewording_of_the_last(workspace):
    workspace.commit({TODAY: heartbeats(range(8))})
    assert "1 line lost" in workspace.commit({TODAY: heartbeats([*range(7), 9])}, status=1).said


def test_a_tick_that_a_stale_copy_undid_comes_back_in_place(workspace):
    workspace.commit({TODAY: f"{MORNING}- [x] Call Dana\n{THEIRS}"})
    workspace.put(TODAY, f"{MORNING}- [ ] Call Dana\n")
    workspace.lume("restore")
    assert workspace.read(TODAY) == f"{MORNING}- [x] Call Dana\n{THEIRS}"


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_entry_comes_back_though_another_has_all_its_lines(repo, is_committed):
    repo.write("Standup", "Nothing new.")
    shard, entry = f"{SHARDS}/hand.md", "## 14:05 — Standup\n\nNothing new.\n"
    repo.commit({shard: entry})
    repo.put(shard, "## 14:06 — Lunch\n\nSoup.\n")
    if is_committed:
        repo.commit(verify=False)
        repo.lume("verify", status=1)
    repo.lume("restore", *["--history"] * is_committed)
    assert repo.committed(shard).count("Nothing new.") == 1 and repo.is_clean()
    repo.lume("verify")
