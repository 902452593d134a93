import pytest
from scratch import DAY, SHARDS, TOKEN

OWN = f"{SHARDS}/one.md"
ENTRY = "## 09:00 — Fine\n\nText.\n"
WEEK = "memory/weekly-journals/2026-04-06.md"


def check(repo, files, status=1):
    for name, text in files.items():
        repo.put(name, text)
    repo.git("add", "-A")
    return repo.lume("check", status=status).out


@pytest.mark.parametrize(
    ("path", "text", "rule", "words"),
    [
        (DAY, ENTRY, "shard", "straight into a day file"),
        (f"{SHARDS}/my notes.md", ENTRY, "shard", "SESSION.md"),
        (f"{SHARDS}.md", ENTRY, "shard", "SESSION.md"),
        (OWN, "## 09:00 — A\n<!-- lume id=1 session=two -->\n\nx\n", "shard", "another session"),
        (OWN, "## Standup\n\nx\n", "delimiter", "HH:MM"),
        (OWN, "## 25:61 — Late\n\nx\n", "delimiter", "does not exist"),
        (OWN, "## 14:57 — Soon\n\nx\n", "delimiter", "the time is 14:05"),
        (OWN, "## 01:30 — Tonight\n\nx\n", "delimiter", "future"),
        (OWN.replace("04-11", "04-12"), ENTRY, "delimiter", "today is 2026-04-11"),
        (DAY.replace("04-11", "02-30"), ENTRY, "delimiter", "today is 2026-04-11"),
        (DAY.replace("2026-04-11", "YYYY-MM-DD"), ENTRY, "delimiter", "today is 2026-04-11"),
        (OWN, f"{ENTRY}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", "delimiter", "conflict marker"),
        (WEEK, "## 2026-04-01 (Wednesday)\n\nx\n", "delimiter", "belongs in"),
        (WEEK, "## 2026-04-07 (Friday)\n\nx\n", "delimiter", "(Tuesday)"),
        (OWN, ENTRY.encode() + "会议".encode("gbk"), "encoding", "UTF-8"),
        (OWN, ENTRY.encode("utf-16"), "encoding", "UTF-8"),
        (OWN, f"{ENTRY}Use {TOKEN}\n", "secret", "GitHub token"),
        (OWN, f"## {TOKEN}\n", "secret", "GitHub token"),
    ],
)
def test_refused_and_then_mended_without_losing_a_word(repo, path, text, rule, words):
    said = check(repo, {path: text})
    assert any(f": {rule}: " in line and words in line for line in said.split("\n"))
    assert TOKEN not in said
    start = repo.head()
    repo.lume("restore")
    assert repo.is_clean()
    assert repo.lume("verify", f"{start}..", "--json").json["findings"] == []
    held = b"".join(file.read_bytes() for file in (repo / ".git/lume").glob("held/*"))
    assert bool(held) == (rule in ("secret", "encoding"))
    kept = repo.committed_text().encode() + held
    for line in (text if isinstance(text, bytes) else text.encode()).split(b"\n"):
        assert line.lstrip(b"# ") in kept or line[:7] in (b"<" * 7, b"=" * 7, b">" * 7)


def test_what_only_looks_wrong_passes(repo):
    text = f"{ENTRY}Title\n=======\n```\n<<<<<<< HEAD\n## quoted\n```\nsha {'ab12' * 10}\n"
    assert "may be committed" in check(repo, {OWN: text, DAY: "# 2026-04-11\n"}, status=0)


def test_a_new_file_dated_a_year_ago_warns(repo):
    assert "warning" in check(repo, {OWN.replace("2026", "2025"): ENTRY}, status=0)


def test_a_secret_in_a_note_is_refused(repo):
    assert "secret" in repo.commit({"Memory.md": TOKEN}, status=1).said


def test_an_old_fault_blocks_neither_an_append_nor_a_move(repo):
    old = f"## odd\n{TOKEN}\n<<<<<<< HEAD\n".encode() + b"\xc4\xe3\n"
    repo.commit({OWN: old}, verify=False)
    repo.commit({OWN: old + b"\n" + ENTRY.encode()})
    repo.commit({OWN: None, DAY: old + b"\n" + ENTRY.encode()})


def test_history_vouches_for_a_revert(repo):
    repo.commit({DAY: "## odd heading\ntext\n"}, verify=False)
    repo.commit({DAY: None}, verify=False)
    assert repo.commit({DAY: "## odd heading\ntext\n"}).said == ""


def test_a_file_over_the_limit_is_named_and_hides_no_other(repo):
    said = check(repo, {OWN: "x" * (33 << 20), f"{SHARDS}/two.md": "## odd\n"})
    assert "32 MB" in said
    assert "two.md:1: delimiter" in said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('shard = "error"', 'shard = "warn"'),
        ('root = "memory"', 'root = "other"'),
        ("since = 2026-04-11", "since = 2026-04-12"),
        ('append_only = "entries"', 'append_only = "lines"'),
        ('append-only = "error"', 'append-only = "off"'),
        ("format = 1", "format = ["),
    ],
)
def test_a_commit_cannot_switch_off_its_own_check(repo, old, new):
    said = repo.commit(
        {".lume.toml": repo.read(".lume.toml").replace(old, new), DAY: ENTRY}, status=1
    )
    assert ": policy: " in said.said
    assert ": shard: " in said.said


def test_removing_the_policy_leaves_the_last_one_in_force(repo):
    path = repo.write("Kept")["path"]
    assert "policy" in repo.commit({".lume.toml": None}, status=1).said
    repo.commit(verify=False)
    assert "append-only" in repo.commit({path: None}, status=1).said
