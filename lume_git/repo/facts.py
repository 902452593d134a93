"""The facts of a repo: those in its log, and those that wait in the queue."""

from lume_git.journal.decay import FADED, strength
from lume_git.journal.facts import FACTS_FILE, Fact, Facts, read_facts
from lume_git.journal.jsonl import with_lines
from lume_git.repo.days import Days
from lume_git.repo.queue import queued
from lume_git.repo.repository import Repo


def facts_path(repo: Repo) -> str:
    return repo.layout.under_root(FACTS_FILE)


def facts_text(repo: Repo) -> str:
    waiting = _queued_lines(repo)  # First: a fact leaves the queue only after it is in the log.
    return with_lines(repo.read(facts_path(repo)), waiting)


def load_facts(repo: Repo) -> Facts:
    facts = read_facts(facts_text(repo), repo.today())
    renamed = Days(repo).renamed if any(fact.repo for fact in facts.all) else {}
    if not renamed:
        return facts

    def told_apart(fact: Fact) -> Fact:
        return fact._replace(project=renamed.get((fact.project or "", fact.repo), fact.project))

    return facts._replace(
        active=list(map(told_apart, facts.active)), all=list(map(told_apart, facts.all))
    )


def facts_signature(repo: Repo) -> str | None:
    """A key for caching what `load_facts` gives; None if it cannot be told."""
    signature = None if _queued_lines(repo) else repo.files.signature(facts_path(repo))
    # A fact may lapse overnight, and its project may be renamed.
    return signature and " ".join([signature, str(repo.today()), *Days(repo).renamed.values()])


def _queued_lines(repo: Repo) -> list[str]:
    if repo.files.publishing:
        return []  # What is still queued then was refused a commit.
    return [item.entry.text for item in queued(repo) if item.path == facts_path(repo)]


def strengths(repo: Repo, facts: list[Fact]) -> dict[str, float]:
    """Each fact's strength, by id. It fades from when the fact was written or last recalled."""
    from lume_git.repo.recall_log import last_recalled  # Too slow before each tool.

    recalled, now = last_recalled(repo), repo.now()
    return {f.id: strength(f.priority, max(f.at, recalled.get(f.id, f.at)), now) for f in facts}


def faded(repo: Repo, facts: list[Fact]) -> list[Fact]:
    left = strengths(repo, facts)
    return [fact for fact in facts if left[fact.id] < FADED and fact.is_dated]
