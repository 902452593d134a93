"""Real CI runners, with no container and no network beyond pip's own index."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from scratch import Scratch

PROJECT = Path(__file__).parents[2]
TOOLS = f"{PROJECT}/.tools/act/bin:{PROJECT}/.tools/gitlab/node_modules/.bin"
PIP_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
USERS_HOME = os.environ["HOME"]


@pytest.fixture
def program():
    def found(name):
        path = shutil.which(name, path=f"{TOOLS}:{os.environ['PATH']}")
        return path or pytest.fail(f"this test needs {name}; .ci/run installs it")

    return found


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """All that building and installing lume needs, so that a job's pip stays offline."""
    folder = tmp_path_factory.mktemp("wheels")
    download = (sys.executable, "-m", "pip", "download", "-q", "hatchling", PROJECT)
    Scratch(folder).run(*download, env={**PIP_SETTINGS, "HOME": USERS_HOME})
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder), "PIP_COMPILE": "0"}


@pytest.fixture
def forge(tmp_path):
    """A folder of repos by OWNER/NAME, with lume's source as `me/lume-git`."""
    source = Scratch.create(tmp_path / "forge/me/lume-git")
    for name in ("lume_git", "hooks", "prompts", "docs"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(PROJECT / name, source / name, ignore=ignored)
    for file in filter(Path.is_file, PROJECT.glob("[!.]*")):
        shutil.copy(file, source.path)
    source.commit()
    return tmp_path / "forge"


@pytest.fixture
def hub(plain, forge):
    """The remote of a memory that has the workflow. It has no hook, as on a forge."""
    hub = Scratch.create(forge / "me/memory", "--bare")
    plain.lume("init", "--timezone", "UTC", "--ci", "github", "--remote", hub.path)
    return hub
