"""The one finder of a day's files, and the reader of their entries."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from copy import copy
from datetime import date
from functools import cached_property
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.git.path_settings import ignore_rules
from lume_git.journal.copies import with_entries
from lume_git.journal.days import DayEntry, read_day, source_hash
from lume_git.journal.entries import Document, parse
from lume_git.journal.facts import FACTS_FILE, read_facts
from lume_git.journal.repo_marks import Claim, new_names
from lume_git.repo.file_cache import FileCache
from lume_git.repo.files import not_summarised, not_text
from lume_git.repo.notes import slug
from lume_git.repo.places import captured_at, place_of_entry
from lume_git.repo.queue import Queued, waiting_entries
from lume_git.repo.repository import Repo

_CLAIMS = "cache/claims.json"


class Tally(NamedTuple):
    hash: str  # Of the day's raw entries; empty if it has none.
    entries: int
    claims: Sequence[tuple[float, str, str]] = ()  # When each repo first wrote, its name and mark.
    corrects: Sequence[Sequence[str]] = ()  # The id and the `corrects` field of each correction.
    captured: Sequence[Sequence[str]] = ()  # The place and the claim of captured entries.


class _Claims(NamedTuple):
    tip: str  # The commit at which they were gathered.
    claims: list[list[str]]


class Days:
    """The work tree's days, listed once; make a new one to see later changes.

    Entries that wait in the queue are read as part of their shards.
    """

    def __init__(self, repo: Repo, since: date | None = None) -> None:
        """With `since`, earlier days are left out. Then ask for no `tallies`, which are cached."""
        self._repo, self._since = repo, since
        self._shards_folder = repo.layout.under_root(repo.layout.shape.shards) + "/"
        self.unreadable: dict[str, LumeError] = {}  # By path. One bad file hides no other.

    @cached_property
    def files(self) -> dict[date, list[str]]:
        """Each day's day files and then its shards; oldest day first."""
        layout = self._repo.layout
        shape = layout.shape
        # The queue first: an entry leaves it only after it has reached its file.
        paths = set(self._queued_paths)
        files = self._repo.files
        paths.update(files.listing(layout.under_root(shape.days), nested=False))
        years = filter(layout.holds_days, files.folders(layout.under_root()))
        for folder in {*shape.older_days, shape.shards, *years}:
            paths.update(files.listing(layout.under_root(folder)))
        found: dict[date, list[str]] = {}
        if self._since:  # Placing ten years of paths takes longer than the rest of a `write`.
            recent = "|".join(map(str, range(self._since.year, self._since.year + 2)))
            paths = set(filter(re.compile(recent).search, paths))
        for path in sorted(paths):
            place = layout.place(path)
            if place and place.day and place.day >= (self._since or date.min):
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
        return list(filter(self._is_ignored, paths))

    def documents(self, day: date) -> dict[str, Document]:
        documents = {}
        for path in self.files.get(day, ()):
            try:
                if self._repo.files.publishing and self._is_ignored(path):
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
                text = with_entries(path, text, waiting, self._repo.config.append_only)
            documents[path] = parse(text)
        return documents

    def entries(self, day: date) -> list[DayEntry]:
        """Less what was captured in a place that this reader is not shown."""
        return list(filter(self.shows, self.all_entries(day)))

    def shows(self, item: DayEntry) -> bool:
        return self._repo.shows(captured_at(item))

    def as_seen_by(self, reader: Repo) -> "Days":
        """For a result of `Repo.showing`. What has been listed is not listed again."""
        days = copy(self)
        days._repo = reader
        return days

    def all_entries(self, day: date) -> list[DayEntry]:
        entries = read_day(day, self.documents(day), self._repo.calendar)
        return [item._replace(renamed=self.renamed.get(item.claim, "")) for item in entries]

    def captured_in(self, days: Iterable[date]) -> set[str]:
        """The places whose captured entries a summary of these days could tell of."""
        found = (one for day in days if day in self.tallies for one in self.tallies[day].captured)
        return {slug(self.renamed.get((name, mark), "")) or place for place, name, mark in found}

    def signature(self, day: date) -> str | None:
        """Changes whenever the day's entries do. None while its files are too fresh to tell by."""
        files = self._files_signature(day)
        return files and " ".join([files, *self.renamed.values()])

    def _files_signature(self, day: date) -> str | None:
        parts = []
        for path in self.files.get(day, ()):
            part = self._repo.files.signature(path)
            if part is None or path in self._queued_paths:
                return None
            parts.append(part)
        return " ".join(parts)

    @cached_property
    def tallies(self) -> dict[date, Tally]:
        """Every day's hash and number of raw entries. Only days that changed are read.

        Files that git ignores do not count, since no summary is made from them.
        """
        cache, tallies = FileCache(self._repo, "days-6"), {}
        today = self._repo.today()
        for day, paths in self.files.items():
            # Today changes with each entry, and reading it costs less than saving all the others.
            signature = self._files_signature(day) if day != today else None
            name = day.isoformat()
            if row := cache.get(name, signature):
                tallies[day] = Tally._make(row)
                continue
            tallies[day] = self._tally(day)
            if not any(path in self.unreadable or self._is_ignored(path) for path in paths):
                cache.keep(name, signature, tallies[day])
        cache.save()
        return tallies

    @cached_property
    def claims(self) -> list[Claim]:
        """The names and marks that entries and facts carry, in the order of their first use."""
        repo = self._repo
        saved, tip = repo.state.read(_CLAIMS, _Claims), repo.files.also or repo.git.head() or ""
        # Others' claims arrive by commits. A reader of a few days does not wait for all the rest.
        if self._since or (saved and saved.tip == tip):
            return [(name, mark) for name, mark in saved.claims] if saved else []
        dated = [(at, name, mark) for one in self.tallies.values() for at, name, mark in one.claims]
        with suppress(LumeError):  # Search and doctor name a file that cannot be read.
            facts = read_facts(repo.read(repo.layout.under_root(FACTS_FILE))).all
            dated += [(f.at.timestamp(), f.project, f.repo) for f in facts if f.project and f.repo]
        found = list(dict.fromkeys((name, mark) for _, name, mark in sorted(dated)))
        repo.state.cache(_CLAIMS, _Claims(tip, list(map(list, found))))
        return found

    @cached_property
    def renamed(self) -> dict[Claim, str]:
        return new_names(self.claims)

    def all_unreadable(self) -> dict[str, LumeError]:
        """`unreadable`, once every day has been tried. A day that failed is never cached."""
        return self.unreadable if self.tallies else {}

    def _tally(self, day: date) -> Tally:
        stored = read_day(day, self.documents(day), self._repo.calendar)
        entries = [item for item in stored if not self._is_ignored(item.path)]
        raw = sum(not item.entry.is_generated for item in entries)
        first = {item.claim: item.when.timestamp() for item in reversed(entries)}
        links = ((item.id, item.entry.marker.get("corrects")) for item in entries)
        captured = (item for item in entries if item.is_captured)
        return Tally(
            source_hash(entries),
            raw,
            [(at, name, mark) for (name, mark), at in first.items() if name and mark],
            [(identity, targets) for identity, targets in links if targets],
            list(dict.fromkeys((place_of_entry(item), *item.claim) for item in captured)),
        )

    def _is_ignored(self, path: str) -> bool:
        return self._repo.files.is_ignored(path) or path in self._ignored_in_queue

    @cached_property
    def _ignored_in_queue(self) -> Collection[str]:
        git = self._repo.git
        new = [path for path in self._queued_paths if not git.lookup(f"HEAD:{path}")]
        return ignore_rules(git, new)

    @cached_property
    def _queued_paths(self) -> set[str]:
        return {item.path for item in self._queue}

    @cached_property
    def _queue(self) -> list[Queued]:
        return waiting_entries(self._repo)
