"""Writing entries, strictly. Text from a user or a model stays text."""

import re
from collections.abc import Mapping
from datetime import datetime, time

from lume_git.journal.entries import Entry
from lume_git.journal.markers import format_marker
from lume_git.text.encoding import digest
from lume_git.text.markdown import one_line, outside_fences, structure, with_newline

CONFLICT_MARKER = r"(?m)^(?:<{7}|>{7})(?: |\r?$)"


def as_text(text: str) -> str:
    """`text` made unable to open an entry, forge a marker or leave a fence open."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().lstrip("\n")
    text = re.sub(r"(?m)^(?=<!-- lume )", r"\\", text)
    for start, kind, end in structure(text):
        if kind == "unclosed":
            opener = text[start:end].lstrip()
            text += "\n" + opener[: len(opener) - len(opener.lstrip(opener[0]))]
            break
    pieces, position = [], 0
    for start in outside_fences(rf"{CONFLICT_MARKER}|^## ", text):
        pieces += [text[position:start], "\\"]
        position = start
    return "".join(pieces) + text[position:]


def compose(heading: str, marker: Mapping[str, str], body: str) -> Entry:
    """An entry or a summary, as lume writes it."""
    return Entry(f"## {one_line(heading)}\n{format_marker(marker)}\n\n{as_text(body)}\n")


def entry_id(session: str, title: str, body: str, at: datetime) -> str:
    """From what was written and when, so that a retry gets the same one."""
    return digest(session, title, as_text(body), at.isoformat(timespec="minutes"))[:12]


def came_from_write(entry: Entry) -> bool:
    """Whether its id fits its words, as that of an entry typed or edited by hand will not."""
    session, at = entry.marker.get("session"), entry.at
    return bool(session and at and entry.anchor == entry_id(session, entry.title, entry.body, at))


def filed(entry: Entry, clock: time | None) -> Entry:
    """Text with no heading, or a bad one, as a proper entry. Its words and identity stay."""
    prefix = f"{clock:%H:%M} — " if clock else ""
    if entry.kind == "entry" and entry.heading:
        rest = entry.text.partition("\n")[2]
        text = f"## {prefix}{entry.heading}\n{format_marker({'filed': 'time'})}\n{rest}"
    else:
        words = entry.content if entry.kind == "front" else re.sub(r"\A(?:\r?\n)+", "", entry.text)
        words = re.sub(r"\A## ", "##", words)  # An empty heading would open a second entry.
        text = f"## {prefix}Notes\n{format_marker({'filed': 'heading'})}\n\n{words}"
    return Entry(text, entry.line, last=entry.last)


def restored_from(entry: Entry, commit: str) -> Entry:
    """`entry`, noting the commit that lost it."""
    if entry.kind != "entry":
        return entry
    lines = with_newline(entry.text).split("\n")
    lines = [line for line in lines if not line.startswith("<!-- lume restored=")]
    lines.insert(
        2 if entry.marker.keys() - {"restored"} else 1, format_marker({"restored": commit})
    )
    return Entry("\n".join(lines), entry.line, last=entry.last)


def rewritten(entry: Entry, changes: Mapping[str, str | None]) -> Entry:
    """`entry` with some of its `lines` replaced, or dropped where the change is None."""
    rows = entry.text.split("\n")
    keys = [row.rstrip() for row in rows]
    kind = entry.kind
    if kind == "entry" and entry.marker.get("filed") != "heading":
        keys[0] = entry.lines[0]
        if changes.get(keys[0], "") is None:
            kind = "preamble"
    kept = (changes.get(key, row) for key, row in zip(keys, rows, strict=True))
    return Entry("\n".join(row for row in kept if row is not None), entry.line, kind, entry.last)
