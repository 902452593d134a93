"""How a stored summary names the entries that it rests on, and those that it does not tell of."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from lume_git.journal.days import DayEntry
from lume_git.text.markdown import MARKER_START, fenced_lines

UNVERIFIED = "[unverified]"  # Follows a number or a name that the cited entries lack.
UNCITED = "[no source given]"
UNTOLD = "Not told above: "  # Opens the paragraph that lists the entries which nothing cites.
ROUTINE = "Left out as routine: "  # Ends that paragraph, or stands for it.
_ADDRESS = r"\d{4}-(?:\d\d-\d\d(?:#[^\s,\]]+)?|W\d\d|Q\d|\d\d)"
_CITATION = rf" ?\[({_ADDRESS}(?:, {_ADDRESS})*)\]"
_BULLET = r"\s*(?:[-*+]|\d+[.)]) +(?:\[P:\w+\] )?"  # With a digest's priority.


def addresses_of(entries: Sequence[DayEntry]) -> dict[str, str]:
    """The address of each of a day's entries, by id: its time if no other has that, else its id."""
    at_time = Counter(item.time for item in entries)
    return {
        item.id: f"{item.day}#{item.time if item.time and at_time[item.time] == 1 else item.id}"
        for item in entries
    }


def citation(names: Iterable[str]) -> str:
    """With the space that goes before it. Empty if there are no names."""
    listed = ", ".join(names)
    return f" [{listed}]" if listed else ""


def cited_in(text: str) -> list[str]:
    if "[" not in text:
        return []
    return [address for listed in re.findall(_CITATION, text) for address in listed.split(", ")]


def recited(text: str, names_for: Callable[[list[str]], Iterable[str]]) -> str:
    """`text`, with the addresses of each citation replaced by other names."""
    return re.sub(_CITATION, lambda match: citation(names_for(match[1].split(", "))), text)


def with_items_replaced(text: str, addresses: Collection[str], note: str) -> str:
    """A model's summary, with `note` for the words of each item that cites one of `addresses`.

    An item is a paragraph or a list item, and ends in its citation.
    """
    lines: list[str] = []
    start, fenced = 0, fenced_lines(text)
    for number, line in enumerate(text.split("\n")):
        lines.append(line)
        ending = re.search(rf"(?:{_CITATION}|{re.escape(UNCITED)})\s*$", line)
        if ending and any(address in addresses for address in cited_in(ending[0])):
            bullet = re.match(_BULLET, lines[start])
            lines[start:] = [f"{bullet[0] if bullet else ''}{note}{ending[0]}"]
        is_between_items = number not in fenced and re.match(rf"\s*$|#+ |{MARKER_START}", line)
        if ending or is_between_items:
            start = len(lines)
    return "\n".join(lines)


def without_account(text: str) -> str:
    """A summary, less lume's closing paragraph on the entries that it does not tell of."""
    return re.split(f"\n\n(?:{UNTOLD}|{ROUTINE})", text, maxsplit=1)[0]


def without_citations(text: str) -> str:
    return re.sub(_CITATION, "", text)
