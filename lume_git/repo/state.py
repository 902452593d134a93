"""What a clone keeps to itself, under `.git/lume/`. All of its checkouts share most of it."""

import json
import os
from contextlib import suppress
from functools import cached_property
from typing import TypeVar, cast

from lume_git.git.process import Git
from lume_git.repo.disk import read_bytes, remove_file, write_atomically
from lume_git.repo.shapes import from_json, to_json

# These describe one work tree, and may go when it does.
PER_CHECKOUT = ("cache", "drafts", "kept", "landing.json", "marked.json")
_SHARED_MODES = {
    **dict.fromkeys(("group", "true", "yes", "on", "1"), 0o660),
    **dict.fromkeys(("all", "world", "everybody", "2"), 0o664),
}


Record = TypeVar("Record")


class State:
    def __init__(self, git: Git) -> None:
        self._git = git
        self.dir = os.path.join(git.common_dir, "lume")

    def path(self, *parts: str) -> str:
        is_own = parts[0].partition("/")[0] in PER_CHECKOUT
        return os.path.join(self._git.dir if is_own else self._git.common_dir, "lume", *parts)

    def linked_dirs(self) -> list[str]:
        """The state folders of the clone's linked worktrees."""
        worktrees = os.path.join(self._git.common_dir, "worktrees")
        names = os.listdir(worktrees) if os.path.isdir(worktrees) else []
        return list(filter(os.path.isdir, (f"{worktrees}/{name}/lume" for name in names)))

    def names(self, folder: str) -> list[str]:
        """The finished files in one of its folders, in order."""
        try:
            return sorted(name for name in os.listdir(self.path(folder)) if name[0] != ".")
        except FileNotFoundError:
            return []

    def has(self, name: str) -> bool:
        return os.path.lexists(self.path(name))

    def read(self, name: str, shape: type[Record]) -> Record | None:
        """A JSON file as a `shape`; None if it is missing, damaged or of another shape."""
        try:
            return cast(Record, from_json(json.loads(read_bytes(self.path(name)) or b""), shape))
        except (ValueError, RecursionError):
            return None

    def save(self, name: str, value: object, *, durable: bool = False) -> None:
        self.write(name, json.dumps(to_json(value)).encode(), durable=durable)

    def write(self, name: str, data: bytes, *, durable: bool = False, mode: int = 0o666) -> None:
        path = self.path(name)
        self.make_folder(os.path.dirname(path))
        write_atomically(path, data, durable=durable, mode=mode)
        if mode & 0o077:
            self.share(path)

    def make_folder(self, path: str) -> None:
        if not os.path.isdir(path):
            self.make_folder(os.path.dirname(path))
            os.makedirs(path, exist_ok=True)
        self.share(path)

    def share(self, path: str) -> None:
        """Open a file or folder to other users, as far as `core.sharedRepository` asks."""
        bits = self._shared_mode
        if not bits:
            return
        with suppress(OSError):  # Another user's, and so shared already.
            mode = os.stat(path).st_mode
            if mode & 0o100:
                bits |= (bits & 0o444) >> 2
            if os.path.isdir(path):
                bits |= 0o2000  # What is made inside gets the folder's group.
            os.chmod(path, mode | bits)

    @cached_property
    def _shared_mode(self) -> int:
        value = self._git.settings.get("core.sharedrepository", "").lower()
        if value.startswith("0"):
            return int(value, 8) & 0o666
        return _SHARED_MODES.get(value, 0)

    def cache(self, name: str, value: object) -> None:
        """Save what can be worked out again, so a full or read-only disk is no failure."""
        with suppress(OSError):
            self.save(name, value)

    def remove(self, *parts: str) -> None:
        remove_file(self.path(*parts))
