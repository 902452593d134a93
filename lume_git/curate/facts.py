"""Adding, superseding and retracting facts."""

import os
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from lume_git.errors import Refused, UsageError
from lume_git.journal.code_marks import NO_CODE
from lume_git.journal.decay import PRIORITIES
from lume_git.journal.facts import CONFIDENCES, MAX_TEXT, Fact, FactOp, Facts, fact_record, scope
from lume_git.journal.jsonl import log_line, with_lines
from lume_git.journal.markers import parse_fields
from lume_git.journal.periods import parse_period
from lume_git.repo.code import mark_of, require_files
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, load_facts
from lume_git.repo.projects import repo_mark
from lume_git.repo.repository import Repo
from lume_git.store.messages import in_quotes, trailers
from lume_git.store.pending import commit_queue
from lume_git.store.transaction import Transaction, transact
from lume_git.store.write import queue_record
from lume_git.text.encoding import is_text
from lume_git.text.markdown import one_line

_VERBS = {"add": "add fact", "supersede": "update a fact to", "retract": "retract fact"}
_WIDTH = 46  # With the prefix and a verb, a commit's subject stays within 72 characters.


class FactResult(NamedTuple):
    id: str
    text: str
    is_new: bool = True
    memory: str | None = None  # As for an entry.
    warnings: tuple[str, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "text": self.text,
            "new": self.is_new,
            "memory": self.memory,
            "warnings": self.warnings,
        }


def add_fact(
    repo: Repo,
    text: str,
    *,
    priority: str | None = None,
    confidence: str | None = None,
    source: str | None = None,
    session: str | None = None,
    supersedes: str | None = None,
    project: str | None = None,
    until: str | date | None = None,
    files: Sequence[str] = (),
    topic: str = "",
    question: str = "",
) -> FactResult:
    """Commit a fact. A repeat adds nothing, unless its priority, confidence, last day or files
    differ.

    With no `project` or no `files`, it keeps those of the fact that it supersedes. An empty
    `project` means all projects.
    """
    text = checked_words(text, "the fact")
    if priority not in (None, *PRIORITIES):
        raise UsageError(f"the priority is {priority!r}", "it must be high, medium or low")
    if confidence not in (None, *CONFIDENCES):
        raise UsageError(
            f"the confidence is {confidence!r}",
            "it must be confirmed or inferred, and a guess belongs in an entry",
        )
    last_day = _last_day(repo, until)
    project = project and checked_words(project, "the project")
    session = repo.session(session)
    notes = {
        "source": checked_words(source or f"session {session}", "the source"),
        "session": checked_words(session, "the session"),
        "topic": topic,
        "question": question,
    }

    def record(facts: Facts) -> dict[str, object] | FactResult:
        twin = _twin(repo, facts, text, project)
        is_again = twin is not None and supersedes in (None, twin.id, twin.supersedes or None)
        old = twin if is_again or supersedes is None else _active(facts, supersedes)
        is_inherited = project is None or old is twin
        its_project = old.project if old and is_inherited else project
        require_files(repo, its_project, files)
        code = mark_of(repo, its_project, text, files, old.code if old else NO_CODE)
        if twin and is_again:
            held = (twin.priority, twin.confidence, twin.until, set(twin.code.files))
            asked = (
                priority or twin.priority,
                confidence or twin.confidence,
                last_day or twin.until,
                set(code.files or twin.code.files),
            )
            if asked == held and question in ("", twin.question):
                return FactResult(twin.id, text, is_new=False)
        if supersedes is not None:
            old = _active(facts, supersedes)
        return new_record(
            repo,
            "supersede" if old else "add",
            text=text,
            priority=priority or (old.priority if old else "medium"),
            confidence=confidence or (twin.confidence if twin else "inferred"),
            target=old.id if old else "",
            reason=scope(
                its_project,
                last_day or (twin.until if twin else None),
                old.repo if old and is_inherited else repo_mark(repo, project),
                code,
            ),
            **notes,
        )

    return _append(repo, record, text)


def retract_fact(
    repo: Repo, identity: str, reason: str = "", *, session: str | None = None
) -> FactResult:
    reason = checked_words(reason, "the reason") if reason else ""

    def record(facts: Facts) -> dict[str, object] | FactResult:
        fact = _named(facts, identity)
        if fact.state == "retracted":
            return FactResult(fact.id, fact.text, is_new=False)
        target = _active(facts, identity).id
        return new_record(
            repo, "retract", target=target, reason=reason, session=repo.session(session)
        )

    fact = _named(load_facts(repo), identity)
    return _append(repo, record, fact.text)._replace(id=fact.id)


def new_record(repo: Repo, op: FactOp, **fields: str) -> dict[str, object]:
    return fact_record(op, repo.now(), os.urandom(8).hex(), **fields)


def checked_words(text: str, what: str) -> str:
    """`text` on one line, if it is fit to store."""
    text = one_line(text)
    if not text:
        raise UsageError(f"{what} is empty", "give it in a sentence")
    if len(text) > MAX_TEXT:
        raise Refused(f"{what} is over {MAX_TEXT:,} characters", "write it as an entry instead")
    if not is_text(text):
        raise Refused(f"encoding: {what} is not UTF-8 text", "convert it, for one with iconv")
    return text


def _last_day(repo: Repo, until: str | date | None) -> date | None:
    if until is None:
        return None
    today = repo.today()
    day = parse_period(str(until)[:10] if isinstance(until, date) else until, today).end
    if day < today:
        raise UsageError(f"the fact would hold until {day}, which is past", "give a later day")
    return day


def _twin(repo: Repo, facts: Facts, text: str, project: str | None) -> Fact | None:
    """The fact that says the same already, for this project or for all."""
    same = [fact for fact in facts.active if fact.text == text and fact.project in (project, None)]
    corrections = Corrections(repo, Days(repo.for_reading()))
    holding = [fact for fact in same if not corrections.in_fact(fact.id)]
    return holding[-1] if holding else None


def _append(
    repo: Repo, record: Callable[[Facts], dict[str, object] | FactResult], text: str
) -> FactResult:
    """Commit a record on the memory's branch, or queue it if no checkout is on that."""

    def job(tx: Transaction) -> FactResult:
        commit_queue(tx)  # A fact that waits there may be the one that this is about.
        made = record(load_facts(tx.repo))
        if isinstance(made, FactResult):
            return made
        log = with_lines(tx.committed(facts_path(tx.repo)), [log_line(made)])
        subject = f"{_VERBS[str(made['op'])]} {in_quotes(text, _WIDTH)}"
        marker = {
            "session": str(made.get("session", "")),
            **parse_fields(str(made.get("reason", ""))),
        }
        tx.commit({facts_path(tx.repo): log}, f"{subject}\n\n{trailers([marker])}".rstrip())
        return FactResult(str(made["id"]), text)

    if home := repo.home():
        return transact(home, job)
    made = record(load_facts(repo.for_reading()))
    if isinstance(made, FactResult):
        return made
    queue_record(repo, facts_path(repo), log_line(made))
    return FactResult(str(made["id"]), text)


def _named(facts: Facts, identity: str) -> Fact:
    for fact in facts.all:
        if fact.id == identity:
            return fact
    raise Refused(f"there is no fact {identity!r}", "`git lume fact list --all` shows the ids")


def _active(facts: Facts, identity: str) -> Fact:
    fact = _named(facts, identity)
    if fact.superseded_by and fact.state == "superseded":
        raise Refused(f"{fact.id} was superseded by {fact.superseded_by[-1]}", "name that one")
    if fact.state not in ("active", "lapsed"):
        raise Refused(f"{fact.id} was {fact.state}", "add a new fact instead")
    return fact
