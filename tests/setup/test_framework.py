"""With the real pre-commit."""

import os
import shutil
from pathlib import Path

import pytest
import yaml
from scratch import DAY, SHARDS, Scratch

from lume_git.setup.framework import with_lume

pytestmark = pytest.mark.long
PROJECT = Path(__file__).parents[2]
IDS = ["lume-check", "lume-append-only", "lume-shards", "lume-delimiters", "lume-verify"]


def failing(repo, *args):
    said = repo.run("pre-commit", "run", *args, status=None).said
    assert "Passed" in said or "Failed" in said, said
    return {name for name in IDS if f"hook id: {name}\n" in said}


def test_the_published_hooks_install_from_a_git_url(plain, tmp_path):
    source = Scratch.create(tmp_path / "lume-git")
    for name in ("lume_git", "hooks", "prompts", "docs"):
        shutil.copytree(PROJECT / name, source / name, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, source / name)
    source.commit()
    assert [hook["id"] for hook in yaml.safe_load(source.read(".pre-commit-hooks.yaml"))] == IDS
    hooks = [{"id": name} for name in IDS]
    config = {"repos": [{"repo": f"file://{source.path}", "rev": source.head(), "hooks": hooks}]}
    plain.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    assert plain.lume("init", "--json").json["hooks"] == "pre-commit"
    path = plain.write("Kept")["path"]
    good = plain.head()
    assert failing(plain, "--all-files") == set()

    assert "hook id: lume-append-only" in plain.commit({path: None}, status=1).said
    plain.lume("restore")
    plain.commit({DAY: "## 09:00 — Misplaced\nx\n", f"{SHARDS}/a.md": "## odd\n"}, verify=False)
    assert failing(plain, "--all-files") == set(IDS) - {"lume-append-only"}
    assert failing(plain, "lume-verify", "--from-ref", good, "--to-ref", "HEAD") == {"lume-verify"}


def test_init_adds_the_hooks_and_they_guard_commits_and_pushes(plain, tmp_path):
    plain.commit({".pre-commit-config.yaml": "# Ours.\nrepos: []\n"})
    plain.lume("init", "--hooks", "pre-commit")
    assert plain.read(".pre-commit-config.yaml").startswith("# Ours.\n")
    assert "stash" not in plain.lume("doctor").out
    path = plain.write("Kept")["path"]
    assert "append-only" in plain.commit({path: None}, status=1).said
    plain.commit(verify=False)
    plain.git("remote", "add", "origin", Scratch.create(tmp_path / "server", "--bare").path)
    assert "append-only" in plain.git("push", "origin", "main", status=1).said
    plain.lume("restore", "--history")
    plain.git("push", "origin", "main")


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_under_a_hooks_path_lumes_own_hooks_stand_in(plain, scope):
    plain.git("config", scope, "core.hooksPath", ".githooks")
    plain.lume("init")
    done = plain.lume("init", "--hooks", "pre-commit", "--json")
    assert done.json["hooks"] == "native" and "core.hooksPath" in done.err
    assert "append-only" in plain.commit({plain.write("Kept")["path"]: None}, status=1).said


def test_one_hook_of_the_framework_under_a_hooks_path_leaves_no_push_unguarded(plain, tmp_path):
    plain.run("pre-commit", "install")
    plain.git("config", "core.hooksPath", ".git/hooks")
    plain.lume("init", "--hooks", "pre-commit")
    plain.commit({plain.write("Kept")["path"]: None}, verify=False)
    server = Scratch.create(tmp_path / "server", "--bare")
    assert "append-only" in plain.git("push", server.path, "main", status=1).said


def test_init_leaves_a_hook_of_prek_to_prek(plain):
    plain.run("prek", "install")
    plain.lume("init", "--hooks", "pre-commit")
    plain.commit({"harmless.txt": "1\n"})
    assert not any("pre_commit" in file.read_text() for file in plain.path.glob(".git/hooks*/*"))
    assert "append-only" in plain.commit({plain.write("Kept")["path"]: None}, status=1).said


@pytest.mark.parametrize("framework_first", [True, False])
def test_native_hooks_beside_the_framework(plain, framework_first):
    hook = {"id": "x", "name": "x", "entry": "sh -c 'echo >>.git/ran'", "language": "system"}
    plain.commit(
        {".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})}
    )
    if framework_first:
        plain.run("pre-commit", "install")
    plain.lume("init")
    plain.run("pre-commit", "install")
    plain.lume("init")
    path = plain.write("Kept")["path"]
    plain.commit({"a": "1"})
    assert plain.read(".git/ran") == "\n"
    assert "append-only" in plain.commit({path: None}, status=1).said
    plain.lume("uninstall")
    plain.commit({"a": "2"})
    assert [f.name for f in plain.path.glob(".git/hooks/*") if f.suffix != ".sample"] == [
        "pre-commit"
    ]


def test_a_config_in_brackets():
    config = "repos: [{repo: meta, hooks: []}]  # Ours.\n"
    edited = with_lume(config)
    assert edited.endswith("# Ours.\n") and with_lume(edited) == edited
    assert [item["repo"] for item in yaml.safe_load(edited)["repos"]] == ["local", "meta"]


@pytest.mark.parametrize("indent", ["", "  ", "    "])
def test_any_indentation_of_the_config(indent):
    item = f"{indent}-   repo: meta\n{indent}    hooks: []\n"
    config = f"fail_fast: true\nrepos:  # all\n\n{item}ci: {{}}\n"
    edited = yaml.safe_load(with_lume(config))
    assert [hook["id"] for hook in edited["repos"][0]["hooks"]] == ["lume-check", "lume-verify"]
    assert {**edited, "repos": edited["repos"][1:]} == yaml.safe_load(config)


def test_a_pre_commit_that_knows_other_stages_is_declined(plain, home):
    Scratch(home).script("old/pre-commit", "echo pre-commit 3.0.4")
    path = {"PATH": f"{home}/old:{os.environ['PATH']}"}
    assert "need 3.2" in plain.lume("init", "--hooks", "pre-commit", env=path, status=2).err
    assert not (plain / ".pre-commit-config.yaml").exists()


def test_doctor_names_a_framework_that_checks_no_push(plain):
    plain.lume("init", "--hooks", "pre-commit")
    plain.lume("doctor")
    for hook in plain.path.glob(".git/hooks*/pre-push"):
        hook.unlink()
    assert "no hook checks a push" in plain.lume("doctor", status=1).out


@pytest.mark.parametrize(
    ("hook", "fix"), [("lume-verify", "init --hooks native"), ("lume-check", "init")]
)
def test_doctor_names_a_hook_that_the_config_lacks_and_its_fix_works(plain, hook, fix):
    plain.lume("init", "--hooks", "pre-commit")
    config = plain.read(".pre-commit-config.yaml").replace(f"id: {hook}", "id: other")
    plain.commit({".pre-commit-config.yaml": config})
    assert f"`git lume {fix}`" in plain.lume("doctor", status=1).out
    plain.lume(*fix.split())
    plain.lume("doctor")


def test_a_clone_whose_pre_commit_is_too_old_for_the_config_gets_native_hooks(
    plain, home, tmp_path
):
    plain.lume("init", "--hooks", "pre-commit")
    clone = plain.clone(tmp_path / "clone")
    Scratch(home).script("old/pre-commit", "echo pre-commit 3.0.4")
    done = clone.lume("init", "--json", env={"PATH": f"{home}/old:{os.environ['PATH']}"})
    assert done.json["hooks"] == "native" and "need 3.2" in done.err
    clone.commit({"note.txt": "Harmless.\n"})


def test_lumes_own_hooks_stay_until_the_framework_can_install_its_own(repo, home):
    Scratch(home).script("broken/pre-commit", "exit 1")
    path = {"PATH": f"{home}/broken:{os.environ['PATH']}"}
    done = repo.lume("init", "--hooks", "pre-commit", "--json", env=path)
    assert done.json["hooks"] == "native" and "install the framework" in done.err
    assert "append-only" in repo.commit({repo.write("Kept")["path"]: None}, status=1).said
    repo.lume("restore")
    assert repo.lume("init", "--hooks", "pre-commit", "--json").json["hooks"] == "pre-commit"
    repo.lume("doctor")
