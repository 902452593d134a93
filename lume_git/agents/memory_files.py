"""A memory as a folder `/memories`: which files are in it, and changing them under the rules."""

import os
from collections.abc import Callable

from lume_git.agents.edits import objections
from lume_git.errors import Refused
from lume_git.git.trees import list_work_tree
from lume_git.git.worktrees import is_inside
from lume_git.journal.layouts import NOTE_FOLDERS, NOTES
from lume_git.repo.notes import place_of_copy
from lume_git.repo.repository import Repo
from lume_git.store.messages import message_for
from lume_git.store.quarantine import quarantine
from lume_git.store.transaction import Edits, Transaction, transact
from lume_git.text.encoding import is_text
from lume_git.text.secrets import find_secrets

TOP = "/memories"
BOOT, NEW_ENTRY = f"{TOP}/boot", f"{TOP}/new-entry"
_HOW_TO_WRITE = f"create {NEW_ENTRY}, with a title on its first line"


class Folder:
    """The memory's root and the notes at the repo's top, without links, hidden or ignored files."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        found = filter(None, map(repo.find_note, NOTES))
        root = repo.layout.under_root()
        self._at_top = {path for path in found if not root or os.path.dirname(path) != root}

    def path_of(self, address: str) -> str:
        """From `/memories/…` to a path in the repo, which need not exist."""
        parts = [part for part in address.split("/") if part]
        if not address.startswith("/") or parts[:1] != [TOP[1:]]:
            raise Refused(f"{address!r} is outside {TOP}", f"give a path that starts with {TOP}/")
        if any(part[0] == "." or "\\" in part or not part.isprintable() for part in parts):
            raise Refused(f"{address!r} is not a plain path", "leave out `..` and hidden names")
        inner = "/".join(parts[1:])
        at_top = (path for path in self._at_top if os.path.basename(path).lower() == inner.lower())
        path = next(at_top, None) or self._repo.layout.under_root(inner)
        if self._repo.files.is_link(path):
            raise Refused(f"{address} is a link, which this tool does not follow")
        return path

    def file_of(self, address: str) -> str:
        """Like `path_of`, for a file that may be read or written."""
        repo, path = self._repo, self.path_of(address)
        if os.path.isdir(repo.files.absolute(path)):
            raise Refused(f"{address} is a folder", "name a file")
        if not os.path.exists(repo.files.absolute(path)) and self._is_reserved(path):
            raise Refused(f"{address} is a name that lume keeps", f"use {TOP}/topics/NAME.md")
        folder = os.path.dirname(path)
        while folder and not os.path.isfile(repo.files.absolute(folder)):
            folder = os.path.dirname(folder)
        if folder:
            raise Refused(f"{self.address_of(folder)} is a file, so nothing can be inside it")
        is_ignored = repo.git.maybe("check-ignore", "--", f"./{path}") is not None
        if is_ignored or not self._belongs(path):
            raise Refused(f"{address} is no part of the memory", f"use {TOP}/topics/NAME.md")
        return path

    def address_of(self, path: str) -> str:
        if path in self._at_top:
            return f"{TOP}/{os.path.basename(path)}"
        return f"{TOP}/{path.removeprefix(self._repo.layout.under_root() + '/')}"

    def files_in(self, path: str) -> list[str]:
        """The file at `path`, or all those below it."""
        repo = self._repo
        names = [path or ".", *(self._at_top if path == repo.layout.under_root() else ())]
        listed = list_work_tree(repo.git, *(f":(literal){name}" for name in names))
        return sorted(
            file
            for file in set(listed)
            if "/." not in self.address_of(file)
            and self._belongs(file)
            and repo.shows(place_of_copy(repo, file))
            and not repo.files.is_link(file)
            and os.path.isfile(os.path.join(repo.top, file))
        )

    def _is_reserved(self, path: str) -> bool:
        """Whether a file there would clash with a special address or a folder that lume needs."""
        layout, shape = self._repo.layout, self._repo.layout.shape
        if layout.place(path) is None and path.startswith(layout.under_root(shape.shards) + "/"):
            return True
        folders = (shape.shards, *NOTE_FOLDERS, *(rung.folder for rung in shape.rungs.values()))
        is_needed = any(is_inside(layout.under_root(name), path) for name in folders)
        return is_needed or self.address_of(path) in (BOOT, NEW_ENTRY)

    def _belongs(self, path: str) -> bool:
        """If the root is the whole repo, a file with no place in the layout is not memory."""
        return self._repo.config.root != "." or self._repo.layout.place(path) is not None


def change(repo: Repo, session: str, message: str, plan: Callable[[Transaction], Edits]) -> None:
    """Commit what `plan` makes of the files. It runs under the lock, so no update is lost."""

    def job(tx: Transaction) -> None:
        edits = plan(tx)
        found = objections(repo, edits, session, _HOW_TO_WRITE)
        found += filter(None, (_unfit(repo, path, text) for path, text in edits.items()))
        if found:
            raise Refused("\n".join(found))
        for path in edits:
            _save_hand_edits(tx, path)
        tx.commit(edits, message)

    transact(repo, job)


def _unfit(repo: Repo, path: str, text: str | None) -> str | None:
    """Check the encoding and secrets of a file that has no place in the layout, and so no rules."""
    if text is None or repo.layout.place(path):
        return None
    if not is_text(text):
        return f"{path}: encoding: this is not UTF-8 text"
    secrets = find_secrets(text)
    if secrets and repo.config.rules["secret"] == "error":
        return f"{path}: secret: it holds a credential ({secrets[0].kind}); say where that is kept"
    return None


def _save_hand_edits(tx: Transaction, path: str) -> None:
    """A note may be replaced or deleted, but what it said must be in history first."""
    place, text = tx.repo.layout.place(path), tx.read(path)
    if text is None or text == tx.version.text(path) or (place and place.is_append_only):
        return
    if _unfit(tx.repo, path, text) or tx.errors({path: text}):
        quarantine(tx.repo.state, path, "replaced", text)
    else:
        tx.commit({path: text}, message_for(tx.version, {path: text}))
