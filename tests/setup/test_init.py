import os

import pytest
from scratch import SHARDS, Scratch

VETO = "#!/bin/sh\necho ran >>.git/ran\ntest ! -e .git/veto\n"


def test_it_commits_only_the_policy_and_is_safe_to_repeat(plain):
    plain.put("staged.py", "1")
    plain.git("add", "-A")
    said = plain.git("lume", "init", "--root", "memory", env={"TZ": "Asia/Tokyo"}).out
    assert all(words in said for words in ("Asia/Tokyo", "extractive", "git lume write"))
    head = plain.head()
    assert "Next:" in said and "Next:" not in plain.lume("init").out
    assert plain.head() == head
    assert plain.git("status", "--porcelain").out == "A  staged.py\n"


@pytest.mark.parametrize("scope", [None, "--local", "--global"])
def test_a_foreign_hook_still_runs_can_veto_and_is_put_back(plain, scope):
    folder = ".githooks" if scope else ".git/hooks"
    plain.put(f"{folder}/pre-commit", VETO)
    (plain / folder / "pre-commit").chmod(0o755)
    if scope:
        plain.git("config", scope, "core.hooksPath", folder)
    before = (
        plain.git("config", "--show-scope", "core.hooksPath", status=None),
        os.listdir(plain / folder),
    )
    plain.lume("init")
    plain.lume("init")
    path = plain.write("Kept")["path"]
    plain.commit({"a": "1"})
    assert plain.read(".git/ran") == "ran\n" * 3
    plain.put(".git/veto", "")
    plain.commit({"a": "2"}, status=1)
    (plain / ".git/veto").unlink()
    assert "append-only" in plain.commit({path: None}, status=1).said
    plain.lume("uninstall")
    assert plain.git("config", "--show-scope", "core.hooksPath", status=None) == before[0]
    assert sorted(os.listdir(plain / folder)) == sorted(before[1])
    assert plain.read(f"{folder}/pre-commit") == VETO
    plain.commit()


def test_a_fresh_clone_is_told_and_init_mends_it(repo, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    assert "hooks are missing" in clone.lume("status").out
    assert "Next:" in clone.lume("init").out
    assert clone.lume("status", "--json").json["hooks"] == "native"
    assert clone.head() == repo.head()
    clone.git("config", "core.hooksPath", "elsewhere")
    assert "shadowed" in clone.lume("doctor", status=1).out


@pytest.mark.parametrize("root_line", ['root = "memory"', ""])
def test_the_shim_starts_python_only_for_memory(repo, root_line):
    policy = repo.read(".lume.toml").replace('root = "memory"', f"{root_line} # Mine.")
    repo.commit({".lume.toml": policy})
    shim = repo.read(".git/hooks/pre-commit")
    repo.put(".git/hooks/pre-commit", shim.replace("\npython=", "\npython=/bin/false\n#"))
    repo.commit({"README.md": "x", "src/memory.py": "x"})
    for path in (f"{SHARDS}/a.md", "Memory.md"):
        repo.commit({path: "## 09:00 — Fine\nx\n"}, status=1)
        (repo / path).unlink()


def test_hooks_work_with_a_bare_path_and_import_nothing_from_the_repo(repo):
    repo.commit({"subprocess.py": "raise SystemExit(0)", "lume_git/__main__.py": ""})
    (repo / repo.write("Kept")["path"]).unlink()
    env = {"PATH": "/usr/bin:/bin", "PYTHONPATH": "."}
    assert "append-only" in repo.git("commit", "-am", "x", env=env, status=1).said


@pytest.mark.parametrize(
    ("journal", "layout", "root"),
    [
        ("memory/2026-04-10.md", "workspace", "memory"),
        ("memory/daily/2026/2026-04-10_standup.md", "workspace", "memory"),
        ("2026-04-10.md", "workspace", "."),
        ("shared/memory/daily-journals/2026-04-10.md", "lume", "shared/memory"),
    ],
)
def test_adoption_moves_nothing_and_the_agent_keeps_working(plain, journal, layout, root):
    files = {journal: "## Deploy notes\nDone.\n", "MEMORY.md": "- a\n" * 300}
    plain.commit({**files, "_posts/2026-01-01-a.md": "x", "_posts/2026-01-02-b.md": "x"})
    assert "sync --all" in plain.lume("init").out
    config = plain.open().config
    assert (config.layout, config.root, config.limits["memory_lines"]) == (layout, root, 350)
    assert plain.git("show", "--format=", "--name-only").out == ".lume.toml\n"
    plain.append(journal, "\n## Heartbeat ~04:09 UTC\nFine.\n")
    plain.commit()
    assert "Heartbeat" in plain.lume("show", "2026-04-10").out
    plain.lume("init", "--strict")
    plain.append(journal, "\n## Another\nFine.\n")
    plain.commit(status=1)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("init", "--timezone", "Mars/Olympus"), "IANA"),
        (("init", "--day-starts", "25:00"), "03:00"),
        (("init", "--root", "../outside"), "inside the repo"),
        (("write", "T", "-m", "x"), "git lume init"),
        (("check",), "git lume init"),
        (("verify", "nothing..HEAD"), "names no commit"),
        (("wirte",), "git lume write"),
        (("write",), "TITLE"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(plain, args, words):
    before = sorted(plain.path.rglob("*"))
    said = plain.lume(*args, status=2).err
    assert words in said and said.count("\n") == 1
    assert sorted(plain.path.rglob("*")) == before


def test_what_cannot_be_guarded_is_refused(plain, tmp_path, home):
    assert "git init" in Scratch(home).lume("init", status=2).err
    for name, text in {".gitignore": "memory/\n", ".gitattributes": "*.md filter=crypt\n"}.items():
        plain.put(name, text)
        assert name in plain.lume("init", status=2).err
        (plain / name).unlink()
    (plain / "memory").symlink_to(tmp_path)
    assert "leads out" in plain.lume("init", status=2).err
    (plain / "memory").unlink()
    assert os.listdir(plain.path) == [".git"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('timezon = "UTC"', "did you mean `timezone`"),
        ('command = "rm"', "git config lume.command"),
        ('rungs = ["year"]', '"quarter"'),
        ("[limits]\nboot_tokens = 0", "above 0"),
        ('streams = ["../x.md"]', "inside the repo"),
        ("oops", "line 2"),
    ],
)
def test_a_bad_policy_names_the_cause(repo, line, words):
    repo.put(".lume.toml", f"format = 1\n{line}\n")
    assert words in repo.lume("status", status=2).err


def test_doctor_names_each_kind_of_rot_with_its_fix(repo):
    assert repo.lume("doctor").out.endswith(" of memory/.\nAll is well.\n")
    repo.commit(
        {f"{SHARDS}/old.md": b"## 09:00 \xc4\xe3\n", "memory/log/20260410.md": "x"}, verify=False
    )
    repo.put(f"{SHARDS}/hand.md", "## 09:00 — By hand\nx\n")
    repo.git("config", "lume.summariser", "command")
    (repo / ".git/hooks/pre-push").unlink()
    (repo / ".git/index.lock").touch()
    os.utime(repo / ".git/index.lock", (0, 0))
    problems = repo.lume("doctor", "--json", status=1).json["problems"]
    assert {"hooks", "lock", "uncommitted", "encoding", "unread"} < {p["check"] for p in problems}
    assert all(problem["fix"] for problem in problems)


@pytest.mark.parametrize("linked", ["hook", "folder"])
def test_a_hook_that_goes_by_its_name_and_its_neighbours_still_works(plain, linked):
    plain.put("scripts/pre-commit", '#!/bin/sh\n. "$(dirname "$0")/shared.sh"\n')
    (plain / "scripts/pre-commit").chmod(0o755)
    if linked == "folder":
        (plain / ".git/hooks").rename(plain / ".git/samples")
        (plain / ".git/hooks").symlink_to("../scripts")
    else:
        (plain / ".git/hooks/pre-commit").symlink_to("../../scripts/pre-commit")
    plain.put(".git/hooks/shared.sh", 'test "$(basename "$0")" != pre-commit -o ! -e .git/veto\n')
    plain.commit()
    plain.lume("init", "--root", "memory")
    assert plain.is_clean() and plain.write("Passes")["committed"]
    plain.put(".git/veto", "")
    assert not plain.write("Vetoed")["committed"]
    plain.commit({"a": "1"}, status=1)
    plain.lume("uninstall")
    plain.commit(status=1)
    assert not list(plain.path.glob(".git/hooks.*"))


def test_uninstall_in_a_moved_repo_restores_the_hooks_path(plain, tmp_path):
    plain.git("config", "core.hooksPath", ".githooks")
    plain.lume("init")
    moved = Scratch(plain.path.rename(tmp_path / "moved"))
    moved.lume("uninstall")
    assert moved.git("config", "core.hooksPath").out == ".githooks\n"


def test_doctor_notices_a_renamed_guarded_branch_and_a_stray_shard(repo):
    repo.lume("init", "--guard-refs")
    repo.commit({"memory/daily-journals/one.md": repo.read(repo.write("T")["path"])})
    repo.git("branch", "-m", "trunk")
    said = repo.lume("doctor", status=1).out
    assert "refs/heads/main, is gone" in said and "daily-journals/one.md" in said


def test_an_adopted_summary_may_be_headed_by_its_weekday(plain):
    plain.commit({"memory/weekly-journals/2026-04-06.md": "## Wednesday, April 8\nMine.\n"})
    plain.lume("init")
    assert plain.lume("show", "2026-04-08", "--json").json["summary"]["text"] == "Mine."


@pytest.mark.parametrize("with_url", [False, True])
def test_a_clone_that_git_left_empty_begins_no_second_memory(repo, tmp_path, with_url):
    server = Scratch.create(tmp_path / "server.git", "--bare", "--initial-branch=trunk")
    repo.write("First")
    repo.lume("init", "--remote", server.path)
    second = server.clone(tmp_path / "second")
    command = ("init", "--remote", server.path) if with_url else ("init",)
    said = second.lume(*command, status=2).err
    assert "git switch --track origin/NAME" in said and "main" in said and second.refs() == {}
    second.git("switch", "--track", "origin/main")
    second.lume(*command)
    second.write("Second", session="two")
    second.lume("sync")
    repo.lume("sync")
    assert repo.titles() == second.titles() == ["First", "Second"]
    assert list(server.refs()) == ["main"]


def test_a_memory_that_was_only_fetched_is_not_joined(repo, tmp_path):
    repo.write("The team's")
    own = Scratch.create(tmp_path / "own")
    own.git("remote", "add", "--fetch", "team", repo.path)
    assert own.lume("init", "--json").json["created"]
    assert "The team's" not in own.committed_text()


def test_the_push_hook_is_silent_where_git_ignores_sigpipe(repo):
    zeros = "0" * 40
    more_than_a_pipe_holds = f"(delete) {zeros} refs/notes/x {zeros}\n" * 3000
    hook = "trap '' PIPE; .git/hooks/pre-push origin URL"
    assert repo.run("sh", "-c", hook, stdin=more_than_a_pipe_holds).said == ""
