"""Reading objects from one long-lived `git cat-file --batch`."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import IO, Protocol, cast
from weakref import WeakSet

from lume_git.errors import GitError

_PIECE = 1 << 20
_started: "ContextVar[WeakSet[_Closable] | None]" = ContextVar("started", default=None)


class _Closable(Protocol):
    def close(self) -> None: ...


class TooLarge(GitError):
    """An object is over the size that the caller would read."""


class Batch:
    """Answers come in the order of the questions, so a caller may ask ahead."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        self._questions = cast(IO[bytes], process.stdin)
        self._answers = cast(IO[bytes], process.stdout)
        close_with_batches(self)

    def ask(self, *names: str) -> None:
        self._questions.write(os.fsencode("".join(f"{name}\n" for name in names)))
        self._questions.flush()

    def answer(self, limit: int | None = None, kind: bytes = b"") -> tuple[str, bytes] | None:
        """An object's id and bytes, or None if there is no such object of that `kind`."""
        header = self._answers.readline()
        if not header:
            raise GitError("git stopped while reading the repo", "run `git fsck` to see why")
        if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        name, its_kind, length = header.split()
        size = int(length)
        if limit is not None and size > limit:
            for start in range(0, size + 1, _PIECE):
                self._answers.read(min(_PIECE, size + 1 - start))
            raise TooLarge(f"the object {name.decode()} is over {limit:,} bytes")
        data = self._answers.read(size)
        self._answers.read(1)
        return (name.decode(), data) if kind in (b"", its_kind) else None

    def close(self) -> None:
        self._process.kill()  # A forked child may hold its input open.
        with suppress(OSError), self._process:
            pass  # Leaving the block closes its pipes and reaps it.

    __del__ = close


def close_with_batches(opened: _Closable) -> None:
    """Have `closing_batches` close this too."""
    started = _started.get()
    if started is not None:
        started.add(opened)


@contextmanager
def closing_batches() -> Iterator[None]:
    """End each git that was started inside, in a program that lives on.

    Otherwise a cycle or a traceback keeps that git running until the next garbage collection.
    """
    batches: WeakSet[_Closable] = WeakSet()
    token = _started.set(batches)
    try:
        yield
    finally:
        _started.reset(token)
        for batch in batches:
            batch.close()
