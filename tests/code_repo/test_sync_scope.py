"""What a sync may fetch, merge and push in a repo that holds code too."""

import pytest
from scratch import SHARDS, Scratch, set_clock

pytestmark = pytest.mark.long


def test_init_records_the_branch_and_an_older_clone_works_it_out(in_tree):
    assert in_tree.git("config", "lume.branch").out == "refs/heads/main\n"
    in_tree.git("config", "--unset", "lume.branch")
    in_tree.git("config", "--unset", "lume.guardRefs")
    in_tree.git("switch", "-qc", "aside")
    assert in_tree.lume("status", "--json").json["branch"] == "main"
    assert in_tree.git("config", "lume.branch").out == "refs/heads/main\n"
    in_tree.lume("doctor")


def test_a_branch_that_is_renamed_here_stays_the_memorys(in_tree, forge):
    in_tree.git("branch", "-m", "trunk")
    assert in_tree.write("After")["committed"]
    in_tree.lume("sync")
    assert "After" in forge.committed_text("main")


def test_a_private_branch_never_inherits_the_memory(in_tree, forge):
    in_tree.git("switch", "-qc", "secret")
    in_tree.commit({"secret.py": "x\n"})
    in_tree.git("branch", "-D", "main")
    assert in_tree.lume("sync", "--json").json["skipped"] and list(forge.refs()) == ["main"]


def test_the_default_branch_takes_over_once_the_set_up_is_merged(code, forge):
    code.git("switch", "-qc", "add-lume")
    assert code.lume("init", "--root", "memory", "--json").json["branch"] == "add-lume"
    code.git("switch", "-q", "main")
    code.git("merge", "-q", "--squash", "add-lume")
    code.commit()
    assert code.write("On main")["committed"]
    code.lume("sync")
    assert "On main" in forge.committed_text("main") and list(forge.refs()) == ["main"]


@pytest.mark.parametrize("key", ["branch.main.pushRemote", "remote.pushDefault"])
def test_a_fork_pushes_where_git_would(in_tree, forge, tmp_path, key):
    forge.git("clone", "-q", "--bare", ".", tmp_path / "fork.git")
    fork = Scratch(tmp_path / "fork.git")
    in_tree.git("remote", "add", "fork", fork.path)
    in_tree.git("config", key, "fork")
    in_tree.write("Mine")
    in_tree.lume("sync")
    assert "Mine" in fork.committed_text("main") and "Mine" not in forge.committed_text("main")
    assert in_tree.git("config", "branch.main.remote").out == "origin\n"


@pytest.mark.parametrize("start", [("main",), ("origin/main",)])
@pytest.mark.parametrize("flags", [(), ("--all",)])
def test_on_a_side_branch_it_commits_memory_and_goes_no_further(in_tree, forge, start, flags):
    before = forge.refs()
    in_tree.git("switch", "-qc", "experiment", *start)
    in_tree.commit({"app.py": "half done\n"})
    in_tree.put("app.py", "not even staged\n")
    in_tree.put("memory/NOW.md", "Experimenting.\n")
    done = in_tree.lume("sync", "--json", *flags).json
    assert done["committed"] == ["memory/NOW.md"] and "experiment" in done["skipped"]
    assert forge.refs() == before
    assert in_tree.git("status", "--porcelain").out == " M app.py\n"
    assert "without the remote" in in_tree.lume("status").out


def test_waking_undoes_no_rebase_and_publishes_no_branch(in_tree, forge):
    in_tree.git("switch", "-qc", "feature")
    in_tree.commit({"feature.py": "1\n"})
    in_tree.git("push", "-qu", "origin", "feature")
    in_tree.git("commit", "-q", "--amend", "-m", "Reworded")
    before = forge.refs(), in_tree.head()
    assert "the memory's branch is main" in in_tree.wake()
    assert (forge.refs(), in_tree.head()) == before


@pytest.mark.parametrize("commit", [{"app.py": "half\n"}, {"memory/allocator.c": "int x;\n"}, {}])
def test_waking_pushes_nothing_while_another_commit_waits(in_tree, forge, commit):
    before = forge.refs()
    for name, text in commit.items():
        in_tree.put(name, text)
    in_tree.git("add", "-A")
    in_tree.git("commit", "-qm", "Unfinished", "--allow-empty")
    in_tree.write("Waits")
    [line] = [line for line in in_tree.wake().splitlines() if "not pushed" in line]
    assert "`git lume sync --all`" in line and forge.refs() == before
    in_tree.git("push", "-q")
    in_tree.write("Goes")
    assert "not pushed" not in in_tree.wake("later")
    assert "Goes" in forge.committed_text("main")


def test_waking_pushes_no_code_that_was_added_and_taken_out_again(in_tree, forge):
    before = forge.refs()
    in_tree.commit({"draft.py": "private\n"})
    in_tree.commit({"draft.py": None})
    in_tree.wake()
    assert forge.refs() == before


def test_waking_merges_a_teammates_memory_but_not_their_code(in_tree, teammate):
    ben = teammate("Ben")
    ben.write("From Ben")
    ben.lume("sync")
    assert "From Ben" in in_tree.wake()
    ben.commit({"app.py": "two\n"})
    ben.lume("sync", "--all")
    assert "`git pull`" in in_tree.wake("later")
    in_tree.lume("sync")
    assert in_tree.read("app.py") == "one\n"
    in_tree.lume("sync", "--all")
    assert in_tree.read("app.py") == "two\n"


def test_a_merge_of_code_that_the_user_is_reviewing_stays_open(in_tree, teammate, forge):
    ben = teammate("Ben")
    ben.commit({"lib.py": "two\n"})
    ben.git("push", "-q")
    in_tree.write("Mine")
    in_tree.git("pull", "-q", "--no-rebase", "--no-commit")
    in_tree.lume("sync", status=3)
    in_tree.git("merge", "--abort")
    assert "Mine" not in forge.committed_text("main")


@pytest.mark.parametrize("has_synced", [True, False])
@pytest.mark.parametrize("prune", [True, False])
def test_a_branch_that_the_remote_renamed_is_not_made_again(
    in_tree, teammate, forge, has_synced, prune
):
    clone = in_tree if has_synced else teammate("Ben")
    forge.git("branch", "-m", "main", "trunk")
    if prune:
        clone.git("fetch", "-q", "--prune")
    clone.write("After the renaming")
    assert "git branch -u origin/NEW main" in clone.lume("sync", status=1).err
    assert list(forge.refs()) == ["trunk"]
    clone.git("fetch", "-q")
    clone.git("branch", "-u", "origin/trunk", "main")
    clone.lume("sync")
    assert "After the renaming" in forge.committed_text("trunk")


def test_a_deleted_branch_stays_deleted_but_a_new_remote_gets_it(in_tree, forge, tmp_path):
    forge.git("update-ref", "-d", "refs/heads/main")
    in_tree.lume("sync", status=1)
    assert forge.refs() == {}
    other = Scratch.create(tmp_path / "other.git", "--bare")
    in_tree.git("remote", "set-url", "origin", other.path)
    in_tree.lume("sync", "--all")
    assert list(other.refs()) == ["main"]


def test_a_switch_during_the_fetch_merges_nothing_into_the_other_branch(in_tree, teammate, forge):
    ben = teammate("Ben")
    ben.write("From Ben")
    ben.lume("sync")
    in_tree.git("branch", "aside")
    switch = f"env -u GIT_DIR git -C '{in_tree.path}' switch -q aside; git-upload-pack"
    in_tree.git("config", "remote.origin.uploadpack", switch)
    before = in_tree.refs()
    assert "left main" in in_tree.lume("sync", status=3).err
    assert in_tree.refs() == before


@pytest.mark.parametrize("command", [("sync",), ("schedule", "--run", "sync")])
def test_code_holds_the_memory_back_until_the_whole_repo_is_meant(in_tree, forge, command):
    before = forge.refs()
    in_tree.commit({"app.py": "half\n"})
    in_tree.write("Waits")
    for flags in ((), ("--memory-only",)):
        in_tree.lume(*command, *flags)
        assert forge.refs() == before
    assert all("sync --all" in in_tree.lume(reader).said for reader in ("status", "boot"))
    in_tree.lume(*command, "--all")
    assert "Waits" in forge.committed_text("main")
    in_tree.commit({"app.py": "more\n"})
    in_tree.lume(*command)
    assert "more" not in forge.git("show", "main:app.py").out
    in_tree.git("push", "-q")
    assert "sync --all" not in in_tree.lume("status").said


@pytest.mark.parametrize("flag", ["--all", "--memory-only"])
def test_the_timers_get_the_scope_that_was_chosen(in_tree, flag):
    assert flag in in_tree.lume("schedule", "--system", "cron", flag).out
    assert flag not in in_tree.lume("schedule", "--system", "cron").out


def test_a_teammates_code_holds_up_no_close_but_their_entries_do(in_tree, teammate):
    ben = teammate("Ben")
    ben.commit({"app.py": "two\n"})
    ben.git("push", "-q")
    in_tree.write("Work")
    set_clock("2026-04-12T09:00")
    assert "Closed 2026-04-11" in in_tree.lume("schedule", "--run", "day").out
    ben.write("From Ben")
    ben.lume("sync")
    set_clock("2026-04-13T09:00")
    assert "not merged yet" in in_tree.lume("schedule", "--run", "day", status=1).err


@pytest.mark.parametrize("first", [None, {"README.md": "Mine.\n", ".gitignore": "*.tmp\n"}])
def test_a_repo_that_was_started_for_the_memory_is_whole(plain, forge, teammate, first):
    if first:
        plain.commit(first)
    plain.lume("init", "--ci", "github", "--remote", forge.path)
    ben = teammate("Ben")
    ben.lume("init")
    ben.lume("connect", "claude-code")
    plain.commit({"README.md": "Ours.\n", "backup.sh": "true\n"})
    plain.write("After")
    assert plain.lume("sync", "--memory-only", "--json").json["skipped"]
    plain.lume("schedule", "--run", "sync")
    assert "After" in ben.wake() and ben.read("README.md") == "Ours.\n"


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_workspace_is_not_whole(plain, forge, is_committed):
    for name in ("SOUL.md", "AGENTS.md"):
        plain.put(name, "Be kind.\n")
    if is_committed:
        plain.commit()
    plain.lume("init", "--remote", forge.path)
    plain.commit({"skills/draft.md": "Unfinished.\n"})
    plain.lume("sync")
    assert "Unfinished" not in forge.git("log", "--all", "-p").out


def test_a_clone_that_has_code_when_it_first_looks_is_not_whole(repo, forge):
    repo.lume("init", "--remote", forge.path)
    repo.git("config", "--unset", "lume.wholeRepo")
    repo.commit({"app.py": "half\n"})
    assert repo.lume("sync", "--json").json["skipped"]


@pytest.mark.parametrize("has_memory", [False, True])
def test_a_new_repo_that_joins_a_remote_with_code_is_not_whole(code, forge, tmp_path, has_memory):
    if has_memory:
        code.lume("init", "--root", "memory")
        code.lume("sync")
    new = Scratch.create(tmp_path / "new")
    new.lume("init")
    new.write("Joined")
    new.lume("init", "--remote", forge.path)
    new.commit({"app.py": "Unfinished\n"})
    new.lume("schedule", "--run", "sync")
    published = forge.git("log", "--all", "-p").out
    assert "Joined" in published and "Unfinished" not in published


def test_a_repo_with_its_code_on_another_branch_is_not_whole(plain, forge):
    plain.commit({"README.md": "Soon.\n"})
    plain.git("switch", "-qc", "draft")
    plain.commit({"app.py": "Unfinished\n"})
    plain.git("switch", "-q", "main")
    plain.lume("init", "--remote", forge.path)
    plain.git("merge", "-q", "--no-edit", "draft")
    plain.lume("schedule", "--run", "sync")
    assert "Unfinished" not in forge.git("log", "--all", "-p").out


def test_sync_all_leaves_out_litter(in_tree, forge):
    litter = (".DS_Store", "memory/.DS_Store", "src/._a.py", ".a.swp", "a~", "__pycache__/a.pyc")
    for name in (*litter, "src/a.py"):
        in_tree.put(name, "x")
    in_tree.lume("sync", "--all")
    published = forge.git("ls-tree", "-r", "--name-only", "main").out.split()
    assert "src/a.py" in published and set(litter).isdisjoint(published)


def test_a_timer_closes_nothing_on_a_side_branch_and_catches_up_later(in_tree):
    in_tree.write("Work")
    in_tree.git("switch", "-qc", "feature")
    set_clock("2026-04-12T09:00")
    before = in_tree.refs()
    assert "nothing was closed" in in_tree.lume("schedule", "--run", "tick").out
    assert in_tree.refs() == before and (in_tree / SHARDS).exists()
    in_tree.git("switch", "-q", "main")
    assert "Closed 2026-04-11" in in_tree.lume("schedule", "--run", "tick").out
