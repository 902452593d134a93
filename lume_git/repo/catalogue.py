"""The one catalogue of days, entries, corrections, threads and summaries. It is safe to delete.

It notes the commit that it was made from, and the *loose* files: those that may differ from that
commit. Git says what has changed since, and only those days and summaries are read again.

A hurried reader saves nothing, and gets only the last days if the catalogue is far behind.
"""

import os
from collections.abc import Callable, Iterable
from datetime import date
from hashlib import sha256
from typing import Any, NamedTuple

from lume_git.errors import LumeError
from lume_git.git.trees import ask_diff_trees
from lume_git.journal.days import DayEntry
from lume_git.journal.summaries import read_summaries
from lume_git.journal.threads import TaskBox
from lume_git.repo.catalogue_rows import (
    DAYS,
    SUMMARIES,
    DayContents,
    Tally,
    day_rows,
    signature_of,
    summary_refs,
)
from lume_git.repo.catalogue_store import Rows, Store
from lume_git.repo.catalogue_table import Page, Table
from lume_git.repo.day_files import MOST_DAYS_IN_A_HURRY
from lume_git.repo.loose_files import UNSURE, LooseFiles
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest, encode

_FILE = "cache/catalogue-3.sqlite"  # The number changes whenever the form of a row does.


class _Basis(NamedTuple):
    """What the rows were made from."""

    conditions: str
    head: str | None
    loose: dict[str, str]  # Each path, with its signature.


class Catalogue:
    """A snapshot of the memory, taken when this object is made. Call `ready` before you read it."""

    def __init__(self, repo: Repo, loose: LooseFiles) -> None:
        self._repo, self._loose, self._files = repo, loose, loose.day_files
        self._store = Store(repo.state, _FILE, read_only=repo.is_hurried)
        self.since = date.min  # Nothing is known of earlier days.
        self._contents: dict[date, DayContents] = {}
        self._entries: dict[date, list[DayEntry]] = {}
        self.unreadable_days = self._files.unreadable
        self.unreadable_summaries: dict[str, LumeError] = {}
        self._conditions = f"{repo.config!r} {repo.calendar.zone}"
        git, head = repo.git, repo.git.head()
        basis, (days, summaries) = self._store.open("days", "summaries")
        old = _Basis._make(basis) if basis else None
        is_known = old and (old.head is None or (head and git.resolve(old.head)))
        if not (old and is_known and old.conditions == self._conditions):
            old, days, summaries = None, {}, {}
        self.days, self.summaries = Table(DAYS, days), Table(SUMMARIES, summaries)
        self.dirty: set[str] = set()  # The memory's files that git says differ from HEAD.
        self._old, self._head, pathspecs = old, head, repo.layout.pathspecs
        self._committed = ask_diff_trees(git, old.head, head, pathspecs) if old and head else list

    def ready(self) -> "Catalogue":
        """Wait for git's answers, and read again what has changed. Call it once."""
        self.dirty, loose = self._loose.answer(self._is_catalogued)
        committed = {difference.path for difference in self._committed()}
        self._bring_up_to_date(self._old, _Basis(self._conditions, self._head, loose), committed)
        return self

    def entries(self, day: date) -> list[DayEntry]:
        """Sliced out of the files by stored offsets. A file is parsed only if it has changed."""
        if day in self.days and day not in self._entries:
            texts, contents = self._files.texts(self.days[day].files), self._contents_of(day)
            if contents.signature != signature_of(texts):
                contents = self._contents[day] = self._rows_of(day, self.days[day].files, texts)[1]
            self._entries[day] = contents.entries_in(day, texts)
        return self._entries.get(day, [])

    def boxes(self, day: date) -> list[tuple[DayEntry, TaskBox]]:
        if not self.days[day].has_boxes:
            return []
        entries, boxes = self.entries(day), self._contents_of(day).boxes
        return [(entries[number], TaskBox(text, is_open)) for number, text, is_open in boxes]

    def derived(self, name: str, path: str, work_out: Callable[[str], Any], *more: str) -> Any:
        """The result of `work_out(path)`, cached until the file or `more` changes."""
        signature = self._repo.files.signature(path)
        if signature is None:
            return work_out(path)
        return self._cached(name, digest(signature, *more), lambda: work_out(path))

    def of_years_before(self, year: int, name: str, work_out: Callable[[], Any], *more: str) -> Any:
        """The result of `work_out()`, cached until the rows of those years or `more` change."""
        key = sha256(encode(digest(self._conditions, str(year), *more)))
        for (_, its_year), page in sorted(self._pages().items()):
            if int(its_year) < year:
                key.update(b"".join(page.values()))
        return self._cached(name, key.hexdigest(), work_out)

    def _cached(self, name: str, key: str, work_out: Callable[[], Any]) -> Any:
        known = self._store.row("derived", name)
        if known and known[0] == key:
            return known[1]
        value = work_out()
        self._store.save({("derived", name): [key, value]})
        return value

    def _pages(self) -> dict[tuple[str, str], Page]:
        """By table and year."""
        days = {("days", year): page for year, page in self.days.pages().items()}
        return days | {("summaries", year): page for year, page in self.summaries.pages().items()}

    def _contents_of(self, day: date) -> DayContents:
        if day not in self._contents:
            row, files = self._store.row("contents", str(day)), self.days[day].files
            row = row or self._rows_of(day, files, self._files.texts(files))[1]
            self._contents[day] = DayContents._make(row)
        return self._contents[day]

    def _bring_up_to_date(self, old: _Basis | None, new: _Basis, committed: set[str]) -> None:
        """`committed` are the paths in which the commits of `old` and `new` differ."""
        rows: Rows = {}
        pages = self._pages()
        if old:
            paths = {*old.loose, *new.loose}
            same = {p for p in paths if new.loose.get(p) and new.loose[p] == old.loose.get(p)}
            changed = paths - same | committed
            day_files = self._files_of_days(changed)
            summary_files = self._existing(filter(self._is_summary, changed))
            rows |= self._forget(changed)
        else:
            day_files, summary_files = self._files.files, self._all_summary_files()
        if self._repo.is_hurried and len(day_files) > MOST_DAYS_IN_A_HURRY:
            # Known days go too, since an unread day may correct them.
            self.since = sorted(day_files)[-MOST_DAYS_IN_A_HURRY]
            for day in [day for day in self.days if day < self.since]:
                del self.days[day]
            day_files = {day: files for day, files in day_files.items() if day >= self.since}
            summary_files = set()
        rows |= self._read(day_files, summary_files)
        new.loose.update(dict.fromkeys((*self.unreadable_days, *self.unreadable_summaries), UNSURE))
        rows |= {key: page for key, page in self._pages().items() if page != pages.get(key)}
        if rows or (old and new != old):
            self._store.move_on(tuple(new), rows, afresh=old is None)

    def _files_of_days(self, changed: set[str]) -> dict[date, list[str]]:
        """For each day that has a changed file, all of its current files."""
        days = self._files.by_day(changed)
        known = {path for day in days if day in self.days for path in self.days[day].files}
        present = self._existing(path for paths in days.values() for path in paths)
        return self._files.by_day(known - changed | present | (changed & self._files.queued_paths))

    def _existing(self, paths: Iterable[str]) -> set[str]:
        wanted, listing = set(paths), self._repo.files.listing
        listed = (listing(folder, nested=False) for folder in set(map(os.path.dirname, wanted)))
        return wanted.intersection(path for some in listed for path in some)

    def _is_catalogued(self, path: str) -> bool:
        return bool(self._repo.layout.day_of(path)) or self._is_summary(path)

    def _summary_folders(self) -> set[str]:
        layout = self._repo.layout
        return {layout.under_root(rung.folder) for rung in layout.shape.rungs.values()}

    def _is_summary(self, path: str) -> bool:
        return path.endswith(".md") and os.path.dirname(path) in self._summary_folders()

    def _all_summary_files(self) -> set[str]:
        listed = (self._repo.files.listing(one, nested=False) for one in self._summary_folders())
        return {path for paths in listed for path in paths if path.endswith(".md")}

    def _forget(self, paths: set[str]) -> Rows:
        rows: Rows = {}
        for day in self._files.by_day(paths):
            if self.days.pop(day, None):
                rows["contents", str(day)] = None
        if any(map(self._is_summary, paths)):
            for label, its_paths in self.summaries.column("paths").items():
                if not paths.isdisjoint(its_paths):
                    others = [ref for ref in self.summaries.pop(label) if ref.path not in paths]
                    if others:
                        self.summaries[label] = others
        return rows

    def _read(self, day_files: dict[date, list[str]], summary_files: set[str]) -> Rows:
        rows: Rows = {}
        for day, files in day_files.items():
            self.days[day], self._contents[day] = self._rows_of(
                day, files, self._files.texts(files)
            )
            rows["contents", str(day)] = tuple(self._contents[day])
        for path in summary_files:
            try:
                summaries = read_summaries(self._repo.layout, path, self._repo.read(path))
            except LumeError as error:
                self.unreadable_summaries[path] = error
                continue
            for ref in summary_refs(path, summaries):
                refs = [*self.summaries.get(ref.label, ()), ref]
                self.summaries[ref.label] = sorted(refs, key=lambda one: one.path)
        return rows

    def _rows_of(
        self, day: date, files: list[str], texts: dict[str, str]
    ) -> tuple[Tally, DayContents]:
        return day_rows(day, files, texts, self._repo.calendar, self._files.is_ignored)
