"""What a clone remembers of its last whole `verify`: which commits the rules had nothing to say of.

It holds commit ids and no finding. All else is judged again each time, so the result is that of a
full run, and no text that was lost or redacted is kept here.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lume_git import __version__
from lume_git.git.process import Git
from lume_git.git.trees import Commit, walk
from lume_git.repo.state import State
from lume_git.text.encoding import digest

_AT_A_TIME = 500  # As many commit ids as fit any system's command line.


class _LastRun(NamedTuple):
    key: str
    tip: str
    noted: list[str]


class _LastScan(NamedTuple):
    key: str
    tip: str


class Walk:
    """The commits that `tip` has and `excluding` lacks, parents first. It remembers nothing."""

    def __init__(self, git: Git, tip: str, excluding: Sequence[str] = ()) -> None:
        self._git, self._tip, self._excluding = git, tip, excluding
        self._noted: set[str] = set()

    def commits(self) -> Iterator[Commit]:
        return walk(self._git, [self._tip, "--not", *self._excluding])

    def note(self, commit: Commit) -> None:
        """Have this commit judged again next time."""
        self._noted.add(commit.id)

    def finish(self) -> None:
        pass


class RememberedWalk(Walk):
    """A whole history, in which a commit that passed before comes with no differences."""

    def __init__(self, git: Git, tip: str, name: str, *conditions: object) -> None:
        """`conditions` are all that a commit's findings depend on, beside its own history."""
        super().__init__(git, tip)
        self._state, self._file = State(git), f"cache/checked-{name}.json"
        self._key = _key(conditions)

    def commits(self) -> Iterator[Commit]:
        last = self._state.read(self._file, _LastRun)
        if last is None or last.key != self._key or not self._git.resolve(last.tip):
            return super().commits()
        new = self._git.text("rev-list", self._tip, "--not", last.tip, "--").split()
        return self._reading_only({*last.noted, *new})

    def finish(self) -> None:
        self._state.cache(self._file, _LastRun(self._key, self._tip, sorted(self._noted)))

    def _reading_only(self, wanted: set[str]) -> Iterator[Commit]:
        listing = self._git.text("rev-list", "--reverse", "--topo-order", "--parents", self._tip)
        rows = [row.split() for row in listing.splitlines()]
        read = self._read([row[0] for row in rows if row[0] in wanted])
        for name, *parents in rows:
            yield next(read) if name in wanted else Commit(name, tuple(parents), 0, "", "", {})

    def _read(self, names: list[str]) -> Iterator[Commit]:
        for start in range(0, len(names), _AT_A_TIME):
            some = names[start : start + _AT_A_TIME]
            found = {commit.id: commit for commit in walk(self._git, [*some, "--no-walk"])}
            yield from (found[name] for name in some)


class CleanTip:
    """The last tip in which no redacted text was back. Only files that differ from it can be."""

    _FILE = "cache/checked-tip.json"

    def __init__(self, git: Git, *conditions: object) -> None:
        """`conditions` are all that a file's verdict depends on, beside its path and text."""
        self._git, self._state, self._key = git, State(git), _key(conditions)

    def last(self) -> str | None:
        last = self._state.read(self._FILE, _LastScan)
        return self._git.resolve(last.tip) if last and last.key == self._key else None

    def note(self, tip: str) -> None:
        self._state.cache(self._FILE, _LastScan(self._key, tip))


def _key(conditions: object) -> str:
    return digest(__version__, repr(conditions))


def may_remember(git: Git) -> bool:
    """Only a person's or an agent's own clone does. A remote and CI must see for themselves."""
    return git.top is not None and os.path.isdir(State(git).dir) and not os.environ.get("CI")
