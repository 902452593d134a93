"""Checking a summary item by item against the entries that it cites, and accounting for the rest.

This checks where each item comes from, and its numbers and names. It cannot check what it means.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from lume_git.journal.citations import (
    ROUTINE,
    UNCITED,
    UNTOLD,
    UNVERIFIED,
    citation,
    without_citations,
)
from lume_git.journal.periods import WEEKDAYS, Period
from lume_git.ladder.digests import BULLET, HEADING, NOTHING
from lume_git.ladder.grounding import Grounds
from lume_git.ladder.known import note_text
from lume_git.ladder.numbering import RANGE, Numbering
from lume_git.ladder.sources import Source
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.clipping import clipped
from lume_git.text.markdown import fenced_lines
from lume_git.text.plurals import counted
from lume_git.text.words import length

_IN_BRACKETS = rf"\[ ?{RANGE}(?: ?[,;，、] ?{RANGE})* ?\]"
# Code comes first, so that `rows[0]` is passed over.
_CODE_OR_NUMBERS = rf"(?s)```.*?```|`[^`\n]+`|(?P<numbers>(?: ?{_IN_BRACKETS})+)(?!\()"


class CitedText(NamedTuple):
    text: str  # With addresses, with what failed marked, and with the account of the rest.
    faults: list[str]  # For the model to mend.
    unsupported: list[str]
    fields: dict[str, str]  # For its marker.


class Citing:
    """Checks one reply."""

    def __init__(self, summaries: SummaryIndex, period: Period, numbering: Numbering) -> None:
        self._summaries, self._period, self._numbering = summaries, period, numbering
        self._grounds: dict[tuple[int, ...], Grounds] = {}
        # Entries seldom name their owner or their writer, and a summary has to.
        people = filter(None, map(summaries.repo.find_note, ("USER.md", "IDENTITY.md")))
        self._people = "\n".join(note_text(summaries, path) for path in people)
        self._cited: set[int] = set()
        self._uncited: list[str] = []
        self._faults: list[str] = []
        self._unsupported: list[str] = []

    def check(self, text: str, routine: str) -> CitedText:
        """`routine` lists the numbers that the model left out on purpose."""
        text = "\n".join(self._item(lines) if is_item else lines for lines, is_item in _items(text))
        if self._cited:  # A model that cites nothing would do no better if asked again.
            self._faults += (f"{_named(item)} cites nothing" for item in self._uncited)
        numbered = self._numbering.numbered
        left_out = set(self._numbering.read(routine)[0]) - self._cited
        untold = [numbered[number] for number in sorted(numbered.keys() - self._cited - left_out)]
        count = sum(self._entries_in(numbered[number]) for number in left_out)
        count += sum(map(_routine_below, self._numbering.sources))
        account = []
        if untold:
            listed = "; ".join(source.heading + citation([source.address]) for source in untold)
            account.append(f"{UNTOLD}{listed}.")
        if count:
            account.append(f"{ROUTINE}{counted(count, 'entry', 'entries')}.")
        return CitedText(
            "\n\n".join(filter(None, [text, " ".join(account)])),
            self._faults,
            list(dict.fromkeys(self._unsupported)),
            {"cited": str(len(self._cited) or ""), "routine": str(count or "")},
        )

    def _item(self, item: str) -> str:
        """The item with one citation, at its end."""
        numbers: list[int] = []

        def taken_out(match: re.Match[str]) -> str:
            if not match["numbers"]:
                return match[0]
            found, unknown = self._numbering.read(match[0])
            self._faults += (f"there is no source [{name}]" for name in unknown)
            numbers.extend(found)
            return "" if found else f"{match[0]} {UNVERIFIED}"

        # An address of the model's own making would look as if it had been checked.
        words = re.sub(_CODE_OR_NUMBERS, taken_out, without_citations(item)).rstrip()
        cited = tuple(sorted(set(numbers)))
        self._cited.update(cited)
        if not cited:
            self._uncited.append(words)
        words = self._marked(words, cited)
        words += "\n" if words.endswith(("```", "~~~")) else ""
        addresses = [self._numbering.numbered[number].address for number in cited]
        return words + (citation(addresses) or f" {UNCITED}")

    def _marked(self, words: str, cited: tuple[int, ...]) -> str:
        if cited not in self._grounds:
            numbered = self._numbering.numbered
            sources = [numbered[number] for number in cited or numbered]
            known = [*map(_evidence, sources), self._period.title, self._period.label, "MEMORY.md"]
            known += [str(self._period.start), str(self._period.end), str(len(sources))]
            self._grounds[cited] = Grounds("\n".join(known), self._people)
        lacking = self._grounds[cited].lacking(words)
        if claims := list(dict.fromkeys(claim.text for claim in lacking)):
            self._unsupported += claims
            where = f"its sources {list(cited)}" if cited else "the sources"
            self._faults.append(f"in {_named(words)}, {where} lack {', '.join(claims)}")
        for claim in reversed(lacking):
            before, after = words[: claim.end], words[claim.end :].removeprefix(f" {UNVERIFIED}")
            words = f"{before} {UNVERIFIED}{after}"
        return words

    def _entries_in(self, source: Source) -> int:
        return 1 if source.item else self._summaries.count_entries(source.period)


def _items(text: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph or list item with the lines under it, and each line between them."""
    held: list[str] = []
    fenced = fenced_lines(text)
    for number, line in enumerate(text.split("\n")):
        is_code = number in fenced
        is_frame = not is_code and (line == NOTHING or HEADING.fullmatch(line) or _is_blank(line))
        if held and (is_frame or (BULLET.match(line) and not is_code)):
            yield "\n".join(held), True
            held = []
        if is_frame:
            yield line, False
        else:
            held.append(line)
    if held:
        yield "\n".join(held), True


def told_length(text: str) -> int:
    """The words of a reply, without its headings and citations."""
    items = (item for item, is_item in _items(text) if is_item)
    return sum(length(re.sub(_IN_BRACKETS, "", item)) for item in items)


def _named(item: str) -> str:
    return f"“{clipped(item, 60)}”"


def _is_blank(line: str) -> bool:
    return not any(map(str.isalnum, line))


def _evidence(source: Source) -> str:
    """A source's text, and the dates that its "tomorrow" or "on Friday" may stand for."""
    if source.item is None:
        return f"{source.name}\n" + re.sub(rf"\S+ {re.escape(UNVERIFIED)}", "", source.text)
    near = [(abs(gap), source.item.day + timedelta(days=gap)) for gap in range(-7, 8)]
    days = [str(day) for gap, day in near if gap <= 1 or WEEKDAYS[day.weekday()] in source.text]
    return "\n".join([source.name, source.text, source.item.author or "", *days])


def _routine_below(source: Source) -> int:
    """How many entries a source summary left out as routine. They are added to this one's count."""
    marker = source.summary.marker if source.summary else {}
    count = marker.get("routine", "") if "cited" in marker else ""
    return int(count) if count.isdecimal() else 0
