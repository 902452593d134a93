"""The recall log: each query and its hits, kept in this clone and capped in size."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from lume_git.journal.instants import timestamp
from lume_git.repo.disk import read_bytes
from lume_git.repo.logs import Log
from lume_git.repo.repository import Repo
from lume_git.text.secrets import masked

RENEWS = 0.5  # A hit of lower relevance does not count as recalled.
_LOG = Log("recall.jsonl", "recall.{}.jsonl", kept=1)
_MAX_QUERY = 500
_MAX_HITS = 20


class LoggedHit(NamedTuple):
    id: str  # An address for `show`.
    relevance: float


class Recall(NamedTuple):
    at: datetime
    query: str
    hits: list[LoggedHit]


def record(repo: Repo, query: str, hits: Iterable[LoggedHit]) -> None:
    fields = {
        "at": timestamp(repo.now()),
        "query": masked(query)[:_MAX_QUERY],
        "hits": [[hit.id, round(hit.relevance, 2)] for hit in hits][:_MAX_HITS],
    }
    _LOG.append(repo, json.dumps(fields, ensure_ascii=False, separators=(",", ":")) + "\n")


def recalls(repo: Repo, since: datetime) -> list[Recall]:
    """The queries from `since` on, oldest first."""
    found = []
    for at, query, hits in _records(repo):
        if at >= since:
            found.append(Recall(at, query, [LoggedHit(*hit) for hit in hits.items()]))
    return found


def last_recalled(repo: Repo) -> dict[str, datetime]:
    """When each item was last a good hit, which is what renews it."""
    return {
        name: at
        for at, _, hits in _records(repo)
        for name, relevance in hits.items()
        if relevance >= RENEWS
    }


def _records(repo: Repo) -> Iterator[tuple[datetime, str, dict[str, float]]]:
    for path in _LOG.paths(repo):
        for line in (read_bytes(path) or b"").splitlines():
            try:
                fields = json.loads(line.decode())
                at, query = datetime.fromisoformat(fields["at"]), str(fields["query"])
                hits = {str(hit): float(relevance) for hit, relevance in fields["hits"]}
            except (ValueError, KeyError, TypeError):
                continue  # Torn by a crash or a full disk.
            if at.tzinfo:
                yield at, query, hits
