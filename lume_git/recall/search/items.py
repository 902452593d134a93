"""What search can find: entries, summaries, sections of notes, and facts."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from lume_git.errors import LumeError, Refused
from lume_git.journal.citations import without_account, without_citations
from lume_git.journal.decay import Priority
from lume_git.journal.index import INDEX_FILE, is_hand_written
from lume_git.journal.instants import UNDATED
from lume_git.journal.periods import read_date
from lume_git.journal.summaries import BUILT_IN_WRITERS, read_summaries
from lume_git.recall.search.copies import is_copy
from lume_git.recall.search.layers import Layer
from lume_git.repo import notes
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, facts_signature, load_facts
from lume_git.repo.places import captured_at
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.encoding import readable
from lume_git.text.markdown import slug


class SearchItem(NamedTuple):
    id: str  # An address for `show`.
    layer: Layer
    title: str
    text: str
    path: str
    line: int
    first_day: str | None = None  # Notes have no date.
    last_day: str | None = None
    time: str | None = None
    project: str | None = None
    priority: Priority = "medium"
    is_copy: bool = False  # From a backup, or from a file that a tool generates.
    heading: str | None = None  # A section's own; its title may add the file's name.
    corrects: str | None = None  # The field of an entry's marker.
    said_in: str | None = None  # The place of captured text.


class Sources:
    """The days and the other files of the work tree, each of which is indexed as a whole."""

    def __init__(self, repo: Repo, days: Days) -> None:
        """One index serves every reader, so it takes in the captured text of all places."""
        self.repo = repo = repo.showing(None)
        self._days = days.as_seen_by(repo)
        self._facts = facts_path(repo)
        self.busy = (str(repo.today()), self._facts)  # The sources that change all the time.
        self.unreadable = self._days.unreadable

    def signatures(self) -> dict[str, str | None]:
        """Each source's name, and a key that changes when it does; None if that cannot be told."""
        days, repo = self._days, self.repo
        journals = chain.from_iterable(days.files.values())
        dreams = repo.layout.under_root(".dreams") + "/"
        others = [p for p in notes.readable_paths(repo, journals) if not p.startswith(dreams)]
        found = {path: repo.files.signature(path) for path in sorted(others)}
        found[self._facts] = facts_signature(repo)
        return found | days.signatures()

    def items(self, source: str) -> list[SearchItem]:
        """What a source holds, in order. What cannot be read is added to `unreadable`."""
        try:
            if source == self._facts:
                return list(self._active_facts())
            day = read_date(source)
            return list(self._entries(day) if day else self._file(source))
        except LumeError as error:
            self.unreadable[source] = error
            return []

    def _entries(self, day: date) -> Iterator[SearchItem]:
        name = str(day)
        for item in self._days.entries(day):
            entry, project = item.entry, item.project
            corrects = entry.marker.get("corrects")
            yield SearchItem(
                readable(item.id),
                "entries",
                readable(entry.title),
                readable(entry.body),
                readable(item.path),
                entry.line,
                first_day=name,
                last_day=name,
                time=item.time,
                project=project and readable(project),
                corrects=corrects and readable(corrects),
                said_in=captured_at(item),
            )

    def _file(self, path: str) -> Iterator[SearchItem]:
        layout = self.repo.layout
        text = notes.read_text(self.repo, path)
        if path == layout.under_root(INDEX_FILE) and not is_hand_written(text):
            return
        in_file = read_summaries(layout, path, text)
        for period in dict.fromkeys(summary.period for summary in in_file):
            revisions = [summary for summary in in_file if summary.period == period]
            summary = self._summaries.summary(period) if revisions[1:] else revisions[0]
            # What lume wrote by itself says nothing that the entries do not.
            if summary and not (summary.is_empty or summary.by in BUILT_IN_WRITERS):
                where = (summary.path, summary.line, str(period.start), str(period.end))
                text_told = without_citations(without_account(summary.text))
                yield SearchItem(period.label, "summaries", period.title, text_told, *where)
        layer: Layer = "topics" if path.startswith(layout.under_root("topics") + "/") else "notes"
        name, project = readable(notes.stem_of(path)), notes.project_of(self.repo, path)
        copied = is_copy(path.removeprefix(layout.under_root() + "/"), text)
        taken = {summary.line for summary in in_file}
        # A summary file may also hold sections that are about no period.
        in_summary = False
        for section in notes.sections(readable(path), text):
            if section.line == 1 or section.text.startswith("## "):
                is_whole_file = bool(in_file) and not layout.shape.shared_summaries
                in_summary = is_whole_file or section.line in taken
            body = section.text.partition("\n")[2] if section.title else section.text
            if in_summary or (in_file and not body.strip()):
                continue
            is_named = slug(name) in slug(section.title)
            title = section.title if is_named else f"{name}: {section.title}".removesuffix(": ")
            item = SearchItem(
                section.address, layer, title, body.strip(), readable(path), section.line
            )
            yield item._replace(
                project=project and readable(project),
                priority="high",
                is_copy=copied,
                heading=section.title,
                said_in=notes.place_of_copy(self.repo, path),
            )

    def _active_facts(self) -> Iterator[SearchItem]:
        facts = load_facts(self.repo)
        if lines := facts.unknown_lines:
            self.unreadable[self._facts] = Refused(
                f"{self._facts} has records that search cannot read: {len(lines)}, "
                f"from line {lines[0]} on",
                "upgrade lume-git, or add them again with `git lume fact`",
            )
        for fact in facts.active:
            day = None if fact.at == UNDATED else str(self.repo.calendar.day_of(fact.at))
            item = SearchItem(
                fact.id, "facts", fact.topic, fact.text, self._facts, fact.line, day, day
            )
            yield item._replace(priority=fact.priority, project=fact.project)

    @cached_property
    def _summaries(self) -> SummaryIndex:
        return SummaryIndex(self.repo, self._days)
