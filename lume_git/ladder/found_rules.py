"""The rules that a model has found, kept in the clone until they are filed as proposals.

They are saved before their summary is committed, so an interrupted close loses none.
"""

from typing import NamedTuple

from lume_git.journal.periods import Period
from lume_git.journal.proposals import Evidence
from lume_git.repo.repository import Repo

_FOLDER = "cache/rules"  # A redaction empties the cache.


class FoundRule(NamedTuple):
    text: str
    why: str
    evidence: Evidence
    project: str
    topic: str
    by: str
    path: str = ""  # Of the note in which it replaces `line`.
    line: str = ""


def keep_rules(repo: Repo, period: Period, rules: list[FoundRule]) -> None:
    if rules:
        repo.state.save(f"{_FOLDER}/{period.label}.json", rules)


def kept_rules(repo: Repo) -> dict[str, list[FoundRule]]:
    """By a name for `forget_rules`; the oldest period first."""
    names = (f"{_FOLDER}/{name}" for name in repo.state.names(_FOLDER))
    return {name: repo.state.read(name, list[FoundRule]) or [] for name in names}


def forget_rules(repo: Repo, name: str) -> None:
    repo.state.remove(name)
