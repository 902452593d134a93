"""The entries and facts that are about one file of a project's code, under any of its names."""

import os
from collections.abc import Iterator

from lume_git.errors import UsageError
from lume_git.git.worktrees import enclosing_checkout, own_path
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.file_days import days_with, keys_for, keys_in
from lume_git.repo.projects import names_of, project_at
from lume_git.repo.repository import Repo
from lume_git.text.markdown import slug


class AboutFile:
    """`name` is a path as a user gives it. The file may have moved, or be gone.

    A link stands for itself, and for the file of the same checkout that it leads to.
    """

    def __init__(self, repo: Repo, days: Days, name: str, project: str | None = None) -> None:
        self._repo, self._days = repo, days
        own = own_path(name)
        is_link = os.path.islink(own) and enclosing_checkout(os.path.dirname(own))
        near = os.path.dirname(own) if is_link else own
        self.changes = CodeChanges(repo, days, near)
        project = project or project_at(repo, near)
        checkout = self.changes.checkout(project)
        path = checkout and checkout.code.path_of(name)
        link = os.path.relpath(own, checkout.code.top) if checkout and is_link else ""
        path = path or link
        if not (checkout and path) or os.path.isdir(os.path.join(checkout.code.top, path)):
            raise UsageError(
                f"{name!r} is no file of a project's code",
                "give its path from inside a checkout, or name the project with --project",
            )
        code, moves = checkout.code, checkout.moves
        self.path = path if code.has(path) else moves.get(path) or path
        self.projects = names_of(repo, days, project) or {""}
        self._keys = keys_for(code.top, self.path, moves, code.contents([self.path]).values())
        self._paths = {self.path}
        if link:
            self._paths.add(link)
            self._keys |= keys_for(code.top, link, moves, ())

    def entries(self) -> Iterator[DayEntry]:
        """The newest first."""
        for day in days_with(self._repo, self._keys):
            yield from filter(self._is_subject_of, reversed(self._days.entries(day)))

    def facts(self) -> list[Fact]:
        """The active ones, the newest first."""
        facts = list(filter(self._is_subject_of, reversed(load_facts(self._repo).active)))
        # A day that was not read may have corrected an earlier fact.
        return [fact for fact in facts if fact.at.date() >= self._days.catalogue.since]

    def _is_subject_of(self, text: DayEntry | Fact) -> bool:
        if slug(text.project or "") not in self.projects or self._keys.isdisjoint(keys_in([text])):
            return False
        return any(self._paths & {fate.now, fate.path} for fate in self.changes.fates(text))
