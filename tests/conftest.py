import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from scratch import NOW, Scratch, join
from snapshots import run_once

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

AGENTS = ("claude", "codex", "openclaw")
INHERITED = (
    "OPENCLAW_",
    "CURSOR_",
    "OPENCODE",
    "AI_AGENT",
    "ANTHROPIC_",
    "OPENAI_",
    "CLAUDE",
    "LUME_",
    "GIT_",
    "CODEX_",
    "GEMINI_",
    "XDG_",
    "PRE_COMMIT",
)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """A test often waits for git or for the disk, so a spare worker keeps the cores busy."""
    return os.cpu_count() + 1


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """What `git init` copies, without the sample hooks, which are most of a new repo's files."""
    folder = Scratch(tmp_path_factory.mktemp("template"))
    folder.put("info/exclude", "# Patterns for this clone alone.\n")
    (folder / "hooks").mkdir()
    return folder.path


@pytest.fixture(scope="session")
def agentless_path(tmp_path_factory):
    """The folders of PATH, less this machine's own agents, whose models `connect` would bring."""
    folders = []
    for folder in map(Path, os.environ["PATH"].split(os.pathsep)):
        if any((folder / name).exists() for name in AGENTS):
            programs, folder = folder.iterdir(), tmp_path_factory.mktemp("bin")
            for program in (one for one in programs if one.name not in AGENTS):
                (folder / program.name).symlink_to(program.absolute())
        folders.append(str(folder))
    return folders


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, template, agentless_path):
    """Every test gets its own HOME and git config, and none of the machine's credentials."""
    for name in list(os.environ):
        if name.startswith(INHERITED) or name in ("CI", "PYTHONDONTWRITEBYTECODE"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n"
        f"[init]\ndefaultBranch = main\ntemplateDir = {template}\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("LUME_NOW", NOW)
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), *agentless_path]))
    return home


@pytest.fixture
def no_real_timers(home, monkeypatch):
    """Stand-ins for the programs that install timers."""
    for name in ("systemctl", "launchctl"):
        Scratch(home).script(f"bin/{name}", 'echo "$@" >>"$HOME/calls"')
    Scratch(home).script(
        "bin/crontab",
        'if [ "$1" = - ]; then cat >"$HOME/table"\n'
        'else cat "$HOME/table" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; }; fi',
    )
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")


@pytest.fixture
def plain(tmp_path):
    """An empty git repo."""
    return Scratch.create(tmp_path / "repo")


@pytest.fixture
@run_once
def repo(plain):
    """A new memory in the `lume` layout, set up on Saturday 2026-04-11, in UTC."""
    plain.lume("init")
    return plain


@pytest.fixture
@run_once
def workspace(plain):
    """A new memory in the `workspace` layout."""
    plain.lume("init", "--layout", "workspace")
    return plain


@pytest.fixture(params=["repo", "workspace"])
def either(request):
    """Runs a test once for each layout."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def pair(repo, tmp_path):
    return join(repo, tmp_path)


@pytest.fixture
def any_pair(either, tmp_path):
    return join(either, tmp_path)
