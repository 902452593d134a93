"""Resolving the address of `--corrects` to one entry, fact or line, or to a part of it."""

import re
import shlex
from typing import NamedTuple

from lume_git.errors import Refused, UsageError
from lume_git.journal.corrections import Pointer, item_around, item_text, key_of, key_of_line
from lume_git.journal.days import DayEntry
from lume_git.recall.show import LINE_ADDRESS, Note, show
from lume_git.repo.notes import project_of, read_text
from lume_git.repo.repository import Repo
from lume_git.text.clipping import clipped
from lume_git.text.markdown import MARKER_START, front_matter
from lume_git.text.quotations import Part, part_between, parts_quoted
from lume_git.text.secrets import masked
from lume_git.text.words import words

_MOST_LISTED = 12


class Corrected(NamedTuple):
    pointer: Pointer
    project: str | None


def corrected_text(repo: Repo, address: str, was: str | None = None) -> Corrected:
    """With `was`, only those words of it."""
    shown = show(repo, address)
    if shown.kind == "threads":
        raise UsageError(
            "`threads` is no entry, fact or line of a note",
            "give the id that `git lume show threads` prints after the thread",
        )
    if shown.kind == "conversation":
        raise UsageError(f"{address} is what was said at the time", "write without --corrects")
    if fact := shown.fact:
        part = _part_named(address, was, fact.text)
        return Corrected(Pointer(fact.id, key_of(fact.text), part), fact.project)
    if shown.note:
        place = repo.layout.place(shown.note.path)
        if place and (place.day or place.rung):
            raise UsageError(
                f"{address} is a journal or a summary", "give the id of the entry, as `show` does"
            )
        return Corrected(_in_note(repo, shown.note, was), project_of(repo, shown.note.path))
    if not shown.entries:
        raise UsageError(
            f"{address} is no entry, fact or line of a note",
            f"`git lume show {shlex.quote(address)} --sources` gives the entries under it",
        )
    entries = [item for item in shown.entries if was and parts_quoted(was, item.entry.quotable)]
    item, *others = entries or shown.entries
    if others:
        choices = [f"{one.id} ({clipped(one.entry.title, 60)})" for one in (item, *others)]
        raise _ambiguous(address, "entries", choices)
    line = re.fullmatch(LINE_ADDRESS, address.strip())
    part = _line_of(item, int(line[2])) if line else None
    part = _part_named(address, was, item.entry.quotable, within=part)
    return Corrected(item.as_target()._replace(part=part), item.project)


def _part_named(
    address: str, was: str | None, text: str, within: Part | None = None
) -> Part | None:
    if was is None:
        return within
    parts = [part for part in parts_quoted(was, text) if within is None or part.overlaps(within)]
    if not parts:
        raise _lacks(address, was)
    if parts[1:]:
        raise UsageError(f"{address} has those words {len(parts)} times", "give more of them")
    return parts[0]


def _line_of(item: DayEntry, number: int) -> Part | None:
    """A line of an entry's file, with the rest of its list item. The heading names all of it."""
    entry = item.entry
    lines, place = entry.text.replace("\r\n", "\n").split("\n"), number - entry.line
    line = lines[place] if place < len(lines) else ""
    if (place == 0 and entry.kind == "entry") or line.startswith(MARKER_START):
        return None
    # The body ends where the entry does, so lines are counted from there.
    text = item.entry.quotable
    body = text.split("\n")
    place += len(body) - len(entry.text.rstrip().split("\n"))
    if not words(line) or not 0 < place < len(body):
        raise Refused(f"{item.path}:{number} holds no statement", "name the line that does")
    rows = item_around(body, place)
    return part_between(text, len("\n".join(body[: rows.start])), len("\n".join(body[: rows.stop])))


def _in_note(repo: Repo, note: Note, was: str | None) -> Pointer:
    """`note` may be a whole note or a section, if `was` leaves no doubt about the line."""
    lines, first = read_text(repo, note.path).split("\n"), note.line - 1
    shown = range(first + front_matter(note.text).count("\n"), first + note.text.count("\n") + 1)
    stating = (n for n in shown if n < len(lines) and words(lines[n]))
    stating = (n for n in stating if not re.match(r"#+ |<!--", lines[n]))
    places = list(dict.fromkeys(item_around(lines, n).start for n in stating))
    if not places:
        raise Refused(f"{note.path}:{note.line} holds no statement", "name the line that does")
    if was is not None:
        places = [place for place in places if parts_quoted(was, item_text(lines, place))]
    if not places:
        raise _lacks(note.path, was or "")
    if places[1:]:
        choices = [f"{note.path}:{place + 1} ({clipped(lines[place], 60)})" for place in places]
        raise _ambiguous(note.path, "lines", choices)
    part = _part_named(note.path, was, item_text(lines, places[0]))
    return Pointer(note.path, key_of_line(lines, places[0]), part)


def _lacks(address: str, was: str) -> UsageError:
    return UsageError(
        f"{address} does not have the words “{clipped(was, 60)}”",
        f"copy them from `git lume show {shlex.quote(address)}`",
    )


def _ambiguous(address: str, what: str, choices: list[str]) -> UsageError:
    listed = masked(", ".join(choices[:_MOST_LISTED]))
    return UsageError(f"{address} could mean {len(choices)} {what}", f"name one: {listed}")
