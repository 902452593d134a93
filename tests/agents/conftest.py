import json
import re
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from scratch import Scratch
from snapshots import run_once


@pytest.fixture
def fire(tmp_path):
    """Call one of the hooks as a harness would, in this process."""

    def fire(repo, hook, session="one", env=None, harness="claude-code", **fields):
        transcript = str(tmp_path / f"{session}.jsonl")
        payload = {"session_id": session, "cwd": str(repo.path), "transcript_path": transcript}
        stdin = json.dumps(payload | fields)
        return repo.lume("hook", harness, *hook.split(), stdin=stdin, env=env)

    return fire


@pytest.fixture
@run_once
def connected(repo):
    repo.lume("connect", "claude-code")
    return repo


@pytest.fixture
def live(plain, monkeypatch):
    """A memory on the real clock, as real transcripts are, and with the day's end far off."""
    monkeypatch.delenv("LUME_NOW")

    def live(*options):
        day_starts = f"{datetime.now(UTC) + timedelta(hours=12):%H:00}"
        plain.lume("init", "--day-starts", day_starts, *options)
        return plain

    return live


@pytest.fixture
@run_once
def shop(tmp_path):
    """A project, apart from the memory."""
    shop = Scratch.create(tmp_path / "shop")
    shop.commit({"cart.py": "pass\n"})
    return shop


@pytest.fixture
def claude_folder(home):
    """Where Claude Code keeps the transcripts and the auto-memory of a project's folder."""

    def claude_folder(path):
        return Scratch(home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(path)))

    return claude_folder


@pytest.fixture
def transcript(tmp_path, claude_folder):
    """Write Claude Code's transcript of a session from (time, role, content) rows, and raw lines.

    With `cwd` it lies where Claude Code would put it.
    """

    def transcript(session, *rows, cwd=None):
        lines = []
        for number, row in zip(count(), rows):
            if isinstance(row, tuple):
                at, role, content, *more = row
                row = {"type": role, "timestamp": f"{at}:00Z", "message": {"content": content}}
                row |= {"uuid": f"row-{number}", "cwd": str(cwd)} if cwd else {}
                row = json.dumps(row | dict(*more))
            lines.append(row + "\n")
        folder = claude_folder(cwd) if cwd else Scratch(tmp_path)
        folder.put(f"{session}.jsonl", "".join(lines))

    return transcript
