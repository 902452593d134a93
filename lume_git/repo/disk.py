"""Reading and writing plain files, so that a crash leaves none half written."""

import fcntl
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress


def read_bytes(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def remove_file(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def write_atomically(
    path: str, data: bytes | Iterable[bytes], *, durable: bool = False, mode: int = 0o666
) -> None:
    """Readers see the old bytes or the new. `durable` ones also survive a power cut."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".draft-{os.urandom(6).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if durable:
                file.flush()
                _flush(file.fileno())
        os.replace(draft, path)
    except BaseException:
        remove_file(draft)
        raise
    if durable:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There that only reaches the drive's own cache.
        with suppress(OSError):  # Some file systems have nothing more.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


@contextmanager
def locked_folder(folder: str) -> Iterator[None]:
    """Take turns with other processes, where there is no repo yet to keep a lock file in."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
