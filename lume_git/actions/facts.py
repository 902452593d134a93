"""Keeping, withdrawing and listing facts, each in the memory where it belongs."""

from typing import Any

from lume_git.actions.memories import Memories
from lume_git.actions.sending import send_at_once
from lume_git.curate.facts import FactResult, add_fact, retract_fact
from lume_git.journal.facts import Fact, Facts
from lume_git.repo.already_given import AlreadyGiven
from lume_git.repo.amended import corrected_words, corrections_of
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.corrections import Corrections, marked_fact
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.repository import Repo


def keep_fact(
    memories: Memories,
    text: str,
    *,
    project: str | None,
    private: bool,
    supersedes: str | None,
    **options: Any,
) -> FactResult:
    """`options` are those of `add_fact`."""
    holder = _holder(memories, supersedes) if supersedes else None
    repo, here, named = memories.to_write(project, private=private, about=holder)
    if project is None and supersedes is None:
        named = here
    done = add_fact(
        repo.for_reading(),
        text,
        session=memories.session,
        supersedes=supersedes,
        project=named,
        **options,
    )
    return _sent(repo, done)


def withdraw_fact(memories: Memories, identity: str, reason: str) -> FactResult:
    repo = memories.to_write(None, about=_holder(memories, identity)).repo
    return _sent(repo, retract_fact(repo.for_reading(), identity, reason, session=memories.session))


def facts_to_list(repo: Repo, facts: Facts, *, everything: bool = False) -> list[Fact]:
    """One memory's facts, marked with corrections and code changes. Without `everything`, only
    those that hold."""
    days, given = Days(repo), AlreadyGiven(repo)
    corrections = Corrections(repo, days)
    words = corrected_words(repo, corrections)
    shown = [marked_fact(fact, corrections_of(fact, corrections, words)) for fact in facts.all]
    if not everything:
        holding = (fact for fact in shown if fact.state == "active" and not fact.corrected_by)
        shown = [fact for fact in holding if not given.has_fact(fact)]
    changes = CodeChanges(repo, days)
    return [changes.marked(fact)._replace(memory=repo.label) for fact in shown]


def _holder(memories: Memories, identity: str) -> Repo | None:
    """The memory that has the fact, or None."""
    opened = (one.repo for one in memories.to_read())
    return next((r for r in opened if any(f.id == identity for f in load_facts(r).all)), None)


def _sent(repo: Repo, done: FactResult) -> FactResult:
    return done._replace(memory=repo.label or None, warnings=tuple(send_at_once(repo)))
