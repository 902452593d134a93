"""What the team's memory has already shown a reader, so that the personal one can leave it out."""

import re
from contextlib import suppress
from datetime import date
from functools import cached_property

from lume_git.errors import LumeError
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.repo import notes
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.repository import Repo


class AlreadyGiven:
    """Entries are compared by id, and facts and rules by their exact text."""

    def __init__(self, repo: Repo) -> None:
        self._first = repo.after
        self._days = Days(repo.after) if repo.after else None
        self._ids: dict[date, set[str]] = {}

    def has_entry(self, item: DayEntry) -> bool:
        if self._days and item.day not in self._ids:
            self._ids[item.day] = {one.id for one in self._days.entries(item.day)}
        return item.id in self._ids.get(item.day, ())

    def has_fact(self, fact: Fact) -> bool:
        return fact.text in self._facts

    def without_rules(self, text: str) -> str:
        """`text` without the list items that the first `MEMORY.md` has too."""
        if not self._rules:
            return text
        return "".join(item for item in _items(text) if item.strip() not in self._rules)

    @cached_property
    def _facts(self) -> set[str]:
        with suppress(LumeError):  # Its own reader names a file that cannot be read.
            return {fact.text for fact in load_facts(self._first).active} if self._first else set()
        return set()

    @cached_property
    def _rules(self) -> set[str]:
        text = ""
        if self._first:
            with suppress(LumeError):
                text = self._first.read(notes.memory_path(self._first))
        return {item.strip() for item in _items(text) if item.startswith(("- ", "* "))}


def _items(text: str) -> list[str]:
    """Each line that starts at the margin, with the indented ones under it."""
    return re.split(r"(?m)^(?![ \t])", text)
