import pytest
from scratch import DAY, Scratch


@pytest.fixture
def server(tmp_path, repo):
    bare = Scratch.create(tmp_path / "server.git", "--bare")
    repo.git("remote", "add", "origin", bare.path)
    return bare


@pytest.fixture(params=["pre-push", "pre-receive"])
def push(request, repo, server):
    options = []
    if request.param == "pre-receive":
        server.lume("init")
        options = ["--no-verify"]
    return lambda *args, status=0: repo.git("push", *options, "origin", *args, status=status).said


def test_a_first_push_is_judged_until_the_loss_is_restored(repo, push):
    repo.commit({repo.write("Kept")["path"]: None}, verify=False)
    assert "append-only" in push("main", status=1)
    repo.lume("restore", "--history")
    push("main")


def test_every_ref_is_judged(repo, server, push):
    push("main")
    repo.git("branch", "clean")
    repo.commit({DAY: "## 09:00 — Misplaced\nx\n"}, verify=False)
    assert "shard" in push("clean", "main:other", status=1)
    assert "other" not in server.git("branch").out
    push("clean")
    push(":clean")


def test_a_forced_push_may_rewrite_commits_but_not_drop_entries(repo, push):
    repo.write("Kept")
    push("main")
    repo.git("commit", "--amend", "-qm", "reworded")
    push("--force", "main")
    assert "Kept" in push("--force", "main~:main", status=1)
    repo.git("switch", "-q", "--orphan", "empty")
    repo.commit({"a": "b"})
    assert "policy" in push("--force", "empty:main", status=1)


def test_guard_refs_stops_what_commit_hooks_miss(repo):
    repo.lume("init", "--guard-refs")
    path = repo.write("Kept")["path"]
    repo.commit({"code.py": "pass\n"})
    tip = repo.head()
    assert "Kept" in repo.git("reset", "--soft", "HEAD~2", status=128).said
    repo.git("rebase", "--onto", "HEAD~2", "HEAD~", status=None)
    repo.git("rebase", "--abort", status=None)
    repo.commit({path: None}, verify=False, status=128)
    assert repo.git("rev-parse", "main").out.strip() == tip
    repo.lume("restore")
    repo.git("reset", "--hard", "HEAD~")
    repo.git("pack-refs", "--all")
    assert repo.write("Still writing")["committed"]


def test_the_memorys_last_branch_cannot_be_deleted(repo, server):
    server.lume("init")
    repo.git("push", "origin", "main:trunk")
    assert "only copy" in repo.git("push", "origin", ":trunk", status=1).said


def test_a_stale_copy_does_not_let_the_memorys_own_branch_be_deleted(plain, tmp_path):
    server = Scratch.create(tmp_path / "own.git", "--bare")
    server.lume("init")
    plain.commit({"main.py": "pass\n"})
    plain.git("remote", "add", "origin", server.path)
    plain.git("push", "-q", "origin", "main")
    plain.lume("init", "--branch")
    plain.git("push", "-q", "--no-verify", "origin", "lume/memory:backup")
    plain.write("Only here")
    plain.lume("sync")
    assert "only copy" in plain.git("push", "origin", ":lume/memory", status=1).said
    plain.git("push", "-q", "origin", ":backup")
