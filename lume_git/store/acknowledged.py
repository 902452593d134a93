"""The clone's record of the last commit of the memory's branch that lume made or saw.

A reset, a rebase or a forced push can take commits off the branch. The record still holds them, so
their entries come back. It is a ref, which keeps git from collecting those commits.
"""

from lume_git.news import tell
from lume_git.repo.branch import holds_policy, tip_of
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo

ACKNOWLEDGED = "refs/lume/acknowledged"


def has_branch_moved(repo: Repo) -> bool:
    """Whether something other than lume has moved the memory's branch since the last record."""
    git, branch = repo.git, repo.branch
    return branch is not None and git.resolve(ACKNOWLEDGED) != tip_of(git, branch)


def dropped_commit(repo: Repo, tip: str | None) -> str | None:
    """The recorded commit, if the branch's `tip` no longer stands on it."""
    known = repo.git.resolve(ACKNOWLEDGED)
    is_kept = known in (None, tip) or (known and tip and repo.git.is_ancestor(known, tip))
    return None if is_kept else known


def revive_own_branch(repo: Repo) -> str | None:
    """Put back a memory's own branch that was deleted under its checkout, and give its tip."""
    known = repo.git.resolve(ACKNOWLEDGED) if has_own_branch(repo.git) else None
    if known and repo.branch:
        repo.git.run("-c", "core.hooksPath=/dev/null", "update-ref", repo.branch, known, "")
        tell(f"brought back {repo.branch_name}, which had been deleted")
    return known


def acknowledge(repo: Repo, commit: str | None) -> None:
    """A branch with no policy holds no memory yet, so there is nothing to record."""
    if commit == repo.git.resolve(ACKNOWLEDGED):
        return
    has_memory = commit is not None and holds_policy(repo.git, commit)
    change = (ACKNOWLEDGED, commit or "") if has_memory else ("-d", ACKNOWLEDGED)
    repo.git.attempt("-c", "core.hooksPath=/dev/null", "update-ref", *change)
