import gc
import os
import shutil
import sys
import tempfile
from collections import defaultdict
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
IN_MEMORY = "/dev/shm"


def pytest_addoption(parser):
    about = f"keep temporary files in {IN_MEMORY}, if it can hold them and TMPDIR is not set"
    parser.addoption("--in-memory", action="store_true", help=about)


def pytest_configure(config):
    gc.set_threshold(200_000)  # As in lume itself. By default it collects far too often.
    if config.getoption("--in-memory") and "TMPDIR" not in os.environ and can_hold_repos(IN_MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


def can_hold_repos(folder):
    """It may be missing, too small as in a container, or mounted so that no hook can run."""
    if sys.platform != "linux" or not os.access(folder, os.W_OK):
        return False
    return shutil.disk_usage(folder).free > 2 << 30 and not os.statvfs(folder).f_flag & os.ST_NOEXEC


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A `sweep` keeps enough cases to try each value of each parameter. The rest are `long`."""
    sweeps = defaultdict(dict)
    for item in items:
        if item.get_closest_marker("sweep"):
            values = {(name, repr(value)) for name, value in item.callspec.params.items()}
            sweeps[item.function][item] = values
    for cases in sweeps.values():
        untried = set().union(*cases.values())
        while untried:
            gains = {case: len(values & untried) for case, values in cases.items()}
            untried -= cases.pop(max(gains, key=gains.get))
        for case in cases:
            case.add_marker("long")


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests last the whole run, so the collector may skip them.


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
    folders = [os.path.dirname(sys.executable)]
    for folder in map(Path, os.environ["PATH"].split(os.pathsep)):
        if any((folder / name).exists() for name in AGENTS):
            programs, folder = folder.iterdir(), tmp_path_factory.mktemp("bin")
            for program in (one for one in programs if one.name not in AGENTS):
                (folder / program.name).symlink_to(program.absolute())
        folders.append(str(folder))
    return os.pathsep.join(dict.fromkeys(folders))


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
    monkeypatch.setenv("PATH", agentless_path)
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
