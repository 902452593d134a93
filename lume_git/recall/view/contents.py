"""The memory's text as the page's data: periods with their entries, notes, facts and threads."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from lume_git.config import RUNGS
from lume_git.errors import LumeError
from lume_git.journal.citations import cited_in
from lume_git.journal.corrections import item_around
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.journal.periods import Period, read_period
from lume_git.journal.summaries import BUILT_IN_WRITERS, Summary
from lume_git.recall.view.markup import Data, html, inline, marked_up, plain
from lume_git.repo import notes
from lume_git.repo.amended import (
    citing_lines,
    corrected_words,
    corrections_in_note,
    corrections_of,
    news_to,
)
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.corrections import Correction
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, load_facts
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads, with_code_changes
from lume_git.text.clipping import clipped
from lume_git.text.markdown import fenced_lines, front_matter, slug
from lume_git.text.statements import LIST_MARK

_ID = re.compile(r"[0-9a-f](?<!\w.)[0-9a-f]{11}\b")  # With `\b` in front, it is far slower.
_OLD_WORDS, _NEW_WORDS = 200, 600


class Contents:
    def __init__(self, repo: Repo, days: Days) -> None:
        self._repo, self._days, self._summaries = repo, days, SummaryIndex(repo, days)
        self._corrections = self._summaries.corrections
        self._words = corrected_words(repo, self._corrections)
        self._code = CodeChanges(repo, days)
        self._faults: dict[str, LumeError] = {}
        self._entry_days: dict[str, str] = {}
        self._mentioned: set[str] = set()
        self._shown_names: dict[str, str] = {}  # By each slug under which a project is stored.
        # How many entries of each project an address stands for. "" is no project.
        self._counts: dict[str, dict[str, int]] = {}
        self._replaced_by: dict[str, list[Correction]] = {}
        for correction in self._corrections.by_writers():
            for word in correction.by:
                if not word.part and correction.address in word.item.corrects:
                    self._replaced_by.setdefault(word.item.id, []).append(correction)

    @property
    def projects(self) -> list[str]:
        """Those of all that has been asked for so far."""
        return sorted(set(self._shown_names.values()), key=str.casefold)

    def project(self, name: str | None) -> str:
        """One name for a project, however it was spelled and whatever a machine called it."""
        if not name:
            return ""
        if slug(name) not in self._shown_names:
            self._shown_names |= dict.fromkeys(names_of(self._repo, self._days, name), plain(name))
        return self._shown_names[slug(name)]

    def periods(self, progress: Callable[[str], None]) -> tuple[Data, dict[str, Data]]:
        """What the calendar shows of each period; and by month, what opening one shows."""
        entries = {}
        for day in self._days.files:
            progress(f"Rendering {day:%Y-%m}")
            entries[str(day)] = list(map(self._entry, self._days.entries(day)))
        periods = {Period.containing(rung, day) for day in self._days.files for rung in RUNGS}
        periods.update(filter(None, map(read_period, self._summaries.refs)))
        marks: Data = {}
        months: dict[str, Data] = {}
        ordered = sorted(periods, key=lambda period: (period.start, period.rung))
        for period in (period for period in ordered if period.rung != "day"):
            total = self._counts[period.label] = Counter()
            for day in period.days:
                total.update(self._counts.get(str(day), {}))
        for period in ordered:
            marks[period.label] = self._counts.get(period.label, {}), self._state(period)
            summary = self._summaries.summary(period)
            months.setdefault(period.start.isoformat()[:7], {})[period.label] = {
                "summary": summary and self._summary(summary),
                "entries": entries.get(period.label, []),
            }
        return marks, months

    def notes(self) -> dict[str, Data]:
        repo, texts = self._repo, {}
        kinds = (None, "note", "stream")
        paths = sorted(p for p in notes.readable_paths(repo) if repo.layout.kind_of(p) in kinds)
        for path in dict.fromkeys([*notes.named_notes(repo), *paths]):
            try:
                texts[plain(path)] = self._note(path, notes.read_text(repo, path))
            except LumeError as error:
                self._faults[path] = error
        return texts

    def facts(self) -> list[Data]:
        """The newest first."""
        try:
            facts = load_facts(self._repo).all
        except LumeError as error:
            self._faults[facts_path(self._repo)] = error
            return []
        return [
            {
                "id": plain(fact.id),
                "text": plain(fact.text),
                "state": fact.state,
                "day": str(self._repo.calendar.day_of(fact.at)) if fact.is_dated else None,
                "until": fact.until and str(fact.until),
                "project": self.project(fact.project),
                "code": plain(self._code.remark(fact)),
                "corrected": self._corrected(fact),
            }
            for fact in reversed(facts)
        ]

    def threads(self) -> list[Data]:
        days = self._summaries.days
        return [
            {
                "html": inline(thread.text),
                "remark": inline(with_code_changes(thread, days, self._code).remark),
                "address": f"{thread.day}/{plain(thread.entry)}",
                "project": self.project(thread.project),
            }
            for thread in open_threads(self._summaries)
        ]

    def cited(self) -> dict[str, str]:
        """The day of each entry whose id stands in a text, among the periods and notes so far."""
        return {name: day for name, day in self._entry_days.items() if name in self._mentioned}

    def unreadable(self) -> list[str]:
        faults = self._days.unreadable | self._summaries.unreadable | self._faults
        return [plain(str(error)) for error in faults.values()]

    def _entry(self, item: DayEntry) -> Data:
        day, time, body = str(item.day), item.time, item.entry.body
        self._entry_days[item.id] = day
        self._mentioned.update(_ID.findall(body))
        timed, project = item.entry.timed, self.project(item.project)
        for address in (day, f"{day}#{item.id}", f"{day}#{time}"):
            counts = self._counts.setdefault(address, {})
            counts[project] = counts.get(project, 0) + 1
        fields = {
            "id": plain(item.id),
            "time": time,
            "letter": timed and timed[1],
            "title": plain(item.entry.title),
            "project": project,
            "author": plain(item.author or ""),
            "session": plain(item.session or ""),
            "generated": item.entry.is_generated,
            "code": plain(self._code.remark(item)),
            "corrected": self._corrected(item),
            "replaces": list(map(_old_words, self._replaced_by.get(item.id, ()))),
        }
        return {key: value for key, value in fields.items() if value} | marked_up(body)

    def _corrected(self, stored: DayEntry | Fact) -> list[Data]:
        return self._notices(corrections_of(stored, self._corrections, self._words))

    def _note(self, path: str, text: str) -> Data:
        self._mentioned.update(_ID.findall(text))
        front, notices = front_matter(text), []
        lines, fenced = text.split("\n"), fenced_lines(text)
        for line, correction in corrections_in_note(self._repo, self._corrections, path, text):
            place = {"line": line, "end": item_around(lines, line).stop}
            # The notice stands below a whole block of code, so it says which line it is about.
            found = self._notices([correction], with_old_words=line in fenced)
            notices += [notice | place for notice in found]
        return {
            "text": plain(text),
            "html": html(plain("\n" * front.count("\n") + text[len(front) :])),
            "project": self.project(notes.project_of(self._repo, path)),
            "corrected": notices,
        }

    def _summary(self, summary: Summary) -> Data:
        """A correction stands beside the items that cite its entry, or else at the end."""
        self._mentioned.update(_ID.findall(summary.text))
        period, text = summary.period, plain(summary.text)
        lines, notices = text.split("\n"), []
        for correction in news_to(summary, self._corrections.between(period.start, period.end)):
            places = [{"line": n, "end": n + 1} for n in citing_lines(lines, correction)]
            for notice in self._notices([correction], with_old_words=True):
                notices += [notice | place for place in places] or [notice]
        return {
            "label": "Outline" if summary.is_outline else f"Summary by {plain(summary.by)}",
            "text": text,
            "html": html(text),
            "corrected": notices,
            "isBuiltIn": summary.by in BUILT_IN_WRITERS,
            "projects": self._projects_by_line(text, period) if self._shown_names else {},
        }

    def _projects_by_line(self, text: str, period: Period) -> dict[int, list[str]]:
        """The projects that each line of a summary is known to be about. Headings have no row.

        A line goes by its own citations, or else by those of the item that it is part of. With
        neither, it is a project's only if no other project has entries in the period.
        """
        present = set(self._counts.get(period.label, ())) - {""}
        only = present if len(present) == 1 else set()
        found, number = {}, 0
        for item in re.split(r"\n(?=\S)", text):
            of_item = cited_in(item)
            for line in item.split("\n"):
                addresses = cited_in(line) or of_item
                cited = {name for one in addresses for name in self._counts.get(one, ())}
                if line.strip() and not line.startswith("#"):
                    found[number] = sorted(cited if addresses else only)
                number += 1
        return found

    def _state(self, period: Period) -> str:
        summary = self._summaries.summary(period)
        if summary is None:
            return "open"
        if self._summaries.is_stale(period):
            return "stale"
        if summary.is_empty:
            return "quiet" if "quiet" in summary.marker else "unrecorded"
        return "closed"

    def _notices(
        self, corrections: Iterable[Correction], *, with_old_words: bool = False
    ) -> list[Data]:
        """A notice's `project` is the one in which it holds. "" is all of them."""
        notices: dict[tuple[str, str], Data] = {}
        for correction in corrections:
            is_quoted = with_old_words or correction.part
            was = inline(clipped(correction.text, _OLD_WORDS)) if is_quoted else ""
            for word in correction.latest:
                address = f"{word.item.day}/{plain(word.item.id)}"
                notices[address, was] = {
                    "address": address,
                    "label": "Later, as a model read it," if word.part else "Corrected",
                    "html": _new_words(word.words),
                    "was": was,
                    "project": self.project(correction.project),
                }
        return list(notices.values())


def _new_words(text: str) -> str:
    """Lists and code keep their form."""
    shown = plain(text)
    return html(shown if len(shown) <= _NEW_WORDS else f"{shown[:_NEW_WORDS]}…", numbered=False)


def _old_words(correction: Correction) -> Data:
    addresses = {
        "entry": f"{correction.day}/{correction.address}",
        "fact": f"facts/{correction.address}",
        "line": f"notes/{correction.address}:{correction.line}",
    }
    return {
        "address": plain(addresses[correction.kind]),
        "where": plain(correction.address if correction.kind == "line" else str(correction.day)),
        "html": inline(clipped(re.sub(LIST_MARK, "", correction.text), _OLD_WORDS)),
    }
