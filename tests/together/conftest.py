import json

import pytest
from scratch import Scratch
from snapshots import run_once


@pytest.fixture
def forge(tmp_path):
    return Scratch.create(tmp_path / "forge.git", "--bare")


@pytest.fixture
@run_once
def shop(forge, tmp_path):
    """Ana's clone of a repo of code, with no memory yet."""
    shop = Scratch.create(tmp_path / "shop")
    shop.git("config", "user.name", "Ana")
    shop.commit({"cart.py": "pass\n"})
    shop.git("remote", "add", "origin", forge.path)
    shop.git("push", "-qu", "origin", "main")
    return shop


@pytest.fixture
@run_once
def team(shop):
    """The same, with a team's memory that is connected and published."""
    shop.lume("init")
    shop.lume("connect", "claude-code")
    shop.lume("sync")
    return shop


@pytest.fixture
def teammate(forge, tmp_path):
    def teammate(name):
        forge.git("clone", "-q", forge.path, tmp_path / name)
        clone = Scratch(tmp_path / name)
        clone.git("config", "user.name", name)
        clone.lume("init")
        clone.lume("connect", "claude-code")
        return clone

    return teammate


@pytest.fixture
def nameless(home):
    """Git knows no name or address, as in a container."""
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")


@pytest.fixture
def fire():
    """Call one of Claude Code's hooks, in this process."""

    def fire(folder, hook, session="one", **fields):
        payload = {"session_id": session, "cwd": str(folder.path), **fields}
        return folder.lume("hook", "claude-code", *hook.split(), stdin=json.dumps(payload))

    return fire
