"""Capturing the sessions and notes that a harness already has on this machine.

Transcripts are read twice, to say the cost and then to write, and none is ever held whole. What is
done is known from the entries themselves, so a run that stopped goes on where it was.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from lume_git.capture.excerpts import Coverage, Excerpt, excerpts
from lume_git.capture.folders import project_of, why_not_ours
from lume_git.capture.own_notes import NoteChange, keep_notes, note_changes
from lume_git.capture.sessions import LOCK, queue_reconstructed
from lume_git.capture.wording import ModelWording, quoted
from lume_git.errors import LumeError, ModelError, Refused
from lume_git.harnesses.interface import Harness
from lume_git.models.model import Model
from lume_git.models.providers import model_settings
from lume_git.models.usage import Usage
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import Session
from lume_git.store.write import commit_queued
from lume_git.text.plurals import counted

_PATIENCE = 60.0
_PER_COMMIT = 50

Progress = Callable[[str], None]


class ImportPlan(NamedTuple):
    harness: Harness
    between: tuple[date, date]
    sessions: list[Session]  # Those with something to add.
    days: Counter[date]  # How many entries each day gets,
    projects: Counter[str]  # and each project.
    notes: list[NoteChange]
    cost: Usage
    notices: list[str]


class ImportResult(NamedTuple):
    entries: int
    notes: int
    used: Usage
    notices: list[str]
    stopped_by: LumeError | None = None


def plan_import(repo: Repo, harness: Harness, since: date, doing: Progress) -> ImportPlan:
    settings, coverage = model_settings(repo.git), Coverage(repo)
    wording, cost = ModelWording(repo, Model(repo, settings)), Usage()
    found = note_changes(repo, harness, harness.own_notes(), since) if harness.own_notes else []
    notes = [note for note in found if not note.fault]
    plan = ImportPlan(harness, (since, repo.today()), [], Counter(), Counter(), notes, cost, [])
    plan.notices.extend(note.fault for note in found if note.fault)
    sessions = _sessions(repo, harness, plan.notices)
    for number, session in enumerate(sessions, 1):
        doing(f"Reading transcript {number:,} of {len(sessions):,}")
        before = plan.days.total()
        for excerpt in _excerpts(repo, plan, coverage, session, plan.notices):
            coverage.add(excerpt)
            plan.days[excerpt.day] += 1
            plan.projects[session.project] += 1
            if settings.has_model:
                cost = cost.plus(wording.cost(excerpt))
        if plan.days.total() > before:
            plan.sessions.append(session)
    return plan._replace(cost=cost)


def run_import(repo: Repo, plan: ImportPlan, doing: Progress) -> ImportResult:
    """A model's failure stops it, so that the next run can still use the model for the rest."""
    settings, total = model_settings(repo.git), plan.days.total()
    model, count, stopped_by = Model(repo, settings), 0, None
    word = ModelWording(repo, model).word if settings.has_model else partial(quoted, repo)
    with lock(repo, LOCK, _PATIENCE):
        coverage = Coverage(repo)
        notes, notices = keep_notes(repo, plan.harness, plan.notes)
        found = (
            (session, excerpt)
            for session in plan.sessions
            for excerpt in _excerpts(repo, plan, coverage, session, notices)
        )
        for session, excerpt in found:
            doing(f"Writing entry {count + 1:,} of {total:,}")
            try:
                queue_reconstructed(repo, session, excerpt, word(excerpt))
            except ModelError as error:
                stopped_by = error
                break
            except Refused as error:
                notices.append(f"session {session.session} on {excerpt.day} is left out: {error}")
                continue
            coverage.add(excerpt)
            count += 1
            if count % _PER_COMMIT == 0:
                notices += commit_queued(repo)
        notices += [*commit_queued(repo), *model.notices]
    repo.git.attempt("gc", "--auto", "--quiet")  # Plumbing never starts this by itself.
    return ImportResult(count, notes, model.used, list(dict.fromkeys(notices)), stopped_by)


def _sessions(repo: Repo, harness: Harness, notices: list[str]) -> list[Session]:
    """Oldest first: a session comes before one that was forked from it, and repeats its start."""
    objection, project = cache(partial(why_not_ours, repo)), cache(partial(project_of, repo))
    transcripts = sorted(harness.transcripts(None), key=lambda one: one.changed)
    passed_over = Counter(one.folder for one in transcripts if objection(one.folder))
    notices += [
        f"passed over {counted(count, 'session')} in {folder}, since {objection(folder)}"
        for folder, count in passed_over.items()
    ]
    return [
        Session(one.session, one.path, project(one.folder), harness.name)
        for one in transcripts
        if one.folder not in passed_over
    ]


def _excerpts(
    repo: Repo, plan: ImportPlan, coverage: Coverage, session: Session, notices: list[str]
) -> Iterator[Excerpt]:
    messages = plan.harness.messages(session.transcript)
    try:
        yield from excerpts(repo, coverage, session.session, messages, plan.between)
    except OSError as error:
        notices.append(f"{session.transcript} cannot be read: {error.strerror}")
