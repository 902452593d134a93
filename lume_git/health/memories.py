"""Whose memory this is, and one of the two that an agent does not get."""

import os
import shlex
from collections.abc import Iterator

from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.own_branch import has_own_branch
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
    from lume_git.harnesses.served import HARNESSES  # Too slow for `status` and `boot`.

    if not repo.label and (here := _unjoined_clone()):
        message = f"{here} has a team's memory that you have not joined, so no agent gets it"
        yield Problem("memories", message, "run `git lume init` there", "note")
    # A project may have been connected to another memory before it had a team's.
    folder = code_folder(repo)
    for harness in HARNESSES.values():
        other = harness.named_memory(folder)
        if other and is_teams(repo) and os.path.realpath(other) not in (repo.top, folder):
            message = f"{harness.title}'s settings here name {other}, so it gets only that memory"
            fix = f"run `git lume connect {harness.name}` here, and it gets the team's too"
            yield Problem("memories", message, fix, "note")


def _unjoined_clone() -> str | None:
    """The current repo, if it has a memory's own branch that nobody has checked out."""
    from lume_git.setup.own_branch import own_branch_in_clone  # Too slow for `status` and `boot`.

    try:
        git = Git(os.getcwd())
    except UsageError:
        return None
    is_unjoined = not has_own_branch(git) and own_branch_in_clone(git)
    return git.top if is_unjoined and not has_opted_out(git.cwd) else None


def named(repo: Repo) -> str:
    """Empty for a memory that is known as neither."""
    lines = {TEAM: f"The team's memory: {repo.top}", PERSONAL: f"Your personal memory: {repo.top}"}
    if repo.label == PERSONAL:  # It is shown beside a team's, which plain commands would act on.
        lines[PERSONAL] += f"; for its fixes, use `git lume -C {shlex.quote(repo.top)}`"
    return lines.get(kind_of(repo), "")
