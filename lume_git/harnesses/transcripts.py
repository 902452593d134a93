"""Reading transcripts a line at a time: they reach hundreds of megabytes."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from io import BufferedIOBase
from typing import Any, TypeVar

_LONGEST_ROW = 8 << 20  # Without its images. A longer one is a dump, and is passed over.
_IMAGE = re.compile(rb"(?<![\\A-Za-z0-9+/=])[A-Za-z0-9+/=]{4096,}")  # Or any other base64.

Row = dict[str, Any]
Item = TypeVar("Item")


def read_rows(
    path: str, wanted: re.Pattern[bytes], read: Callable[[Row, str], Item | None]
) -> Iterator[Item]:
    """Call `read` on each row that matches `wanted`, and on its `FILE:LINE`. Yields the results."""
    name = os.path.basename(path).removesuffix(".zst")
    for number, line in enumerate(_lines(path)):
        if not wanted.search(line):
            continue
        try:
            item = read(json.loads(line.decode("utf-8-sig", "replace")), f"{name}:{number}")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # The last row of a killed session, or a shape that is new to us.
        if item:
            yield item


def first_row(
    path: str, wanted: re.Pattern[bytes], read: Callable[[Row, str], Item | None]
) -> Item | None:
    """The first result of `read_rows`; None if there is none or the file cannot be opened."""
    try:
        return next(read_rows(path, wanted, read), None)
    except OSError:
        return None


def answered(pairs: Iterable[tuple[str, str]]) -> str:
    """The user's answers as one message. Each needs its question, to make any sense."""
    return "\n".join(f"(Asked: {question}) {answer}" for question, answer in pairs)


def _lines(path: str) -> Iterator[bytes]:
    if not path.endswith(".zst"):
        with open(path, "rb") as file:
            yield from _lines_of(file)
        return
    # Too slow for each hook.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(path) as packed:
            yield from _lines_of(packed)
    except (zstd.ZstdError, EOFError):
        raise OSError(0, "its compressed data is damaged", path) from None


def _lines_of(file: BufferedIOBase) -> Iterator[bytes]:
    while piece := file.readline(_LONGEST_ROW):
        if piece.endswith(b"\n") or len(piece) < _LONGEST_ROW:
            yield piece
            continue
        row = _IMAGE.sub(b"", piece)
        while not piece.endswith(b"\n") and (piece := file.readline(_LONGEST_ROW // 8)):
            if len(row) < _LONGEST_ROW:
                row += _IMAGE.sub(b"", piece)
        if len(row) < _LONGEST_ROW:
            yield row
