"""The SQLite FTS5 index. It is only a cache: whatever is wrong with it, it is made again."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from datetime import date
from functools import cached_property, partial
from itertools import chain, islice, takewhile
from operator import eq
from typing import NamedTuple, TypeVar

from lume_git.recall.search.items import SearchItem, Sources
from lume_git.recall.search.layers import Layer
from lume_git.recall.search.records import Record, items_of, record_of, records_of
from lume_git.repo.corrections import Link
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode, digest, encode

FILE = "search-6.db"
# A source with no items, whose signature stands for all but the busy ones. `update` forgets it.
_OTHERS = ""
_OF_A_PATTERN = 8  # Candidates that differ only in their figures.
_PATIENCE = 600.0  # Another process may be indexing ten years for the first time.
_PER_COMMIT, _BATCH = 10_000, 100
MANY = 400  # Fewer sources are read before another process would have started.
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE sources (
        name BLOB PRIMARY KEY, signature BLOB, first INTEGER, items INTEGER, length INTEGER
    ) WITHOUT ROWID;
    -- Narrow, so that filters read few pages. A source's items have consecutive numbers.
    CREATE TABLE places (
        number INTEGER PRIMARY KEY, source, layer, first_day, last_day, project, minute, id,
        content, is_copy, wording, pattern, corrects, said_in
    );
    CREATE INDEX links ON places (first_day) WHERE corrects IS NOT NULL;
    CREATE INDEX captured ON places (said_in) WHERE said_in IS NOT NULL;
    CREATE INDEX repeats ON places (pattern);
    CREATE TABLE items (number INTEGER PRIMARY KEY, {", ".join(SearchItem._fields)});
    CREATE VIRTUAL TABLE terms USING fts5(title, body, aside, tokenize = ascii);
    -- Fewer and larger pieces, which a first indexing then need not merge.
    INSERT INTO terms(terms, rank) VALUES ('hashsize', 8000000), ('automerge', 8);
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row);
    PRAGMA user_version = 1;
    COMMIT;
"""
_AMONG = "(SELECT value FROM json_each(?))"

Result = TypeVar("Result")
# From sources' names to the records of each, and whether it was read without a fault.
Reader = Callable[[Sequence[str]], Iterable[tuple[Iterable[Record], bool]]]


class Scope(NamedTuple):
    since: str | None = None
    until: str | None = None
    projects: tuple[str, ...] = ()  # The names of one project.
    layers: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()  # The places whose captured text is left out.

    def within(self, first: str, last: str) -> "Scope":
        return self._replace(
            since=max(first, self.since or first), until=min(last, self.until or last)
        )

    @property
    def condition(self) -> tuple[str, list[str]]:
        tests = {
            "last_day >= ?": self.since,
            "first_day <= ?": self.until,
            f"project IN {_AMONG}": json.dumps(self.projects) if self.projects else None,
            f"layer IN {_AMONG}": json.dumps(self.layers) if self.layers else None,
            f"id IN {_AMONG}": json.dumps(self.ids) if self.ids else None,
            f"ifnull(said_in, '') NOT IN {_AMONG}": json.dumps(self.hidden)
            if self.hidden
            else None,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(given) or "1", list(given.values())


class _Source(NamedTuple):
    signature: bytes | None
    first: int
    items: int
    length: int


class IndexRow(NamedTuple):
    """An item as ranking sees it."""

    number: int
    source: int
    id: str
    layer: Layer
    day: str | None
    minute: int | None  # Of the day, from 1.
    project: str | None  # As a slug.
    is_copy: bool
    wording: int  # Shared by equal texts.
    pattern: int  # Shared by texts that differ only in their figures.
    title: str  # As terms, like `body` and `aside`.
    body: str  # A line for each passage.
    aside: str  # What is struck out or in another tool's marked block, and the project's name.
    in_scope: bool

    @property
    def written(self) -> tuple[str, bool, str, int]:
        """Sorts earlier before later. Notes have no date, and come first, by their addresses."""
        return self.day or "", self.layer == "entries", "" if self.day else self.id, self.number

    def may_share_project(self, other: "IndexRow") -> bool:
        return not (self.project and other.project) or self.project == other.project


def with_database(repo: Repo, name: str, job: Callable[[sqlite3.Connection], Result]) -> Result:
    """Run `job` on a database of the cache, one process at a time.

    A damaged file is thrown away. Where none can be written, memory stands in for it.
    """
    path = repo.state.path("cache", name)
    try:
        with lock(repo, name.partition("-")[0], _PATIENCE):
            for _ in range(2):
                repo.state.make_folder(os.path.dirname(path))
                try:
                    with closing(sqlite3.connect(path)) as connection:
                        repo.state.share(path)
                        return job(connection)
                except (sqlite3.DatabaseError, UnicodeDecodeError):
                    repo.state.remove("cache", f"{name}-journal")
                    repo.state.remove("cache", name)
    except OSError:
        pass
    with closing(sqlite3.connect(":memory:")) as connection:
        return job(connection)


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        connection.execute("PRAGMA synchronous = NORMAL")
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            connection.executescript(_SCHEMA)

    def refresh(self, sources: Sources, progress: Callable[[str], None]) -> None:
        """Usually only the busy sources have changed, so all the others are compared as one."""
        others = sources.signatures()
        busy = {name: others.pop(name, None) for name in sources.busy}
        together = encode(digest(*busy, *others, *map(str, others.values())))
        if self._source(encode(_OTHERS)).signature == together:
            for name, signature in busy.items():
                self._update_busy(sources, name, encode(signature) if signature else None)
        else:
            self.update(others | busy, partial(_read, sources), progress)
            if all(others.values()) and not sources.unreadable:
                self._add(encode(_OTHERS), together, ())
        self._db.commit()

    def _update_busy(self, sources: Sources, name: str, signature: bytes | None) -> None:
        """A source that was indexed last keeps the items with which it still begins."""
        known = self._source(encode(name))
        if signature and signature == known.signature:
            return
        items, is_whole = items_of(sources, name)
        sql = "SELECT * FROM items WHERE number >= ? LIMIT ?"
        old = [row[1:] for row in self._db.execute(sql, (known.first, known.items + 1))]
        is_last = len(old) == known.items
        kept = len(list(takewhile(bool, map(eq, old, items)))) if is_last else 0
        self._remove(encode(name), kept)
        if items or signature:
            self._add(encode(name), signature if is_whole else None, map(record_of, items[kept:]))

    def update(
        self, signatures: Mapping[str, str | None], read: Reader, progress: Callable[[str], None]
    ) -> None:
        """Read again the sources that have changed, and forget the ones that are gone."""
        known = dict(self._db.execute("SELECT name, signature FROM sources"))
        keys = {encode(source): one and encode(one) for source, one in signatures.items()}
        changed = {name: key for name, key in keys.items() if not key or known.get(name) != key}
        for name in known.keys() - (keys.keys() - changed.keys()):
            self._remove(name)
        unsaved = 0
        for name, (found, is_whole) in zip(changed, read(list(map(decode, changed))), strict=True):
            # A source with a fault stays unsigned, so each search names it.
            if found or changed[name]:
                unsaved += self._add(name, changed[name] if is_whole else None, found)
            if unsaved >= _PER_COMMIT:
                progress(f"Indexing {decode(name)}")
                self._db.commit()
                unsaved = 0
        self._db.commit()

    def hidden_from(self, reader: Repo) -> tuple[str, ...]:
        """The places that it holds captured text of, and that the reader is not shown."""
        hidden, place = [], ""
        sql = "SELECT min(said_in) FROM places WHERE said_in > ?"
        while place := self._db.execute(sql, (place,)).fetchone()[0]:
            hidden += [] if reader.shows(place) else [place]
        return tuple(hidden)

    @cached_property
    def size(self) -> tuple[int, float]:
        """The number of items, and their mean length in terms."""
        count, length = self._db.execute(
            "SELECT total(items), total(length) FROM sources"
        ).fetchone()
        return int(count), max(1.0, length / max(1, count))

    def frequencies(self, first: str, last: str, limit: int) -> dict[str, int]:
        """The terms from `first` to `last`, and in how many items each is."""
        sql = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ? LIMIT ?"
        return dict(self._db.execute(sql, (first, last, limit)))

    def frequency(self, phrase: str) -> int:
        """In how many items a term is, or several in a row."""
        if " " not in phrase:
            return self.frequencies(phrase, phrase, 1).get(phrase, 0)
        sql = "SELECT count(*) FROM terms WHERE terms MATCH ?"
        return int(self._db.execute(sql, (_any_of([phrase]),)).fetchone()[0])

    def matching(self, groups: Sequence[Iterable[str]], scope: Scope, limit: int) -> list[int]:
        """The best items that hold a term of each group; of equals, the ones indexed last.

        What a timer wrote a thousand times takes only a few places, and those that nothing else
        wants.
        """
        varied, routine = self._ranked(groups, scope, limit)
        return [*varied, *routine][:limit]

    def matching_any(self, groups: Sequence[Iterable[str]], scope: Scope, limit: int) -> list[int]:
        """Where enough items hold every group, the thousands that hold one need no ranking."""
        if len(groups) > 1 and len(whole := self._ranked(groups, scope, limit)[0]) >= limit:
            return whole[:limit]
        return self.matching([chain.from_iterable(groups)], scope, limit)

    def newest(self, groups: Sequence[Iterable[str]], scope: Scope, limit: int) -> list[int]:
        """The items indexed last that hold a term of each group. That takes no ranking."""
        condition, values = scope.condition
        join = "CROSS JOIN places ON number = terms.rowid" if values else ""
        sql = (
            f"SELECT terms.rowid FROM terms {join} WHERE terms MATCH ? AND {condition} "
            "ORDER BY terms.rowid DESC LIMIT ?"
        )
        expression = " AND ".join(f"({_any_of(group)})" for group in groups)
        return [number for (number,) in self._db.execute(sql, (expression, *values, max(0, limit)))]

    def _ranked(
        self, groups: Sequence[Iterable[str]], scope: Scope, limit: int
    ) -> tuple[list[int], list[int]]:
        """By plain BM25: the first few items of each pattern, and the rest."""
        choices = list(map(_any_of, groups))
        if not all(choices):
            return [], []
        expression = " AND ".join(f"({choice})" for choice in choices)
        condition, values = scope.condition
        join = "CROSS JOIN places ON number = terms.rowid" if values else ""
        sql = (
            f"SELECT found, pattern FROM (SELECT terms.rowid AS found, bm25(terms, 2, 1, 0.3) AS "
            f"cost FROM terms {join} WHERE terms MATCH ? AND {condition} ORDER BY cost, found DESC "
            "LIMIT ?) CROSS JOIN places ON number = found ORDER BY cost, found DESC"
        )
        for depth in (4 * limit, -1):
            ranked = self._db.execute(sql, (expression, *values, depth)).fetchall()
            taken: Counter[int] = Counter()
            found: list[int] = []
            routine: list[int] = []
            for number, pattern in ranked:
                taken[pattern] += 1
                (found if taken[pattern] <= _OF_A_PATTERN else routine).append(number)
            if len(found) >= limit or len(ranked) < depth:
                break
        return found, routine

    def contents(self, scope: Scope, limit: int = -1) -> dict[int, str]:
        """Each item in `scope` and the hash of its words; the last indexed come first."""
        condition, values = scope.condition
        sql = f"SELECT number, content FROM places WHERE {condition} ORDER BY number DESC LIMIT ?"
        return dict(self._db.execute(sql, (*values, limit)))

    def repeats(self, row: IndexRow, scope: Scope) -> int:
        """How many items in `scope` have this one's text, itself included."""
        condition, values = scope.condition
        sql = f"SELECT count(*) FROM places WHERE pattern = ? AND wording = ? AND {condition}"
        return int(self._db.execute(sql, (row.pattern, row.wording, *values)).fetchone()[0])

    def named(self, ids: Sequence[str], scope: Scope) -> list[int]:
        """The items that have one of these ids."""
        return list(self.contents(scope._replace(ids=tuple(ids)))) if ids else []

    def links(self) -> list[Link]:
        sql = "SELECT first_day, id, corrects FROM places WHERE corrects IS NOT NULL"
        return [Link(date.fromisoformat(day), *rest) for day, *rest in self._db.execute(sql)]

    def rows(self, numbers: Iterable[int], scope: Scope) -> dict[int, IndexRow]:
        condition, values = scope.condition
        sql = (
            "SELECT number, source, id, layer, first_day, minute, project, is_copy, wording, "
            f"pattern, title, body, aside, {condition} "
            f"FROM places CROSS JOIN terms ON terms.rowid = number WHERE number IN {_AMONG}"
        )
        found = self._db.execute(sql, (*values, json.dumps(list(numbers))))
        return {row[0]: IndexRow(*row) for row in found}

    def items(self, numbers: Iterable[int]) -> dict[int, SearchItem]:
        wanted = set(numbers)
        sql = f"SELECT * FROM items WHERE number IN {_AMONG}"
        rows = self._db.execute(sql, (json.dumps(list(wanted)),))
        found = {number: SearchItem(*fields) for number, *fields in rows}
        if len(found) != len(wanted):
            raise sqlite3.DatabaseError("items are missing")
        return found

    def days_of(self, identity: str) -> list[str]:
        """Where an entry was when the index was last brought up to date."""
        sql = "SELECT first_day FROM places WHERE id = ? AND layer = 'entries'"
        return [day for (day,) in self._db.execute(sql, (identity,))]

    def check(self) -> None:
        """Raises if the terms and their index disagree, which a search might not notice."""
        self._db.execute("INSERT INTO terms(terms) VALUES ('integrity-check')")
        if self._db.execute("SELECT count(*) FROM terms").fetchone()[0] != self.size[0]:
            raise sqlite3.DatabaseError("terms are missing")

    def _source(self, name: bytes) -> _Source:
        """One that is not indexed is empty, and starts after the last item."""
        sql = "SELECT signature, first, items, length FROM sources WHERE name = ?"
        if found := self._db.execute(sql, (name,)).fetchone():
            return _Source(*found)
        last = self._db.execute("SELECT max(number) FROM places").fetchone()[0] or 0
        return _Source(None, last + 1, 0, 0)

    def _add(self, name: bytes, signature: object, found: Iterable[Record]) -> int:
        """Says how many items it has now. A source may be too large to hold at once."""
        _, first, count, length = self._source(name)
        numbered = enumerate(found, first + count)
        while batch := list(islice(numbered, _BATCH)):
            terms = [(number, *terms) for number, (terms, _, _) in batch]
            self._insert("terms(rowid, title, body, aside)", terms)
            self._insert("places", [(number, first, *place) for number, (_, place, _) in batch])
            self._insert("items", [(number, *item) for number, (_, _, item) in batch])
            count += len(batch)
            length += sum(body.count(" ") for _, _, body, _ in terms)
        row = (name, signature, first, count, length)
        self._db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", row)
        return count

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self._db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def _remove(self, name: bytes, kept: int = 0) -> None:
        """Forget a source, or all but its first items."""
        run, source = self._db.execute, self._source(name)
        span = (source.first + kept, source.first + source.items)
        if kept:
            gone = run("SELECT body FROM terms WHERE rowid >= ? AND rowid < ?", span)
            length = source.length - sum(body.count(" ") for (body,) in gone)
            run("UPDATE sources SET items = ?, length = ? WHERE name = ?", (kept, length, name))
        else:
            run("DELETE FROM sources WHERE name = ?", (name,))
        for table in ("places", "items", "terms"):
            run(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", span)


def _read(sources: Sources, names: Sequence[str]) -> Iterable[tuple[list[Record], bool]]:
    if len(names) < MANY:
        return (records_of(sources, name) for name in names)
    from lume_git.recall.search.workers import shared_out  # Too slow for a warm search.

    return shared_out(sources, names)


def _any_of(phrases: Iterable[str]) -> str:
    return " OR ".join('"{}"'.format(phrase.replace('"', '""')) for phrase in phrases)
