"""A table of the catalogue, which is unpacked only as far as it is read.

Most readers want a few rows of this year, and one or two fields of all the years. So each year is
packed by itself, column by column.
"""

import marshal
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from itertools import chain, compress
from typing import Any, Generic, NamedTuple, TypeVar

from lume_git.repo.catalogue_store import pack

Key = TypeVar("Key")  # As text, it starts with its year.
Row = TypeVar("Row")
Page = dict[str, bytes]  # A year's columns, by name.
_KEYS = ""  # The name of their column.


class Packing(NamedTuple, Generic[Key, Row]):
    """How a table's rows become values of built-in types, and come back."""

    columns: Sequence[str]
    key_from: Callable[[str], Key]
    values_of: Callable[[Row], Sequence[Any]]
    row_from: Callable[[Sequence[Any]], Row]


class Table(MutableMapping[Key, Row]):
    """It gives its keys in order."""

    def __init__(self, packing: Packing[Key, Row], pages: dict[str, Page]) -> None:
        self._packing, self._pages = packing, pages
        self._keys: dict[str, list[Key]] = {}
        self._rows: dict[str, dict[Key, Row]] = {}
        self._changed: set[str] = set()  # The years whose pages are behind their rows.

    def __getitem__(self, key: Key) -> Row:
        return self._rows_of(_year(key))[key]

    def __setitem__(self, key: Key, row: Row) -> None:
        self._rows_of(_year(key))[key] = row
        self._changed.add(_year(key))

    def __delitem__(self, key: Key) -> None:
        del self._rows_of(_year(key))[key]
        self._changed.add(_year(key))

    def __iter__(self) -> Iterator[Key]:
        return chain.from_iterable(map(self._keys_of, sorted(self.pages())))

    def __len__(self) -> int:
        return sum(len(self._keys_of(year)) for year in self.pages())

    def column(self, name: str) -> dict[Key, Any]:
        """In order, the keys whose value in this column is not empty, each with that value."""
        found: dict[Key, Any] = {}
        for year, page in sorted(self.pages().items()):
            values = marshal.loads(page[name])
            if any(values):
                found.update(compress(zip(self._keys_of(year), values, strict=True), values))
        return found

    def named_column(self, name: str) -> dict[str, Any]:
        """Every key as text, with its value in this column. No key has to be parsed for that."""
        found: dict[str, Any] = {}
        for _, page in sorted(self.pages().items()):
            found.update(zip(marshal.loads(page[_KEYS]), marshal.loads(page[name]), strict=True))
        return found

    def pages(self) -> dict[str, Page]:
        """By year."""
        for year in self._changed:
            rows = self._rows[year]
            keys = self._keys[year] = sorted(rows, key=str)
            values = [self._packing.values_of(rows[key]) for key in keys]
            page = {
                name: [row[n] for row in values] for n, name in enumerate(self._packing.columns)
            }
            page[_KEYS] = list(map(str, keys))
            self._pages[year] = {name: pack(column) for name, column in page.items()}
        self._changed.clear()
        return self._pages

    def _keys_of(self, year: str) -> list[Key]:
        if year not in self._keys:
            self._keys[year] = [
                *map(self._packing.key_from, marshal.loads(self._pages[year][_KEYS]))
            ]
        return self._keys[year]

    def _rows_of(self, year: str) -> dict[Key, Row]:
        if year not in self._rows:
            rows = self._rows[year] = {}
            if page := self._pages.get(year):
                columns = (marshal.loads(page[name]) for name in self._packing.columns)
                found = map(self._packing.row_from, zip(*columns, strict=True))
                rows.update(zip(self._keys_of(year), found, strict=True))
        return self._rows[year]


def _year(key: object) -> str:
    return str(key)[:4]
