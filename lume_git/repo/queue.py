"""Entries and facts that lume has acknowledged, and that the memory's branch does not hold yet.

All checkouts of a clone share them, and readers see them as part of their files.
"""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from lume_git.journal.entries import Entry
from lume_git.journal.layouts import HAND_SESSION, LOGS
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest

QUEUE = "queue"
SIDE_COPIES = "side"  # Copies of a side branch's entries, until it is merged or deleted.


class Queued(NamedTuple):
    name: str  # Of its file in the local state.
    path: str  # Where it belongs in the memory.
    entry: Entry
    anchor: str = ""  # A hash by which a side copy's original is recognised.
    branch: str = ""  # A hash that stands for the branch which a side copy comes from.


class _Record(NamedTuple):
    path: str
    text: str
    order: float
    arrival: int = 0  # By the real clock, which orders those of one instant under `LUME_NOW`.
    anchor: str = ""
    hash: str = ""  # Of the text as it was queued. `redact` may have changed it since.
    branch: str = ""


def enqueue(repo: Repo, path: str, entry: Entry) -> Queued:
    item = Queued(f"{QUEUE}/{digest(path, entry.content)}.json", path, entry)
    _save(repo, item)
    return item


def keep_side_copies(repo: Repo, copies: Iterable[Queued]) -> None:
    """One that replaces an earlier copy takes its place, and other branches' copies of that go.

    A redacted copy stays as it is.
    """
    records = _records(repo, SIDE_COPIES)
    redacted = {name: one.hash for name, one in records.items() if one.hash != digest(one.text)}
    for copy in copies:
        if copy.name in redacted or digest(copy.entry.text) in redacted.values():
            continue
        earlier = records.get(copy.name)
        _save(repo, copy, earlier)
        for name, other in records.items():
            is_twin = earlier and other.text.rstrip() == earlier.text.rstrip()
            if is_twin and other.path == copy.path and other.branch != copy.branch:
                repo.state.remove(name)


def queued(repo: Repo, folder: str = QUEUE) -> list[Queued]:
    """Oldest first."""
    records = _records(repo, folder)
    order = sorted(records, key=lambda name: (records[name].order, records[name].arrival))
    return [_item(repo, name, records[name]) for name in order]


def waiting_entries(repo: Repo) -> list[Queued]:
    """The queued entries and side copies, which readers see as part of their files."""
    return [*queued(repo), *queued(repo, SIDE_COPIES)]


def damaged_in_queue(repo: Repo) -> list[str]:
    """The names of the queue's files that hold no entry that can be read."""
    names = (f"{folder}/{n}" for folder in (QUEUE, SIDE_COPIES) for n in repo.state.names(folder))
    return [name for name in names if not repo.state.read(name, _Record) and repo.state.has(name)]


def dequeue(repo: Repo, item: Queued) -> None:
    repo.state.remove(item.name)


def _save(repo: Repo, item: Queued, earlier: _Record | None = None) -> None:
    entry = item.entry
    when = (earlier.order, earlier.arrival) if earlier else (repo.now().timestamp(), time.time_ns())
    marks = digest(entry.anchor), digest(entry.text), item.branch
    repo.state.save(item.name, _Record(item.path, entry.text, *when, *marks), durable=True)


def _records(repo: Repo, folder: str) -> dict[str, _Record]:
    names = (f"{folder}/{name}" for name in repo.state.names(folder))
    records = {name: repo.state.read(name, _Record) for name in names}
    return {name: record for name, record in records.items() if record}


def _item(repo: Repo, name: str, record: _Record) -> Queued:
    """The record as an entry, under today's root: that may have moved since it was queued."""
    path, layout = record.path, repo.layout
    if os.path.basename(path) in LOGS:
        entry = Entry(record.text, kind="record", last=False)
        return Queued(name, layout.under_root(os.path.basename(path)), entry)
    entry = Entry(record.text, kind="entry" if record.text.startswith("## ") else "preamble")
    if layout.place(path) is None:
        day = repo.calendar.day_of(entry.at or repo.now())
        path = layout.shard(day, entry.marker.get("session") or HAND_SESSION)
    return Queued(name, path, entry, record.anchor, record.branch)
