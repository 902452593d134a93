"""Finding a day's files, and reading their text."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property

from lume_git.errors import LumeError
from lume_git.git.path_settings import ignore_rules
from lume_git.journal.entries import Document, parse
from lume_git.repo.files import not_summarised, not_text
from lume_git.repo.queue import Queued, waiting_entries
from lume_git.repo.repository import Repo

MOST_DAYS_IN_A_HURRY = 30  # That are read where a cache is missing, or behind.


class DayFiles:
    """The work tree's days, listed once; make a new one to see later changes.

    Entries that wait in the queue are read as part of their shards.
    """

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._shards_folder = repo.layout.under_root(repo.layout.shape.shards) + "/"
        self.unreadable: dict[str, LumeError] = {}  # By path. One bad file hides no other.

    @cached_property
    def files(self) -> dict[date, list[str]]:
        """Each day's day files and then its shards; oldest day first."""
        return self._listed()

    def _listed(self) -> dict[date, list[str]]:
        layout, files = self._repo.layout, self._repo.files
        shape = layout.shape
        # The queue first: an entry leaves it only after it has reached its file.
        paths = set(self.queued_paths)
        paths.update(files.listing(layout.under_root(shape.days), nested=False))
        years = filter(layout.holds_days, files.folders(layout.under_root()))
        for folder in {*shape.older_days, shape.shards, *years}:
            paths.update(files.listing(layout.under_root(folder)))
        return self.by_day(paths)

    def by_day(self, paths: Iterable[str]) -> dict[date, list[str]]:
        layout = self._repo.layout
        found: dict[date, list[str]] = {}
        for path in sorted(paths):
            place = layout.place(path)
            if place and place.day:
                found.setdefault(place.day, []).append(path)
        for day, several in found.items():
            if len(several) > 1:
                main = layout.day_file(day)
                several.sort(key=lambda path: (self.is_shard(path), path != main))
        return dict(sorted(found.items()))

    def is_shard(self, path: str) -> bool:
        return path.startswith(self._shards_folder)

    def shards(self) -> dict[date, list[str]]:
        """The days that have shards, and those shards."""
        return {
            day: list(filter(self.is_shard, paths))
            for day, paths in self.files.items()
            if self.is_shard(paths[-1])
        }

    def ignored(self) -> list[str]:
        """The days' files that git ignores. They are read, but never committed or summarised."""
        paths = (path for paths in self.files.values() for path in paths)
        return list(filter(self.is_ignored, paths))

    def documents(self, day: date) -> dict[str, Document]:
        return {path: parse(text) for path, text in self.texts(self.files.get(day, ())).items()}

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        texts = {}
        for path in paths:
            try:
                if self._repo.files.publishing and self.is_ignored(path):
                    raise not_summarised(path)
                text = self._repo.read(path)
            except LumeError as error:
                self.unreadable[path] = error
                continue
            if "\0" in text:
                self.unreadable[path] = not_text(path)
                continue
            if "\r## " in text:  # Old Mac line endings.
                text = re.sub("\r(?!\n)", "\n", text)
            if waiting := [item.entry for item in self._queue if item.path == path]:
                from lume_git.journal.copies import with_entries  # Too slow before each tool.

                text = with_entries(path, text, waiting, self._repo.config.append_only)
            texts[path] = text
        return texts

    def is_ignored(self, path: str) -> bool:
        return self._repo.files.is_ignored(path) or path in self._ignored_in_queue

    @cached_property
    def _ignored_in_queue(self) -> Collection[str]:
        git = self._repo.git
        new = [path for path in self.queued_paths if not git.lookup(f"HEAD:{path}")]
        return ignore_rules(git, new)

    @cached_property
    def queued_paths(self) -> set[str]:
        return {item.path for item in self._queue}

    @cached_property
    def _queue(self) -> list[Queued]:
        return waiting_entries(self._repo)
