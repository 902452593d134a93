"""`INDEX.md`: a line for each recent period, the active projects, and where things are."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from lume_git.config import Rung
from lume_git.journal.citations import without_citations
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import FACTS_FILE
from lume_git.journal.index import INDEX_FILE, format_index, is_hand_written
from lume_git.journal.layouts import NOTE_FOLDERS
from lume_git.journal.periods import Period
from lume_git.repo import notes
from lume_git.repo.amended import amended_summary
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.clipping import clipped
from lume_git.text.plurals import counted

# These keep the index within 50 lines.
_RECENT: dict[Rung, int] = {"day": 7, "week": 4, "month": 6, "quarter": 2}
_MOST_PROJECTS = 12
_WIDTH = 110  # Of what a line says about a period.


def index_path(repo: Repo) -> str:
    return repo.layout.under_root(INDEX_FILE)


def rebuild_index(repo: Repo) -> None:
    """Commit the index if it has changed. A link, or an index written by hand, stays."""
    # Too slow for `boot` and `search`.
    from lume_git.store.transaction import Transaction, transact

    path = index_path(repo)

    if repo.files.is_link(path) or is_hand_written(repo.read(path)):
        return
    anyone = repo.showing(())  # Every project's agent may read it.
    days = Days(anyone)
    body = Overview(anyone, days, SummaryIndex(anyone, days)).text()
    text = format_index(body)
    if text == repo.read(path).replace("\r\n", "\n") or not (days.files or notes.cards(repo)):
        return

    def commit(tx: Transaction) -> None:
        if not (repo.files.is_link(path) or is_hand_written(tx.read(path) or "")):
            tx.commit({path: text}, "rebuild the index")

    transact(repo, commit)


class Overview:
    """The lines of the index. They depend on the files alone, so idle clones agree on them."""

    def __init__(self, repo: Repo, days: Days, summaries: SummaryIndex) -> None:
        self._repo, self._days, self._summaries = repo, days, summaries

    def text(self) -> str:
        periods = [self.line(period) for period in self.recent()]
        projects = [f"- {one}" for one in self.projects()]
        blocks = [
            "# Index\nRead any address with `git lume show`, or ask `git lume search`.",
            "\n".join(["## Recent", *periods]) if periods else "",
            "\n".join(["## Active projects", *projects]) if projects else "",
            "\n".join(["## Where things are", *self.years(), *self.places()]),
        ]
        return "\n\n".join(filter(None, blocks))

    def recent(self) -> list[Period]:
        """Days that have files, then the longer periods that have a summary; newest first."""
        found: list[Period] = []
        today = self._repo.today()
        for rung, most in _RECENT.items():
            held = (Period.containing(rung, d) for d in reversed(self._days.files) if d <= today)
            latest: dict[Period, None] = {}
            for period in held:
                latest[period] = None
                if len(latest) > most:
                    break
            found += islice((p for p in latest if rung == "day" or self._has_summary(p)), most)
        return found

    def _has_summary(self, period: Period) -> bool:
        return period.label in self._summaries.refs and not self._summaries.is_withheld(period)

    def line(self, period: Period) -> str:
        return f"- {period.label}: {self._gist(period)}"

    def _gist(self, period: Period) -> str:
        """The opening of a written summary, or else the titles of its entries."""
        summary, corrections = self._summaries.written(period), self._summaries.corrections
        if summary and not self._summaries.is_stale(period):
            text = amended_summary(summary, corrections.between(period.start, period.end))
            marks = r"(?m)^(?:#|<!--).*|^[-*] |\[P:\w+\]|\*\*"
            return clipped(re.sub(marks, "", without_citations(text)), _WIDTH) or "no entries"
        days = [day for day in period.days if day in self._days.files]
        if period.rung != "day":
            return f"{counted(len(days), 'day')} with entries"
        entries = (i for i in self._days.entries(period.start) if not corrections.of_entry(i))
        is_captured = self._days.captured_in(period.days)
        return clipped(_listed(entries), _WIDTH) or ("captured" if is_captured else "no entries")

    def projects(self) -> list[str]:
        """Each active one, with its status."""
        active = [card for card in notes.cards(self._repo) if card.is_active]
        lines = [
            f"{clipped(card.name, 60)}: {clipped(card.status, 80) or 'no status given'}"
            for card in active[:_MOST_PROJECTS]
        ]
        if len(active) > len(lines):
            lines.append(f"and {len(active) - len(lines)} more")
        return lines

    def years(self) -> list[str]:
        counts = Counter(day.year for day in self._days.files)
        if not counts:
            return []
        listed = ", ".join(f"{year} ({count})" for year, count in counts.items())
        return [f"- Years, with their days (`git lume show {max(counts)}`): {listed}"]

    def places(self) -> list[str]:
        layout, shape = self._repo.layout, self._repo.layout.shape
        summaries = ", ".join(f"{rung.folder}/" for rung in shape.rungs.values())
        lines = [f"- Days: {layout.under_root(shape.days) or '.'}/; summaries: {summaries}"]
        for folder in NOTE_FOLDERS:
            if names := [notes.stem_of(path) for path in notes.in_folder(self._repo, folder)]:
                listed = clipped(", ".join(names), 160)
                lines.append(f"- {layout.under_root(folder)}/ ({len(names)}): {listed}")
        others = notes.named_notes(self._repo)
        for path in map(layout.under_root, (*self._repo.config.streams, FACTS_FILE)):
            if path in self._repo.files.listing(os.path.dirname(path), nested=False):
                others.append(path)
        if others:
            lines.append(f"- Also: {clipped(', '.join(others), 300)}")
        return lines


def _listed(entries: Iterable[DayEntry]) -> str:
    """The project comes first, so that no cut can part a title from it."""
    titles = ((item.entry.title or "Untitled", item.project) for item in entries)
    labelled = (f"[{project}] {title}" if project else title for title, project in titles)
    return "; ".join(dict.fromkeys(labelled))
