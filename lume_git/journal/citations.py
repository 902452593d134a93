"""How a stored summary names the entries that it rests on, and those that it does not tell of."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from lume_git.journal.days import DayEntry

UNVERIFIED = "[unverified]"  # Follows a number or a name that the cited entries lack.
UNCITED = "[no source given]"
UNTOLD = "Not told above: "  # Opens the paragraph that lists the entries which nothing cites.
_ADDRESS = r"\d{4}-(?:\d\d-\d\d(?:#[^\s,\]]+)?|W\d\d|Q\d|\d\d)"
_CITATION = rf" ?\[({_ADDRESS}(?:, {_ADDRESS})*)\]"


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
    return [address for listed in re.findall(_CITATION, text) for address in listed.split(", ")]


def recited(text: str, names_for: Callable[[list[str]], Iterable[str]]) -> str:
    """`text`, with the addresses of each citation replaced by other names."""
    return re.sub(_CITATION, lambda match: citation(names_for(match[1].split(", "))), text)


def without_citations(text: str) -> str:
    return re.sub(_CITATION, "", text)
