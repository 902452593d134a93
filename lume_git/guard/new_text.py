"""Telling new text from old, so that an old fault never blocks a commit.

Asked only about text that breaks a rule, and the cheapest evidence is tried first.
"""

from functools import cached_property

from lume_git.config import Rule
from lume_git.guard.change import Change
from lume_git.guard.findings import Code, Finding
from lume_git.journal.entries import Document, Entry, Files
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Place
from lume_git.repo.version import Version, earlier_versions
from lume_git.text.encoding import digest


class ChangedFile:
    """A file that a change writes."""

    def __init__(self, change: Change, path: str, place: Place, text: str) -> None:
        self.change, self.path, self.place, self.text = change, path, place, text
        olds = [edge.before.text(path) for edge in change.edges]
        self.is_created = all(old is None for old in olds)
        kept = max((len(old) for old in olds if old and text.startswith(old)), default=0)
        self.start = text.rfind("\n", 0, kept) + 1  # All before this is old.

    @cached_property
    def document(self) -> Document:
        return self.change.after.documents([self.path])[self.path]

    @cached_property
    def later_entries(self) -> list[Entry]:
        """The entries that may be new."""
        first = self.line_at(self.start)
        later = [entry for entry in self.document.entries if entry.line >= first]
        if self.place.kind == "day":  # These have mostly just left a shard.
            later = [entry for entry in later if not self._near.holds_verbatim(entry)]
        return [entry for entry in later if entry.lines]

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def entry_at(self, offset: int) -> Entry | None:
        line = self.line_at(offset)
        return next((e for e in reversed(self.document.entries) if e.line <= line), None)

    def finding(
        self, rule: Rule, code: Code, entry: Entry | None, message: str, fix: str, line: int = 0
    ) -> Finding:
        line = line or (entry.line if entry else 1)
        mark = digest(rule, self.place.unit, entry.digest if entry else self.path)
        level = self.change.level(rule)
        unit = self.place.unit
        return Finding(rule, level, self.path, line, message, fix, mark, unit, entry, code=code)

    def is_new_entry(self, entry: Entry, rule: Rule) -> bool:
        """Neither held by a parent, nor an edit of what one held, nor known to history."""
        if self._near.holds(entry) or self._day.holds(entry) or entry.content in self._edited:
            return False
        return not self._vouched(entry, rule)

    def is_new_line(self, offset: int, rule: Rule) -> bool:
        end = self.text.find("\n", offset)
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : end if end >= 0 else None].rstrip()
        if line in self._near.lines or line in self._day.lines:
            return False
        entry = self.entry_at(offset)
        return not (entry and (self._day.holds(entry) or self._vouched(entry, rule)))

    def is_new_words(self, words: str) -> bool:
        return not any(words in entry.text for entry in self._day.entries)

    @property
    def opens_its_day(self) -> bool:
        """Entries that lume brings back had their day already, whatever the clock says now."""
        has_returned = any("restored" in entry.marker for entry in self.document.entries)
        return self.is_created and not self._day.entries and not has_returned

    @cached_property
    def _edited(self) -> set[str]:
        """The contents of the entries that are edits of one that a parent has."""
        from lume_git.journal.match import match, placed  # Too slow for each commit.

        after = placed({self.path: self.document})
        return {
            new.entry.content
            for files in self._changed_files
            for old, new in match(placed(files), after).items()
            if old.entry.anchor == new.entry.anchor and not old.entry.is_title
        }

    @cached_property
    def _changed_files(self) -> list[Files]:
        """Those of the day's files that changed, as each parent has them."""
        return [
            before.documents(p for p in paths if before.layout.unit_of(p) == self.place.unit)
            for before, paths in self.change.edges
        ]

    @cached_property
    def _near(self) -> Holdings:
        return Holdings(file for files in self._changed_files for file in files.values())

    @cached_property
    def _day(self) -> Holdings:
        if not self.place.day:
            return self._near
        units = (edge.before.unit(self.place.unit) for edge in self.change.edges)
        return Holdings(document for unit in units for document in unit.values())

    def _vouched(self, entry: Entry, rule: Rule) -> bool:
        git = self.change.git
        if loser := entry.marker.get("restored"):
            # The note names the commit that lost it, so one of that commit's parents held it.
            for parent in filter(None, (git.resolve(f"{loser}^{n}") for n in (1, 2))):
                then = Version(git, self.change.after.layout, parent).unit(self.place.unit)
                if Holdings(then.values()).lines.intersection(entry.lines):
                    return True
        searched = self.place.is_append_only and self.change.level(rule) == "error"
        return searched and self._history.holds(entry)

    @cached_property
    def _history(self) -> Holdings:
        first, *others = (edge.before for edge in self.change.edges)
        return earlier_versions(first, self.place.unit, *others)
