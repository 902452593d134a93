"""The one entry parser. It reads generously and keeps every byte."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, time
from functools import cached_property
from typing import Literal, NamedTuple

from lume_git.journal.instants import instant_in
from lume_git.journal.markers import parse_marker
from lume_git.text.encoding import digest
from lume_git.text.markdown import (
    MARKER_START,
    front_matter,
    has_words,
    lines_with_endings,
    structure,
)

CHECKPOINT_START = "<!-- lume checkpoint -->"
CHECKPOINT_END = "<!-- lume end-checkpoint -->"
OWN_KEYS = ("consolidated:", "weekly_ref:")
OWN_TITLE = r"# \d{4}-\d\d-\d\d \(\w+day\)"  # lume writes it, and it says no more than the name.

# What lume notes on an entry that it moves. Notes are no part of the entry's identity.
_NOTES = frozenset({"filed", "restored"})
COPY_NOTE = "copy"  # Begins the `restored` note of what `merge_one_file` has kept.
_TIMED = re.compile(r"(\d\d:\d\d)([a-z]{0,3}) — (.*)")
_ANY_TIME = r"(?<![\d:.])(\d{1,2})[:：](\d\d)(?::\d\d)?(?!\d)(?: ?([AaPp])\.?[Mm]\b)?"
_TIME_PREFIX = (
    rf"\[?(?:\d{{4}}-\d\d-\d\d[ T])?~?{_ANY_TIME}(?: ?[-–] ?\d\d?:\d\d)?"
    r"(?: (?:UTC|GMT|[A-Z]{1,2}[SD]T|CET|MSK)\b)?\]?[\s:|—–-]*"
)


EntryKind = Literal["entry", "preamble", "front", "record"]


class Entry:
    """A stretch of a journal: an `entry` under its heading, the `preamble` before the first one,
    the `front` matter, or one `record` of a log."""

    def __init__(
        self, text: str, line: int = 1, kind: EntryKind = "entry", last: bool = True
    ) -> None:
        self.text = text
        self.line = line
        self.kind = kind
        self.last = last  # Only a file's last entry may grow.
        self.after_gaps: Collection[str] = ()  # Its lines that stood right below a waived one.

    def __repr__(self) -> str:
        return f"Entry({self.text!r}, {self.line}, {self.kind!r})"

    @cached_property
    def _parts(self) -> tuple[str, dict[str, str], list[str], str]:
        if self.kind != "entry":
            return "", {}, [], self.text
        heading, _, rest = self.text.partition("\n")
        marker: dict[str, str] = {}
        own_lines = []
        for _ in range(3):
            below = rest.lstrip("\r\n")  # A formatter puts a blank line under a heading.
            if not below.startswith(MARKER_START):
                break
            line, _, after = below.partition("\n")
            fields = parse_marker(line)
            if fields is None:
                break
            marker, rest = {**fields, **marker}, after
            if not fields.keys() <= _NOTES:
                own_lines.append(line.rstrip())
        return heading[3:].strip(), marker, own_lines, rest

    @property
    def heading(self) -> str:
        return self._parts[0]

    @property
    def marker(self) -> dict[str, str]:
        return self._parts[1]

    @property
    def body(self) -> str:
        return self._parts[3].replace("\r\n", "\n").rstrip().lstrip("\n")

    @property
    def quotable(self) -> str:
        """The text that quotations are taken from."""
        return f"{self.title}\n{self.body}"

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """What the entry says: its lines, less blanks, line endings and all that lume adds."""
        heading, marker, own_lines, rest = self._parts
        lines = [line for line in map(str.rstrip, rest.split("\n")) if line]
        if self.kind == "front":
            return tuple(line for line in lines[1:-1] if not line.startswith(OWN_KEYS))
        if "## " in rest:  # A fence that opens earlier can make headings part of a body.
            lines = [_plain(line[3:]) if line.startswith("## ") else line for line in lines]
        if self.kind != "entry" or marker.get("filed") == "heading":
            return (*own_lines, *lines)
        timed = _TIMED.match(heading) if marker.get("filed") == "time" else None
        if timed:
            heading = timed[3]
        return (_plain(heading), *own_lines, *lines)

    @property
    def head(self) -> str:
        """Its heading, marker and notes, as they are written."""
        return self.text[: len(self.text) - len(self._parts[3])]

    @property
    def head_lines(self) -> tuple[str, ...]:
        """Those of its `lines` that are in its `head`."""
        is_headed = self.kind == "entry" and self.marker.get("filed") != "heading"
        return self.lines[: is_headed + len(self._parts[2])]

    @cached_property
    def content(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def worded(self) -> tuple[str, ...]:
        """Those of its `lines` that can be lost: the ones with words in them."""
        return self.lines if self.kind == "record" else tuple(filter(has_words, self.lines))

    @cached_property
    def digest(self) -> str:
        return digest(self.content)

    @cached_property
    def anchor(self) -> str:
        """What stays the same when the entry is edited: its id, or else its heading."""
        if self.kind == "record":
            return self.content
        if self.kind == "entry" and self.marker.get("filed") != "heading":
            return self.marker.get("id") or self.lines[0]
        return "---" if self.kind == "front" else ""

    @property
    def is_title(self) -> bool:
        """A lone `# Title` line: kept and guarded, but nothing that happened."""
        return not self.anchor and len(self.lines) == 1 and self.lines[0].startswith("# ")

    @property
    def is_moved(self) -> bool:
        """Whether lume has filed or restored it, so that its text was written elsewhere first."""
        return not _NOTES.isdisjoint(self.marker)

    @property
    def is_noted_copy(self) -> bool:
        """Whether a merge of one file kept it there, although the other side had moved it away."""
        return self.marker.get("restored", "").startswith(COPY_NOTE)

    @property
    def is_generated(self) -> bool:
        """Written by a program about other text, so never a source or evidence."""
        return "generated" in self.marker

    @property
    def timed(self) -> tuple[str, str, str] | None:
        """Time, letter and title, if the heading has lume's own form."""
        match = _TIMED.fullmatch(self.heading)
        return (match[1], match[2], match[3]) if match else None

    @cached_property
    def time(self) -> time | None:
        """The first clock time in the heading, in any of the forms that people use."""
        if timed := self.timed:
            hour, minute = int(timed[0][:2]), int(timed[0][3:])
        elif match := re.search(_ANY_TIME, self.heading):
            hour, minute = int(match[1]), int(match[2])
            if match[3] and hour <= 12:
                hour = hour % 12 + (12 if match[3] in "Pp" else 0)
        else:
            return None
        return time(hour, minute) if hour < 24 and minute < 60 else None

    @property
    def title(self) -> str:
        if timed := self.timed:
            return timed[2]
        prefix = re.match(_TIME_PREFIX, self.heading)
        return (prefix and self.heading[prefix.end() :]) or self.heading

    @property
    def at(self) -> datetime | None:
        return instant_in(self.marker.get("at"), zoned=True)


class Document(NamedTuple):
    """A parsed file. `text` is exactly what was read."""

    bom: str = ""
    front: str = ""
    checkpoint: str = ""
    entries: tuple[Entry, ...] = ()

    @property
    def text(self) -> str:
        return self.bom + self.front + self.checkpoint + "".join(e.text for e in self.entries)

    @property
    def parts(self) -> tuple[Entry, ...]:
        """The front matter, if any, and the entries."""
        front = [Entry(self.front, kind="front", last=False)] if self.front else []
        return (*front, *self.entries)

    @property
    def guarded(self) -> list[Entry]:
        """Everything that must not be lost."""
        return [entry for entry in self.parts if entry.lines]


Files = Mapping[str, Document]  # One version of a day, or of another unit, by path.


def replaced(files: Files, entries: Mapping[Entry, Sequence[Entry]]) -> Files:
    """`files`, with other entries in the place of some."""
    return {
        path: file._replace(entries=tuple(new for e in file.entries for new in entries.get(e, [e])))
        for path, file in files.items()
    }


def parse(text: str) -> Document:
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    text = text[len(bom) :]
    front = front_matter(text)
    checkpoint = _checkpoint(text, len(front))
    line = (front + checkpoint).count("\n") + 1
    text = text[len(front) + len(checkpoint) :]
    starts = [start for start, kind, _ in structure(text) if kind == "heading"]
    entries = []
    for index, (start, end) in enumerate(zip([0, *starts], [*starts, len(text)], strict=True)):
        if end > start:
            kind: EntryKind = "entry" if index else "preamble"
            entries.append(Entry(text[start:end], line, kind, last=end == len(text)))
            line += text.count("\n", start, end)
    return Document(bom, front, checkpoint, tuple(entries))


def parse_log(text: str) -> Document:
    """A JSON Lines log, each line an entry of its own."""
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    lines = lines_with_endings(text[len(bom) :])
    records = (Entry(line, number, "record", last=False) for number, line in enumerate(lines, 1))
    return Document(bom, entries=tuple(records))


def parse_file(path: str, text: str) -> Document:
    return parse_log(text) if path.endswith(".jsonl") else parse(text)


def _plain(heading: str) -> str:
    """A heading line without its same-minute letter."""
    heading = heading.strip()
    timed = _TIMED.match(heading) if heading[5:6].islower() else None
    if timed:
        heading = f"{timed[1]} — {timed[3]}"
    return f"## {heading}".rstrip()


def _checkpoint(text: str, start: int) -> str:
    if not text.startswith(CHECKPOINT_START, start):
        return ""
    end = re.compile(rf"^{CHECKPOINT_END}\r?\n?", re.MULTILINE).search(text, start)
    return text[start : end.end()] if end else ""
