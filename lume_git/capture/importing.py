"""Capturing the sessions and notes that a harness already has on this machine.

Transcripts are read twice, to say the cost and then to keep them, and none is ever held whole. What
is done is known from the conversations and the entries, so a run that stopped goes on where it was.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple

from lume_git.capture.choosing import Choice
from lume_git.capture.keeping import Keeper
from lume_git.capture.own_notes import NoteChange, keep_notes, note_changes
from lume_git.capture.sessions import LOCK
from lume_git.capture.telling import Teller
from lume_git.capture.turns import Heard
from lume_git.errors import LumeError, ModelError, Refused
from lume_git.harnesses.interface import Harness, Transcript
from lume_git.models.usage import Usage
from lume_git.recall.search.conversations import index_conversations
from lume_git.repo.conversations import Conversation, Turn, read_turns
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import Session
from lume_git.store.write import commit_queued
from lume_git.text.plurals import counted, first_few

_PATIENCE = 60.0
_PER_COMMIT = 50

Progress = Callable[[str], None]


class ImportPlan(NamedTuple):
    harness: Harness
    between: tuple[date, date]
    sessions: list[Session]  # Those with something to add or to take back.
    turns: Counter[date]  # How many of each day are new, or were rewound since.
    days: Counter[date]  # How many entries each day gets at most,
    projects: Counter[str]  # and each project.
    notes: list[NoteChange]
    cost: Usage
    notices: list[str]


class ImportResult(NamedTuple):
    turns: int
    entries: int
    notes: int
    used: Usage
    notices: list[str]
    stopped_by: LumeError | None = None


def plan_import(
    repo: Repo, harness: Harness, since: date, choice: Choice, doing: Progress
) -> ImportPlan:
    transcripts = list(harness.transcripts(None))
    folders = list(harness.own_notes()) if harness.own_notes else []
    choice.check({one.folder for one in transcripts} | {one.folder for one in folders})
    found = note_changes(repo, (one for one in folders if choice.takes(one.folder)), since)
    notes, notices = [one for one in found if not one.fault], [n.fault for n in found if n.fault]
    between, cost = (since, repo.today()), Usage()
    plan = ImportPlan(harness, between, [], Counter(), Counter(), Counter(), notes, cost, notices)
    sessions = _sessions(harness, transcripts, choice, notices)
    keeper, teller = Keeper(repo), Teller(repo)
    for number, session in enumerate(sessions, 1):
        doing(f"Reading transcript {number:,} of {len(sessions):,}")
        before = plan.days.total() + plan.turns.total()
        try:
            for conversation, heard in keeper.by_day(session, between):
                turns = _counting_changes(repo, conversation, heard, plan.turns)
                if untold := teller.untold(session, conversation, turns, teller.has_model):
                    plan.days[conversation.day] += 1
                    plan.projects[session.project] += 1
                    cost = cost.plus(teller.cost(untold)) if teller.has_model else cost
        except OSError as error:
            notices.append(f"{session.transcript} cannot be read: {error.strerror}")
        if plan.days.total() + plan.turns.total() > before:
            plan.sessions.append(session)
    return plan._replace(cost=cost)


def run_import(repo: Repo, plan: ImportPlan, doing: Progress) -> ImportResult:
    """The conversations come first. A model's failure stops the entries, and nothing else."""
    with lock(repo, LOCK, _PATIENCE):
        notes, notices = keep_notes(repo, plan.harness, plan.notes)
        turns, kept = _keep(repo, plan, doing, notices)
        teller, count, stopped_by = Teller(repo), 0, None
        for number, (conversation, session) in enumerate(kept.items(), 1):
            doing(f"Writing of conversation {number:,} of {len(kept):,}")
            try:
                has_entry = teller.tell(session, conversation, teller.has_model)
            except ModelError as error:
                stopped_by = error
                break
            except Refused as error:
                notices.append(f"session {session.session} gets no entry: {error}")
                continue
            count += has_entry
            if has_entry and count % _PER_COMMIT == 0:
                notices += commit_queued(repo)
        notices += [*commit_queued(repo), *teller.model.notices]
        index_conversations(repo, doing)
    repo.git.attempt("gc", "--auto", "--quiet")  # Plumbing never starts this by itself.
    unique = list(dict.fromkeys(notices))
    return ImportResult(turns, count, notes, teller.model.used, unique, stopped_by)


def _keep(
    repo: Repo, plan: ImportPlan, doing: Progress, notices: list[str]
) -> tuple[int, dict[Conversation, Session]]:
    keeper, turns, kept = Keeper(repo), 0, {}
    for number, session in enumerate(plan.sessions, 1):
        doing(f"Keeping session {number:,} of {len(plan.sessions):,}")
        try:
            for conversation, heard in keeper.by_day(session, plan.between):
                turns += keeper.keep(conversation, heard)
                kept[conversation] = session
        except OSError as error:
            notices.append(f"{session.transcript} was not kept whole: {error.strerror}")
    return turns, kept


def _counting_changes(
    repo: Repo, conversation: Conversation, heard: Iterable[Heard], changes: Counter[date]
) -> Iterator[Turn]:
    """Yield the turns that were not rewound, and count in `changes` those that are not kept yet."""
    kept = {turn.key: turn.through for turn in read_turns(repo, conversation)}
    for day, turn, is_rewound in heard:
        if kept.get(turn.key) != (None if is_rewound else turn.through):
            changes[day] += 1
        if not is_rewound:
            yield turn


def _sessions(
    harness: Harness, transcripts: list[Transcript], choice: Choice, notices: list[str]
) -> list[Session]:
    """Oldest first: a session comes before one that was forked from it, and repeats its start."""
    sessions, passed_over = [], Counter[tuple[str, str]]()
    for one in sorted(transcripts, key=lambda one: one.changed):
        if not choice.takes(one.folder):
            continue
        if why := choice.objection(one):
            passed_over[one.folder, why] += 1
        else:
            project = choice.project_of(one.folder)
            sessions.append(Session(one.session, one.path, project, harness.name, one.folder))
    notices += [
        f"passed over {counted(count, 'session')} in {folder}, since {why}"
        for (folder, why), count in passed_over.items()
    ]
    outside = {one.folder for one in sessions if one.folder and not one.project}
    if gone := sorted(folder for folder in outside if not os.path.isdir(folder)):
        notices.append(
            "only the owner sees the sessions of folders that are gone: "
            f"{first_few(gone, 5)}; one that was a project needs its name in "
            "--project when it is first imported"
        )
    return sessions
