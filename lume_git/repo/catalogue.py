"""The one catalogue of days, entries, corrections, threads and summaries. It is safe to delete.

It notes the commit that it was made from, and the *loose* files: those that may differ from that
commit. Git says what has changed since, and only those days and summaries are read again.

A hurried reader saves nothing, and gets only the last days if the catalogue is far behind.
"""

import os
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, NamedTuple

from lume_git.errors import LumeError
from lume_git.git.path_settings import ask_index_flags
from lume_git.git.trees import ask_diff_trees, ask_dirty_paths
from lume_git.journal.days import DayEntry
from lume_git.journal.summaries import read_summaries
from lume_git.journal.threads import TaskBox
from lume_git.repo.catalogue_rows import (
    DayContents,
    SummaryRef,
    Tally,
    day_rows,
    signature_of,
    summary_refs,
)
from lume_git.repo.catalogue_store import Rows, Store
from lume_git.repo.day_files import MOST_DAYS_IN_A_HURRY, DayFiles
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest

_FILE = "cache/catalogue-2.sqlite"  # The number changes whenever the form of a row does.
_UNSURE = ""  # The signature of a file that must be read again each time.


class _Basis(NamedTuple):
    """What the rows were made from."""

    conditions: str
    head: str | None
    loose: dict[str, str]  # Each path, with its signature.


class Catalogue:
    """A snapshot of the memory, taken when this object is made."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._files = repo, DayFiles(repo)
        self._store = Store(repo.state, _FILE, read_only=repo.is_hurried)
        self.since = date.min  # Nothing is known of earlier days.
        self._contents: dict[date, DayContents] = {}
        self._entries: dict[date, list[DayEntry]] = {}
        self.unreadable_days = self._files.unreadable
        self.unreadable_summaries: dict[str, LumeError] = {}
        self.dirty: set[str] = set()  # The memory's files that git says differ from HEAD.
        git, conditions = repo.git, digest(repr(repo.config), str(repo.calendar.zone))
        # Git takes about as long over its answers as the rows take to load.
        head, loose_files = git.head(), self._ask_loose_files()
        basis, (days, summaries) = self._store.open("day", "summary")
        old = _Basis._make(basis) if basis else None
        is_known = old and (old.head is None or (head and git.resolve(old.head)))
        if not (old and is_known and old.conditions == conditions):
            old, days, summaries = None, {}, {}
        since = ask_diff_trees(git, old.head, head, repo.layout.pathspecs) if old and head else list
        self.days = {date.fromisoformat(day): Tally._make(days[day]) for day in sorted(days)}
        self._summaries = {
            path: list(map(SummaryRef._make, rows)) for path, rows in summaries.items()
        }
        new = _Basis(conditions, head, loose_files())
        self._bring_up_to_date(old, new, {difference.path for difference in since()})

    @property
    def summaries(self) -> list[SummaryRef]:
        return [ref for path in sorted(self._summaries) for ref in self._summaries[path]]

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
        key, known = signature and digest(signature, *more), self._store.row("derived", name)
        if known and known[0] == key:
            return known[1]
        value = work_out(path)
        if key:
            self._store.save({("derived", name): [key, value]})
        return value

    def _contents_of(self, day: date) -> DayContents:
        if day not in self._contents:
            row, files = self._store.row("contents", str(day)), self.days[day].files
            row = row or self._rows_of(day, files, self._files.texts(files))[1]
            self._contents[day] = DayContents._make(row)
        return self._contents[day]

    def _bring_up_to_date(self, old: _Basis | None, new: _Basis, committed: set[str]) -> None:
        """`committed` are the paths in which the commits of `old` and `new` differ."""
        rows: Rows = {}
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
            self.days = {day: tally for day, tally in self.days.items() if day >= self.since}
            day_files = {day: files for day, files in day_files.items() if day >= self.since}
            summary_files = set()
        rows |= self._read(day_files, summary_files)
        new.loose.update(
            dict.fromkeys((*self.unreadable_days, *self.unreadable_summaries), _UNSURE)
        )
        if rows:
            self.days = dict(sorted(self.days.items()))
        if rows or (old and new != old):
            self._store.move_on(new, rows, afresh=old is None)

    def _ask_loose_files(self) -> Callable[[], dict[str, str]]:
        git, files, pathspecs = self._repo.git, self._repo.files, self._repo.layout.pathspecs
        # The queue first: an entry leaves it only after it has reached its file.
        queued = self._files.queued_paths
        dirty, flagged = ask_dirty_paths(git, pathspecs), ask_index_flags(git, pathspecs)
        files.ask_ignored()

        def answer() -> dict[str, str]:
            self.dirty = set(dirty())
            unsure = {*queued, *files.ignored()}
            return {
                path: (path not in unsure and files.signature(path)) or _UNSURE
                for path in {*self.dirty, *flagged(), *files.from_git(), *unsure}
                if self._repo.layout.day_of(path) or self._is_summary(path)
            }

        return answer

    def _files_of_days(self, changed: set[str]) -> dict[date, list[str]]:
        """For each day that has a changed file, all of its current files."""
        days = self._files.by_day(changed)
        known = {path for day in days.keys() & self.days.keys() for path in self.days[day].files}
        present = self._existing(path for paths in days.values() for path in paths)
        return self._files.by_day(known - changed | present | (changed & self._files.queued_paths))

    def _existing(self, paths: Iterable[str]) -> set[str]:
        wanted, listing = set(paths), self._repo.files.listing
        listed = (listing(folder, nested=False) for folder in set(map(os.path.dirname, wanted)))
        return wanted.intersection(path for some in listed for path in some)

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
        for day in self._files.by_day(paths).keys() & self.days.keys():
            del self.days[day]
            rows["day", str(day)] = rows["contents", str(day)] = None
        for path in paths & self._summaries.keys():
            del self._summaries[path]
            rows["summary", path] = None
        return rows

    def _read(self, day_files: dict[date, list[str]], summary_files: set[str]) -> Rows:
        rows: Rows = {}
        for day, files in day_files.items():
            self.days[day], self._contents[day] = self._rows_of(
                day, files, self._files.texts(files)
            )
            rows["day", str(day)], rows["contents", str(day)] = self.days[day], self._contents[day]
        for path in summary_files:
            try:
                summaries = read_summaries(self._repo.layout, path, self._repo.read(path))
            except LumeError as error:
                self.unreadable_summaries[path] = error
                continue
            self._summaries[path] = rows["summary", path] = summary_refs(path, summaries)
        return rows

    def _rows_of(
        self, day: date, files: list[str], texts: dict[str, str]
    ) -> tuple[Tally, DayContents]:
        return day_rows(day, files, texts, self._repo.calendar, self._files.is_ignored)
