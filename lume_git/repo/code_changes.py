"""What has become of the files that an entry or a fact is about."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.git.process import short_name
from lume_git.journal.code_marks import ID_LENGTH, CodeFile, CodeMark
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.repo.code import MOST_FILES, Code, PathFinder, code_of
from lume_git.repo.code_history import content_at, moves
from lume_git.repo.days import Days
from lume_git.repo.file_days import unrecorded_names
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.text.clipping import clipped

_MOST_REMARKS, _WIDTH = 3, 200
_MOST_UNTRACKED = 200  # That are hashed to find a file that was moved without git.
_PAST_CONTENTS = "cache/past-contents.json"
_EMPTY = ("e69de29bb2d1", "473a0f4c3be8")  # The ids of an empty file, by SHA-1 and SHA-256.


class FileFate(NamedTuple):
    path: str  # As it was.
    now: str = ""  # Its path today; empty if it is not there.
    has_changed: bool = False
    branch: str = ""  # The one it was on, if it never came to this one.

    @property
    def remark(self) -> str:
        """Empty for a file that is as it was."""
        if self.branch:
            return f"{self.path} is not on this branch, but was on {self.branch}"
        if not self.now:
            return f"{self.path} is gone"
        if self.now != self.path:
            changed = " and changed since" if self.has_changed else ""
            return f"{self.path} has moved to {self.now}{changed}"
        return f"{self.path} has changed since" if self.has_changed else ""


class CodeChanges:
    """Says whether a text's files have changed. Without a checkout of the code, it says nothing."""

    def __init__(self, repo: Repo, days: Days, near: str | None = None) -> None:
        """If a project has several checkouts, the one that holds the path `near` is used."""
        self._repo, self._days, self._near = repo, days, [near] if near else []
        self._remarks: dict[str, str] = {}
        self._checkouts: dict[str | None, Checkout | None] = {}

    def marked(self, fact: Fact) -> Fact:
        return fact._replace(code_changes=self.remark(fact))

    def remarks(self, texts: Iterable[DayEntry | Fact]) -> dict[str, str]:
        """The remark of each text that has one, by the text's id."""
        return {text.id: remark for text in texts if (remark := self.remark(text))}

    def remark(self, about: DayEntry | Fact) -> str:
        """A short description of what has changed; empty if nothing has."""
        if about.id not in self._remarks:
            remarks = [clipped(fate.remark, _WIDTH) for fate in self.fates(about) if fate.remark]
            if more := remarks[_MOST_REMARKS:]:
                remarks[_MOST_REMARKS:] = [f"and so on for {len(more)} more"]
            self._remarks[about.id] = "; ".join(remarks)
        return self._remarks[about.id]

    def fates(self, about: DayEntry | Fact) -> list[FileFate]:
        names = unrecorded_names(about)
        checkout = self.checkout(about.project) if names or about.code.files else None
        if checkout:
            with suppress(LumeError):  # The memory is read even if the code's repo is damaged.
                return checkout.fates(about.code, names, self._date_of(about))
        return []

    def checkout(self, project: str | None) -> "Checkout | None":
        if project not in self._checkouts:
            code = code_of(self._repo, project, self._near)
            for name in sorted(names_of(self._repo, self._days, project)) if code is None else ():
                code = code or code_of(self._repo, name, self._near)
            self._checkouts[project] = Checkout(self._repo, code) if code else None
        return self._checkouts[project]

    def _date_of(self, about: DayEntry | Fact) -> datetime | None:
        """An entry with no time may have been written at the very end of its day."""
        if isinstance(about, Fact):
            return about.at if about.is_dated else None
        if about.entry.at or about.time:
            return about.when
        return self._repo.calendar.start_of(about.day + timedelta(days=1))


class Checkout:
    """One checkout of the code, along with its past."""

    def __init__(self, repo: Repo, code: Code) -> None:
        self.code, self._state, self._is_hurried = code, repo.state, repo.is_hurried

    @cached_property
    def moves(self) -> dict[str, str]:
        return moves(self.code.git, self._state, is_hurried=self._is_hurried)

    def fates(self, mark: CodeMark, names: list[str], when: datetime | None) -> list[FileFate]:
        named = filter(None, map(self._path_named, names))
        files = {**dict.fromkeys(named, ""), **dict(mark.files)}
        found = []
        self.code.contents(files)  # One call of git for all of them.
        for path, content in list(files.items())[:MOST_FILES]:
            # Of a link, git's history holds only where it led.
            if not content and when and not os.path.islink(os.path.join(self.code.top, path)):
                content = self._content_at(path, when)
            if content:
                found.append(self._fate(CodeFile(path, content), mark.branch))
            elif self.code.has(path):  # It was never committed, so nothing is known of its past.
                found.append(FileFate(path, path))
        return found

    def _path_named(self, name: str) -> str | None:
        return self.code.finder.find(name) or self._former_paths.find(name)

    def _fate(self, file: CodeFile, branch: str) -> FileFate:
        code, path = self.code, file.path
        if code.contents([path]).get(path) == file.content:
            return FileFate(path, path)
        now = self.moves.get(path, "")
        # A new file may have taken the name. It is the one meant, unless the old one is intact.
        if code.has(path) and code.contents([now]).get(now) != file.content:
            now = path
        if not code.has(now):
            now = self._holder_of(file)
        if now:
            return FileFate(path, now, code.contents([now]).get(now, file.content) != file.content)
        is_elsewhere = path not in self.moves and path not in self._staged
        is_elsewhere = is_elsewhere and branch != short_name(code.git.branch() or "")
        return FileFate(path, branch=branch if is_elsewhere else "")

    def _holder_of(self, file: CodeFile) -> str:
        """The only file with exactly that content, if any. After a squash, a move shows no other
        way."""
        if self.moves.get(file.path) == "" or file.content in _EMPTY:
            return ""
        untracked = sorted(self.code.files - self._staged.keys())[:_MOST_UNTRACKED]
        contents = self._staged | self.code.contents(untracked)
        holders = [path for path, content in contents.items() if content == file.content]
        holders = list(filter(self.code.has, holders))
        return holders[0] if len(holders) == 1 else ""

    def _content_at(self, path: str, when: datetime) -> str:
        key = f"{self.code.git.common_dir} {when.timestamp():.0f} {path}"
        if key not in self._past_contents and (content := content_at(self.code.git, path, when)):
            self._past_contents[key] = content
            self._state.cache(_PAST_CONTENTS, self._past_contents)
        return self._past_contents.get(key, "")

    @cached_property
    def _past_contents(self) -> dict[str, str]:
        return self._state.read(_PAST_CONTENTS, dict[str, str]) or {}

    @cached_property
    def _former_paths(self) -> PathFinder:
        return PathFinder(self.code.top, set(filter(self.code.is_code, self.moves)))

    @cached_property
    def _staged(self) -> dict[str, str]:
        """The id of each tracked file's content."""
        rows = (row.partition("\t") for row in self.code.git.fields("ls-files", "--stage", "-z"))
        return {path: about.split()[1][:ID_LENGTH] for about, _, path in rows}
