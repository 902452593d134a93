import pytest
from scratch import Scratch
from snapshots import run_once


@pytest.fixture
def forge(tmp_path):
    return Scratch.create(tmp_path / "forge.git", "--bare")


@pytest.fixture
@run_once
def code(plain, forge):
    """A repo of code with no memory yet, pushed to a remote that has a relative URL."""
    plain.commit({"app.py": "one\n"})
    plain.git("remote", "add", "origin", "../forge.git")
    plain.git("push", "-qu", "origin", "main")
    return plain


@pytest.fixture
@run_once
def in_tree(code):
    """A memory in the code's own tree, connected to Claude Code and pushed."""
    code.lume("init", "--root", "memory")
    code.lume("connect", "claude-code")
    code.lume("sync")
    return code


@pytest.fixture
def teammate(forge, tmp_path):
    """Makes a fresh clone for a person."""

    def teammate(name, *options):
        forge.git("clone", "-q", *options, f"file://{forge.path}", tmp_path / name)
        clone = Scratch(tmp_path / name)
        clone.git("config", "user.name", name)
        return clone

    return teammate
