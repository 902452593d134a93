"""The open threads of the last half year: what was left to do, and never ticked or corrected."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from lume_git.journal.corrections import Pointer
from lume_git.journal.threads import boxes_of, tasks_ticked_by
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.corrections import Corrections, LaterWord
from lume_git.repo.days import Days
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.clipping import clipped
from lume_git.text.likeness import plain_statement
from lume_git.text.markdown import one_line, slug
from lume_git.text.quotations import parts_quoted

_SPAN = timedelta(days=183)


class Thread(NamedTuple):
    text: str
    day: date
    entry: str  # Its id.
    project: str | None
    is_inferred: bool = False  # It has no box. A model has quoted it.
    finished_by: LaterWord | None = None  # As a model read it. Only a tick closes a box.
    code_changes: str = ""  # What has become of its entry's files.

    @property
    def remark(self) -> str:
        return "; ".join(filter(None, [self.code_changes, self._models_view]))

    @property
    def _models_view(self) -> str:
        if self.finished_by:
            return f"seems done. {self.finished_by.notice(None)}"
        return "noticed by a model" if self.is_inferred else ""

    @property
    def line(self) -> str:
        about = ", ".join(filter(None, [self.project, str(self.day), self.entry]))
        remark = f" [{self.remark}]" if self.remark else ""
        return f"- [ ] {clipped(self.text, 400)} ({about}){remark}"


def open_threads(summaries: SummaryIndex) -> list[Thread]:
    """The newest first, and last of all the boxes that a model takes for done."""
    since, corrections = summaries.repo.today() - _SPAN, summaries.corrections
    marks = [*_inferred(summaries, since), *_boxes(summaries, since)]
    if first := summaries.repo.after:  # A tick in the team's memory closes a personal thread too.
        boxes = _boxes(SummaryIndex(first, Days(first)), since)
        marks += [(thread, False) for thread, is_open in boxes if not is_open]
    waiting: dict[str, list[Thread]] = {}  # By the task's plain words.
    for thread, is_open in sorted(marks, key=lambda mark: mark[0].day):
        if is_open:
            _open(waiting.setdefault(plain_statement(thread.text), []), thread)
        else:
            _tick(waiting, thread)
    finishes = _finishes(summaries, since)
    threads = []
    for thread in (thread for some in waiting.values() for thread in some):
        finished_by = finishes.get((thread.entry, plain_statement(thread.text)))
        if not (_is_withdrawn(thread, corrections) or (finished_by and thread.is_inferred)):
            threads.append(thread._replace(finished_by=finished_by))
    return sorted(threads, key=lambda thread: (bool(thread.finished_by), -thread.day.toordinal()))


def with_code_changes(thread: Thread, days: Days, changes: CodeChanges) -> Thread:
    remarks = (changes.remark(item) for item in days.entries(thread.day) if item.id == thread.entry)
    return thread._replace(code_changes=one_line(next(remarks, "")))


def _open(namesakes: list[Thread], thread: Thread) -> None:
    """Add a thread to those with the same words, replacing one of the same project. A thread that a
    model inferred replaces nothing."""
    others = [other for other in namesakes if _are_apart(other, thread)]
    if others == namesakes or not thread.is_inferred:
        namesakes[:] = [*others, thread]


def _tick(waiting: dict[str, list[Thread]], tick: Thread) -> None:
    for name in tasks_ticked_by(tick.text):
        if any(not _are_apart(thread, tick) for thread in waiting.get(name, ())):
            waiting[name] = [thread for thread in waiting[name] if _are_apart(thread, tick)]
            return


def _are_apart(one: Thread, other: Thread) -> bool:
    return bool(one.project and other.project and slug(one.project) != slug(other.project))


def _is_withdrawn(thread: Thread, corrections: Corrections) -> bool:
    stated = (one for one in corrections.on(thread.day) if not one.is_inferred)
    return any(one.address == thread.entry and one.covers(thread.text) for one in stated)


def _finishes(summaries: SummaryIndex, since: date) -> dict[tuple[str, str], LaterWord]:
    """By the id of the entry that holds the task, and the task's plain words."""
    found = {}
    for later, earlier in summaries.inferences.finishes:
        task, word = (
            _recent_words(summaries, earlier, since),
            _recent_words(summaries, later, since),
        )
        if task and word:
            boxes = [box.text for box in boxes_of(task.item.entry)]
            for text in (task.words, *boxes):
                if task.part in parts_quoted(text, task.item.entry.quotable):
                    found[task.item.id, plain_statement(text)] = word
    return found


def _inferred(summaries: SummaryIndex, since: date) -> Iterator[tuple[Thread, bool]]:
    for pointer in summaries.inferences.opens:
        if task := _recent_words(summaries, pointer, since):
            item = task.item
            yield Thread(one_line(task.words), item.day, item.id, item.project, True), True


def _recent_words(summaries: SummaryIndex, pointer: Pointer, since: date) -> LaterWord | None:
    is_recent = pointer.day and pointer.day >= since
    return summaries.corrections.later_word(pointer) if is_recent else None


def _boxes(summaries: SummaryIndex, since: date) -> list[tuple[Thread, bool]]:
    """Oldest first, each with whether it is open."""
    days, found = summaries.days, []
    for day in (day for day in days.tallies.column("has_boxes") if day >= since):
        for item, text, is_open in days.boxes(day):
            found.append((Thread(text, day, item.id, item.project), is_open))
    return found
