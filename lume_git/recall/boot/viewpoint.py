"""How stored text reads from the project that an agent wakes in, with the corrections applied."""

from datetime import datetime
from functools import cached_property

from lume_git.journal.citations import recited
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.journal.summaries import Summary
from lume_git.repo import notes
from lume_git.repo.already_given import AlreadyGiven
from lume_git.repo.amended import (
    CorrectedWords,
    amended_entry,
    amended_note,
    amended_summary,
    corrected_words,
)
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.corrections import Corrections, amended
from lume_git.repo.projects import names_of
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.clipping import clipped
from lume_git.text.markdown import one_line, slug
from lume_git.text.plurals import counted, first_few

_OTHERS_WIDTH, _CAPTURED_WIDTH = 140, 240
_MOST_CITED = 3  # After one item of a summary. `show` gives them all.


def captured_gist(item: DayEntry, corrections: Corrections) -> str:
    """A captured entry in one line.

    One that release 0.2.0 wrote without a model holds only quotations, so only its title is given.
    """
    entry = item.entry
    title, body = amended_entry(entry.title, entry.body, corrections.in_entry(item))
    is_quoted = entry.marker.keys().isdisjoint(("by", "conversation"))
    return clipped(title if is_quoted else f"{title}: {body}", _CAPTURED_WIDTH)


class Viewpoint:
    def __init__(self, summaries: SummaryIndex, project: str | None) -> None:
        self.project = project
        self.corrections = summaries.corrections
        self._repo, self.given = summaries.repo, AlreadyGiven(summaries.repo)
        self.code = CodeChanges(summaries.repo, summaries.days)
        self.names = names_of(summaries.repo, summaries.days, project)

    def is_own(self, project: str | None) -> bool:
        return slug(project or "") in self.names

    def is_others(self, project: str | None) -> bool:
        """Outside any project, none is another's."""
        return bool(self.names and project) and not self.is_own(project)

    def holds(self, item: DayEntry) -> bool:
        return self.corrections.of_entry(item) is None and not self.given.has_entry(item)

    def note(self, path: str, text: str) -> str:
        text = self.given.without_rules(amended_note(text, self.corrections.in_note(path)))
        return self._without_repeats(text, notes.project_of(self._repo, path))

    def summary(self, summary: Summary) -> str:
        period = summary.period
        text = amended_summary(summary, self.corrections.between(period.start, period.end))
        return recited(text, lambda names: [first_few(names, _MOST_CITED)])

    def fact(self, fact: Fact) -> str:
        correction = self.corrections.of_fact(fact.id)
        label = f"[{one_line(fact.project)}] " if fact.project else ""
        if correction:
            return f"- {label}{correction.notice}\n"
        about = [fact.id] if fact.confidence == "confirmed" else [fact.id, "inferred"]
        if fact.is_dated:
            age = (self._repo.today() - self._repo.calendar.day_of(fact.at)).days
            about.append(f"noted {counted(age, 'day')} ago" if age > 0 else "noted today")
        if fact.until:
            about.append(f"until {fact.until}")
        text = amended(fact.text, self.corrections.in_fact(fact.id))
        text = self._without_repeats(one_line(text), fact.project, fact.at)
        return f"- {label}{text} {self._aside(fact, about)}\n"

    def entry(self, item: DayEntry, *, dated: bool, with_author: bool) -> str:
        """Another project's entry is one line."""
        about = [item.id]
        about += [f"by {one_line(item.author)}"] if item.author and with_author else []
        about += [item.project] if item.project else []
        entry = item.entry
        title, body = amended_entry(entry.title, entry.body, self.corrections.in_entry(item))
        heading = entry.heading.removesuffix(entry.title) + title or "Notes"
        if dated:
            heading = f"{item.day} {heading}"
        body = self._without_repeats(body, item.project, item.when)
        if self.is_others(item.project):
            return f"## {heading} {self._aside(item, about)}: {clipped(body, _OTHERS_WIDTH)}\n\n"
        about += [f"session {item.session[:12]}"] if item.session else []
        about += ["generated"] if item.entry.is_generated else []
        about += ["a correction"] if item.corrects else []
        return f"## {heading} {self._aside(item, about)}\n{body}\n\n"

    def captured(self, item: DayEntry) -> str:
        about = [item.id, item.project] if item.project and not self.names else [item.id]
        return f"- {item.day} {captured_gist(item, self.corrections)} {self._aside(item, about)}\n"

    def _aside(self, text: DayEntry | Fact, about: list[str]) -> str:
        remark = self.code.remark(text)
        return one_line(f"({', '.join(about)}; {remark})" if remark else f"({', '.join(about)})")

    def _without_repeats(self, text: str, project: str | None, when: datetime | None = None) -> str:
        """Text of no project is read as the reader's own."""
        names = {slug(project)} if project and not self.is_own(project) else self.names
        return self._corrected_words.amend(text, names, when)[0]

    @cached_property
    def _corrected_words(self) -> CorrectedWords:
        return corrected_words(self._repo, self.corrections)
