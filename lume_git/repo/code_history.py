"""What the code's own history says of a file: where it went, and what it held at some time."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from lume_git.git.process import Git
from lume_git.git.worktrees import git_dir_of
from lume_git.journal.code_marks import ID_LENGTH
from lume_git.repo.state import State
from lume_git.text.encoding import digest

_MOST_COMMITS, _MOST_COMMITS_IN_A_HURRY = 5000, 100
_LARGEST = 1024 * 1024
_LAST_ANSWER = "cache/last-moves.json"
_MOVES = ("--find-renames", "--diff-filter=RD", "--name-status", "-z")
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}  # A partial clone would fetch files to compare them.


class _Move(NamedTuple):
    commit: str
    old: str
    new: str  # Empty if the file was deleted.


class _History(NamedTuple):
    tip: str
    moves: list[_Move]  # Oldest first.


class _LastAnswer(NamedTuple):
    stamp: str  # Of the checkout's index.
    moves: dict[str, str]


def moves(git: Git, state: State, *, is_hurried: bool = False) -> dict[str, str]:
    """Map each former path of a file to its current path, or to an empty one if it was deleted."""
    staged = git.attempt("diff", "--cached", *_MOVES, env=_OFFLINE).stdout
    most_commits = _MOST_COMMITS_IN_A_HURRY if is_hurried else _MOST_COMMITS
    found = [*_committed(git, state, most_commits), *_read(staged)]
    latest: dict[str, str] = {}
    former: dict[str, list[str]] = {}
    for _, old, new in found:
        names = [*former.pop(old, ()), old]
        latest.update(dict.fromkeys(names, new))
        if new:
            former[new] = names
    return latest


def moves_in_a_hurry(top: str, state: State) -> dict[str, str]:
    """Git is started only if the checkout's index has changed, and then reads few commits."""
    stamp, last = index_stamp(top), state.read(_LAST_ANSWER, _LastAnswer)
    if not stamp:
        return {}
    if last is None or last.stamp != stamp:
        last = _LastAnswer(stamp, moves(Git(top), state, is_hurried=True))
        state.cache(_LAST_ANSWER, last)
    return last.moves


def note_moves(git: Git, state: State) -> None:
    """Read and cache the history now, so that the hook before a tool need not."""
    _committed(git, state, _MOST_COMMITS)


def index_stamp(top: str) -> str:
    """Changes when git changes the checkout's files, and costs no call of git."""
    index = os.path.join(git_dir_of(top), "index")
    if not os.path.exists(index):
        return ""
    status = os.stat(index)
    return f"{index} {status.st_ino} {status.st_mtime_ns}"


def content_ids(file: str) -> list[str]:
    """The file's blob id under SHA-1 and under SHA-256. An empty or huge file gets none."""
    data = b""
    if os.path.isfile(file):  # Opening a pipe would wait for ever.
        with suppress(OSError), open(file, "rb") as opened:
            data = opened.read(_LARGEST + 1)
    blob = b"blob %d\0%b" % (len(data), data)
    kinds = (hashlib.sha1, hashlib.sha256) if 0 < len(data) <= _LARGEST else ()
    return [kind(blob).hexdigest()[:ID_LENGTH] for kind in kinds]


def content_at(git: Git, path: str, when: datetime) -> str:
    """The blob id of `path` at that time, or its first one afterwards; empty if it was gone.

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


def _committed(git: Git, state: State, most: int) -> list[_Move]:
    """The moves in HEAD's history. They are cached, so only new commits are read."""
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
    commits = git.attempt("rev-list", "--topo-order", "--reverse", f"-{most}", span).stdout
    compared = git.attempt("diff-tree", "--stdin", "-r", *_MOVES, stdin=commits, env=_OFFLINE)
    found = [*kept, *_read(compared.stdout)]
    if most == _MOST_COMMITS or commits.count(b"\n") < most:
        state.cache(name, _History(head, found))
        with suppress(OSError):
            state.remove(_LAST_ANSWER)  # It may rest on fewer commits.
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
