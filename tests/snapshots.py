"""Set-up that many tests share is run once, by the real commands. Later tests get a copy."""

import copy
import hashlib
import os
import shutil
import subprocess
from functools import wraps
from pathlib import Path
from typing import NamedTuple


class Snapshot(NamedTuple):
    copies: list[Path]  # Of the test's folder and of its HOME,
    originals: list[Path]  # which were here.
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
        folder, name = (
            (first, "") if isinstance(first, Path) else (first.path.parent, first.path.name)
        )
        places, param = [folder, Path.home()], getattr(fixtures.get("request"), "param", None)
        key = _fingerprint(f"{set_up.__module__} {set_up.__name__} {name} {param}", places)
        if key in _taken:
            _restore(_taken[key], places)
        else:
            _taken[key] = _take(key, places, set_up(*args, **fixtures))
        return _relocated(_taken[key].result, _taken[key].originals, places)

    return run


def _take(key, places, result):
    copies = [places[0].parent / "snapshots" / key / place.name for place in places]
    for place, target in zip(places, copies, strict=True):
        shutil.copytree(place, target, symlinks=True)
    return Snapshot(copies, places, os.environ.get("LUME_NOW"), result)


def _relocated(result, sources, targets):
    """A copy of `result` whose paths lead into this test's folders."""
    if isinstance(result, Path):
        return Path(os.fsdecode(_moved(bytes(result), sources, targets)))
    if isinstance(result, tuple):
        return tuple(_relocated(item, sources, targets) for item in result)
    if isinstance(result, dict):
        return {key: _relocated(item, sources, targets) for key, item in result.items()}
    result = copy.copy(result)
    if hasattr(result, "__dict__"):
        result.__dict__ = _relocated(vars(result), sources, targets)
    return result


def _fingerprint(name, places):
    """An index is left out, since it holds the inode numbers of one copy."""
    variables = {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    parts = [name.encode(), repr(sorted(variables.items())).encode()]
    for file in (file for place in places for file in _files(place) if file.name != "index"):
        parts += [bytes(file), file.read_bytes()]
    whole = _moved(b"\0".join(parts), places, [Path("FOLDER"), Path("HOME")])
    return hashlib.sha256(whole).hexdigest()


def _restore(snapshot, places):
    for place, source in zip(places, snapshot.copies, strict=True):
        for old in place.iterdir():
            if old.is_dir():
                shutil.rmtree(old)
        shutil.copytree(source, place, symlinks=True, dirs_exist_ok=True)
        for file in _files(place):
            old = file.read_bytes()
            new = _moved(old, snapshot.originals, places)
            if new != old and b"\0" not in old:
                file.write_bytes(new)
    for git_dir in places[0].glob("**/.git"):
        subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=git_dir.parent, check=True)
    if snapshot.clock:
        os.environ["LUME_NOW"] = snapshot.clock


def _files(place):
    return sorted(Path(folder, name) for folder, _, names in os.walk(place) for name in names)


def _moved(data, sources, targets):
    for source, target in zip(sources, targets, strict=True):
        data = data.replace(bytes(source), bytes(target))
    return data
