"""A redaction: how text is taken out, and how it is known again later by its hashes alone."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from lume_git.journal.code_marks import NO_CODE
from lume_git.journal.entries import Entry
from lume_git.journal.formatting import unticked
from lume_git.journal.markers import escape_value
from lume_git.text.encoding import digest, encode
from lume_git.text.markdown import MARKER_START, one_line
from lume_git.text.spellings import letters_of

NOTE = "[redacted]"
BLANK_TITLE = "Redacted"
SHORTEST = 4  # A shorter string would match far too much.
TELLING = 16  # A shorter piece of a longer text could stand anywhere by chance.
# lume's ids, times and JSON keys, which may hold a short string by chance.
_OWN_FIELDS = (
    r'(?:(?<=[{,])|(?<=, ))"(?:(?:v|op|id|at|target|priority|confidence)": ?"?[\w:+.-]*|\w+":)'
    r"|<!-- lume| (?:id|at|hash|sources|restored)=\S+(?=.{0,4000} -->)"
)
_CODE_FIELD = rf" (?:{'|'.join(NO_CODE.fields())})=\S+"
_NOT_INSIDE_A_WORD = r"(?<![A-Za-z0-9])\S|[^\sA-Za-z0-9]"


class Redaction(NamedTuple):
    strings: tuple[str, ...]  # Each is `LENGTH:HASH`.
    places: tuple[str, ...]  # The marks of the entries and the notes' lines that held them.
    day: str = ""  # The day of the entry, if a whole one was blanked.
    entry: str = ""  # That entry's mark.
    lines: tuple[str, ...] = ()  # The marks of its lines, in every version.

    def found_in(self, text: str) -> set[str]:
        """The redacted strings that `text` holds, however it is wrapped."""
        lengths = {int(string.partition(":")[0]) for string in self.strings}
        known, line = set(self.strings), one_line(text)
        # A string may stand inside a word. An entry's many sentences cannot, which saves hashing.
        opening = _NOT_INSIDE_A_WORD if self.entry else r"\S"
        starts = [match.start() for match in re.finditer(opening, line)]
        pieces = (
            line[at : at + size] for size in lengths for at in starts if at + size <= len(line)
        )
        return {piece for piece in pieces if _string_mark(piece) in known}

    def lines_in(
        self, unit: str, entry: Entry, stands_apart: Callable[[], bool] = lambda: False
    ) -> list[str]:
        """The redacted lines of `entry`, if it is a version of the one that was blanked.

        `stands_apart` says whether that one is in the same file, under its own heading.
        """
        if unit != self.day or entry.kind == "front":
            return []
        words = own_words(entry)
        is_same = entry_mark(unit, entry) == self.entry
        found = [x for x in words if line_mark(x) in self.lines or (is_same and self.found_in(x))]
        if "id" in entry.marker:
            return found if is_same else []
        # Headings repeat and get changed, so the lines decide.
        is_telling = any(len(encode(line)) >= TELLING for line in found)
        if is_same:
            is_most = len(found) * 2 >= min(len(words), len(self.lines))
            return found if is_most or is_telling else []
        is_most = len(found) * 2 > len(words)
        begins_alike = len(found) >= max(2, len(self.lines)) and found == words[: len(found)]
        # Routine reports begin alike too, but then the entry itself is still in the file.
        has_only_grown = begins_alike and not stands_apart()
        return found if (is_most or has_only_grown) and is_telling else []

    def runs_on_into(self, entry: Entry, beside: Sequence[Entry]) -> bool:
        """Whether an old copy of the blanked entry goes on below the heading of `entry`."""
        if not self._opens(entry):
            return False
        for above in reversed([one for one in beside if one.line < entry.line]):
            if entry_mark(self.day, above) == self.entry:
                return NOTE not in above.lines and (self._opens(above) or not own_words(above))
            if not self._opens(above):
                break
        return False

    def _opens(self, entry: Entry) -> bool:
        return any(line_mark(line) in self.lines for line in own_words(entry)[:1])

    def has_blanked(self, unit: str, entry: Entry, *, is_news: bool) -> bool:
        """Whether `entry` has the blanked entry's id, and is a copy from before the blanking.

        Somebody who had seen the blanking may have written the entry anew, under another title.
        """
        if "id" not in entry.marker or entry_mark(unit, entry) != self.entry:
            return False
        has_old_title = line_mark(entry.lines[0]) in self.lines or bool(self.found_in(entry.title))
        return has_old_title or (is_news and NOTE not in entry.lines)


def found_by_any(redactions: Collection[Redaction], text: str) -> set[str]:
    """As `found_in` of each, but a stretch of `text` is hashed once for them all."""
    found: set[str] = set()
    for entry in ("", "any"):
        alike = (one for one in redactions if bool(one.entry) == bool(entry))
        if strings := tuple(string for one in alike for string in one.strings):
            found |= Redaction(strings, (), entry=entry).found_in(text)
    return found


class PrivateRedaction(NamedTuple):
    """What only the redacting clone knows. Its waiver names no text that no remote has had."""

    redaction: Redaction  # With all of its marks.
    salt: str  # For the stand-ins, so that a second rewrite arrives at the same ones.
    holders: tuple[str, ...] = ()  # The commits and blobs that must never be pushed.
    unpublished_marks: tuple[str, ...] = ()  # The waiver's marks that a rewrite takes out.
    stand_ins: Mapping[str, str] = {}  # For the ids and other hashes that were made from the text.
    letters: tuple[str, ...] = ()  # The marks of its strings' letters, whatever the spelling.
    is_phrase: bool = False  # Then its other spellings go from text too, and not only from names.
    message_marks: tuple[str, ...] = ()  # Of the lines that hold it in commits' and tags' messages.

    def stand_in(self, name: str) -> str:
        """A replacement for the hash `name` that reveals nothing of it."""
        return digest(self.salt, name)[: len(name)]

    def with_more(
        self,
        *,
        places: Iterable[str] = (),
        holders: Iterable[str] = (),
        stand_ins: Mapping[str, str] = {},
    ) -> "PrivateRedaction":
        known = {*self.redaction.places, *places}
        known.update([stand_ins[place] for place in known if place in stand_ins])
        return self._replace(
            redaction=self.redaction._replace(places=tuple(sorted(known))),
            holders=tuple(sorted({*self.holders, *holders})),
            stand_ins={**self.stand_ins, **stand_ins},
        )


def letters_found(records: Iterable[PrivateRedaction], text: str) -> list[str]:
    """Each redacted string that `text` has in any spelling, as letters with spaces between."""
    marks = tuple(mark for record in records for mark in record.letters)
    found = Redaction(marks, ()).found_in(letters_of(text)) if marks else ()
    return [" ".join(letters) for letters in sorted(found, key=len, reverse=True)]


def with_stand_ins(text: str, stand_ins: Mapping[str, str]) -> str:
    if not stand_ins:
        return text
    # A marker's percent escapes are matched too, so that their digits are no part of a hash.
    hashes = r"%[0-9A-F]{2}|[0-9a-f]{8,}"
    return re.sub(hashes, lambda match: stand_ins.get(match[0], match[0]), text)


def string_marks(needles: Iterable[str]) -> tuple[str, ...]:
    """A mark for each long line of a needle, and one for the whole if it has a short line."""
    pieces: set[str] = set()
    for needle in needles:
        rows = list(map(one_line, needle.strip().split("\n")))
        telling = [row for row in rows if len(encode(row)) >= TELLING]
        pieces.update(telling)
        if len(telling) < len(rows):
            pieces.add(one_line(needle))
    return tuple(sorted(map(_string_mark, _spellings(pieces - {""}))))


def entry_mark(unit: str, entry: Entry) -> str:
    return digest("entry", unit, entry.anchor)


def line_mark(line: str) -> str:
    return digest("line", unticked(line))


def own_words(entry: Entry) -> list[str]:
    """Its lines below the heading, less lume's marker and note."""
    body = entry.worded[1:] if entry.anchor and entry.kind == "entry" else entry.worded
    return [line for line in body if line != NOTE and not line.startswith(MARKER_START)]


def blanked(entry: Entry, keeping: Collection[str] = ()) -> Entry:
    """`entry` with only its time and marker, and those of its lines that are in `keeping`.

    The marker loses its record of the code, since the entry's words chose those files.
    """
    body = [NOTE, *(line for line in own_words(entry) if line in keeping)]
    ending = "\n" if entry.last and entry.kind == "entry" else "\n\n"
    if entry.kind != "entry":
        return Entry("\n".join(body) + ending, entry.line, entry.kind, entry.last)
    time = f"{entry.time:%H:%M} — " if entry.time else ""
    lines = (line for line in entry.lines[1:2] if line.startswith(MARKER_START))
    marker = [re.sub(_CODE_FIELD, "", line) for line in lines]
    text = "\n".join([f"## {time}{BLANK_TITLE}", *marker, "", *body]) + ending
    return Entry(text, entry.line, last=entry.last)


def scrubbed(text: str, needles: Iterable[str]) -> str:
    """`text` with a note for each needle, however it was wrapped, and also as JSON or a marker
    spells it."""
    forms = {form for one in needles for form in (*_spellings([one]), escape_value(one))}
    if not forms:
        return text
    longest_first = sorted(forms, key=len, reverse=True)
    spaced = (r"\s+".join(map(re.escape, form.split())) for form in longest_first)
    pattern = re.compile("|".join(filter(None, spaced)) or "(?!)")
    if not pattern.search(text):
        return text
    own = [match.span() for match in re.finditer(_OWN_FIELDS, text)]
    lines = [match.start() for match in re.finditer("(?m)^", text)]

    def note(match: re.Match[str]) -> str:
        index = bisect_left(own, (match.end(),)) - 1
        if index >= 0 and own[index][1] > match.start() >= own[index][0]:
            return match[0]
        line = lines[bisect_right(lines, match.start()) - 1]
        return "redacted" if text.startswith(MARKER_START, line) else NOTE

    return pattern.sub(note, text)


def _spellings(needles: Iterable[str]) -> set[str]:
    return {
        form
        for needle in needles
        for form in (needle, json.dumps(needle)[1:-1], json.dumps(needle, ensure_ascii=False)[1:-1])
    }


def _string_mark(string: str) -> str:
    return f"{len(string)}:{digest('string', string)}"
