"""The earlier entries, facts and notes that say most about the same things as a new entry."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from lume_git.journal.days import DayEntry
from lume_git.recall.search.concepts import Concept, best_of
from lume_git.recall.search.database import FILE, Index, Scope, with_database
from lume_git.recall.search.items import SearchItem, Sources
from lume_git.recall.search.order import best
from lume_git.recall.search.passages import passages, set_aside
from lume_git.recall.search.query import read_query
from lume_git.recall.search.ranking import Ranking, fused
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.text.encoding import readable
from lume_git.text.markdown import slug

_HITS = 6
_MOST_ENTRIES = 150  # The hits of more would find no room in a prompt.
_SHORT = 1200  # In characters. Of a longer text, only the best passage is given.


class RelatedItem(NamedTuple):
    item: SearchItem
    concepts: Sequence[Concept]

    def passage_of(self, text: str) -> str:
        text = set_aside(text)[0].strip()
        return text if len(text) <= _SHORT else best_of(passages(text), self.concepts)


def related(
    repo: Repo, days: Days, entries: Sequence[DayEntry], before: date, notes: Collection[str]
) -> list[list[RelatedItem]]:
    """For each entry, the best first. By keywords alone, and nothing counts as recalled.

    Of the `notes`, which are paths, the best two sections come after the best dated text.
    """
    longest = sorted(entries, key=lambda item: -len(item.entry.quotable))[:_MOST_ENTRIES]
    dated = Scope(until=str(before - timedelta(days=1)), layers=("entries", "facts"))
    undated = Scope(layers=("topics", "notes"))

    def of_one(index: Index, item: DayEntry) -> list[RelatedItem]:
        hidden = index.hidden_from(repo.showing(()))  # A summary would carry it out of its place.
        earlier = _hits(repo, index, item, dated._replace(hidden=hidden))
        sections = _hits(repo, index, item, undated._replace(hidden=hidden)) if notes else []
        wanted = [hit for hit in sections if hit.item.path in notes]
        return [*earlier[:1], *wanted[:2], *earlier[1:]]

    def job(connection: Connection) -> list[list[RelatedItem]]:
        index = Index(connection)
        index.refresh(Sources(repo, days), lambda _: None)
        return [of_one(index, item) for item in longest]

    return with_database(repo, FILE, job)


def _hits(repo: Repo, index: Index, item: DayEntry, scope: Scope) -> list[RelatedItem]:
    texts = (readable(item.entry.title), readable(item.entry.quotable))
    queries = (read_query(text, item.day)._replace(spans=[]) for text in texts)
    rankings = [Ranking(query, {}, index, scope, _HITS) for query in queries]
    rows, scores = fused(rankings, index, scope)
    if item.project:
        ours = (None, slug(item.project))
        scores = {number: one for number, one in scores.items() if rows[number].project in ours}
    hits = best(repo, index, rows, scores, _HITS)
    return [RelatedItem(hit.item, rankings[-1].concepts) for hit in hits]
