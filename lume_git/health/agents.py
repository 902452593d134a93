"""Days that sessions left unrecorded, and connections that have come loose."""

import json
import os
import shlex
from collections.abc import Iterator
from datetime import date

from lume_git.health.problem import Figure, Problem
from lume_git.repo.connections import (
    COMMITTED,
    Connection,
    connections,
    is_record_damaged,
    last_heard,
)
from lume_git.repo.days import Days
from lume_git.repo.disk import read_bytes
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import unrecorded_days, unwritten_work
from lume_git.setup.launch import has_lume


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    found = unrecorded_days(repo, days)
    line = f"Unrecorded: {_newest(found)}; {_fix(repo, days, found)}" if found else ""
    yield Figure("unrecorded", list(map(str, found)), line)
    connected = connections(repo)
    files = list(dict.fromkeys(one.file for one in connected))
    yield Figure("connected", files, "\n".join(map(_described, connected)))


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    if is_record_damaged(repo):
        message = "the record of connected agents is damaged, so capture may have stopped"
        yield Problem("connection", message, "run `git lume connect` for each, as you did before")


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    if found := unrecorded_days(repo, days):
        message = f"sessions worked and wrote nothing on {_newest(found)}"
        yield Problem("unrecorded", message, _fix(repo, days, found), "note")
    for connection in connections(repo):
        yield from _loose(connection)
        yield from _unheard(repo, connection)


def _described(connection: Connection) -> str:
    from lume_git.harnesses.served import HARNESSES  # Too slow for `boot`.

    harness = HARNESSES[connection.harness]
    place = (connection.folder or "every project") if harness.hooks_everywhere else connection.file
    return f"{harness.title}: {place}" + (", with capture" if connection.capture else "")


def _loose(connection: Connection) -> Iterator[Problem]:
    file, data = connection.file, read_bytes(connection.file) or b""
    project = connection.folder or os.path.dirname(os.path.dirname(file))
    is_needed = bool(data) or os.path.isdir(project)  # A deleted project has no use for hooks.
    fix = f"run `git lume connect {connection.harness}` as you did before, or with --remove"
    try:
        python = _interpreter(json.loads(data or b"{}"))
    except ValueError as error:
        yield Problem("connection", f"{file} cannot be read ({error})", "correct it", "note")
        return
    if is_needed and b"lume_git" not in data and COMMITTED.encode() not in data:
        yield Problem("connection", f"{file} no longer holds lume's hooks", fix, "note")
    elif python and not has_lume(python):
        message = f"the hooks in {file} call {python}, which is gone or lacks lume"
        yield Problem("connection", message, fix)
    elif b" edit || " in data and b" subagent || " not in data:  # As release 0.2.0 wrote them.
        message = f"{file} lacks the hooks that brief subagents and bring a file's entries"
        fix = f"run `git lume connect {connection.harness}` again, with the flags that you used"
        yield Problem("connection", message, fix, "note")


def _interpreter(value: object) -> str | None:
    """The Python that starts lume, wherever a harness's JSON has it: in a command, or in a list."""
    match value:
        case str() if " -m lume_git hook " in value:
            return shlex.split(value)[0]
        case [str(python), "-E", "-P", "-m", "lume_git"]:
            return python
        case list():
            return next(filter(None, map(_interpreter, value)), None)
        case dict():
            return _interpreter(list(value.values()))
    return None


def _unheard(repo: Repo, connection: Connection) -> Iterator[Problem]:
    """For hooks that a person must enable. Their harness says nothing when it skips them."""
    from lume_git.harnesses.served import HARNESSES  # Too slow for `boot`.

    harness = HARNESSES[connection.harness]
    if not harness.how_to_enable or last_heard(repo, harness.name) > connection.since:
        return
    later = (one for one in harness.transcripts(None) if one.changed > connection.since)
    if any(connection.covers(one.folder) and not has_opted_out(one.folder) for one in later):
        message = f"{harness.title} has run since it was connected, and lume's hooks never fired"
        yield Problem("connection", message, harness.how_to_enable)
    else:
        message = f"lume's hooks in {harness.title} have not fired yet"
        yield Problem("connection", message, harness.how_to_enable, "note")


def _fix(repo: Repo, days: Days, found: list[date]) -> str:
    """A harness deletes old transcripts, and then only a person can say what happened."""
    works = (work for day in reversed(found) for work in unwritten_work(repo, days, day))
    if any(os.path.isfile(work.of.transcript) for work in works):
        return "`git lume close-day --from-transcripts` reconstructs entries"
    return "no transcript is left, so `git lume write` what you remember"


def _newest(days: list[date]) -> str:
    listed = ", ".join(map(str, days[-3:]))
    return f"{listed} and {len(days) - 3:,} earlier" if len(days) > 3 else listed
