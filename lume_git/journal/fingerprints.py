"""The hashes in a memory that were worked out from its text.

Each lets a reader test guesses at that text. So when text is redacted before any remote has it, its
hashes must not be published either, and each gets a stand-in.
"""

import re
from collections.abc import Iterable, Iterator

from lume_git.journal.corrections import key_of, key_of_entry
from lume_git.journal.days import derived_id
from lume_git.journal.entries import Entry
from lume_git.journal.jsonl import json_lines
from lume_git.journal.layouts import Place
from lume_git.journal.proposals import line_changes
from lume_git.journal.redaction import NOTE, entry_mark
from lume_git.journal.waivers import waived_line
from lume_git.text.quotations import Part

# The id of an entry or a proposal, and the hash of what a generated file was made from.
_STORED = r'(?: (?:id|hash)=|"op": ?"propose", ?"id": ?"p-)([0-9a-f]{8,})'


def stored_hashes(text: str) -> list[str]:
    """The hashes in `text` that are only ever compared, so that a random stand-in serves."""
    return re.findall(_STORED, text)


def named_parts(text: str) -> set[Part]:
    """The stretches of other text that its corrections and inferences name by a hash."""
    found = re.findall(r"(\d{1,9})\.(\d{1,9})\.([0-9a-f]{8})\b", re.sub("%..", " ", text))
    return {Part(int(start), int(length), key) for start, length, key in found}


def keys_of_lost_parts(parts: Iterable[Part], old: Entry, new: Entry) -> list[str]:
    """The keys of the `parts` that `old` has and `new` lacks."""
    return [
        one.key for one in parts if one.place_in(old.quotable) and not one.place_in(new.quotable)
    ]


def entry_hashes(unit: str, entry: Entry) -> list[str]:
    """The hashes by which waivers, corrections and evidence name an entry."""
    return [entry.digest, entry_mark(unit, entry), derived_id(unit, entry), key_of_entry(entry)]


def line_hashes(path: str, place: Place, entry: Entry, line: str) -> list[str]:
    """The hashes by which waivers, corrections and approvals name a line."""
    if place.kind == "log":
        return [
            waived_line(entry, line),
            *(key_of(str(r.get("text"))) for _, r in json_lines(line)),
        ]
    if place.is_append_only:
        return [waived_line(entry, line)]
    approved = [change[1:] for change in line_changes(path, None, line)]
    headings = [entry.lines[0], *(row for row in entry.lines[1:] if row.startswith("#"))]
    return [key_of(line), *approved, *(key_of(f"{heading} {line}") for heading in headings)]


def changed_parts(place: Place, old: str, new: str) -> list[tuple[Entry, Entry]]:
    """Each entry, record or section of a file that a redaction has changed, before and after."""
    before, after = place.parse(old).parts, place.parse(new).parts
    if len(before) != len(after) or place.kind == "generated":
        before, after = (Entry(old, kind="preamble"),), (Entry(new, kind="preamble"),)
    return [(was, now) for was, now in zip(before, after, strict=True) if was.text != now.text]


def recomputed(path: str, place: Place, old: Entry, new: Entry) -> Iterator[tuple[str, str]]:
    """Each hash that readers work out from `old`, with the one that they work out from `new`."""
    if place.kind == "generated" or not new.lines:
        return
    yield from zip(entry_hashes(place.unit, old), entry_hashes(place.unit, new), strict=True)
    lines = new.lines
    if len(lines) != len(old.lines):  # All that went has become the note in its place.
        lines = tuple(line if line in new.lines else NOTE for line in old.lines)
    for was, now in zip(old.lines, lines, strict=True):
        before, after = line_hashes(path, place, old, was), line_hashes(path, place, new, now)
        yield from zip(before, after, strict=False)
