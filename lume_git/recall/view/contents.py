"""The memory's text as the page's data: periods with their entries, notes, facts and threads."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from markdown_it import MarkdownIt

from lume_git.config import RUNGS
from lume_git.errors import LumeError
from lume_git.journal.days import DayEntry
from lume_git.journal.periods import Period, read_period
from lume_git.repo import notes
from lume_git.repo.amended import amended_note
from lume_git.repo.corrections import Correction
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, load_facts
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads
from lume_git.text.clipping import clipped
from lume_git.text.secrets import mask_secrets
from lume_git.text.terminal import without_escapes

Data = dict[str, object]
# Text without any of this reads the same as Markdown, so the page needs no second copy of it.
_MARKUP = re.compile(r"[\\`*_\[<&|~#>]|^(?:[ \t]|[-+=]|\d+[.)])| $", re.MULTILINE)
_ID = re.compile(r"\b[0-9a-f]{12}\b")
# HTML stays text, and an image is only a link.
_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")


@lru_cache(maxsize=256)  # Names of sessions, projects and authors come again and again.
def plain(text: str) -> str:
    """Fit to be shown: no credential, and nothing that steers a terminal it is pasted into."""
    return mask_secrets(without_escapes(re.sub("[\ud800-\udfff]", "\ufffd", text)))


def marked_up(text: str) -> Data:
    stored = plain(text)
    if _MARKUP.search(stored):
        return {"text": stored, "html": _html(stored)}
    return {"text": stored}


def _html(markdown: str) -> str:
    html = re.sub(r"(<li>\s*(?:<p>)?)\[ \] ", r"\1☐ ", _MARKDOWN.render(markdown))
    return re.sub(r"(<li>\s*(?:<p>)?)\[[xX]\] ", r"\1☑ ", html)


class Contents:
    def __init__(self, repo: Repo, days: Days) -> None:
        self._repo, self._days, self._summaries = repo, days, SummaryIndex(repo, days)
        self._corrections = self._summaries.corrections
        self._faults: dict[str, LumeError] = {}
        self._entry_days: dict[str, str] = {}
        self._mentioned: set[str] = set()
        self.projects: set[str] = set()

    def periods(self, progress: Callable[[str], None]) -> tuple[Data, dict[str, Data]]:
        """What the calendar shows of each period; and by month, what opening one shows."""
        summaries = self._summaries
        periods = {Period.containing(rung, day) for day in self._days.files for rung in RUNGS}
        periods.update(filter(None, map(read_period, summaries.refs)))
        marks: Data = {}
        months: dict[str, Data] = {}
        for period in sorted(periods, key=lambda period: (period.start, period.rung)):
            if period.rung == "month":
                progress(f"Rendering {period.label}")
            entries = self._days.entries(period.start) if period.rung == "day" else []
            count = len(entries) or summaries.count_entries(period)
            marks[period.label] = count, self._state(period)
            months.setdefault(period.start.isoformat()[:7], {})[period.label] = {
                "summary": self._summary(period),
                "entries": list(map(self._entry, entries)),
            }
        return marks, months

    def notes(self) -> Data:
        repo, texts = self._repo, Data()
        kinds = (None, "note", "stream")
        paths = sorted(p for p in notes.readable_paths(repo) if repo.layout.kind_of(p) in kinds)
        for path in dict.fromkeys([*notes.named_notes(repo), *paths]):
            try:
                text = notes.read_text(repo, path)
            except LumeError as error:
                self._faults[path] = error
                continue
            self._mentioned.update(_ID.findall(text))
            corrections = self._corrections.in_note(path)
            current = notes.without_front_matter(amended_note(text, corrections))
            html = _html(plain(current))
            texts[plain(path)] = {"text": plain(text), "html": html, **_corrected(corrections)}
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
                "project": self._project(fact.project),
                **_corrected(self._corrections.in_fact(fact.id)),
            }
            for fact in reversed(facts)
        ]

    def threads(self) -> list[Data]:
        return [
            {
                "text": plain(f"{thread.text} [{thread.remark}]" if thread.remark else thread.text),
                "address": f"{thread.day}/{plain(thread.entry)}",
                "project": self._project(thread.project),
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
        self._entry_days[item.id] = str(item.day)
        self._mentioned.update(_ID.findall(item.entry.body))
        timed = item.entry.timed
        fields = {
            "id": plain(item.id),
            "time": item.time,
            "letter": timed and timed[1],
            "title": plain(item.entry.title),
            "project": self._project(item.project),
            "author": plain(item.author or ""),
            "session": plain(item.session or ""),
            "generated": item.entry.is_generated,
            **_corrected(self._corrections.in_entry(item)),
        }
        return {key: value for key, value in fields.items() if value} | marked_up(item.entry.body)

    def _summary(self, period: Period) -> Data | None:
        summary = self._summaries.summary(period)
        if summary is None:
            return None
        self._mentioned.update(_ID.findall(summary.text))
        corrections = self._corrections.between(period.start, period.end)
        label = "Outline" if summary.is_outline else f"Summary by {plain(summary.by)}"
        return {"label": label, **marked_up(summary.text), **_corrected(corrections)}

    def _state(self, period: Period) -> str:
        summary = self._summaries.summary(period)
        if summary is None:
            return "open"
        if self._summaries.is_stale(period):
            return "stale"
        if summary.is_empty:
            return "quiet" if "quiet" in summary.marker else "unrecorded"
        return "closed"

    def _project(self, name: str | None) -> str | None:
        if name:
            self.projects.add(plain(name))
        return name and plain(name)


def _corrected(corrections: Iterable[Correction]) -> Data:
    notices = {}
    for correction in corrections:
        for word in correction.latest:
            item, text = word.item, clipped(word.words, 600)
            label = "Later, as a model read it," if word.part else "Corrected"
            text += f" (for “{clipped(correction.text, 200)}”)" if correction.part else ""
            address = f"{item.day}/{plain(item.id)}"
            notices[address, text] = {"address": address, "label": label, "text": text}
    return {"corrected": list(notices.values())} if notices else {}
