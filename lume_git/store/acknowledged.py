"""The clone's record of the last commit of the memory's branch that lume made or saw.

A reset, a rebase or a forced push can take commits off the branch. The record still holds them, so
their entries come back. It is a ref, which keeps git from collecting those commits.
"""

from lume_git.git.trees import namesakes
from lume_git.repo.branch import holds_policy, tip_of
from lume_git.repo.repository import Repo

ACKNOWLEDGED = "refs/lume/acknowledged"


def has_branch_moved(repo: Repo) -> bool:
    """Whether something other than lume has moved it since."""
    return repo.branch is not None and repo.git.resolve(ACKNOWLEDGED) != tip_of(
        repo.git, repo.branch
    )


def catch_up(repo: Repo) -> str | None:
    """Queue the entries that have left the branch, and record its tip, which is also returned."""
    git = repo.git
    tip = tip_of(git, repo.branch) if repo.branch else None
    known = git.resolve(ACKNOWLEDGED)
    if known != tip:
        if known and not (tip and git.is_ancestor(known, tip)):
            from lume_git.store.dropped import queue_dropped  # Too slow for each `write`.

            queue_dropped(repo, known, tip, is_amended=bool(tip and namesakes(git, known, tip)))
        acknowledge(repo, tip)
    return tip


def acknowledge(repo: Repo, commit: str | None) -> None:
    """A branch with no policy holds no memory yet, so there is nothing to record."""
    has_memory = commit is not None and holds_policy(repo.git, commit)
    change = (ACKNOWLEDGED, commit or "") if has_memory else ("-d", ACKNOWLEDGED)
    repo.git.attempt("-c", "core.hooksPath=/dev/null", "update-ref", *change)
