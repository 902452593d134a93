"""What the code's own history says of a file: where it went, and what it held at some time."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from lume_git.git.process import Git
from lume_git.journal.code_marks import ID_LENGTH
from lume_git.repo.state import State
from lume_git.text.encoding import digest

_MOST_COMMITS, _MOST_COMMITS_IN_A_HURRY = 5000, 100
_LARGEST = 1024 * 1024
_MOVES = ("--find-renames", "--diff-filter=RD", "--name-status", "-z")
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}  # A partial clone would fetch files to compare them.


class _Move(NamedTuple):
    commit: str
    old: str
    new: str  # Empty if the file was deleted.


class _History(NamedTuple):
    tip: str
    moves: list[_Move]  # Oldest first.


def moves(git: Git, state: State, *, in_a_hurry: bool = False) -> dict[str, str]:
    """For each path that a file has left, where that file is now; empty if it was deleted.

    In a hurry, few new commits are read, and what is only staged is not.
    """
    found = _committed(git, state, in_a_hurry)
    if not in_a_hurry:
        found += _read(git.attempt("diff", "--cached", *_MOVES, env=_OFFLINE).stdout)
    latest: dict[str, str] = {}
    former: dict[str, list[str]] = {}
    for _, old, new in found:
        names = [*former.pop(old, ()), old]
        latest.update(dict.fromkeys(names, new))
        if new:
            former[new] = names
    return latest


def content_id(git: Git, file: str) -> str:
    """The id of a file's very bytes, without starting git. Empty if it is missing or huge."""
    data = b""
    if os.path.isfile(file):  # Opening a pipe would wait for ever.
        with suppress(OSError), open(file, "rb") as opened:
            data = opened.read(_LARGEST + 1)
    hashed = hashlib.new("sha1" if len(git.zero) == 40 else "sha256", b"blob %d\0" % len(data))
    hashed.update(data)
    return hashed.hexdigest()[:ID_LENGTH] if 0 < len(data) <= _LARGEST else ""


def content_at(git: Git, path: str, when: datetime) -> str:
    """The id of what `path` held then, or else first held afterwards; empty if it had gone.

    It goes by authors' dates, which a rebase keeps.
    """
    since = int(when.timestamp())
    log = ("log", f"--since=@{since}", "--format=%at", "--raw", "--no-abbrev", "--no-renames")
    text = git.maybe(*log, "--no-show-signature", "--reverse", "--", f":(literal){path}") or ""
    authored = 0
    for line in filter(None, text.splitlines()):
        if not line.startswith(":"):
            authored = int(line)
        elif authored > since:
            before, after = line.split()[2:4]
            return (after if before == git.zero else before)[:ID_LENGTH]
    return (git.maybe("rev-parse", "--verify", "--quiet", f"HEAD:{path}") or "")[:ID_LENGTH]


def _committed(git: Git, state: State, in_a_hurry: bool) -> list[_Move]:
    """Only the commits by which HEAD differs from the last time are read."""
    name, head = f"cache/moves-{digest(git.common_dir)[:12]}.json", git.head()
    known = state.read(name, _History)
    if head is None:
        return []
    if known and known.tip == head:
        return known.moves
    kept, span = [], head
    if known and git.resolve(known.tip):
        left = set((git.maybe("rev-list", f"{head}..{known.tip}") or "").split())
        kept, span = [one for one in known.moves if one.commit not in left], f"{known.tip}..{head}"
    most = _MOST_COMMITS_IN_A_HURRY if in_a_hurry else _MOST_COMMITS
    commits = git.attempt("rev-list", "--topo-order", "--reverse", f"-{most}", span).stdout
    compared = git.attempt("diff-tree", "--stdin", "-r", *_MOVES, stdin=commits, env=_OFFLINE)
    found = [*kept, *_read(compared.stdout)]
    if not in_a_hurry or commits.count(b"\n") < most:
        state.cache(name, _History(head, found))
    return found


def _read(output: bytes) -> Iterator[_Move]:
    fields, commit = iter(os.fsdecode(output).split("\0")), ""
    for field in fields:
        if field == "D":
            yield _Move(commit, next(fields, ""), "")
        elif field.startswith("R"):
            yield _Move(commit, next(fields, ""), next(fields, ""))
        else:
            commit = field
