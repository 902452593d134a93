"""Whose memory this is, and one of the two that an agent does not get."""

import os
import shlex
from collections.abc import Iterator

from lume_git.errors import UsageError
from lume_git.harnesses.served import HARNESSES
from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.team import PERSONAL, TEAM, code_folder, is_teams, kind_of, personal_beside


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    kind = kind_of(repo)
    yield Figure("memory", {"kind": kind, "path": repo.top} if kind else None, named(repo))


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    try:
        personal_beside(repo)
    except UsageError as error:
        yield Problem.of("memories", error)


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    """A project may have been connected to another memory before it had a team's."""
    folder = code_folder(repo)
    for harness in HARNESSES.values():
        other = harness.named_memory(folder)
        if other and is_teams(repo) and os.path.realpath(other) not in (repo.top, folder):
            message = f"{harness.title}'s settings here name {other}, so it gets only that memory"
            fix = f"run `git lume connect {harness.name}` here, and it gets the team's too"
            yield Problem("memories", message, fix, "note")


def named(repo: Repo) -> str:
    """Empty for a memory that is known as neither."""
    lines = {TEAM: f"The team's memory: {repo.top}", PERSONAL: f"Your personal memory: {repo.top}"}
    if repo.label == PERSONAL:  # It is shown beside a team's, which plain commands would act on.
        lines[PERSONAL] += f"; for its fixes, use `git lume -C {shlex.quote(repo.top)}`"
    return lines.get(kind_of(repo), "")
