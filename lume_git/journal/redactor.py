"""Applying redactions to text that comes from a stale copy, a merge or a transcript."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lume_git.journal.compose import rewritten
from lume_git.journal.entries import Document, Entry
from lume_git.journal.holdings import Holdings
from lume_git.journal.index import format_index, is_hand_written
from lume_git.journal.layouts import Place
from lume_git.journal.periods import read_date
from lume_git.journal.redaction import (
    BLANK_TITLE,
    NOTE,
    PrivateRedaction,
    Redaction,
    blanked,
    entry_mark,
    found_by_any,
    letters_found,
    line_mark,
    own_words,
    scrubbed,
    with_stand_ins,
)
from lume_git.journal.waivers import WAIVERS_FILE, Waiver
from lume_git.text.spellings import any_spelling, other_spellings


class Redactor:
    def __init__(
        self,
        waivers: Sequence[Waiver],
        seen: Collection[Waiver] | None = None,
        private: Sequence[PrivateRedaction] = (),
    ) -> None:
        """`seen` holds the waivers of the version that the text comes from, if it comes from one.

        `private` holds this clone's own redactions, which stop their text only where it stood.
        """
        self._waivers, self._seen, self._private = waivers, seen, private
        self._redacted_lines: dict[Redaction, set[str]] = {}
        self._side: Sequence[Entry] = ()
        self.lookalikes: list[str] = []  # See `learn`.

    @property
    def has_redactions(self) -> bool:
        return bool(self._redactions)

    def file(self, place: Place, text: str, clean: Collection[str] = ()) -> str:
        """A file's text with the redactions applied. The lines in `clean` are not searched."""
        if not self.has_redactions or place.kind == "policy" or place.unit == WAIVERS_FILE:
            return text
        document = place.parse(text)
        opening = Entry(document.front + document.checkpoint, kind="front")
        entries = (opening, *document.entries)
        parts = (self.entry(place.unit, part, clean, entries) for part in entries)
        result = document.bom + "".join(part.text for part in parts)
        if result != text and place.kind == "generated" and not is_hand_written(text):
            # With its old hash, lume's index would pass for a person's and never be rebuilt.
            return format_index(result.partition("\n")[2].strip())
        return result

    def learn(self, unit: str, older: Iterable[Document], side: Iterable[Document] = ()) -> None:
        """For a merge: read the redacted lines out of older files. `side` is the day as it arrives.

        A line that the other side has put in a blanked entry, and that resembles one of those, may
        say the same or something new. It is then taken out too, and noted in `lookalikes`.
        """
        redactions = [one for one, _ in self._redactions if one.day == unit]
        entries = Holdings(older).entries if redactions else ()
        self._side = Holdings(side).entries if redactions else ()
        for redaction in redactions:
            lines = (line for entry in entries for line in redaction.lines_in(unit, entry))
            self._redacted_lines.setdefault(redaction, set()).update(lines)

    def entry(
        self, unit: str, entry: Entry, clean: Collection[str] = (), beside: Sequence[Entry] = ()
    ) -> Entry:
        """Gives `entry` itself if no redaction changes it."""
        if unit == WAIVERS_FILE or not self._redactions:
            return entry
        marks = _marks_in(unit, entry)
        is_concerned = self._has_news or not marks.isdisjoint(self._places)
        for redaction, is_news in self._redactions if is_concerned else ():
            if is_news or redaction.day == unit or not marks.isdisjoint(redaction.places):
                clean_entry = self._blanked(redaction, is_news, unit, entry, beside)
                if clean_entry is entry:
                    cut = self._cut_off(redaction, is_news, unit, entry, beside).difference(clean)
                    clean_entry = rewritten(entry, dict.fromkeys(cut, NOTE)) if cut else entry
                clean_entry = self._scrubbed(redaction, is_news, unit, clean_entry, clean)
                if clean_entry is not entry:
                    entry, marks = clean_entry, _marks_in(unit, clean_entry)
        for record in self._private:
            text = with_stand_ins(entry.text, record.stand_ins)
            if text != entry.text:
                entry = Entry(text, entry.line, entry.kind, entry.last)
        return entry

    def copied(self, text: str) -> str:
        """Text that lume takes from elsewhere unasked, less every string that was ever redacted."""
        found = found_by_any([one for one, _ in self._redactions], text)
        for letters in letters_found((one for one in self._private if one.is_phrase), text):
            found.update(other_spellings(letters, text))
        return scrubbed(text, found)

    def copied_name(self, name: str) -> str:
        """Like `copied`, for the name of a file or a branch, in any spelling."""
        for letters in letters_found(self._private, name):
            name = any_spelling(letters).sub("redacted", name)
        for string in found_by_any([one for one, _ in self._redactions], name):
            name = name.replace(string, "redacted")
        return name

    def _blanked(
        self, redaction: Redaction, is_news: bool, unit: str, entry: Entry, beside: Sequence[Entry]
    ) -> Entry:
        lines = redaction.lines_in(unit, entry, lambda: self._is_among(redaction, beside))
        if lines or redaction.has_blanked(unit, entry, is_news=is_news):
            return blanked(entry, self._growth(redaction, entry, lines))
        return entry

    def _cut_off(
        self, redaction: Redaction, is_news: bool, unit: str, entry: Entry, beside: Sequence[Entry]
    ) -> set[str]:
        """The lines that a new heading has moved from the redacted entry to `entry`.

        One that still stands under the old heading, or further up, is only repeated here.
        """
        if unit != redaction.day or "id" in entry.marker:
            return set()
        had = set(map(line_mark, self._redacted_lines.get(redaction, ()) if is_news else ()))
        if redaction.runs_on_into(entry, beside):
            had.update(redaction.lines)
        found = {line for line in own_words(entry) if line_mark(line) in had}
        if not found or self._are_blanked(unit, beside):
            return set()
        day = (*beside, *self._side)
        holders = [one for one in day if entry_mark(unit, one) == redaction.entry]
        holders += [one for one in beside if one.line < entry.line]
        standing = {line_mark(line) for one in holders for line in own_words(one)}
        return {line for line in found if line_mark(line) not in standing}

    def _are_blanked(self, day: str, entries: Sequence[Entry]) -> bool:
        """Whether they hold a blank entry for each redacted one of the day."""
        redacted = {one.entry for one, _ in self._redactions if one.day == day}
        return sum(entry.title == BLANK_TITLE for entry in entries) >= len(redacted)

    def _is_among(self, redaction: Redaction, entries: Sequence[Entry]) -> bool:
        """Whether they hold its entry, as it was or blanked."""
        day = redaction.day
        if self._are_blanked(day, entries):
            return True
        namesakes = (entry for entry in entries if entry_mark(day, entry) == redaction.entry)
        return any(redaction.lines_in(day, entry) for entry in namesakes)

    def _scrubbed(
        self, redaction: Redaction, is_news: bool, unit: str, entry: Entry, clean: Collection[str]
    ) -> Entry:
        if redaction.entry and read_date(unit) and entry.kind != "front":
            return entry  # The sentences of a blanked entry go only where they were quoted.
        # Text written with the redaction in view is new, unless it is in the old place.
        is_suspect = is_news or entry_mark(unit, entry) in redaction.places
        rows = (row for row in entry.text.split("\n") if row not in clean)
        suspects = [row for row in rows if is_suspect or line_mark(row) in redaction.places]
        text = scrubbed(entry.text, redaction.found_in("\n".join(suspects)))
        return entry if text == entry.text else Entry(text, entry.line, entry.kind, entry.last)

    def _growth(self, redaction: Redaction, entry: Entry, redacted: Sequence[str]) -> list[str]:
        """The lines that somebody has added to a blanked entry, less the lookalikes."""
        added = [line for line in own_words(entry) if line not in redacted]
        if redaction not in self._redacted_lines:
            return added
        from lume_git.text.resemblance import RESEMBLES, resemblance  # Too slow for each commit.

        known = self._redacted_lines[redaction].union(redacted)
        alike = [new for new in added if any(resemblance(old, new) >= RESEMBLES for old in known)]
        self.lookalikes += alike
        return [line for line in added if line not in alike]

    @cached_property
    def _redactions(self) -> list[tuple[Redaction, bool]]:
        """Each redaction, and whether the version that the text comes from had not seen it."""
        return [
            (waiver.redaction, self._seen is not None and waiver not in self._seen)
            for waiver in self._waivers
            if waiver.redaction
        ] + [(record.redaction, False) for record in self._private]

    @cached_property
    def _has_news(self) -> bool:
        return any(is_news for _, is_news in self._redactions)

    @cached_property
    def _places(self) -> set[str]:
        """The days, entries and lines that some redaction is about."""
        return {place for one, _ in self._redactions for place in (one.day, *one.places)}


def _marks_in(unit: str, entry: Entry) -> set[str]:
    """The marks by which a redaction could name `entry`."""
    return {unit, entry_mark(unit, entry), *map(line_mark, entry.text.split("\n"))}
