"""The catalogue's file: rows in SQLite. If busy or unusable, it counts as empty."""

import marshal
import os
import sqlite3
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lume_git.git.objects import close_with_batches
from lume_git.repo.state import State

Rows = dict[tuple[str, str], Any]  # Of built-in types, by kind and name. None removes a row.
_BASIS = ("basis", "")
_PATIENCE = 2.0
_BEGIN_WRITING = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS rows (kind, name, row, checksum, PRIMARY KEY (kind, name));
    BEGIN IMMEDIATE;
"""
Result = TypeVar("Result")


class Store:
    def __init__(self, state: State, name: str, *, read_only: bool = False) -> None:
        self._state, self._name, self._read_only = state, name, read_only
        self._basis: Any = None  # As this process last saw it.
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    __del__ = close

    def open(self, *kinds: str) -> tuple[Any, list[dict[str, Any]]]:
        """The basis, and the rows of each kind by name, all as of one moment."""

        def read(db: sqlite3.Connection) -> tuple[Any, list[dict[str, Any]]]:
            db.execute("BEGIN")
            return _one(db, *_BASIS), [_all(db, kind) for kind in kinds]

        self._basis, found = self._run(read) or (None, [{} for _ in kinds])
        return self._basis, found

    def row(self, kind: str, name: str) -> Any:
        return self._run(lambda db: _one(db, kind, name))

    def save(self, rows: Rows) -> None:
        self._run(lambda db: _write(db, rows), writes=True)

    def move_on(self, basis: object, rows: Rows, *, afresh: bool) -> None:
        """Save a new basis with its rows, unless another process has saved one since `open`."""

        def write(db: sqlite3.Connection) -> None:
            if afresh:
                db.execute("DELETE FROM rows")
            if afresh or _one(db, *_BASIS) == self._basis:
                _write(db, {**rows, _BASIS: basis})

        self._run(write, writes=True)

    def _run(
        self, job: Callable[[sqlite3.Connection], Result], *, writes: bool = False
    ) -> Result | None:
        """Only a job that `writes` creates the file."""
        path = self._state.path(self._name)
        if (writes and self._read_only) or not (writes or os.path.exists(path)):
            return None
        try:
            if writes:
                self._state.make_folder(os.path.dirname(path))
            if self._db is None:
                # Any thread may be the one that drops the store, and so closes this.
                self._db = sqlite3.connect(path, _PATIENCE, check_same_thread=False)
                close_with_batches(self)
            with self._db as db:
                if writes:
                    self._state.share(path)
                    db.executescript(_BEGIN_WRITING)
                return job(db)
        except (OSError, sqlite3.OperationalError):  # It is busy, or cannot be written.
            return None
        except (sqlite3.DatabaseError, ValueError, TypeError):  # It is damaged.
            self.close()
            with suppress(OSError):
                self._state.remove(self._name)
            return None


def pack(value: Any) -> bytes:
    """`marshal` loads in half of JSON's time. Every supported Python reads this version of it."""
    return marshal.dumps(value, 4)


def _unpack(row: bytes, checksum: int) -> Any:
    if crc32(row) != checksum:
        raise sqlite3.DatabaseError("a row is damaged")
    return marshal.loads(row)


def _one(db: sqlite3.Connection, kind: str, name: str) -> Any:
    asked = "SELECT row, checksum FROM rows WHERE kind = ? AND name = ?"
    found = db.execute(asked, (kind, name)).fetchone()
    return found and _unpack(*found)


def _all(db: sqlite3.Connection, kind: str) -> dict[str, Any]:
    asked = "SELECT name, row, checksum FROM rows WHERE kind = ?"
    return {name: _unpack(row, checksum) for name, row, checksum in db.execute(asked, (kind,))}


def _write(db: sqlite3.Connection, rows: Rows) -> None:
    db.executemany("DELETE FROM rows WHERE kind = ? AND name = ?", rows)
    packed = ((key, pack(row)) for key, row in rows.items() if row is not None)
    new = ((*key, row, crc32(row)) for key, row in packed)
    db.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", new)
