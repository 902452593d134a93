"""What a clone keeps to itself, under `.git/lume/`."""

import json
import os
from contextlib import suppress
from typing import Any


class State:
    def __init__(self, git_dir: str) -> None:
        self.dir = os.path.join(git_dir, "lume")

    def path(self, *parts: str) -> str:
        return os.path.join(self.dir, *parts)

    def names(self, folder: str) -> list[str]:
        """The finished files in one of its folders, in order."""
        try:
            return sorted(name for name in os.listdir(self.path(folder)) if name[0] != ".")
        except FileNotFoundError:
            return []

    def load(self, name: str) -> dict[str, Any]:
        """A JSON file; empty if it is missing or damaged."""
        try:
            value = json.loads(read_bytes(self.path(name)) or b"{}")
        except ValueError:
            return {}
        return value if isinstance(value, dict) else {}

    def save(self, name: str, value: dict[str, Any], *, durable: bool = False) -> None:
        write_atomically(self.path(name), json.dumps(value).encode(), durable=durable)

    def cache(self, name: str, value: dict[str, Any]) -> None:
        """Save what can be worked out again, so a full or read-only disk is no failure."""
        with suppress(OSError):
            self.save(name, value)

    def remove(self, *parts: str) -> None:
        remove_file(self.path(*parts))


def read_bytes(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def remove_file(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def write_atomically(path: str, data: bytes, *, durable: bool = False, mode: int = 0o666) -> None:
    """Readers see the old bytes or the new. `durable` ones also survive a power cut."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".draft-{os.urandom(6).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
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
