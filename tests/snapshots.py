"""Set-up that many tests share is run once, by the real commands. Later tests get a copy."""

import copy
import hashlib
import os
import shutil
import stat
import subprocess
from functools import wraps
from pathlib import Path
from typing import NamedTuple

import pytest

# What stands for the test's folder and for its HOME, in names and in text.
PLACEHOLDERS = [b"/{test folder}", b"/{test home}"]


class Item(NamedTuple):
    """A file, a link or a folder."""

    mode: int
    data: bytes  # A file's contents, or a link's target.
    modified: int


class Snapshot(NamedTuple):
    items: dict[bytes, Item]
    clock: str | None
    result: object


_taken: dict[str, Snapshot] = {}


def run_once(set_up):
    """Copy what `set_up` made in an earlier test, if it began with the same files and variables.

    Its first argument is `tmp_path`, a `Scratch` in it, or a tuple of those. It may change that
    folder, HOME and the clock. All set-ups before it should be `run_once` too, since new commits
    never have the same ids twice.
    """

    @wraps(set_up)
    def run(*args, **fixtures):
        first = next(iter([*args, *fixtures.values()]))
        first = first[0] if isinstance(first, tuple) else first
        folder = first if isinstance(first, Path) else first.path.parent
        places = [bytes(folder), bytes(Path.home())]
        before = _items(places)
        key = _fingerprint(set_up, [args, fixtures], before, places)
        if key in _taken:
            _restore(_taken[key], before, places)
        else:
            result = _relocated(set_up(*args, **fixtures), places, PLACEHOLDERS)
            _taken[key] = Snapshot(_items(places), os.environ.get("LUME_NOW"), result)
        return _relocated(_taken[key].result, PLACEHOLDERS, places)

    return run


def _items(places):
    """Everything in those folders, each folder before what it holds."""
    items, folders = {}, list(places)
    for folder in folders:
        for entry in os.scandir(folder):
            status, data = entry.stat(follow_symlinks=False), b""
            if entry.is_symlink():
                data = os.readlink(entry)
            elif entry.is_dir():
                folders.append(entry.path)
            else:
                with open(entry, "rb", buffering=0) as file:
                    data = file.read()
            if b"\0" not in data:
                data = _moved(data, places, PLACEHOLDERS)
            name = _moved(entry.path, places, PLACEHOLDERS)
            items[name] = Item(status.st_mode, data, status.st_mtime_ns)
    return items


def _fingerprint(set_up, arguments, items, places):
    """An index is left out, since it holds the inode numbers of one copy."""
    variables = {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    given = repr([set_up, _described(arguments), sorted(variables.items())]).encode()
    digest = hashlib.sha256(_moved(given, places, PLACEHOLDERS))
    for name in sorted(items):
        if not name.endswith(b"/index"):
            digest.update(b"\0%s\0%s" % (name, items[name].data))
    return digest.hexdigest()


def _described(value):
    """An argument without its address in memory, which differs from test to test."""
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if isinstance(value, dict):
        return {key: _described(item) for key, item in value.items()}
    if isinstance(value, pytest.FixtureRequest):
        return _described(getattr(value, "param", None))
    if hasattr(value, "__code__"):
        return value.__code__
    return _described(vars(value)) if hasattr(value, "__dict__") else value


def _restore(snapshot, before, places):
    """Only what the set-up changed is written."""
    for name in reversed(before):
        if name not in snapshot.items or snapshot.items[name][:2] != before[name][:2]:
            path = _moved(name, PLACEHOLDERS, places)
            shutil.rmtree(path) if stat.S_ISDIR(before[name].mode) else os.unlink(path)
    for name, item in snapshot.items.items():
        path = _moved(name, PLACEHOLDERS, places)
        if not os.path.lexists(path):
            _create(path, item._replace(data=_moved(item.data, PLACEHOLDERS, places)))
    for name in snapshot.items:
        if name.endswith(b"/.git"):
            top = os.path.dirname(_moved(name, PLACEHOLDERS, places))
            subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=top, check=True)
    if snapshot.clock:
        os.environ["LUME_NOW"] = snapshot.clock


def _create(path, item):
    if stat.S_ISLNK(item.mode):
        os.symlink(item.data, path)
        return
    if stat.S_ISDIR(item.mode):
        os.mkdir(path)
    else:
        with open(path, "wb") as file:
            file.write(item.data)
        os.utime(path, ns=(item.modified, item.modified))
    os.chmod(path, stat.S_IMODE(item.mode))


def _relocated(result, sources, targets):
    """A copy of `result` whose paths lead into other folders."""
    if isinstance(result, Path):
        return Path(os.fsdecode(_moved(bytes(result), sources, targets)))
    if type(result) in (list, tuple):
        return type(result)(_relocated(item, sources, targets) for item in result)
    if isinstance(result, dict):
        return {key: _relocated(item, sources, targets) for key, item in result.items()}
    result = copy.copy(result)
    if hasattr(result, "__dict__"):
        result.__dict__ = _relocated(vars(result), sources, targets)
    return result


def _moved(data, sources, targets):
    for source, target in zip(sources, targets, strict=True):
        data = data.replace(source, target)
    return data
