"""Capturing the sessions that hooks have seen: when one ends, and at a close."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from lume_git.capture.keeping import Keeper
from lume_git.capture.own_notes import keep_connected_notes
from lume_git.capture.telling import Teller
from lume_git.errors import LumeError, ModelError, as_lume_error
from lume_git.harnesses.served import HARNESSES
from lume_git.journal.periods import Period
from lume_git.models.reply import ModelUnavailable
from lume_git.models.usage import Usage
from lume_git.recall.search.conversations import index_conversations
from lume_git.repo.connections import connections
from lume_git.repo.conversations import Conversation
from lume_git.repo.days import Days
from lume_git.repo.locks import lock
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import (
    Session,
    SessionDay,
    awaiting_capture,
    note_captured,
    unrecorded_days,
    unwritten_work,
)
from lume_git.store.write import commit_queued

LOCK = "capture"
_PATIENCE = 900.0


class CaptureResult(NamedTuple):
    sessions: list[tuple[date, str]]  # Each day and session that got an entry.
    notices: list[str]
    used: Usage = Usage()


def capture_at_close(
    repo: Repo, period: Period | None, from_transcripts: bool, doing: Callable[[str], None]
) -> CaptureResult:
    """Capture the waiting sessions. If no model can read one, its entry only says that it ran."""
    works = _chosen(repo, period, from_transcripts)
    if not works and not any(one.capture for one in connections(repo)):
        return CaptureResult([], [])
    doing("Reading transcripts")
    try:
        return _capture(repo, works, is_closing=True)
    except LumeError as error:
        return CaptureResult([], [f"nothing was captured, and a later close tries again: {error}"])


def capture_ended(repo: Repo, session: str) -> CaptureResult:
    """If the model fails, the conversation is kept, and its entry waits for the next close."""
    works = {work: True for work in awaiting_capture(repo) if work.session == session}
    return _capture(repo, works, is_closing=False)


def plan_capture(
    repo: Repo, period: Period | None, from_transcripts: bool
) -> tuple[list[SessionDay], Usage]:
    """What a close would reconstruct, and what that would cost."""
    keeper, teller, planned, cost = Keeper(repo), Teller(repo), [], Usage()
    for work, is_captured in _chosen(repo, period, from_transcripts).items():
        by_model = is_captured and teller.has_model
        with suppress(OSError):
            for conversation, heard in keeper.by_day(_found(work.of), (work.day, work.day)):
                turns = (one.turn for one in heard if not one.is_rewound)
                if untold := teller.untold(work.of, conversation, turns, by_model):
                    planned.append(work)
                    cost = cost.plus(teller.cost(untold)) if by_model else cost
    return list(dict.fromkeys(planned)), cost


def _chosen(repo: Repo, period: Period | None, from_transcripts: bool) -> dict[SessionDay, bool]:
    """The sessions to capture, each with whether it ran under `--capture`. Only those that did are
    shown to a model."""
    chosen = {}
    if from_transcripts:
        days = Days(repo)
        dates: Iterable[date] = period.days if period else unrecorded_days(repo, days)
        chosen = {work: False for day in dates for work in unwritten_work(repo, days, day)}
    for work in awaiting_capture(repo):
        if period is None or period.start <= work.day <= period.end:
            chosen[work] = True
    return chosen


def _capture(repo: Repo, works: dict[SessionDay, bool], *, is_closing: bool) -> CaptureResult:
    with lock(repo, LOCK, _PATIENCE):
        run = _CaptureRun(repo, is_closing)
        for work, is_captured in works.items():
            run.take(work, is_captured)
        if run.sessions:
            run.notices += commit_queued(repo)
        index_conversations(repo)
        model = run.teller.model
        about_notes = keep_connected_notes(repo, (work.of.folder for work in works))
        notices = [*model.notices, *run.notices, *about_notes]
        return CaptureResult(run.sessions, notices, model.used)


class _CaptureRun:
    def __init__(self, repo: Repo, is_closing: bool) -> None:
        self._repo, self._keeper, self._is_closing = repo, Keeper(repo), is_closing
        self._calls = repo.config.limits["model_calls"]
        self.teller = Teller(repo)
        self.sessions: list[tuple[date, str]] = []
        self.notices: list[str] = []

    def take(self, work: SessionDay, is_captured: bool) -> None:
        repo, why = self._repo, ""
        if work.of.folder and has_opted_out(work.of.folder):
            note_captured(repo, work)
            return
        try:
            conversation = self._keeper.conversation(work.of, work.day)
            why = self._keep(work)
            if repo.state.has(conversation.name):
                why = ""
                if not self._tell(work, conversation, is_captured and self.teller.has_model):
                    return
            elif not (why or is_captured):
                why = "its transcript holds nothing from that day"
            note_captured(repo, work)
        except (LumeError, OSError) as error:
            why = str(as_lume_error(error))
        if why:
            self.notices.append(f"session {work.session} on {work.day} stays unrecorded: {why}")

    def _keep(self, work: SessionDay) -> str:
        """Store the session's conversation. Returns why it could not, or an empty string."""
        session = _found(work.of)
        if not os.access(session.transcript, os.R_OK):
            return f"its transcript cannot be read ({session.transcript})"
        for conversation, heard in self._keeper.by_day(session, (work.day, work.day)):
            self._keeper.keep(conversation, heard)
        return ""

    def _tell(self, work: SessionDay, conversation: Conversation, wants_model: bool) -> bool:
        """Write the session's entry. Returns False if the next close should ask the model again."""
        is_settled = not wants_model
        if wants_model and self.teller.model.used.calls < self._calls:
            try:
                self._note(work, self.teller.tell(work.of, conversation, by_model=True))
                return True
            except ModelError as error:
                if not self._is_closing:
                    raise
                if isinstance(error, ModelUnavailable):
                    self._calls = 0
                else:  # It may fail on this conversation every time.
                    is_settled = True
                then = "`git lume import`" if is_settled else "the next close"
                self.notices.append(f"no model read session {work.session} ({error}); {then} may")
        self._note(work, self.teller.tell(work.of, conversation, by_model=False))
        return is_settled

    def _note(self, work: SessionDay, has_entry: bool) -> None:
        if has_entry:
            self.sessions.append((work.day, work.session))


def _found(session: Session) -> Session:
    """The session with its transcript's current path. A transcript moves when it is archived or
    compressed, or when its session enters a worktree."""
    if os.path.isfile(session.transcript):
        return session
    paths = (one.path for one in HARNESSES[session.harness].transcripts(session.session))
    return session._replace(transcript=next(paths, session.transcript))
