import json

import pytest


@pytest.fixture
def fire(tmp_path):
    """Call one of the hooks as Claude Code would, in this process."""

    def fire(repo, hook, session="one", env=None, **fields):
        transcript = str(tmp_path / f"{session}.jsonl")
        payload = {"session_id": session, "cwd": str(repo.path), "transcript_path": transcript}
        stdin = json.dumps(payload | fields)
        return repo.lume("hook", "claude-code", *hook.split(), stdin=stdin, env=env)

    return fire


@pytest.fixture
def connected(repo):
    repo.lume("connect", "claude-code")
    return repo


@pytest.fixture
def transcript(tmp_path):
    """Write a session's transcript from (time, role, content) rows, and raw lines."""

    def transcript(session, *rows):
        with open(tmp_path / f"{session}.jsonl", "w") as file:
            for row in rows:
                if isinstance(row, tuple):
                    at, role, content, *more = row
                    row = {"type": role, "timestamp": f"{at}:00Z", "message": {"content": content}}
                    row = json.dumps(row | dict(*more))
                file.write(row + "\n")

    return transcript
