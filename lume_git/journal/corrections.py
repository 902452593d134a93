"""How a marker names an entry, a fact or a line of a note, or a part of one."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from lume_git.journal.entries import Entry
from lume_git.text.encoding import digest, readable
from lume_git.text.quotations import Part

TargetKind = Literal["entry", "fact", "line"]
_POINTER = r"(.+?)@([0-9a-f]{8})(?:\+(\d{1,9})\.(\d{1,9})\.([0-9a-f]{8}))?(?:,|$)"
_DATED = re.compile(r"\d{4}-\d\d-\d\d/")
_ITEM = r"\s*(?:[-*+]|\d+[.)]) "
_WRAPPED = rf"(?!{_ITEM})[ \t]+(?!```|~~~)\S"


class Pointer(NamedTuple):
    """An entry, a fact or a line of a note, named so that every clone finds it."""

    place: str  # `DAY/ID`, a fact's id, or a note's path.
    key: str  # Of its first words. Lines move, and a typed entry's id changes as it grows.
    part: Part | None = None  # Of its words; None for all of them.

    @property
    def day(self) -> date | None:
        if self.kind != "entry":
            return None
        try:
            return date.fromisoformat(self.place[:10])
        except ValueError:
            return None

    @property
    def kind(self) -> TargetKind:
        if self.place.endswith(".md"):
            return "line"
        return "entry" if _DATED.match(self.place) else "fact"

    @property
    def name(self) -> str:
        """The id, or the note's path."""
        return self.place[11:] if self.kind == "entry" else self.place


@lru_cache(maxsize=4096)  # Each correction of a note asks for all of its lines.
def key_of(text: str) -> str:
    """Stays the same when a formatter changes a list's marks, or the emphasis."""
    text = re.sub(r"^\s*\d+[.)] ", "", readable(text))
    return digest(*re.findall(r"[^\W_]+", text.casefold()))[:8]


def key_of_entry(entry: Entry) -> str:
    return key_of(" ".join(entry.lines[:2]))


def key_of_line(lines: Sequence[str], place: int) -> str:
    """Words that stand under several headings, such as `Status: live`, are named with theirs."""
    key, headings = key_of(lines[place]), _headings(lines)
    if all(headings[other] == headings[place] for other in places_of(key, lines)):
        return key
    return key_of(f"{headings[place]} {lines[place]}")


def places_of(key: str, lines: Sequence[str]) -> list[int]:
    """Which of a note's lines have that key, counting from 0."""
    if found := [place for place, line in enumerate(lines) if key_of(line) == key]:
        return found
    pairs = enumerate(zip(_headings(lines), lines, strict=True))
    return [place for place, (heading, line) in pairs if key_of(f"{heading} {line}") == key]


def item_around(lines: Sequence[str], place: int) -> range:
    """The places of a line, or of the whole list item that is wrapped over it."""
    first = place
    while first > 0 and re.match(_WRAPPED, lines[first]):
        first -= 1
    if not re.match(_ITEM, lines[first]):
        return range(place, place + 1)
    end = place + 1
    while end < len(lines) and re.match(_WRAPPED, lines[end]):
        end += 1
    return range(first, end)


def item_text(lines: Sequence[str], place: int) -> str:
    item = item_around(lines, place)
    return "\n".join(lines[item.start : item.stop]).rstrip()


def _headings(lines: Sequence[str]) -> list[str]:
    """For each line, the heading that it stands under."""
    found, heading = [], ""
    for line in lines:
        if re.match(r"#{1,6} ", line):
            heading = line
        found.append(heading)
    return found


def format_targets(targets: Iterable[Pointer]) -> str:
    return ",".join(
        f"{place}@{key}" + (f"+{part.start}.{part.length}.{part.key}" if part else "")
        for place, key, part in targets
    )


def read_targets(field: str) -> list[Pointer]:
    return [
        Pointer(place, key, Part(int(start), int(length), letters) if letters else None)
        for place, key, start, length, letters in re.findall(_POINTER, field)
    ]
