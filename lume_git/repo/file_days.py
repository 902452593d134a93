"""Which days may have entries about a file, so that no other day needs to be read.

A table holds a line for each day, with the paths and content ids of its entries' files. It is plain
text, since the hook before each tool searches it and has no time to parse it. Its first line says
on which day, at which commit and from which texts it was renewed.
"""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.git.trees import diff_trees
from lume_git.journal.days import DayEntry, read_day
from lume_git.journal.entries import parse
from lume_git.journal.facts import Fact, read_facts
from lume_git.journal.periods import read_date
from lume_git.repo.code_history import index_stamp
from lume_git.repo.day_files import MOST_DAYS_IN_A_HURRY
from lume_git.repo.days import Days
from lume_git.repo.disk import read_bytes
from lume_git.repo.facts import facts_text
from lume_git.repo.queue import waiting_entries
from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode, digest, encode
from lume_git.text.file_names import file_names

_TABLE = "cache/file-days-1"
_ARRIVED = "cache/arrived-days.json"


class _Arrived(NamedTuple):
    stamp: str
    days: list[str]


def unrecorded_names(about: DayEntry | Fact) -> list[str]:
    """What may be paths in a text that was stored with no record of the code."""
    if about.code.commit or any(file.content for file in about.code.files):
        return []
    return file_names(about.text if isinstance(about, Fact) else about.entry.quotable)


def keys_in(texts: Iterable[DayEntry | Fact]) -> set[str]:
    keys: set[str] = set()
    for one in texts:
        keys.update(unrecorded_names(one), *one.code.files)
    return keys - {""}


def keys_for(top: str, path: str, moves: dict[str, str], contents: Iterable[str]) -> set[str]:
    """Every key that could refer to the file: its content ids, and each suffix of its paths."""
    keys = set(contents)
    for name in (path, *(old for old, new in moves.items() if new == path)):
        parts = name.split("/")
        keys.update(["/".join(parts[n:]) for n in range(len(parts))], [os.path.join(top, name)])
    return keys


def refresh_table(repo: Repo, days: Days) -> None:
    """Only the days that have changed are read. Readers look at the usual files of the days around
    the renewal for themselves, so a change in those alone needs no new table."""
    old, today = _table(repo), repo.today()
    signatures = days.tallies.column("signature")
    for day in signatures.keys() & {today + timedelta(offset) for offset in (-1, 0, 1)}:
        if set(days.tallies[day].files) <= set(_usual_files(repo, day)):
            del signatures[day]
    state = digest(str(today), *signatures.values())
    if old.partition("\n")[0].endswith(state):
        return
    known = {line.partition("\0")[0]: line for line in old.split("\n")}
    lines = [f"{today} {_tip(repo)} {state}"]
    hashes = days.tallies.column("hash")
    for day in days.tallies:
        head = f"{day.isoformat()} {hashes.get(day, '')}"
        line = known.get(head) if day in hashes else None
        lines.append(line or "\0".join([head, *sorted(keys_in(days.all_entries(day))), ""]))
    with suppress(OSError):
        repo.state.write(_TABLE, encode("\n".join(lines)))


def days_with(repo: Repo, keys: Collection[str]) -> list[date]:
    """The days that have one of `keys`, newest first. Days that changed after the table was written
    are read from their files."""
    table, found = _table(repo), set()
    for key in keys:
        position = table.find(f"\0{key}\0")
        while position >= 0:
            start = table.rfind("\n", 0, position) + 1
            found.add(read_date(table[start : start + 10]))
            position = table.find(f"\0{key}\0", position + 1)
    words, queue = _plain_words(keys), waiting_entries(repo)
    renewed, _, rest = table.partition("\n")[0].partition(" ")
    commit = rest.partition(" ")[0]
    for day in {*_days_since(repo, read_date(renewed)), *_days_arrived(repo, commit)} - found:
        texts = [item.entry.text for item in queue if repo.layout.day_of(item.path) == day]
        for path in _usual_files(repo, day):
            with suppress(LumeError):  # Search and doctor name a file that cannot be read.
                texts.append(repo.read(path))
        likely = (parse(text) for text in texts if any(word in text for word in words))
        entries = (read_day(day, {"": document}, repo.calendar) for document in likely)
        if not keys_in(chain.from_iterable(entries)).isdisjoint(keys):
            found.add(day)
    return sorted(filter(None, found), reverse=True)


def has_facts_with(repo: Repo, keys: Collection[str]) -> bool:
    words = _plain_words(keys)
    lines = (line for line in facts_text(repo).split("\n") if any(word in line for word in words))
    return not keys_in(read_facts("\n".join(lines)).all).isdisjoint(keys)


def _usual_files(repo: Repo, day: date) -> list[str]:
    """Those that can be found without listing all days."""
    shards = repo.files.listing(os.path.dirname(repo.layout.shard(day, "any")))
    return [repo.layout.day_file(day), *shards]


def _days_since(repo: Repo, renewed: date | None) -> list[date]:
    """The days since the table was renewed, and one more at each end. This lists no files."""
    today = repo.today()
    if renewed and 0 <= (today - renewed).days < MOST_DAYS_IN_A_HURRY:
        return [renewed + timedelta(days) for days in range(-1, (today - renewed).days + 2)]
    return list(Days(repo).files)[-MOST_DAYS_IN_A_HURRY:]


def _days_arrived(repo: Repo, commit: str) -> list[date]:
    """The latest days that commits have changed since `commit`. A sync may change any day."""
    if not commit:
        return []
    stamp = f"{commit} {repo.files.also} {index_stamp(repo.top)}"
    known = repo.state.read(_ARRIVED, _Arrived)
    if known is None or known.stamp != stamp:
        days = set()
        with suppress(LumeError):  # A redaction has done away with the commit.
            changes = diff_trees(repo.git, commit, _tip(repo), repo.layout.pathspecs)
            days = {str(day) for one in changes if (day := repo.layout.day_of(one.path))}
        known = _Arrived(stamp, sorted(days)[-MOST_DAYS_IN_A_HURRY:])
        repo.state.cache(_ARRIVED, known)
    return list(filter(None, map(read_date, known.days)))


def _tip(repo: Repo) -> str:
    return repo.files.also or repo.git.head() or ""


def _plain_words(keys: Collection[str]) -> set[str]:
    """The longest alphanumeric run of each key. No escaping changes those, so a text without any of
    them has none of the keys."""
    names = (key.rpartition("/")[2] for key in keys)
    return {max(re.findall(r"[A-Za-z0-9]*", name), key=len) for name in names}


def _table(repo: Repo) -> str:
    return decode(read_bytes(repo.state.path(_TABLE)) or b"")
