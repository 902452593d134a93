"""The days as readers get them: their entries, and what the catalogue knows of each."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.days import DayEntry, read_day
from lume_git.journal.facts import FACTS_FILE, read_facts
from lume_git.journal.periods import read_date
from lume_git.journal.repo_marks import Claim, new_names
from lume_git.repo.day_files import DayFiles
from lume_git.repo.places import captured_at
from lume_git.repo.repository import Repo
from lume_git.text.markdown import slug

if TYPE_CHECKING:
    from lume_git.journal.proposals import Evidence
    from lume_git.repo.catalogue import Catalogue
    from lume_git.repo.catalogue_rows import Tally
    from lume_git.repo.catalogue_table import Table

_CLAIMS = "cache/claims.json"


class _Claims(NamedTuple):
    """A cached copy of `Days.claims`, since `write` has no time to open the catalogue."""

    tip: str  # The commit at which they were gathered.
    claims: list[list[str]]


def with_catalogue(repo: Repo, *, needs_catalogue: bool = False) -> Repo:
    """For a command that changes no journal. The catalogue is opened once, when first asked.

    If the command `needs_catalogue` for sure, git starts on its part of that now.
    """
    reader = copy(repo)
    reader.catalogue = cache(
        _begun(repo).ready if needs_catalogue else lambda: _begun(repo).ready()
    )
    return reader


def _begun(repo: Repo) -> "Catalogue":
    from lume_git.repo.loose_files import LooseFiles  # Too slow for `write`.

    loose = LooseFiles(repo)
    from lume_git.repo.catalogue import Catalogue  # It loads while git looks at the work tree.

    return Catalogue(repo, loose)


class Days(DayFiles):
    """After `with_catalogue`, everything is read from that catalogue. Otherwise the files are
    listed and parsed, and a catalogue is opened only for questions about all days."""

    @cached_property
    def catalogue(self) -> "Catalogue":
        found = self._repo.catalogue() if self._repo.catalogue else _begun(self._repo).ready()
        self.unreadable |= found.unreadable_days
        return found

    @property
    def tallies(self) -> "Table[date, Tally]":
        """Oldest first. Files that git ignores do not count, since no summary is made from them."""
        return self.catalogue.days

    def _listed(self) -> dict[date, list[str]]:
        if not self._repo.catalogue:
            return super()._listed()
        return self.tallies.column("files")

    def entries(self, day: date) -> list[DayEntry]:
        """The day's entries, without those captured in a place that this reader may not see."""
        entries = self.all_entries(day)
        if self._repo.catalogue and entries and not self.tallies[day].has_private:
            return entries
        return list(filter(self.shows, entries))

    def shows(self, item: DayEntry) -> bool:
        return self._repo.shows(captured_at(item))

    def shows_evidence(self, evidence: Iterable["Evidence"]) -> bool:
        """Whether this reader may see every entry that a proposal quotes."""
        for one in evidence if self._repo.places is not None else ():
            day = read_date(one.date)
            entries = self.all_entries(day) if day else []
            if any(item.id == one.id and not self.shows(item) for item in entries):
                return False
        return True

    def as_seen_by(self, reader: Repo) -> "Days":
        """A copy for `reader`, a result of `Repo.showing`. It shares what has been listed."""
        days = copy(self)
        days._repo = reader
        return days

    def all_entries(self, day: date) -> list[DayEntry]:
        if self._repo.catalogue:
            entries = self.catalogue.entries(day)
        else:
            entries = read_day(day, self.documents(day), self._repo.calendar)
        return list(map(self._renamed, entries) if self.renamed else entries)

    def boxes(self, day: date) -> list[tuple[DayEntry, str, bool]]:
        """Each task box that this reader may see: its entry, its text, and whether it is open."""
        boxes = ((self._renamed(item), *box) for item, box in self.catalogue.boxes(day))
        return [box for box in boxes if self.shows(box[0])]

    def _renamed(self, item: DayEntry) -> DayEntry:
        return item._replace(renamed=self.renamed.get(item.claim, ""))

    def captured_in(self, days: Iterable[date]) -> set[str]:
        """The places in which these days' captured entries were captured."""
        found = (one for day in days if day in self.tallies for one in self.tallies[day].captured)
        return {slug(self.renamed.get((name, mark), "")) or place for place, name, mark in found}

    def signatures(self) -> dict[str, str | None]:
        """By day. Each changes when its entries do, and is None if a file cannot be read."""
        found = self.tallies.named_column("signature")
        if names := " ".join(self.renamed.values()):
            found = {day: signature + names for day, signature in found.items()}
        return found | dict.fromkeys(map(str, self.by_day(self.unreadable)))

    @cached_property
    def claims(self) -> list[Claim]:
        """Each pair of a project's name and repo mark in entries and facts, oldest first."""
        repo = self._repo
        saved, tip = repo.state.read(_CLAIMS, _Claims), repo.files.also or repo.git.head() or ""
        if saved and saved.tip == tip:  # The copy is good until the next commit.
            return [(name, mark) for name, mark in saved.claims]
        dated = [claim for some in self.tallies.column("claims").values() for claim in some]
        path = repo.layout.under_root(FACTS_FILE)
        dated += map(tuple, self.catalogue.derived("claims", path, self._claims_of_facts))
        found = list(dict.fromkeys((name, mark) for _, name, mark in sorted(dated)))
        if not repo.is_hurried:
            repo.state.cache(_CLAIMS, _Claims(tip, list(map(list, found))))
        return found

    def _claims_of_facts(self, path: str) -> list[tuple[float, str, str]]:
        first: dict[Claim, float] = {}
        with suppress(LumeError):  # Search and doctor name a file that cannot be read.
            for fact in read_facts(self._repo.read(path)).all:
                if fact.project and fact.repo:
                    first.setdefault((fact.project, fact.repo), fact.at.timestamp())
        return [(at, *claim) for claim, at in first.items()]

    @cached_property
    def renamed(self) -> dict[Claim, str]:
        return new_names(self.claims)

    def all_unreadable(self) -> dict[str, LumeError]:
        """`unreadable`, after trying to read every day."""
        return self.unreadable if self.tallies else {}
