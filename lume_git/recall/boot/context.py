"""Putting the context together, with the account of what got no room."""

import os
import shlex
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lume_git.config import RUNGS
from lume_git.errors import LumeError, UsageError
from lume_git.journal.index import is_hand_written
from lume_git.journal.instants import timestamp
from lume_git.journal.layouts import IDENTITY_FILES
from lume_git.journal.periods import WEEKDAYS, Period
from lume_git.recall.boot.auto_memory import auto_memory
from lume_git.recall.boot.budget import (
    LEAST_CHARS,
    LEAST_TOKENS,
    Budget,
    Offer,
    Room,
    Section,
    utf16_length,
)
from lume_git.recall.boot.left_out import LeftOut, account, missing_from_blocks, missing_from_past
from lume_git.recall.boot.notes import BootNotes
from lume_git.recall.boot.timeline import Timeline
from lume_git.recall.boot.turns import Offers, hand_out
from lume_git.recall.boot.viewpoint import Viewpoint
from lume_git.recall.index import Overview, index_path
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads, with_code_changes
from lume_git.text.clipping import clipped
from lume_git.text.plurals import counted, first_few
from lume_git.text.tokens import estimate_tokens

_OVERFLOW_FILE = "boot.json"
_ACCOUNT = 0.35  # The most that the account of what is left out may take.
_MOST_THREADS = 25
_MOST_PROJECTS = 8  # Of the others whose threads are counted one by one.
_PROJECT_LINE, _ASIDE = 0.2, 0.06  # The most that a line under the time may take.


class BootContext(NamedTuple):
    sections: list[Section]  # The last one accounts for `left_out`, if there is any.
    left_out: list[LeftOut]

    @property
    def text(self) -> str:
        return "\n\n".join(section.text for section in self.sections)

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "tokens": estimate_tokens(self.text),
            "chars": utf16_length(self.text),
            "sections": [{"kind": s.kind, "title": s.title, "text": s.text} for s in self.sections],
            "left_out": [item._asdict() for item in self.left_out],
        }


class BootRequest(NamedTuple):
    max_tokens: int | None = None  # By default, the policy's `limits.boot_tokens`.
    max_chars: int | None = None
    project: str | None = None
    topics: Sequence[str] = ()
    index_first: bool = False
    shared: bool = False
    injected: Sequence[str] = ()  # The paths of notes that the agent is shown by other means.


class Overflow(NamedTuple):
    """How many parts the last full boot had no room for."""

    at: str
    left_out: int


def budget_of(repo: Repo, request: BootRequest) -> Budget:
    tokens = request.max_tokens
    budget = Budget(
        repo.config.limits["boot_tokens"] if tokens is None else tokens, request.max_chars
    )
    if not budget.is_usable:
        raise UsageError(
            "that budget is too small for any context",
            f"allow at least {LEAST_TOKENS} tokens and {LEAST_CHARS} characters",
        )
    return budget


def build_context(
    repo: Repo,
    days: Days,
    budget: Budget,
    request: BootRequest,
    warnings: Sequence[str],
    proposals: int,
) -> BootContext:
    """The context, whose text and a final newline are within both limits of `budget`."""
    assembly = _Assembly(repo, days, budget, request)
    assembly.gather(request.topics, request.index_first)
    assembly.leave_out(request.injected)
    context = assembly.fit(warnings, 0 if request.shared else proposals)
    is_usual = request.max_tokens is None and request.max_chars is None
    if is_usual and not (request.shared or request.index_first or repo.after):
        # A summary that gives way to its index line is the ladder at work, and no overflow.
        count = sum(item.kind not in ("summary", "index", "threads") for item in context.left_out)
        repo.state.cache(_OVERFLOW_FILE, Overflow(timestamp(repo.now()), count))
    return context


def last_overflow(repo: Repo) -> Overflow | None:
    return repo.state.read(_OVERFLOW_FILE, Overflow)


class _Assembly:
    def __init__(self, repo: Repo, days: Days, budget: Budget, request: BootRequest) -> None:
        self._repo, self._days, self._budget, self._shared = repo, days, budget, request.shared
        self._summaries = SummaryIndex(repo, days)
        self._view = Viewpoint(self._summaries, request.project)
        self._reader = BootNotes(repo, self._view, budget, shared=request.shared)
        self._notes: list[Offer] = []
        self._facts: list[Offer] = []
        self._unmatched: list[str] = []
        self._timeline: Timeline | None = None
        self._index = self._threads = Offer("index", "", list)

    def gather(self, topics: Sequence[str], index_first: bool) -> None:
        """Git's two questions about `NOW.md` are put in turn, each while other work goes on."""
        self._reader.ask_age_of_now()
        if not (self._shared or index_first):
            self._timeline = Timeline(self._summaries, self._view)
            lines = self._thread_lines()
            first, further = lines[:_MOST_THREADS], len(lines[_MOST_THREADS:])
            title = "Open threads"
            self._threads = Offer("threads", title, lambda: first, noun="threads", further=further)
        self._reader.ask_path_of_now()
        if not self._shared:
            index = [f"{line}\n" for _, line in self._index_rows]
            self._index = Offer("index", "Index", lambda: index, noun="index lines")
        self._gather_notes(topics, index_first)

    def _gather_notes(self, topics: Sequence[str], index_first: bool) -> None:
        reader, repo = self._reader, self._repo
        self._notes += reader.named("identity", *IDENTITY_FILES) + reader.now()
        if not index_first:
            self._notes += reader.memory() + reader.card()
        for topic in topics:
            found = reader.topics(topic)
            if not found:
                self._unmatched.append(topic)
            self._notes += [b for b in found if all(b.address != n.address for n in self._notes)]
        if self._shared:
            return
        try:
            if is_hand_written(repo.read(index_path(repo))):
                self._notes += reader.files("index", [index_path(repo)])
        except LumeError as error:
            reader.faults.append(str(error))
        if not index_first:
            self._notes += auto_memory(repo, self._view)
            self._facts = reader.facts()

    def leave_out(self, paths: Sequence[str]) -> None:
        self._notes = [note for note in self._notes if note.address not in paths]

    def fit(self, warnings: Sequence[str], proposals: int) -> BootContext:
        """The account of what is left out needs room too, and its length depends on that room."""
        said, clock = self._warnings(warnings), self._opening(proposals)
        free = 1 - self._budget.share(f"{clock.text}\n\n\n")
        offers = Offers(said, self._notes, self._facts, self._threads, self._index, self._timeline)
        reserved, label = 0.0, self._repo.label
        while True:  # `reserved` grows each time, and `needed` is bounded.
            room = Room(self._budget, free - reserved, label)
            periods = hand_out(room, offers)
            standing = (said, *self._notes, *self._facts, self._threads, self._index)
            left_out = missing_from_blocks(room, standing)
            if self._timeline:
                left_out += missing_from_past(room, self._timeline, periods)
            needed = self._size(account(left_out, len(left_out), label)) if left_out else 0.0
            needed = min(needed, max(_ACCOUNT, self._size(account(left_out, 0, label))))
            if needed <= reserved + room.free:
                break
            reserved = needed * 1.05
        periods = sorted(periods, key=lambda period: (period.start, -period.end.toordinal()))
        body = [*self._notes, *self._facts, self._threads, self._index]
        if timeline := self._timeline:
            self._drop_index_lines(room, timeline, periods)
            body += [*map(timeline.block, periods), timeline.latest_block, timeline.captured_block]
        first = (
            [clock, *room.sections([said])] if self._repo.after else [*room.sections([said]), clock]
        )
        sections = [*first, *room.sections(body)]
        if left_out:
            accounts = (account(left_out, n, label) for n in range(min(len(left_out), 200), -1, -1))
            sections += [next(a for a in accounts if self._size(a) <= reserved + room.free)]
        return BootContext(sections, left_out)

    def _opening(self, proposals: int) -> Section:
        now, today, project = self._repo.now(), self._repo.today(), self._view.project
        lines = []
        if self._repo.after:  # The first memory has given the time and the place.
            return self._second_opening(proposals)
        if now.date() != today:
            lines.append(f"The journal's day is still {today}.\n")
        if proposals:
            waiting = counted(proposals, "proposal waits", "proposals wait")
            lines.append(f"{waiting} for the owner's `git lume review`.\n")
        if own := None if self._shared else self._reader.own_now:
            lines.append(f"Your own NOW.md is {os.path.join(self._repo.top, own)}.\n")
        title = f"It is {WEEKDAYS[now.weekday()]} {now:%Y-%m-%d %H:%M} ({now.tzinfo})"
        lines = [line for line in lines if self._budget.share(line) < _ASIDE]
        place = f"You are in the project {clipped(project or '', 80)}.\n"
        if project and self._budget.share(place) < _PROJECT_LINE:
            lines.insert(0, place)
        return Section("time", title, tuple(lines))

    def _second_opening(self, proposals: int) -> Section:
        there = f"git lume -C {shlex.quote(self._repo.top)}"
        lines = [f"To mend or review this one, run `{there}`.\n"]
        if proposals:
            lines.append(f"{counted(proposals, 'proposal waits', 'proposals wait')} there.\n")
        fitting = tuple(line for line in lines if self._budget.share(line) < _ASIDE)
        return Section("time", "Your personal memory, which the team does not see", fitting)

    def _drop_index_lines(self, room: Room, timeline: Timeline, periods: Sequence[Period]) -> None:
        """A period that is told needs no line that points to it."""
        told = {period for period in periods if timeline.block(period) in room.taken}
        latest = room.taken.get(timeline.latest_block, ())
        told |= {Period("day", timeline.latest[number].day) for number in latest}
        held = room.taken.get(self._index, {})
        for number, (period, _) in enumerate(self._index_rows):
            if period in told:
                held.pop(number, None)

    def _thread_lines(self) -> list[str]:
        """Other projects' are only counted."""
        threads, is_others = open_threads(self._summaries), self._view.is_others
        own = [thread for thread in threads if not is_others(thread.project)]
        days, code = self._summaries.days, self._view.code
        own[:_MOST_THREADS] = [with_code_changes(one, days, code) for one in own[:_MOST_THREADS]]
        lines = [f"{thread.line}\n" for thread in own]
        others = Counter(thread.project or "" for thread in threads if is_others(thread.project))
        if others:
            each = [f"{clipped(name, 40)} {count}" for name, count in others.most_common()]
            total = f"{others.total():,} in other projects ({first_few(each, _MOST_PROJECTS)})"
            lines.insert(0, f"- {total}: `git lume show threads`\n")
        return lines

    def _size(self, section: Section) -> float:
        return self._budget.share(section.text + "\n")

    def _warnings(self, given: Sequence[str]) -> Offer:
        found = [*given, *self._reader.faults]
        if found and self._shared:  # They name files and entries.
            found = ["something needs attention; run `git lume status` in private"]
        hint = " among the shared ones" if self._shared else "; try `git lume search`"
        found += [f"no topic file matches {topic!r}{hint}" for topic in self._unmatched]
        lines = [f"- {clipped(line, 400)}\n" for line in dict.fromkeys(found)]
        return Offer("warnings", "Warnings", lambda: lines, noun="warnings")

    @cached_property
    def _index_rows(self) -> list[tuple[Period | None, str]]:
        """Each line, with the period that it points to."""
        overview = Overview(self._repo, self._days, self._summaries)
        found = set(overview.recent())
        if self._timeline:  # It has its own days, and today comes whole.
            found = {period for period in found if period.rung != "day"}.union(self._timeline.cover)
        periods = sorted(found, key=lambda p: (-RUNGS.index(p.rung), p.start), reverse=True)
        projects = [f"- Project {one}" for one in overview.projects()]
        places = overview.places() if self._days.files else []
        return [
            *((None, line) for line in overview.years()),
            *((period, overview.line(period)) for period in periods),
            *((None, line) for line in (*projects, *places)),
        ]
