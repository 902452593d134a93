"""A day as readers see it: each entry once, in the order in which things happened."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

from lume_git.journal.code_marks import CodeMark
from lume_git.journal.corrections import Pointer, key_of_entry, read_targets
from lume_git.journal.entries import Document, Entry
from lume_git.journal.periods import Calendar
from lume_git.journal.repo_marks import Claim
from lume_git.text.encoding import digest


class DayEntry(NamedTuple):
    id: str
    day: date
    path: str
    entry: Entry
    when: datetime  # An entry with no time counts as written with the one before it.
    renamed: str = ""  # Its project's name, if another repo had the stored one first.
    memory: str = ""  # "team" or "personal", for a reader who gets both.

    @property
    def time(self) -> str | None:
        return self.entry.time.isoformat("minutes") if self.entry.time else None

    @property
    def session(self) -> str | None:
        folders, _, name = self.path.rpartition("/")
        in_shard = folders.endswith(f"shards/{self.day}")
        return self.entry.marker.get("session") or (name[:-3] if in_shard else None)

    @property
    def project(self) -> str | None:
        return self.renamed or self.entry.marker.get("project")

    @property
    def claim(self) -> Claim:
        return self.entry.marker.get("project", ""), self.entry.marker.get("repo", "")

    @property
    def author(self) -> str | None:
        return self.entry.marker.get("author")

    @property
    def is_checkpoint(self) -> bool:
        return self.entry.marker.get("generated") == "compaction"

    @property
    def is_captured(self) -> bool:
        """Whether lume made it from a transcript."""
        return "reconstructed" in self.entry.marker

    @property
    def code(self) -> CodeMark:
        return CodeMark.read(self.entry.marker)

    @property
    def corrects(self) -> list[str]:
        """The ids and the notes' paths of what it replaces."""
        return [target.name for target in read_targets(self.entry.marker.get("corrects", ""))]

    def as_target(self) -> Pointer:
        return Pointer(f"{self.day}/{self.id}", key_of_entry(self.entry))

    def as_json(self) -> dict[str, object]:
        from lume_git.text.secrets import mask_secrets  # Too slow before each tool.

        return {
            "id": self.id,
            "date": str(self.day),
            "time": self.time,
            "title": mask_secrets(self.entry.title),
            "body": mask_secrets(self.entry.body),
            "session": self.session,
            "project": self.project,
            "author": self.author,
            "memory": self.memory or None,
            "generated": self.entry.is_generated,
            "corrects": self.corrects,
            **self.code.as_json(),
            "path": self.path,
            "line": self.entry.line,
        }


def derived_id(day: str, entry: Entry) -> str:
    """The id by which an entry without a marker is known."""
    return digest(day, entry.digest)[:12]


def id_of(day: str, entry: Entry) -> str:
    return entry.marker.get("id") or derived_id(day, entry)


def in_time_order(day: date, files: Mapping[str, Document], calendar: Calendar) -> list[DayEntry]:
    """Every stretch of text in `files`, copies and titles included."""
    found = []
    for path, document in files.items():
        when = calendar.start_of(day)
        for entry in document.entries:
            if not entry.lines:
                continue
            when = entry.at or (calendar.instant(day, entry.time) if entry.time else when)
            found.append(DayEntry(id_of(str(day), entry), day, path, entry, when))
    # Timestamps, since two datetimes of one zone compare by wall clock in the doubled hour.
    return sorted(found, key=lambda item: item.when.timestamp())


def read_day(day: date, files: Mapping[str, Document], calendar: Calendar) -> list[DayEntry]:
    """Each entry once; of two copies where one has grown, the longer."""
    ordered = [item for item in in_time_order(day, files, calendar) if not item.entry.is_title]
    wanted = _distinct(item.entry for item in ordered)
    result: dict[str, DayEntry] = {}
    for item in ordered:
        if item.entry.content in wanted:
            wanted.remove(item.entry.content)
            if item.id in result:  # A reworded copy: both stay, under ids of their own.
                item = item._replace(id=derived_id(str(day), item.entry))
            result[item.id] = item
    return list(result.values())


def _distinct(entries: Iterable[Entry]) -> set[str]:
    """The contents of `entries`, less those that another one only extends."""
    anchors = {entry.content: entry.anchor for entry in entries}
    outgrown = {
        shorter
        for shorter, longer in pairwise(sorted(anchors))
        if longer.startswith(shorter) and anchors[shorter] == anchors[longer]
    }
    return anchors.keys() - outgrown


def source_hash(entries: Iterable[DayEntry]) -> str:
    """Names the set of raw entries, whatever their files and letters. Empty if there are none."""
    digests = sorted(item.entry.digest for item in entries if not item.entry.is_generated)
    return digest(*digests) if digests else ""
