"""Replacing and removing files that someone may still be writing to.

Checking a file and then deleting it loses whatever arrives in between, or later through an open
descriptor. So a file is renamed into `.git/lume/kept/`, and swept for new text for a week.
"""

import errno
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape, glob
from hashlib import sha256
from typing import NamedTuple

from lume_git.journal.entries import Document, Entry, parse_file
from lume_git.journal.find_losses import find_losses
from lume_git.journal.formatting import unformatted
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Place
from lume_git.journal.one_file import merge_one_file
from lume_git.journal.place import append
from lume_git.journal.put_back import put_back
from lume_git.repo.day_files import DayFiles
from lume_git.repo.disk import read_bytes, remove_file, write_atomically
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.index_lock import link_new
from lume_git.store.quarantine import quarantine
from lume_git.text.encoding import decode, encode

_KEPT_FOR = 7 * 86_400


class KnownContent(NamedTuple):
    """What a transaction took a file to hold. Anything else in it is somebody's new text."""

    hash: str | None
    text: str | None = None  # Only for journals.

    @classmethod
    def of(cls, data: bytes | None, *, journal: bool) -> "KnownContent":
        return cls(_hash(data), decode(data) if journal and data is not None else None)


class _Displaced(NamedTuple):
    """Where a displaced file was, and what is accounted for in it."""

    path: str
    hash: str | None
    text: str | None = None


def content_at(absolute: str) -> bytes | None:
    return os.fsencode(os.readlink(absolute)) if os.path.islink(absolute) else read_bytes(absolute)


def replace_file(repo: Repo, path: str, source: str, seen: KnownContent) -> list[str]:
    """Make `path` a copy of `source`, or remove it if there is none. Safe to repeat.

    Says which kept files now need a sweep.
    """
    if seen.hash is None and not os.path.lexists(source):
        return []
    target = _target(repo, path)
    new, current = content_at(source), content_at(target)
    if new == current or (_hash(new) == seen.hash and not _is_reformatted(current, new)):
        _match_mode(source, target)
        return []
    if new is not None and current is not None and seen.text is not None:
        if new.startswith(current) and not os.path.islink(target):
            append_bytes(target, new[len(current) :])
            return []
        if current.startswith(new) and not encode(seen.text).startswith(new):
            return []
    return swap_in(repo, path, source, seen)


def swap_in(repo: Repo, path: str, source: str, seen: KnownContent) -> list[str]:
    """Like `replace_file`, but the very file `source` takes the place, whatever it holds."""
    target = _target(repo, path)
    retired = [_retire(repo, path, target, seen)]
    if not os.path.lexists(source):
        _prune(repo, os.path.dirname(path))
    else:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with suppress(OSError):
            os.rmdir(target)
        while not os.path.isdir(target) and not link_new(source, target):
            retired.append(_retire(repo, path, target, seen))
    return list(filter(None, retired))


def append_bytes(absolute: str, data: bytes) -> None:
    """Append in one write, so that it cannot interleave with another appender's."""
    os.makedirs(os.path.dirname(absolute), exist_ok=True)
    descriptor = os.open(absolute, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        written = os.write(descriptor, data)
        if written < len(data):
            os.ftruncate(descriptor, os.lseek(descriptor, 0, os.SEEK_CUR) - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), absolute)
    finally:
        os.close(descriptor)


def append_missing(repo: Repo, path: str, entries: Iterable[Entry]) -> None:
    """Add to a file of the work tree whatever of `entries` it lacks."""
    text = decode(repo.files.on_disk(path) or b"")
    held = Holdings([parse_file(path, text)])
    grown = append(text, (entry for entry in entries if not held.holds_reformatted(entry)))
    if grown != text:
        append_bytes(repo.files.writable(path), encode(grown[len(text) :]))


def rewrite_file(repo: Repo, path: str, text: str, seen: KnownContent) -> None:
    """Give a file of the work tree a new text, and keep whatever it has gained since `seen`."""
    source = repo.state.path("drafts", os.urandom(6).hex(), "text")
    write_atomically(source, encode(text))
    with suppress(FileNotFoundError):
        shutil.copymode(repo.files.writable(path), source)
    sweep(repo, replace_file(repo, path, source, seen))


def sweep(repo: Repo, names: Iterable[str] | None = None) -> None:
    """Return to the work tree what reached displaced files unseen, and drop the old ones."""
    if names is None:
        names = [name[:-5] for name in repo.state.names("kept") if name.endswith(".json")]
    for name in names:
        file = repo.state.path("kept", name)
        data = content_at(file)
        record = repo.state.read(f"kept/{name}.json", _Displaced) or _without_record(
            repo, name, data
        )
        if data is not None and not os.path.islink(file) and _hash(data) != record.hash:
            _return_text(repo, record, decode(data))
            repo.state.save(f"kept/{name}.json", _Displaced(record.path, _hash(data), decode(data)))
        elif data is None or time.time() - os.lstat(file).st_ctime > _KEPT_FOR:
            remove_file(file)
            repo.state.remove("kept", f"{name}.json")


def outdated_text(repo: Repo, folder: str) -> Iterator[tuple[str, str]]:
    """Each kept file of a folder, with its lines that are no longer committed at its path."""
    for file in {name.removesuffix(".json") for name in glob(f"{escape(folder)}/*")}:
        record = repo.state.read(f"{file}.json", _Displaced) or _Displaced("", None)
        standing = set(decode(repo.git.read(f"HEAD:{record.path}") or b"").split("\n"))
        rows = [*decode(content_at(file) or b"").split("\n"), *(record.text or "").split("\n")]
        yield file, "\n".join(row for row in dict.fromkeys(rows) if row not in standing)


def _without_record(repo: Repo, name: str, data: bytes | None) -> _Displaced:
    """For a kept file whose record is gone. Its text counts as known only if git holds it."""
    blob = repo.git.run("hash-object", "--stdin", stdin=data or b"").decode().strip()
    return _Displaced(name, _hash(data) if repo.git.lookup(blob) else None)


def _return_text(repo: Repo, record: _Displaced, text: str) -> None:
    path = record.path
    place = repo.layout.place(path)
    if place is None or not place.is_append_only:
        is_generated = place is not None and place.kind == "generated"
        current = decode(repo.files.on_disk(path) or b"") if place else ""
        if not is_generated and (place is None or unformatted(text) != unformatted(current)):
            quarantine(repo.state, path, "raced", text)
        return
    data = repo.files.on_disk(path)
    merged = _with_late_text(repo, path, place, record.text or "", text, decode(data or b""))
    if merged != decode(data or b""):
        rewrite_file(repo, path, merged, KnownContent.of(data, journal=True))


def _with_late_text(repo: Repo, path: str, place: Place, known: str, late: str, now: str) -> str:
    """The file as it is `now`, with what its displaced self has gained since it was `known`."""
    old, file = place.parse(known), place.parse(late)
    has_old_entry = any(Holdings([file]).holds(one) for one in old.guarded if not one.is_title)
    if not has_old_entry and find_losses({path: old}, {path: file}, "lines"):
        old = Document()  # A writer began the file anew, so its entries are no edits of those.
    before = Holdings([old])
    day = Holdings(
        DayFiles(repo).documents(place.day).values() if place.day else [place.parse(now)]
    )
    # An entry that has reached the day by another road is no news, and nor is a formatter's work.
    entries = [e for e in file.entries if before.holds_verbatim(e) or not day.holds_reformatted(e)]
    file = file._replace(entries=tuple(entries))
    if all(map(before.holds_reformatted, file.guarded)):
        return now
    if losses := find_losses({path: old}, {path: file}, "lines"):
        file = put_back(losses, "lines")[path]
    gate = Version(repo.git, repo.layout, repo.git.head()).gate()
    sides = ({path: place.parse(gate.redactor.file(place, one.text))} for one in (old, file))
    base, late_side = gate.for_merging(place.unit, *sides)
    return merge_one_file(path, [base, {path: place.parse(now)}, late_side])


def _target(repo: Repo, path: str) -> str:
    return os.path.join(repo.files.absolute(os.path.dirname(path)), os.path.basename(path))


def _retire(repo: Repo, path: str, target: str, seen: KnownContent) -> str | None:
    if not (os.path.isfile(target) or os.path.islink(target)):
        return None
    name = f"{time.time_ns()}-{os.urandom(3).hex()}"
    repo.state.save(f"kept/{name}.json", _Displaced(path, *seen))
    try:
        os.rename(target, repo.state.path("kept", name))
    except FileNotFoundError:
        pass
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        link_new(target, repo.state.path("kept", name))
        remove_file(target)
    return name


def _prune(repo: Repo, folder: str) -> None:
    """Remove emptied folders, except today's, which a session may be about to write into."""
    with suppress(OSError):
        while folder and not folder.endswith((str(repo.today()), "shards")):
            os.rmdir(os.path.join(repo.top, folder))
            folder = os.path.dirname(folder)


def _match_mode(source: str, target: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        wanted, mode = os.lstat(source).st_mode, os.lstat(target).st_mode
        if (wanted ^ mode) & 0o100 and not os.path.islink(target):
            os.chmod(target, mode & ~0o111 | wanted & 0o111)


def _is_reformatted(current: bytes | None, new: bytes | None) -> bool:
    """Whether the user's hook has laid out anew what is being committed. It is put back."""
    if current is None or new is None or current.splitlines() == new.splitlines():
        return False
    return unformatted(decode(current)) == unformatted(decode(new))


def _hash(data: bytes | None) -> str | None:
    return None if data is None else sha256(data).hexdigest()
