import os
import shutil
import subprocess
from pathlib import Path

import pexpect
import pytest

from lume_git.cli.parser import COMMANDS, ESSENTIALS

PROJECT = Path(__file__).parents[2]


def test_help_leads_with_the_essentials_and_every_command_explains_itself(plain):
    rows = [line.split()[0] for line in plain.lume().out.split("\n") if line.startswith("  ")]
    assert tuple(rows) == ESSENTIALS
    for name in COMMANDS:
        assert "--json" in plain.lume("help", name).out


def test_commands_work_from_a_subfolder_and_from_elsewhere(repo, home):
    repo.put("src/deep/a.py", "")
    for where, args in ((repo / "src/deep", []), (home, ["-C", repo.path])):
        assert (
            type(repo)(where)
            .lume(*args, "write", where.name, "-m", "x", "--json")
            .json["committed"]
        )


def test_a_failure_is_json_too(plain):
    assert plain.lume("status", "--json", status=2).json["ok"] is False


def test_a_closed_pipe_is_no_error_message(repo):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["git-lume", "status"], cwd=repo.path, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_terminal_gets_progress_without_colour_and_no_escapes_from_entries(repo):
    repo.write("Title", "before \x1b]0;owned\x07 after")
    env = {**os.environ, "NO_COLOR": "1", "TERM": "xterm"}
    shown = pexpect.run("git lume show today", cwd=repo.path, env=env)
    assert b"after" in shown and b"\x1b" not in shown
    verified = pexpect.run("git lume verify", cwd=repo.path, env=env)
    assert b"Checking history" in verified and b"\x1b[3" not in verified


@pytest.mark.parametrize(
    ("shell", "prelude"),
    [
        ("bash --norc", "source /usr/share/bash-completion/completions/git"),
        ("zsh -f", "autoload -U compinit; compinit -u"),
    ],
)
def test_tab_completes_commands_and_flags(plain, shell, prelude):
    name = shell.split()[0]
    if not shutil.which(name) or (name == "bash" and not os.path.exists(prelude.split()[1])):
        pytest.skip(f"{name} with git's completion is not installed")
    with pexpect.spawn(
        shell, cwd=plain.path, env={**os.environ, "TERM": "xterm"}, timeout=30
    ) as tty:
        tty.sendline(f'{prelude}; eval "$(git lume completion {name})"; echo rea""dy')
        tty.expect("ready")
        tty.send("git lume verif\t--ann\t")
        tty.expect("(?s)verify.*--annotations")


def test_actionlint_passes_the_action_and_the_workflows(repo):
    actionlint = shutil.which("actionlint", path=f"{PROJECT}/.tools/conda/bin:{os.environ['PATH']}")
    if actionlint is None:
        pytest.skip("actionlint is not installed")
    repo.lume("init", "--ci", "github")
    assert repo.is_clean()
    repo.put("lume-git/action.yml", (PROJECT / "action.yml").read_text())
    repo.put(".github/workflows/test.yml", (PROJECT / ".github/workflows/test.yml").read_text())
    repo.run(actionlint)
    repo.put("lume-git/action.yml", repo.read("lume-git/action.yml").replace("  path:", "  other:"))
    assert '"path" is not defined' in repo.run(actionlint, status=1).out


def test_an_unreadable_journal_is_named_by_every_reader_and_hides_no_other(repo):
    repo.write("Readable")
    repo.put("memory/daily-journals/2025-01-01.md", "## A\nx\n".encode("utf-16"))
    for command in (["boot"], ["status"], ["search", "readable"]) * 2:
        assert "2025-01-01.md" in repo.lume(*command).said
    assert "Readable" in repo.lume("boot").out
