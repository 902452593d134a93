"""What the catalogue notes of a day and of a summary, so that their files need not be parsed."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from itertools import accumulate
from typing import NamedTuple

from lume_git.journal.days import DayEntry, read_day, source_hash
from lume_git.journal.entries import Entry, EntryKind, parse
from lume_git.journal.front_matter import mark_of
from lume_git.journal.periods import Calendar
from lume_git.journal.summaries import Summary, current
from lume_git.journal.threads import boxes_of
from lume_git.repo.catalogue_table import Packing
from lume_git.repo.places import captured_at, place_of_entry
from lume_git.text.encoding import digest


class Tally(NamedTuple):
    """The figures of one day that a reader may want for all days."""

    files: list[str]
    signature: str  # Of their texts.
    hash: str  # Of the day's raw entries; empty if it has none.
    entries: int
    marked: int  # How many of its files a rollup has marked.
    has_boxes: bool
    has_private: bool  # Whether some entry is shown only in the place where it was captured.
    claims: Sequence[tuple[float, str, str]]  # When each repo first wrote, its name and mark.
    corrects: Sequence[Sequence[str]]  # The id and the `corrects` field of each correction.
    captured: Sequence[Sequence[str]]  # The place and the claim of captured entries.


class DayContents(NamedTuple):
    """The details of one day, which are loaded only when that day is read."""

    signature: str
    # Each entry's id, path, first and last character, line, kind, whether it is last, and time.
    entries: Sequence[tuple[str, str, int, int, int, EntryKind, bool, str]]
    boxes: Sequence[tuple[int, str, bool]]  # The entry's number, the task, and whether it is open.

    def entries_in(self, day: date, texts: Mapping[str, str]) -> list[DayEntry]:
        found = []
        for name, path, start, end, line, kind, last, when in self.entries:
            entry = Entry(texts[path][start:end], line, kind, last)
            found.append(DayEntry(name, day, path, entry, datetime.fromisoformat(when)))
        return found


class SummaryRef(NamedTuple):
    """What is known of a summary without opening its file."""

    label: str  # Of its period.
    path: str
    hash: str  # Empty on the user's own.
    by: str
    is_outline: bool
    marked: int  # How many day files it marked.
    inferred: dict[str, str]  # Those fields of its marker. Empty if a later revision stands.


def _columns_of(refs: list[SummaryRef]) -> Sequence[object]:
    inferred = tuple(ref.inferred for ref in refs if ref.inferred)
    return list(map(tuple, refs)), [ref.path for ref in refs], inferred


DAYS: Packing[date, Tally] = Packing(Tally._fields, date.fromisoformat, tuple, Tally._make)
# By the period's label.
SUMMARIES: Packing[str, list[SummaryRef]] = Packing(
    ("refs", "paths", "inferred"), str, _columns_of, lambda row: [*map(SummaryRef._make, row[0])]
)


def signature_of(texts: Mapping[str, str]) -> str:
    return digest(*texts, *texts.values())


def day_rows(
    day: date,
    files: list[str],
    texts: Mapping[str, str],
    calendar: Calendar,
    is_ignored: Callable[[str], bool],
) -> tuple[Tally, DayContents]:
    """`texts` holds the text of each of `files` that could be read."""
    documents = {path: parse(text) for path, text in texts.items()}
    starts: dict[Entry, int] = {}
    for file in documents.values():
        lengths = (len(entry.text) for entry in file.entries)
        first = len(file.bom + file.front + file.checkpoint)
        starts.update(zip(file.entries, accumulate(lengths, initial=first), strict=False))
    stored = read_day(day, documents, calendar)
    contents = DayContents(
        signature_of(texts),
        [_entry_row(item, starts[item.entry]) for item in stored],
        [(number, *box) for number, item in enumerate(stored) for box in boxes_of(item.entry)],
    )
    entries = [item for item in stored if not is_ignored(item.path)]
    claims = {item.claim: item.when.timestamp() for item in reversed(entries)}
    links = ((item.id, item.entry.marker.get("corrects")) for item in entries)
    captured = (item for item in entries if item.is_captured)
    tally = Tally(
        files,
        contents.signature,
        source_hash(entries),
        sum(not item.entry.is_generated for item in entries),
        sum(bool(mark_of(text)) for text in texts.values()),
        bool(contents.boxes),
        any(map(captured_at, stored)),
        [(at, name, mark) for (name, mark), at in claims.items() if name and mark],
        [(identity, targets) for identity, targets in links if targets],
        list(dict.fromkeys((place_of_entry(item), *item.claim) for item in captured)),
    )
    return tally, contents


def summary_refs(path: str, summaries: Sequence[Summary]) -> list[SummaryRef]:
    refs = []
    lumes = [one for one in summaries if not one.is_users_own]
    for one in summaries:
        revisions = (other for other in lumes if other.period == one.period)
        inferred = one.inferred if one.inferred and one is current(revisions, "") else {}
        marked = one.marker.get("marked", "")
        count = int(marked) if marked.isdecimal() and len(marked) < 9 else 0
        covers = one.marker.get("hash", "")
        refs.append(
            SummaryRef(one.period.label, path, covers, one.by, one.is_outline, count, inferred)
        )
    return refs


def _entry_row(item: DayEntry, start: int) -> tuple[str, str, int, int, int, EntryKind, bool, str]:
    entry = item.entry
    end, when = start + len(entry.text), item.when.isoformat()
    return item.id, item.path, start, end, entry.line, entry.kind, entry.last, when
