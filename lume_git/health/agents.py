"""Days that sessions left unrecorded, and connections that have come loose."""

import os
import re
from collections.abc import Iterator

from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.opened import Repo
from lume_git.repo.sessions import connections, unrecorded_days
from lume_git.repo.state import read_bytes

_FIX = "`git lume close-day --from-transcripts` reconstructs entries"
# The interpreter of a hook's command, as it stands in JSON: bare, or in the shell's quotes.
_INTERPRETER = r"\"'?([^\"'\\]+)'? -E -P -m lume_git hook claude-code "


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    found = list(map(str, unrecorded_days(repo, days)))
    yield Figure("unrecorded", found, f"Unrecorded: {_newest(found)}; {_FIX}" if found else "")
    files = connections(repo)
    yield Figure("connected", files, f"Claude Code: {', '.join(files)}" if files else "")


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    if found := list(map(str, unrecorded_days(repo, days))):
        message = f"sessions worked and wrote nothing on {_newest(found)}"
        yield Problem("unrecorded", message, _FIX, "note")
    for file in connections(repo):
        text = os.fsdecode(read_bytes(file) or b"")
        fix = "run `git lume connect claude-code` as you did before, or with --remove"
        if text and "lume_git hook claude-code" not in text:
            yield Problem("connection", f"{file} no longer holds lume's hooks", fix, "note")
        elif (python := re.search(_INTERPRETER, text)) and not os.path.exists(python[1]):
            yield Problem("connection", f"the hooks in {file} call {python[1]}, which is gone", fix)


def _newest(days: list[str]) -> str:
    return ", ".join(days[-3:]) + f" and {len(days) - 3:,} earlier" * (len(days) > 3)
