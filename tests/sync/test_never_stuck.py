"""Whatever else is wrong, sync gets the entries out, and says what it overruled."""

import pytest
from scratch import DAY, Scratch, converge, join, set_clock

pytestmark = pytest.mark.long


@pytest.fixture
def host(plain, tmp_path):
    """A remote with no hook, like a forge."""
    server = Scratch.create(tmp_path / "host.git", "--bare")
    plain.git("remote", "add", "origin", server.path)
    return server


def edit_on(host, tmp_path, path, *replacements):
    web = host.clone(tmp_path / "web")
    text = web.read(path)
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    web.commit({path: text})
    web.git("push", "-q")
    return web.head()


def test_a_vetoed_fold(workspace, host):
    workspace.lume("sync")
    veto = "! git diff --cached --name-only | grep -qx memory/2026-04-11.md"
    workspace.script(".git/hooks.before-lume/pre-commit", veto)
    workspace.write("Sent all the same")
    workspace.lume("sync", status=None)
    assert "Sent all the same" in host.committed_text()
    assert "memory/2026-04-11.md" not in host.git("ls-tree", "-r", "main").out


def test_a_policy_that_the_host_both_tightened_and_loosened(repo, host, tmp_path):
    repo.lume("sync")
    edits = [("strict = false", "strict = true"), ('shard = "error"', 'shard = "warn"')]
    edit_on(host, tmp_path, ".lume.toml", *edits)
    repo.write("Work")
    repo.lume("sync")
    assert "Work" in host.committed_text()
    policy = host.committed(".lume.toml")
    assert "strict = true" in policy and 'shard = "error"' in policy
    assert ".lume.toml" in repo.lume("status", status=None).out


def test_a_broken_uncommitted_policy(repo, host):
    repo.append(".lume.toml", "half a [line\n")
    repo.write("Work")
    assert ".lume.toml" in repo.lume("sync", status=1).said
    assert "Work" in host.committed_text()
    assert repo.read(".lume.toml").endswith("half a [line\n")


def test_an_overwrite_that_got_past_the_hooks(repo, host):
    repo.write("First")
    repo.lume("close")
    repo.lume("sync")
    repo.commit({DAY: "## 14:05 — Other\n\nNew words.\n"}, verify=False)
    repo.write("Later")
    repo.lume("sync")
    assert repo.titles() == ["First", "Later", "Other"]
    assert host.head() == repo.head()


def test_an_overruled_edit_stands_in_status_and_boot(repo, host, tmp_path):
    path = repo.write("Rate limit", "The limit is 25 requests a second.")["path"]
    repo.lume("sync")
    commit = edit_on(host, tmp_path, path, ("25", "100"))
    repo.lume("schedule", "--run", "sync")
    assert "25 requests" in host.committed_text()
    for command in ("status", "boot"):
        assert commit[:7] in repo.lume(command, status=None).out


@pytest.mark.parametrize("compressor_first", [True, False])
def test_compress_against_an_append_doubles_nothing(workspace, tmp_path, compressor_first):
    a, b = join(workspace, tmp_path)
    a.write("Queue", "Written once.")
    converge(a, b)
    b.append("memory/2026-04-11.md", "- From b.\n")
    a.append("memory/2026-04-11.md", "- From a.\n")
    set_clock("2026-04-11T15:00")
    a.lume("compress", "2026-04-11")
    converge(*((a, b) if compressor_first else (b, a)))
    lines = b.lume("show", "2026-04-11").out.splitlines()
    assert [lines.count(line) for line in ("Written once.", "- From a.", "- From b.")] == [1, 1, 1]


@pytest.mark.parametrize("heading", ["", "## Trip\n"])
@pytest.mark.parametrize("compressor_first", [True, False])
def test_compress_against_an_allowed_edit_doubles_nothing(
    workspace, tmp_path, compressor_first, heading
):
    a, b = join(workspace, tmp_path)
    day = "memory/2026-04-11.md"
    a.put(day, f"{heading}- Book the ferry\n- Pack the tent\n\n## Later\nIt rained.\n")
    converge(a, b)
    b.put(day, b.read(day).replace("- Book the ferry", "Struck out."))
    b.git("add", "-A")
    b.lume("allow", "--reason", "not so")
    b.commit()
    a.lume("compress", "2026-04-11")
    converge(*((a, b) if compressor_first else (b, a)))
    lines = b.lume("show", "2026-04-11").out.splitlines()
    counts = [lines.count(line) for line in ("- Book the ferry", "- Pack the tent", "Struck out.")]
    assert counts == [0, 1, 1]


def test_an_entry_that_both_sides_brought_in_another_order_has_each_line_once(workspace, tmp_path):
    a, b = join(workspace, tmp_path)
    opening, day = "## Trip\n\nBooked the ferry.\n", "memory/2026-04-11.md"
    a.put(day, f"{opening}- [ ] Pack the tent\n- Ann drives\n")
    b.put(day, f"{opening}- Ann drives\n- [x] Pack the tent\n- Bring cash\n")
    converge(a, b)
    assert sorted(a.read(day).splitlines()) == sorted(
        f"{opening}- Ann drives\n- [x] Pack the tent\n- Bring cash\n".splitlines()
    )


def test_a_box_that_both_sides_ticked_stands_once(workspace, tmp_path):
    a, b = join(workspace, tmp_path)
    day = "memory/2026-04-11.md"
    a.put(day, "- [ ] Pack the tent\n")
    converge(a, b)
    a.put(day, "Plans:\n- [x] Pack the tent\n")
    b.put(day, "- [x] Pack the tent\n")
    converge(a, b)
    assert a.read(day) == "Plans:\n- [x] Pack the tent\n"


OVERSIZED = "log line\n" * 3_800_000
TODAY = "memory/2026-04-11.md"


def test_a_conflict_in_a_file_too_large_to_read(repo, host, tmp_path):
    repo.lume("sync")
    web = host.clone(tmp_path / "web")
    web.commit({"data.log": "small\n"})
    web.git("push", "-q")
    repo.commit({"data.log": OVERSIZED})
    repo.write("Work")
    assert "data.log" in repo.lume("sync", status=1).said
    assert host.head() == repo.head()


def test_a_day_file_that_was_flooded_and_then_cut_down(workspace, host, tmp_path):
    workspace.commit({TODAY: "# 2026-04-11\n\n- Called the plumber\n"})
    workspace.lume("sync")
    web = host.clone(tmp_path / "web")
    web.commit({TODAY: OVERSIZED})
    assert "32 MB" in web.lume("verify", status=1).out
    web.commit({TODAY: "# 2026-04-11\n"})
    web.git("push", "-q")
    assert "1 line lost" in web.lume("verify", status=1).out
    workspace.lume("sync")
    assert "Called the plumber" in host.committed(TODAY)
    workspace.lume("verify")


def test_a_day_file_that_is_still_flooded(workspace, host, tmp_path):
    workspace.commit({TODAY: "# 2026-04-11\n\n- Called the plumber\n"})
    workspace.lume("sync")
    web = host.clone(tmp_path / "web")
    web.commit({TODAY: web.read(TODAY) + OVERSIZED})
    web.git("push", "-q")
    workspace.append(TODAY, "- Paid the bill\n")
    workspace.lume("sync", status=1)
    workspace.put("memory/shards/2026-04-11/two.md", "## 14:00 — Sent all the same\n\nText.\n")
    workspace.lume("sync", status=1)
    for text in ("Paid the bill", "Sent all the same"):
        host.git("grep", "-q", text, "main")


@pytest.mark.parametrize("subject", ["Scrub the notes", "Remove a leaked password", "Tidy"])
def test_a_commits_subject_decides_nothing(workspace, host, tmp_path, subject):
    workspace.commit({TODAY: "# 2026-04-11\n\n- Called the plumber\n"})
    workspace.lume("sync")
    web = host.clone(tmp_path / "web")
    web.commit({TODAY: "# 2026-04-11\n\n- Read about filters\n"}, subject)
    web.git("push", "-q")
    workspace.lume("sync")
    assert "Called the plumber" in host.committed(TODAY)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TODAY, f"{TODAY}/ferry.md"),
        ("memory/shards/2026-04-11/hand.md", "memory/shards/2026-04-11"),
    ],
    ids=["a folder for a file", "a file for a folder"],
)
def test_a_clash_of_names_deletes_neither(workspace, host, tmp_path, old, new):
    workspace.set_policy(fold_on_sync=False)
    workspace.commit({old: "## Roof\n- Called the roofer\n"})
    workspace.lume("sync")
    web = host.clone(tmp_path / "web")
    web.git("rm", "-q", old)
    web.commit({new: "The ferry leaves at nine.\n"})
    web.git("push", "-q")
    workspace.lume("sync", status=None)
    workspace.write("Later")
    workspace.lume("close-day", "today")
    workspace.lume("sync", status=None)
    assert host.head() == workspace.head() and workspace.is_clean()
    assert "The ferry leaves" in host.committed_text()
    assert workspace.titles() == ["Later", "Roof"]


def test_a_flooded_day_file_holds_up_no_entry(repo):
    repo.commit({DAY: "Flood.\n" * 5_000_000}, verify=False)
    assert repo.write("Still here")["committed"]
