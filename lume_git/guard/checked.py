"""What a clone remembers of its last whole `verify`: which commits the rules had nothing to say of.

It holds commit ids and no finding. All else is judged again each time, so the result is that of a
full run, and no text that was lost or redacted is kept here.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lume_git.git.process import Git
from lume_git.git.trees import Commit, walk
from lume_git.repo.disk import read_bytes
from lume_git.repo.files import list_files
from lume_git.repo.state import State
from lume_git.text.encoding import decode, digest

_AT_A_TIME = 500  # As many commit ids as fit any system's command line.


class _LastRun(NamedTuple):
    tip: str
    noted: list[str]
    seal: str


class Record:
    """A tip that was checked, and the commits to judge again."""

    def __init__(self, git: Git, name: str, *conditions: object) -> None:
        """`conditions` are all that the verdicts depend on, beside lume and the commits."""
        self._git, self._state, self._file = git, State(git), f"cache/checked-{name}.json"
        self._conditions = repr(conditions)

    def last(self) -> _LastRun | None:
        """None if it is damaged, or was made under other conditions or by another lume."""
        last = self._state.read(self._file, _LastRun)
        if last is None or last.seal != self._seal(last.tip, last.noted):
            return None
        return last if self._git.resolve(last.tip) else None

    def save(self, tip: str, noted: Sequence[str] = ()) -> None:
        self._state.cache(self._file, _LastRun(tip, list(noted), self._seal(tip, noted)))

    def _seal(self, tip: str, noted: Sequence[str]) -> str:
        return digest(_this_lume(), self._conditions, tip, *noted)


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

    def __init__(self, git: Git, tip: str, ancestry: list[list[str]], record: Record) -> None:
        super().__init__(git, tip)
        self._ancestry, self._record = ancestry, record

    def commits(self) -> Iterator[Commit]:
        last = self._record.last()
        if last is None:
            return super().commits()
        new = self._git.text("rev-list", self._tip, "--not", last.tip, "--").split()
        return self._reading_only({*last.noted, *new})

    def finish(self) -> None:
        self._record.save(self._tip, sorted(self._noted))

    def _reading_only(self, wanted: set[str]) -> Iterator[Commit]:
        read = self._read([row[0] for row in self._ancestry if row[0] in wanted])
        for name, *parents in self._ancestry:
            yield next(read) if name in wanted else Commit(name, tuple(parents), 0, "", "", {})

    def _read(self, names: list[str]) -> Iterator[Commit]:
        for start in range(0, len(names), _AT_A_TIME):
            some = names[start : start + _AT_A_TIME]
            found = {commit.id: commit for commit in walk(self._git, [*some, "--no-walk"])}
            yield from (found[name] for name in some)


@cache
def _this_lume() -> str:
    """A hash of its source, since two installs from git may differ under one version number."""
    package = os.path.dirname(os.path.dirname(__file__))
    sources = sorted(path for path in list_files(package, "") if path.endswith(".py"))
    return digest(decode(b"\0".join(read_bytes(f"{package}/{path}") or b"" for path in sources)))


def may_remember(git: Git) -> bool:
    """Only a person's or an agent's own clone does. A remote and CI must see for themselves."""
    return git.top is not None and os.path.isdir(State(git).dir) and not os.environ.get("CI")
