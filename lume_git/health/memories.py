"""Whose memory this is, and a personal one that has gone out of reach."""

import shlex
from collections.abc import Iterator

from lume_git.errors import UsageError
from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.team import PERSONAL, TEAM, kind_of, personal_beside


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    kind = kind_of(repo)
    yield Figure("memory", {"kind": kind, "path": repo.top} if kind else None, named(repo))


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    try:
        personal_beside(repo)
    except UsageError as error:
        yield Problem.of("memories", error)


def named(repo: Repo) -> str:
    """Empty for a memory that is known as neither."""
    there = f"`git lume -C {shlex.quote(repo.top)}`"
    lines = {
        TEAM: f"The team's memory: {repo.top}",
        PERSONAL: f"Your personal memory: {repo.top}; from a team's repo, mend it with {there}",
    }
    return lines.get(kind_of(repo), "")
