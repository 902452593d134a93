"""Real repos in temporary folders, driven as a user would."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from snapshots import run_once

from lume_git.cli.main import execute
from lume_git.git.objects import closing_batches
from lume_git.harnesses import claude_code
from lume_git.repo.repository import open_repo

PARTS = claude_code.HARNESS.parts
NOW = "2026-04-11T14:05:07+00:00"
DAY = "memory/daily-journals/2026-04-11.md"
SHARDS = "memory/daily-journals/shards/2026-04-11"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        return self.out + self.err


def set_clock(when):
    """`2026-04-11T09:00` is taken as UTC. The `home` fixture undoes this after each test."""
    os.environ["LUME_NOW"] = when if len(when) > 19 else f"{when}+00:00"


def eventually(condition):
    """For work in the background. The limit only ends a test that would hang."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


class Scratch:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *git_options):
        Path(path).mkdir(parents=True, exist_ok=True)
        scratch = cls(path)
        scratch.git("init", "-q", *git_options)
        return scratch

    def __truediv__(self, name):
        return self.path / name

    def run(self, *command, status=0, stdin="", env=None):
        """A real process. `status=None` accepts any exit status."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
        return _expect(Ran(done.returncode, done.stdout, done.stderr), status, command)

    def git(self, *args, **options):
        return self.run("git", *args, **options)

    def lume(self, *args, status=0, stdin="", env=None):
        """The command line, in this process for speed. `git("lume", …)` starts a real one."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
        given = io.TextIOWrapper(io.BytesIO(stdin.encode("utf-8", "surrogateescape")), "utf-8")
        with (
            chdir(self.path),
            patch.dict(os.environ, env or {}),
            patch.object(sys, "stdin", given),
            redirect_stdout(out),
            redirect_stderr(err),
            closing_batches(),
        ):
            code = execute([str(word) for word in args])
        texts = (stream.detach().getvalue().decode() for stream in (out, err))
        return _expect(Ran(code, *texts), status, args)

    def write(self, title, body="Something happened.", session="one", at=None):
        """`git lume write`, answering with its JSON. `at` moves the clock for good."""
        if at:
            set_clock(at)
        return self.lume("write", title, "--session", session, "--json", stdin=body).json

    def open(self):
        return open_repo(str(self.path))

    def read(self, name):
        return (self / name).read_bytes().decode("utf-8", "surrogateescape")

    def put(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        data = text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")
        (self / name).write_bytes(data)

    def append(self, name, text):
        self.put(name, (self.read(name) if (self / name).exists() else "") + text)

    def commit(self, files=None, message="by hand", *, verify=True, status=0):
        """Write `files` (None deletes one) and commit everything with plain git."""
        for name, text in (files or {}).items():
            (self / name).unlink() if text is None else self.put(name, text)
        self.git("add", "-A")
        return self.git("commit", "-qm", message, *["--no-verify"] * (not verify), status=status)

    def set_policy(self, **keys):
        """Change `.lume.toml` as its owner would. A dict updates that table."""
        import tomlkit

        document = tomlkit.parse(self.read(".lume.toml"))
        for key, value in keys.items():
            document[key] = {**document.get(key, {}), **value} if isinstance(value, dict) else value
        self.put(".lume.toml", tomlkit.dumps(document))
        self.git("add", ".lume.toml")
        if self.lume("check", status=None).status:
            self.lume("allow", "--reason", "the owner wants it so")
        self.git("commit", "-qm", "Change the policy", "--no-verify")

    def clone(self, path):
        self.git("clone", "-q", self.path, path)
        return Scratch(path)

    def head(self):
        return self.git("rev-parse", "HEAD").out.strip()

    def is_clean(self):
        return self.git("status", "--porcelain").out == ""

    def committed_text(self, revision="HEAD"):
        """All of a commit's files, one after another."""
        return self.git("grep", "-h", "", revision, "--", status=None).out

    def conversations(self):
        """All that the clone keeps of them."""
        files = sorted(self.path.glob(".git/lume/conversations/*/*.jsonl"))
        return "".join(file.read_text() for file in files)

    def found(self, query, *options):
        """The snippets of a search, best first."""
        hits = self.lume("search", query, *options, "--json").json["hits"]
        return [hit["snippet"] for hit in hits]

    def committed(self, name):
        return self.git("show", f"HEAD:{name}").out

    def titles(self, day="today"):
        return sorted(entry["title"] for entry in self.lume("show", day, "--json").json["entries"])

    def refs(self):
        """Each branch's commit."""
        rows = self.git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads").out
        return dict(row.split() for row in rows.splitlines())

    def worktree(self, path, *options):
        self.git("worktree", "add", "-q", *options, path)
        return Scratch(path)

    def script(self, name, text):
        self.put(name, f"#!/bin/sh\n{text}\n")
        (self / name).chmod(0o755)

    def wake(self, session="woken"):
        """What Claude Code's hooks give a session that starts here."""
        event = json.dumps({"session_id": session, "cwd": str(self.path), "source": "startup"})
        hooks = (("hook", "claude-code", "start", part) for part in range(1, PARTS + 1))
        return "".join(self.lume(*hook, stdin=event).out for hook in hooks)


@run_once
def join(first, tmp_path):
    """Two clones of one guarded remote."""
    server = Scratch.create(tmp_path / "server.git", "--bare")
    server.lume("init")
    first.lume("init", "--remote", server.path)
    second = Scratch.create(tmp_path / "second")
    second.lume("init", "--remote", server.path)
    return first, second


def converge(a, b, status=0):
    a.lume("sync")
    said = b.lume("sync", status=status).said
    a.lume("sync", status=status)
    assert a.head() == b.head()
    assert a.is_clean() and b.is_clean()
    a.lume("verify")
    return said


def _expect(ran, status, command):
    assert "bug in lume-git" not in ran.said, ran.said + _traceback(ran.said)
    assert status is None or ran.status == status, f"{command} gave {ran.status}:\n{ran.said}"
    return ran


def _traceback(said):
    log = Path(said.rpartition("the traceback is in ")[2].split("\n")[0])
    return log.read_text() if log.is_file() else ""
