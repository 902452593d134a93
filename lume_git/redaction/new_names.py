"""New names for the files and folders whose own names would publish redacted text."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from lume_git.journal.layouts import Layout
from lume_git.text.spellings import any_spelling

_FREELY_NAMED = ("note", "day", "shard")


def new_names(
    layout: Layout, needles: Sequence[str], paths: Collection[str], published: Collection[str]
) -> dict[str, str]:
    """For those names in `paths` that are not `published`. A folder's name ends in a slash."""
    known = {name for path in published for name in _names_in(path)}
    taken = known.union(*map(_names_in, paths))
    patterns = list(map(any_spelling, needles))
    names: dict[str, str] = {}
    for path in sorted(paths):
        for name in (name for name in _names_in(path) if name not in known and name not in names):
            new = next(_candidates(name, patterns, taken), None)
            if new and _is_same_place(layout, path, with_new_names(path, {name: new})):
                names[name] = new
                taken.add(new)
    return names


def with_new_names(text: str, names: Mapping[str, str]) -> str:
    """`text` is a path, or something that may name one, such as a link or a commit message."""
    if not names:
        return text
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.-])(?:{either})", lambda match: names[match[0]], text)


def _names_in(path: str) -> list[str]:
    return re.findall(r"[^/]+/?", path)


def _candidates(
    name: str, patterns: Sequence[re.Pattern[str]], taken: Collection[str]
) -> Iterator[str]:
    for number in count(1):
        new = name
        for pattern in patterns:
            new = pattern.sub("redacted" if number == 1 else f"redacted-{number}", new)
        if new == name:
            return
        if new not in taken:
            yield new


def _is_same_place(layout: Layout, old: str, new: str) -> bool:
    """A date, a stream's name or `MEMORY.md` means something to lume, and stays."""
    before, after = layout.place_of_text(old), layout.place_of_text(new)
    if before is None or after is None or layout.is_vital(old):
        return False
    return before.kind in _FREELY_NAMED and (before.kind, before.day) == (after.kind, after.day)
