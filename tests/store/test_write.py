import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest
from scratch import DAY, SHARDS, TOKEN, Scratch, set_clock

WRITER = """
import sys
from lume_git.repo.repository import open_repo
from lume_git.store.write import write
for n in range(25):
    assert write(open_repo(), "T", f"ticket-{sys.argv[1]}-{n}.", session=sys.argv[1]).committed
"""


def shown(repo, day="2026-04-11"):
    return repo.lume("show", day, "--json").json["entries"]


def hook(repo, name, script):
    repo.put(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
    (repo / f".git/hooks/{name}").chmod(0o755)


@pytest.mark.long
@pytest.mark.parametrize("count", [3, 16])
def test_writers_at_once_while_days_close(repo, count):
    def writer(number):
        clock = {"LUME_NOW": f"2026-04-{11 + number % 2}T12:00:00+00:00"}
        repo.run(sys.executable, "-c", WRITER, f"s{number}", env=clock)

    set_clock("2026-04-13T12:00")
    with ThreadPoolExecutor(count) as pool:
        writers = [pool.submit(writer, number) for number in range(count)]
        while not all(future.done() for future in writers):
            repo.git("lume", "close-day")
    for future in writers:
        future.result()
    repo.lume("close-day")
    text = repo.read(DAY) + repo.read(DAY.replace("-11", "-12"))
    assert {text.count(f"ticket-s{s}-{n}.") for s in range(count) for n in range(25)} == {1}
    assert repo.is_clean()
    assert repo.lume("verify", "--json").json["findings"] == []


def test_the_stored_form(repo):
    done = repo.write("A  title\non two lines", "Body.\r\n", session="one")
    assert repo.read(done["path"]) == (
        "## 14:05 — A title on two lines\n"
        f"<!-- lume id={done['id']} session=one at=2026-04-11T14:05:07+00:00 author=Test -->\n"
        "\nBody.\n"
    )


def test_a_retry_is_one_entry_and_an_hour_later_is_two(repo):
    first = repo.write("Same", at="2026-04-11T14:05:59")
    assert repo.write("Same", at="2026-04-11T14:06:01")["id"] == first["id"]
    repo.lume("close-day", "today")
    assert repo.write("Same")["id"] == first["id"]
    assert repo.write("Same", at="2026-04-11T15:06")["id"] != first["id"]
    assert repo.committed_text().count("— Same") == 2


def test_quoted_headings_and_an_open_fence_stay_text(repo):
    repo.write(
        "One", "## 09:15 — Standup\n<!-- lume id=x -->\n```\n## 09:15 — Standup\n```\n~~~\nopen"
    )
    repo.write("Two")
    assert [entry["title"] for entry in shown(repo)] == ["One", "Two"]
    assert shown(repo)[0]["body"].count("## 09:15 — Standup") == 2


def test_the_repos_zone_decides_the_day(plain):
    plain.lume("init", "--timezone", "Asia/Shanghai")
    for host, instant in (("UTC", "19:53:00+00:00"), ("America/Los_Angeles", "12:53:00-07:00")):
        env = {"TZ": host, "LUME_NOW": f"2026-04-11T{instant}"}
        assert "/2026-04-12/" in plain.git("lume", "write", host, "-m", "x", env=env).out
    assert "/2026-04-11/" in plain.write("Small hours", at="2026-04-12T01:30:00+08:00")["path"]


def test_order_holds_in_a_doubled_hour(plain):
    plain.lume("init", "--timezone", "Europe/Berlin")
    plain.write("Evening", session="c", at="2026-10-24T23:00:00+02:00")
    plain.write("First", session="b", at="2026-10-25T02:45:00+02:00")
    plain.write("Second", session="a", at="2026-10-25T02:15:00+01:00")
    plain.lume("close-day", "2026-10-24")
    text = plain.read("memory/daily-journals/2026-10-24.md")
    assert text.index("Evening") < text.index("First") < text.index("Second")
    assert [entry["title"] for entry in shown(plain, "2026-10-24")] == [
        "Evening",
        "First",
        "Second",
    ]


def test_sessions_and_projects(repo, tmp_path):
    def path(*args, **env):
        return repo.lume("write", "T", "-m", "x", "--json", *args, env=env).json["path"]

    assert path(CLAUDE_CODE_SESSION_ID="cc") == f"{SHARDS}/cc.md"
    assert path(CLAUDE_CODE_SESSION_ID="cc", LUME_SESSION="mine") == f"{SHARDS}/mine.md"
    assert path() == path()
    assert os.path.dirname(path("--session", "../../x --> y")) == SHARDS
    project = Scratch.create(tmp_path / "shop")
    project.git("config", "lume.repo", repo.path)
    project.lume("write", "From the shop", "-m", "x")
    assert [entry["project"] for entry in shown(repo) if entry["project"]] == ["shop"]


def test_the_users_work_keeps_its_state(repo):
    repo.commit({"a.py": "1", "b.py": "1"})
    repo.put("a.py", "2")
    repo.git("add", "a.py")
    repo.put("b.py", "2")
    repo.put(".env", "x")
    before = repo.git("status", "--porcelain").out
    path = repo.write("T")["path"]
    assert repo.git("show", "--format=", "--name-only").out.split() == [path]
    assert repo.git("status", "--porcelain").out == before


def test_a_passing_lock_is_waited_out(repo):
    (repo / ".git/index.lock").touch()
    threading.Timer(1, (repo / ".git/index.lock").unlink).start()
    assert repo.write("T")["committed"]


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_a_lasting_lock_is_named_and_left_and_the_entry_survives_a_reset(repo, lock):
    repo.write("Before")
    (repo / ".git" / lock).touch()
    os.utime(repo / ".git" / lock, (time.time() - 600,) * 2)
    done = repo.write("Blocked")
    assert not done["committed"]
    assert lock in done["warnings"][0]
    assert lock in repo.lume("boot").out
    (repo / ".git" / lock).unlink()
    repo.git("reset", "-q", "--hard")
    repo.lume("status")
    assert repo.committed_text().count("Blocked") == 1
    assert repo.is_clean()


@pytest.mark.long
@pytest.mark.parametrize("during", ["editor", "pre-commit", "commit-msg"])
def test_a_write_does_not_fail_a_persons_commit(repo, tmp_path, during):
    writing = "git lume write During -m Text. --session one"
    if during != "editor":
        hook(repo, during, f'[ -n "$LUME_IN_HOOK" ] || {writing}')
        repo.lume("init")
    repo.put("a", "1")
    repo.git("add", "a")
    editor = f"{writing if during == 'editor' else ':'}; echo Mine >"
    said = repo.git("commit", env={"GIT_EDITOR": editor}).said
    assert "`git commit` is in progress" in said
    assert repo.titles() == ["During"] and "During" in repo.committed_text()
    assert repo.git("log", "-1", "--format=%s", "--", "a").out == "Mine\n" and repo.is_clean()


@pytest.mark.long
def test_nor_their_merge(repo):
    repo.git("switch", "-qc", "side")
    repo.commit({"a": "1"})
    repo.git("switch", "-q", "main")
    hook(repo, "pre-merge-commit", "git lume write During -m Text. --session one")
    repo.lume("init")
    repo.git("merge", "--no-ff", "--no-edit", "side")
    assert repo.titles() == ["During"] and repo.committed("a") == "1"


def test_a_commit_that_is_made_or_given_up_holds_up_no_write(repo):
    repo.put("a", "1")
    repo.git("add", "a")
    repo.git("commit", env={"GIT_EDITOR": "false"}, status=1)
    repo.run(".git/hooks/pre-commit", env={"GIT_INDEX_FILE": ".git/index"})
    assert repo.write("Given up")["committed"]
    hook(repo, "post-commit", '[ -n "$LUME_IN_HOOK" ] || git lume write Made -m Text.')
    repo.commit()
    assert "— Made" in repo.committed_text()


@pytest.mark.parametrize("ending", ["--abort", "--continue"])
def test_a_write_in_the_middle_of_a_rebase(repo, ending):
    repo.write("Before")
    repo.commit({"a": "1"})
    repo.git("-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "-i", "HEAD~")
    assert not repo.write("During")["committed"]
    assert "During" in repo.lume("show", "today").out
    repo.git("rebase", ending)
    repo.lume("status")
    assert repo.committed_text().count("During") == 1


def test_a_hook_that_refuses_one_shard_holds_up_no_other(repo):
    hook(repo, "pre-commit", "! git diff --cached | grep -q forbidden || { echo no; exit 1; }")
    assert "pre-commit hook failed (no)" in repo.write("forbidden")["warnings"][0]
    assert repo.write("Fine", session="two")["committed"]
    (repo / ".git/hooks/pre-commit").unlink()
    repo.lume("status")
    assert repo.committed_text().count("forbidden") == 1


def test_the_users_hooks_run_and_may_call_lume(repo):
    hook(repo, "commit-msg", 'echo "Trailer: yes" >>"$1"')
    hook(repo, "post-commit", "git lume write Hooked -m x --session hook; sleep 2 &")
    assert repo.write("T")["committed"]
    assert "Trailer: yes" in repo.git("log", "-1").out
    assert "Hooked" in repo.lume("show", "today").out


def test_signing_is_honoured_and_a_failing_signer_loses_nothing(repo, tmp_path):
    for key, value in (("commit.gpgsign", "true"), ("gpg.format", "ssh")):
        repo.git("config", key, value)
    repo.git("config", "user.signingkey", tmp_path / "key")
    assert not repo.write("Unsigned")["committed"]
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    assert repo.write("Signed")["committed"]
    assert "SSH SIGNATURE" in repo.git("cat-file", "-p", "HEAD").out
    assert "Unsigned" in repo.committed_text()


def test_an_overwritten_shard_is_healed_by_the_next_write(repo):
    path = repo.write("First")["path"]
    repo.put(path, f"## odd heading\nBy hand.\n\n## 14:00 — Leak\n{TOKEN}\n")
    assert repo.write("Second")["committed"]
    assert sorted(entry["title"] for entry in shown(repo)) == ["First", "Second", "odd heading"]
    assert TOKEN not in repo.committed_text()
    assert "held" in repo.lume("status").out


def test_a_held_descriptor_outlives_the_shard(repo):
    with open(repo / repo.write("First")["path"], "a") as shard:
        repo.lume("close-day", "today")
        shard.write("\n## 14:05 — Late\nThrough the old descriptor.\n")
    repo.lume("close-day", "today")
    assert repo.read(DAY).count("old descriptor") == repo.read(DAY).count("First") == 1


def test_a_shard_that_is_begun_anew_while_it_is_merged_is_no_edit_of_the_old_one(repo):
    old, new = (f"## 14:00 — Work\n\nOn the {part}.\nAll green.\n" for part in ("till", "scale"))
    repo.commit({f"{SHARDS}/one.md": old})
    with open(repo / f"{SHARDS}/one.md", "a") as shard:
        repo.lume("close-day", "today")
        shard.truncate(0)
        shard.write(new)
    repo.lume("close-day", "today")
    bodies = [entry["body"] for entry in shown(repo)]
    assert bodies == ["On the till.\nAll green.", "On the scale.\nAll green."]


@pytest.mark.parametrize(
    ("args", "stdin", "status", "words"),
    [
        (["T"], " \n", 2, "body is empty"),
        ([" ", "-m", "x"], "", 2, "title is empty"),
        (["T"], f"use {TOKEN}", 1, "credential"),
        (["T"], "x" * (1 << 20) + "y", 1, "1 MB"),
        (["T"], "caf\udce9", 1, "UTF-8"),
    ],
    ids=range(5),
)
def test_bad_input_changes_nothing(repo, args, stdin, status, words):
    head = repo.head()
    ran = repo.lume("write", *args, stdin=stdin, status=status)
    assert words in ran.err and ran.err.count("\n") == 1 and TOKEN not in ran.said
    assert (repo.head(), repo.is_clean(), shown(repo)) == (head, True, [])


def test_the_hook_and_write_import_no_heavy_package(repo):
    repo.put(f"{SHARDS}/hand.md", "## 09:00 — By hand\nx\n")
    repo.git("add", "-A")
    probe = (
        "import json, sys; before = set(sys.modules); from lume_git.cli.main import execute;"
        "assert not execute(sys.argv[1:]); print(json.dumps(list(set(sys.modules) - before)))"
    )
    for command in (["hook", "pre-commit"], ["write", "T", "-m", "x"]):
        output = subprocess.check_output([sys.executable, "-c", probe, *command], cwd=repo.path)
        packages = {name.split(".")[0] for name in json.loads(output.splitlines()[-1])}
        foreign = {name for name in packages - sys.stdlib_module_names if name[0] != "_"}
        assert foreign == {"lume_git"}
        assert packages.isdisjoint({"sqlite3", "asyncio", "dataclasses", "logging", "urllib"})


def test_an_uncommitted_policy_does_not_let_a_secret_in(repo):
    repo.put(".lume.toml", repo.read(".lume.toml").replace('secret = "error"', 'secret = "off"'))
    repo.lume("write", "T", "-m", TOKEN, status=1)


def test_old_mac_line_endings_are_read(repo):
    repo.put(DAY, "# d\r## A\r- a\r## B\r- b\r")
    assert [entry["body"] for entry in shown(repo)] == ["- a", "- b"]


def test_a_queued_entry_keeps_its_time_when_the_clock_goes_back(repo):
    start = repo.head()
    repo.git("switch", "-q", "--detach")
    path = repo.write("Ahead", at="2026-04-12T16:30")["path"]
    repo.git("switch", "-q", "main")
    assert repo.write("Behind", at="2026-04-11T14:00")["committed"]
    assert repo.read(path).startswith("## 16:30 — Ahead\n")
    repo.lume("verify", f"{start}..")


def test_a_hook_can_open_the_staged_files_and_its_veto_leaves_no_trace(repo):
    repo.put(".git/veto", "never")
    hook(
        repo, "pre-commit", "grep -vzqf .git/veto $(git diff --cached --name-only --diff-filter=d)"
    )
    assert repo.write("One")["committed"] and repo.write("Two")["committed"]
    repo.lume("close-day", "today")
    assert repo.is_clean() and repo.read(DAY).count("Something happened") == 2
    repo.lume("fact", "add", "It is never so.", status=3)
    repo.lume("fact", "add", "It is so.")
    repo.lume("fact", "add", "It is never so.", status=3)
    assert repo.is_clean() and repo.read("memory/facts.jsonl").count("\n") == 1


def test_a_hook_that_minds_commit_messages_can_be_satisfied(repo):
    hook(repo, "commit-msg", 'grep -q ^chore "$1"')
    assert "lume.commitPrefix" in repo.write("One")["warnings"][0]
    repo.git("config", "lume.commitPrefix", "chore(memory):")
    assert repo.write("Two")["committed"]


def test_a_users_hook_has_the_terminal(repo):
    repo.script(".git/hooks/commit-msg", "exec </dev/tty")
    command = ["-m", "lume_git", "write", "Tea", "-m", "Green."]
    assert (
        "Committed"
        in pexpect.spawn(sys.executable, command, cwd=repo.path, encoding="utf-8").read()
    )


def test_a_dash_for_the_message_reads_standard_input(repo):
    repo.lume("write", "Build", "-m", "-", stdin="Run `make clean` first; it saves $5.\n")
    assert "Run `make clean` first; it saves $5." in repo.lume("show", "today").out


def test_the_same_words_for_another_project_are_no_retry(repo):
    def write(project):
        return repo.lume("write", "Node", "-m", "Moved to 22.", "--project", project, "--json").json

    ids = [write(project)["id"] for project in ("orchard", "harbour", "", "harbour", "orchard")]
    assert len(set(ids)) == 3 and (ids[3], ids[4]) == (ids[1], ids[0])
    entries = repo.lume("show", "today", "--json").json["entries"]
    assert [entry["project"] for entry in entries] == ["orchard", "harbour", None]
