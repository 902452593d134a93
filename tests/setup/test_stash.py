"""The real pre-commit and prek stash unstaged changes. That must pass over the memory.

The agent is played by a hook of the framework, so each append falls exactly within the stash.
"""

import pytest
import yaml
from scratch import Scratch, eventually
from snapshots import run_once

from lume_git.setup.framework import with_lume

pytestmark = pytest.mark.long
DAY, OTHER_DAY = "memory/2026-04-11.md", "memory/2026-04-10.md"
APPENDED = (DAY, OTHER_DAY, "MEMORY.md")
AGENT = f"""
cat app.txt >>.git/seen
number=$(wc -l <.git/seen)
for file in {" ".join(APPENDED)}; do echo "- Line $number." >>$file; done
"""
STAGES = (
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-merge-commit",
    "post-merge",
    "post-checkout",
    "post-rewrite",
    "pre-rebase",
    "pre-push",
)


@pytest.fixture(params=["pre-commit", "prek"])
def tool(request):
    return request.param


@pytest.fixture
@run_once
def project(plain):
    hook = {"id": "agent", "name": "agent", "entry": "sh .git/agent", "language": "system"}
    hook |= {"always_run": True, "pass_filenames": False}
    config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})
    files = dict.fromkeys(APPENDED, "## Log\n\n- Start.\n")
    plain.commit({**files, ".pre-commit-config.yaml": config, "app.txt": "committed\n"})
    plain.put(".git/agent", AGENT)
    return plain


def leave_unstaged(project):
    project.append(DAY, "- Unstaged.\n")
    project.put("app.txt", "unstaged\n")
    project.put("new.txt", "staged\n")
    project.git("add", "new.txt")


def assert_all_is_kept(project, runs):
    """The framework did stash the code, and every line of the agent's is there."""
    assert project.read(".git/seen") == "committed\n" * runs
    assert project.read("app.txt") == "unstaged\n" and "- Unstaged.\n" in project.read(DAY)
    for path in APPENDED:
        assert project.read(path).endswith("".join(f"- Line {n + 1}.\n" for n in range(runs)))
    eventually(lambda: "S " not in project.git("ls-files", "-t").out)
    assert not list(project.path.glob(".git/lume-index*"))


@pytest.mark.parametrize("tool", [pytest.param("pre-commit", marks=pytest.mark.long), "prek"])
@pytest.mark.parametrize("hooks", ["native", "pre-commit"])
def test_every_stage_of_a_commit_and_a_push(project, tool, hooks, tmp_path):
    server = Scratch.create(tmp_path / "server", "--bare").path
    project.git("remote", "add", "origin", server)
    project.git("push", "origin", "main")  # At a first push, the framework does not stash.
    project.run(tool, "install", *(word for stage in STAGES for word in ("-t", stage)))
    project.lume("init", "--hooks", hooks)
    assert "stash" not in project.lume("status").out
    leave_unstaged(project)
    project.git("commit", "-m", "Add a file")
    assert_all_is_kept(project, 4)
    assert project.git("show", "--format=", "--name-only").out == "new.txt\n"
    project.git("push", "origin", "main")
    project.git("switch", "-c", "side")
    project.git("commit", "--amend", "--no-verify", "--only", "new.txt", "-m", "Again")
    assert_all_is_kept(project, 9)
    project.git("switch", "main")
    project.git("merge", "--no-ff", "side", "-m", "Merge")
    assert_all_is_kept(project, 14)


@pytest.mark.parametrize("options", [(), ("--only", "new.txt")])
def test_a_framework_that_is_installed_later(project, tool, options):
    project.script(".git/hooks/pre-commit", "echo >>.git/mine")
    project.lume("init")
    for runs in (1, 2):
        project.run(tool, "install")
        if runs == 2:
            project.write("Any write puts lume in front too")
        project.put(".git/mine", "")
        leave_unstaged(project)
        project.append("new.txt", f"{runs}\n")
        project.git("add", "new.txt")
        project.git("commit", "-m", "Add a file", *options)
        assert project.read(".git/mine") == "\n" and "stash" not in project.lume("status").out
        eventually(lambda: not (project / ".git/lume/marked.json").exists())
        assert project.read(DAY).count("- Line") == project.read(OTHER_DAY).count("- Line") == runs
    project.lume("uninstall")
    project.put(".git/agent", "echo >>.git/mine")
    project.commit()
    assert project.read(".git/mine") == "\n" * 3


def test_marks_that_a_crash_left_are_cleared(workspace):
    workspace.commit({DAY: "## Log\n"})
    workspace.git("update-index", "--skip-worktree", DAY)
    workspace.open().state.save("marked.json", [DAY, "memory/gone.md"])
    workspace.append(DAY, "- Later.\n")
    workspace.lume("sync")
    assert "- Later." in workspace.committed(DAY)


def test_doctor_names_the_risk_where_only_the_config_lists_lume(project, tool, tmp_path):
    project.lume("init")
    project.commit({".pre-commit-config.yaml": with_lume(project.read(".pre-commit-config.yaml"))})
    clone = project.clone(tmp_path / "clone")
    clone.put(".git/agent", AGENT)
    clone.run(tool, "install")
    assert "stashes unstaged changes at pre-commit" in clone.lume("doctor", status=1).out
    clone.lume("init")
    assert "stashes" not in clone.lume("doctor", status=None).out
    leave_unstaged(clone)
    clone.git("commit", "-m", "Add a file")
    assert_all_is_kept(clone, 1)


def test_a_hook_of_the_users_that_starts_the_framework(project, tool):
    project.script(".husky/pre-commit", f"{tool} run")
    project.git("config", "core.hooksPath", ".husky")
    project.put(".git/agent", "")
    project.lume("init")
    project.put(".git/agent", AGENT)
    leave_unstaged(project)
    project.git("commit", "-m", "Add a file")
    assert project.write("It runs at lume's own commits too")["committed"]
    assert_all_is_kept(project, 2)


def test_in_a_sparse_checkout(project, tool):
    project.run(tool, "install")
    project.lume("init")
    project.git("sparse-checkout", "set", "memory")
    leave_unstaged(project)
    project.git("commit", "-m", "Add a file")
    assert_all_is_kept(project, 1)


@pytest.mark.parametrize("options", [(), ("--all",)])
def test_what_a_hook_stages_is_committed_and_its_veto_holds(project, tool, options):
    project.run(tool, "install")
    project.lume("init")
    project.put(".git/agent", "test -e .git/ready && echo 1 >made.txt && git add made.txt")
    project.put("app.txt", "changed\n")
    project.git("add", "app.txt")
    project.git("commit", "-m", "Change", *options, status=1)
    project.put(".git/ready", "")
    project.git("commit", "-m", "Change", *options)
    assert project.committed("made.txt") == "1\n" and project.is_clean()


def test_a_commit_beside_a_journal_that_is_only_meant_to_be_added(project, tool):
    project.run(tool, "install")
    project.lume("init")
    leave_unstaged(project)
    project.put("memory/2026-04-09.md", "- Meant.\n")
    project.git("add", "--intent-to-add", "memory/2026-04-09.md")
    project.git("commit", "-qm", "code")
    assert_all_is_kept(project, 1)
    assert project.read("memory/2026-04-09.md") == "- Meant.\n"
    assert " A memory/2026-04-09.md" in project.git("status", "--porcelain").out


def test_a_write_waits_for_a_persons_commit(project, tool):
    project.run(tool, "install")
    project.lume("init")
    project.put(".git/agent", "env -u GIT_INDEX_FILE git lume write During -m Meanwhile.")
    leave_unstaged(project)
    project.git("commit", "-m", "Add a file")
    project.lume("sync")
    assert project.committed_text().count("Meanwhile.") == 1 and project.committed("new.txt")


def assert_stash_is_over(project):
    """At once, since a `git add` may follow the run."""
    assert "S " not in project.git("ls-files", "-t").out
    assert not (project / ".lume-end-of-stash").exists()


@pytest.mark.parametrize("hooks", ["native", "pre-commit"])
def test_a_run_by_hand(project, tool, hooks):
    project.lume("init", "--hooks", hooks)
    leave_unstaged(project)
    for runs in (1, 2):
        project.run(tool, "run")
        assert_stash_is_over(project)
        assert_all_is_kept(project, runs)
    assert project.read(DAY).count("- Unstaged.\n") == 1
    assert project.git("diff", "--cached", "--name-only").out == "new.txt\n"


def test_a_run_by_hand_that_stashes_only_the_memory(project, tool):
    project.lume("init")
    project.append(DAY, "- Unstaged.\n")
    project.run(tool, "run")
    assert_stash_is_over(project)
    assert project.read(DAY).endswith("- Start.\n- Unstaged.\n- Line 1.\n")


@pytest.mark.parametrize("setting", ["none", "sparse", "crlf", "whitespace", "locked"])
def test_a_run_by_hand_whose_fixes_are_rolled_back(project, tool, setting):
    """The framework then resets every file. This agent saves by renaming, as editors do."""
    project.lume("init")
    if setting == "sparse":
        project.git("sparse-checkout", "set", "memory")
    elif setting == "crlf":
        project.commit({".gitattributes": "*.md text eol=crlf\n"})
        project.put(DAY, project.read(DAY).replace("\n", "\r\n"))
    elif setting == "whitespace":
        project.git("config", "apply.whitespace", "error")
        project.append(DAY, "- Trailing. \n")
    elif setting == "locked":
        lock = ": >.git/index.lock; (sleep 1; rm .git/index.lock) >/dev/null 2>&1 &"
        once = f"grep -q unstaged app.txt || [ -e .git/once ] || {{ : >.git/once; {lock} }}"
        project.script(".git/hooks.before-lume/post-index-change", once)
    saves = f"(cat {DAY}; echo '- Saved.') >.git/draft; mv .git/draft {DAY}; echo fixed >app.txt"
    project.put(".git/agent", AGENT + saves)
    leave_unstaged(project)
    project.run(tool, "run", status=1)
    assert_stash_is_over(project)
    assert project.read("app.txt") == "unstaged\n"
    assert project.read(DAY).splitlines()[-3:] == ["- Unstaged.", "- Line 1.", "- Saved."]
    assert "sparse.expect" not in project.git("config", "--list").out
    assert project.read("MEMORY.md").endswith("- Line 1.\n")


def test_a_run_by_hand_keeps_every_kind_of_unstaged_change(project, tool):
    odd, gone = 'memory/caf\xe9 "notes".md', "memory/gone.md"
    project.commit({odd: "One.\r\n", gone: "Old.\n", "logo.bin": b"\0\1"})
    project.lume("init")
    project.put(".git/agent", "")
    changed = {odd: "Two.\r\ndiff --git a/x b/x", "logo.bin": "\0\2", "memory/new.md": "New.\n"}
    for path, text in changed.items():
        project.put(path, text)
    project.git("add", "--intent-to-add", "memory/new.md")
    (project / gone).unlink()
    (project / DAY).chmod(0o755)
    before = project.git("status", "--porcelain").out
    project.run(tool, "run")
    assert project.git("status", "--porcelain").out == before
    assert {path: project.read(path) for path in changed} == changed


def test_an_append_just_after_the_stash_is_kept(project, tool):
    """The user's own hook runs before lume has heard of the stash."""
    once = (
        f"grep -q Unstaged {DAY} || [ -e .git/early ] || echo '- Early.' | tee .git/early >>{DAY}"
    )
    project.lume("init")
    leave_unstaged(project)
    project.script(".git/hooks.before-lume/post-index-change", once)
    project.run(tool, "run")
    assert_all_is_kept(project, 1)
    assert project.read(DAY).count("- Early.\n") == project.read(DAY).count("- Unstaged.\n") == 1


@pytest.fixture(params=["unstaged", "staged", "after a refused commit"])
def ready_to_run(project, tool, request):
    project.run(tool, "install")
    project.lume("init")
    leave_unstaged(project)
    if request.param == "staged":
        project.git("add", DAY)
    elif request.param != "unstaged":
        project.put(".git/agent", "false")
        project.git("commit", "-qm", "refused", status=1)
        project.put(".git/agent", AGENT)
    return project


def test_a_writer_may_keep_the_journal_open_during_a_run_by_hand(ready_to_run, tool):
    with (ready_to_run / DAY).open("a") as journal:
        ready_to_run.run(tool, "run")
        journal.write("- Late.\n")
    assert ready_to_run.read(DAY).endswith("- Start.\n- Unstaged.\n- Line 1.\n- Late.\n")


def test_an_append_between_the_reading_and_the_reset_is_kept(ready_to_run, tool):
    """Git resets `app.txt` first, and that file's filter appends."""
    project = ready_to_run
    project.script(".git/smudge", f"mkdir .git/once && echo '- Between.' >>{DAY}; cat")
    project.git("config", "filter.agent.smudge", ".git/smudge")
    project.put(".git/info/attributes", "app.txt filter=agent\n")
    project.run(tool, "run")
    assert_all_is_kept(project, 1)
    assert project.read(DAY).endswith("- Start.\n- Unstaged.\n- Between.\n- Line 1.\n")
    assert (project / DAY).stat().st_nlink == 1


def test_a_write_during_a_run_by_hand(project, tool):
    project.lume("init")
    project.put(".git/agent", "git lume write During -m Meanwhile.")
    leave_unstaged(project)
    project.run(tool, "run")
    project.lume("sync")
    assert project.committed_text().count("Meanwhile.") == 1
    assert "- Unstaged." in project.committed(DAY) and project.read("app.txt") == "unstaged\n"


def test_a_run_that_is_killed_leaves_the_memory_in_place(project, tool):
    project.lume("init")
    project.put(".git/agent", AGENT + "kill -9 $PPID")
    leave_unstaged(project)
    project.run(tool, "run", status=None)
    assert project.read(DAY).endswith("- Unstaged.\n- Line 1.\n")
    eventually(lambda: "S " not in project.git("ls-files", "-t").out)


@pytest.mark.parametrize("stage", ["pre-commit", "commit-msg", "post-commit"])
@pytest.mark.parametrize("is_staged_first", [False, True])
def test_a_stage_that_is_installed_over_lume(project, tool, stage, is_staged_first):
    project.lume("init")
    if is_staged_first:
        leave_unstaged(project)
        project.git("write-tree")  # The commit then has no reason to write the index.
    project.run(tool, "install", "--overwrite", "-t", stage)
    if not is_staged_first:
        leave_unstaged(project)
    project.git("commit", "-m", "Add a file")
    assert_all_is_kept(project, 1)
    assert "stash" not in project.lume("status", status=None).out


def test_a_clone_from_before_the_hook_gets_it_at_the_next_write(project, tool):
    project.lume("init")
    (project / ".git/hooks/post-index-change").unlink()
    assert "at a run by hand" in project.lume("doctor", status=1).out
    project.write("Any")
    leave_unstaged(project)
    project.run(tool, "run")
    assert_all_is_kept(project, 1)


def test_if_the_marks_cannot_be_set_the_stash_stays_whole_and_status_says_so(project, tool):
    project.lume("init")
    project.put(".git/agent", "rm .git/index.lock; echo fixed >app.txt")
    leave_unstaged(project)
    lock = "grep -q unstaged app.txt || [ -e .git/locked ] || touch .git/locked .git/index.lock"
    project.script(".git/hooks.before-lume/post-index-change", lock)
    project.run(tool, "run", status=1)
    assert project.read(DAY).count("- Unstaged.") == 1 and project.read("app.txt") == "unstaged\n"
    assert "the memory stayed in the framework's stash" in project.lume("status").out
    project.put(".git/agent", "")
    project.run(tool, "run")
    assert "stash" not in project.lume("status").out


def test_prek_that_is_installed_from_a_subfolder(project):
    project.lume("init")
    config = project.read(".pre-commit-config.yaml").replace("sh .git/agent", "sh -c true")
    project.commit({".pre-commit-config.yaml": None, "sub/.pre-commit-config.yaml": config})
    Scratch(project / "sub").run("prek", "install")
    project.commit({"sub/new.txt": "New.\n"})
    assert project.is_clean()
