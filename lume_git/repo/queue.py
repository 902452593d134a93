"""Entries that `write` has acknowledged and git does not hold yet."""

from typing import NamedTuple

from lume_git.journal.entries import Entry
from lume_git.repo.opened import Repo


class Queued(NamedTuple):
    name: str
    path: str  # Its shard.
    entry: Entry


def enqueue(repo: Repo, path: str, entry: Entry) -> Queued:
    name = f"{entry.marker['id']}.json"
    order = repo.now().timestamp()
    repo.state.save(
        f"queue/{name}", {"path": path, "text": entry.text, "order": order}, durable=True
    )
    return Queued(name, path, entry)


def queued(repo: Repo) -> list[Queued]:
    """Oldest first."""
    records = [(repo.state.load(f"queue/{name}"), name) for name in repo.state.names("queue")]
    present = sorted((r["order"], name, r["path"], r["text"]) for r, name in records if r)
    return [_placed(repo, Queued(name, path, Entry(text))) for _, name, path, text in present]


def _placed(repo: Repo, item: Queued) -> Queued:
    """The root may have moved since it was queued."""
    if repo.layout.place(item.path):
        return item
    day = repo.calendar.day_of(item.entry.at or repo.now())
    return item._replace(path=repo.layout.shard(day, item.entry.marker["session"]))


def dequeue(repo: Repo, item: Queued) -> None:
    repo.state.remove("queue", item.name)
