"""Commit messages that say what happened, so that `git log` tells the memory's story."""

import re
from collections.abc import Mapping, Sequence

from lume_git.journal.holdings import Holdings
from lume_git.repo.version import Version
from lume_git.text.clipping import clipped
from lume_git.text.plurals import first_few

_TITLE_WIDTH = 48  # With the prefix and a verb, a subject stays within 72 characters.
_LISTED = 20
# What a forge would take for an order: to skip CI, to close an issue, to notify somebody.
_SKIPS = r"(?i)\[((?:skip|no)[ -]\w+|\w+ skip)\]"
_CLOSES = r"(?i)\b((?:clos|fix|resolv|implement)\w*:? +(?:issues? +)?)(\S*(?:#|/issues/)\d+)"
_MENTIONS = r"(?<![\w@])@(?=\w)"


def in_quotes(text: str, width: int = _TITLE_WIDTH) -> str:
    """A user's words for a commit message."""
    words = re.sub(_CLOSES, r"\1(\2)", re.sub(_SKIPS, r"(\1)", clipped(text, width)))
    return '"' + re.sub(_MENTIONS, "@ ", words) + '"'


def message_for(before: Version, edits: Mapping[str, str | None]) -> str:
    """Names the entries that `edits` add, or else the files that they change."""
    changed = sorted(path for path, text in edits.items() if text != before.text(path))
    days = [path for path in changed if before.layout.day_of(path)]
    known = Holdings(before.documents(days).values())
    added = [
        entry
        for document in before.edited(edits).documents(days).values()
        for entry in document.entries
        if entry.kind == "entry" and not known.holds(entry)
    ]
    others = [path for path in changed if path not in days or not added]
    names = [in_quotes(entry.title) for entry in added]
    names += [clipped(path.rpartition("/")[2], _TITLE_WIDTH) for path in others]
    paragraphs = [f"{'write' if added else 'save'} {first_few(names, 1)}"]
    if len(names) > 1:
        paragraphs.append("\n".join(f"- {name}" for name in names[:_LISTED]))
    return "\n\n".join(filter(None, [*paragraphs, trailers([entry.marker for entry in added])]))


def trailers(markers: Sequence[Mapping[str, str]]) -> str:
    lines = (
        f"Lume-{key.capitalize()}: {clipped(marker[key], 200)}"
        for key in ("session", "project")
        for marker in markers
        if marker.get(key)
    )
    return "\n".join(dict.fromkeys(lines))
