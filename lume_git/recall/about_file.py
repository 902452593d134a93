"""The entries and facts that are about one file of a project's code, under any of its names."""

import os
from collections.abc import Iterator

from lume_git.errors import UsageError
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.file_days import days_with, keys_for, keys_in
from lume_git.repo.notes import slug
from lume_git.repo.projects import names_of, project_at
from lume_git.repo.repository import Repo


class AboutFile:
    """`name` is a path as a user gives it. The file may have moved, or be gone."""

    def __init__(self, repo: Repo, days: Days, name: str, project: str | None = None) -> None:
        self._repo, self._days = repo, days
        self.changes = CodeChanges(repo, days, near=name)
        project = project or project_at(repo, os.path.abspath(name))
        checkout = self.changes.checkout(project)
        path = checkout and checkout.code.path_of(name)
        if not (checkout and path) or os.path.isdir(os.path.join(checkout.code.top, path)):
            raise UsageError(
                f"{name!r} is no file of a project's code",
                "give its path from inside a checkout, or name the project with --project",
            )
        code, moves = checkout.code, checkout.moves
        self.path = path if code.has(path) else moves.get(path) or path
        self.projects = names_of(repo, days, project) or {""}
        self._keys = keys_for(code.top, self.path, moves, code.contents([self.path]).values())

    def entries(self) -> Iterator[DayEntry]:
        """The newest first."""
        for day in days_with(self._repo, self._keys):
            yield from filter(self._is_subject_of, reversed(self._days.entries(day)))

    def facts(self) -> list[Fact]:
        """The active ones, the newest first."""
        return list(filter(self._is_subject_of, reversed(load_facts(self._repo).active)))

    def _is_subject_of(self, text: DayEntry | Fact) -> bool:
        if slug(text.project or "") not in self.projects or self._keys.isdisjoint(keys_in([text])):
            return False
        return any(self.path in (fate.now, fate.path) for fate in self.changes.fates(text))
