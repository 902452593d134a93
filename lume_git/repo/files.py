"""The one resolver of what a path holds, for the guard and for readers alike.

- A link has no text of its own. A note that is a link is read if it leads to a tracked file.
- A file that a sparse checkout leaves out is read from git.
- On another branch than the memory's, readers also get what the memory's branch has gained since.
- What lume commits is never made from a file that git ignores.
"""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from lume_git.errors import Refused, UsageError
from lume_git.git.objects import TooLarge
from lume_git.git.path_settings import flags_of, ignored_files, outside_sparse_checkout
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Difference, diff_trees, list_work_tree
from lume_git.journal.layouts import Layout
from lume_git.repo.disk import read_bytes
from lume_git.text.encoding import decode

MAX_FILE = 32 * 1024 * 1024
UNIGNORE = "take it out of git's ignore rules, or move it out of the memory"


class Files:
    """Paths are relative to the top of the work tree, with forward slashes."""

    def __init__(
        self, git: Git, layout: Layout, *, also: str | None = None, publishing: bool = False
    ) -> None:
        """`also` is the tip of the memory's branch, if this checkout is on another branch.

        With `publishing`, what is read may end up in a commit or a prompt.
        """
        self._git, self._layout, self._top = git, layout, git.cwd
        self.also, self.publishing = also, publishing

    def absolute(self, path: str) -> str:
        """Where `path` is on the disk. Refused if a link leads it out of the work tree."""
        inside = self._target(path).split("/")
        if inside[0] == ".." or ".git" in inside:
            raise UsageError(f"{path} leads out of the repo", "put the real file or folder there")
        return os.path.join(self._top, path)

    def writable(self, path: str) -> str:
        """Where to write `path`. Refused in a linked folder, whose files are somebody else's."""
        folder = os.path.dirname(path)
        if self.is_link(folder):
            raise Refused(f"{path} lies in a linked folder", f"put the real folder at {folder}")
        return os.path.join(self._top, path)

    def is_link(self, path: str) -> bool:
        """Whether `path`, or a folder on the way to it, is a link."""
        return self._target(path) != os.path.normpath(path)

    def on_disk(self, path: str) -> bytes | None:
        """What git would commit for `path` as text; None for a link, or where there is no file."""
        return None if self.is_link(path) else self._file(path)

    def texts_on_disk(self, paths: Iterable[str]) -> dict[str, str | None]:
        """`on_disk` of each path, decoded."""
        found = {path: self.on_disk(path) for path in paths}
        return {path: None if data is None else decode(data) for path, data in found.items()}

    def read(self, path: str) -> str | None:
        """The text that readers get, with every byte kept; None if there is none."""
        if self.publishing and self.is_ignored(path):
            if self._layout.is_append_only(path):
                raise not_summarised(path)
            return None
        own = self._own_text(path)
        change = self._gained.get(path)
        return self._combined(own, change) if change else own

    def listing(self, folder: str, *, nested: bool = True) -> list[str]:
        """The paths in a folder that readers get. Links to folders are not followed."""
        paths = list_files(self._top, folder, nested=nested)
        prefix = f"{folder}/" if folder else ""
        for path in self.from_git():
            if path.startswith(prefix) and (nested or "/" not in path[len(prefix) :]):
                paths.append(path)
        if self.publishing or self._gained:
            paths = [path for path in paths if not self._is_withheld(path)]
        return list(dict.fromkeys(paths))

    def folders(self, folder: str) -> set[str]:
        """The names of the folders in a folder."""
        names: set[str] = set()
        absolute = os.path.join(self._top, folder)
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(absolute) as listing:
            names = {item.name for item in listing if item.is_dir(follow_symlinks=False)}
        prefix = f"{folder}/" if folder else ""
        inner = (path[len(prefix) :] for path in self.from_git() if path.startswith(prefix))
        return names | {path.partition("/")[0] for path in inner if "/" in path}

    def unignored_markdown(self) -> list[str]:
        """The Markdown in the whole work tree, tracked or not."""
        return list_work_tree(self._git, "*.md")

    def from_git(self) -> list[str]:
        """The paths that readers may get from git rather than from the disk."""
        return [*self._sparse, *self._gained]

    def signature(self, path: str) -> str | None:
        """A key for caching what `read` gives; None if a change could go unnoticed just now."""
        if self.publishing and self.is_ignored(path):
            return None
        blob, change = self._sparse.get(path), self._gained.get(path)
        absolute = f"{self._top}/{path}"
        if change and not blob and not os.path.lexists(absolute):
            return str(change)
        own = blob.id if blob else _disk_signature(absolute)
        return f"{own} {change}" if own and change else own

    def ignored(self) -> Iterator[str]:
        """The untracked files of the memory that git ignores."""
        for path in self.ignored_by_git:
            yield from list_files(self._top, path[:-1]) if path.endswith("/") else [path]

    def is_ignored(self, path: str) -> bool:
        """Whether it is an untracked file of the memory that git ignores."""
        ignored = self.ignored_by_git
        if not ignored:
            return False
        folders = (path[: end + 1] for end, character in enumerate(path) if character == "/")
        is_named = path in ignored or not ignored.isdisjoint(folders)
        return is_named and os.path.lexists(os.path.join(self._top, path))

    @cached_property
    def ignored_by_git(self) -> set[str]:
        """As git names them, with a slash after a folder. Whoever has just asked may set this."""
        return set(ignored_files(self._git, self._layout.pathspecs))

    @cached_property
    def _sparse(self) -> dict[str, Blob]:
        return outside_sparse_checkout(self._git, self._layout.pathspecs)

    @cached_property
    def _gained(self) -> dict[str, Difference]:
        """The changes on the memory's branch since this checkout's branch forked from it."""
        if self.also is None:
            return {}
        fork = self._git.maybe("merge-base", "HEAD", self.also)
        changes = diff_trees(self._git, fork, self.also, self._layout.pathspecs)
        return {change.path: change for change in changes}

    def _own_text(self, path: str) -> str | None:
        if self.is_link(path):
            return self._through_link(path)
        data = self._file(path)
        return self._blob_text(path, self._sparse.get(path)) if data is None else decode(data)

    def _through_link(self, path: str) -> str | None:
        """Anybody who can push can plant a link, so only a link to a committed file is followed."""
        if not os.path.isfile(self.absolute(path)):
            return None
        target = self._target(path)
        if self._layout.is_append_only(path):
            raise Refused(f"{path} is a link, which cannot be guarded", "put the real file there")
        committed = self._git.read(f"HEAD:{target}")
        if committed is None:
            raise Refused(
                f"{path} is a link to {target}, which is not committed",
                "commit that file, or put the real one there",
            )
        is_private = flags_of(self._git, [target])  # Its local edits are never to be committed.
        return decode(committed if is_private else self._file(target) or b"")

    def _combined(self, own: str | None, change: Difference) -> str | None:
        """Combine this checkout's text with the memory's branch's. If both have changed, a journal
        is merged, and a note keeps this checkout's text."""
        path = change.path
        base, theirs = self._blob_text(path, change.old), self._blob_text(path, change.new)
        if own is None or own.splitlines() == (base or "").splitlines():
            return theirs
        place = self._layout.place(path)
        if theirs is None or place is None or not place.is_append_only:
            return own
        from lume_git.journal.one_file import merge_one_file  # Too slow for each command.

        return merge_one_file(path, [{path: place.parse(x)} for x in (base or "", theirs, own)])

    def _is_withheld(self, path: str) -> bool:
        """Whether a listed path must be hidden, because `read` would return nothing for it."""
        if self.publishing and self.is_ignored(path):
            return not self._layout.is_append_only(path)
        change = self._gained.get(path)
        return change is not None and change.new is None and self.read(path) is None

    def _target(self, path: str) -> str:
        real, inside = os.path.realpath(os.path.join(self._top, path)), f"{self._top}/"
        return real[len(inside) :] if real.startswith(inside) else os.path.relpath(real, self._top)

    def _file(self, path: str) -> bytes | None:
        absolute = os.path.join(self._top, path)
        try:
            if not os.path.isfile(absolute):
                return None
            if os.path.getsize(absolute) > MAX_FILE:
                raise _too_large(path)
            return read_bytes(absolute)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Refused(f"{path} cannot be read ({error.strerror})", "check its mode") from None

    def _blob_text(self, path: str, blob: Blob | None) -> str | None:
        try:
            found = self._git.lookup(blob.id, MAX_FILE) if blob and blob.is_file else None
        except TooLarge:
            raise _too_large(path) from None
        return decode(found[1]) if found else None


def not_text(path: str) -> Refused:
    return Refused(f"{path} is UTF-16 or binary", "save it as UTF-8", path=path)


def not_summarised(path: str) -> Refused:
    return Refused(f"git ignores {path}, so it is not summarised", UNIGNORE, path=path)


def list_files(top: str, folder: str, *, nested: bool = True) -> list[str]:
    """The files and links that the disk holds in a folder of the work tree."""
    prefix, paths = f"{folder}/" if folder else "", []
    absolute = os.path.join(top, folder)
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(absolute) as listing:
        for item in listing:
            if not item.is_dir(follow_symlinks=False):
                paths.append(prefix + item.name)
            elif nested and item.name != ".git":
                paths += list_files(top, prefix + item.name)
    return paths


def _disk_signature(absolute: str) -> str | None:
    """None for a missing file or a link. Also None if the file changed so recently that another
    change could get the same timestamp."""
    try:
        status = os.lstat(absolute)
    except OSError:
        return None
    is_coarse = status.st_ctime_ns % 1_000_000_000 == 0
    is_fresh = time.time_ns() - status.st_ctime_ns < (2_000_000_000 if is_coarse else 50_000_000)
    if is_fresh or stat.S_ISLNK(status.st_mode):
        return None
    return f"{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def _too_large(path: str) -> Refused:
    return Refused(f"{path} is over the limit of 32 MB", "split it into smaller files")
