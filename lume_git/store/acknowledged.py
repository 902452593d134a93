"""The clone's record of the commits that the memory's branch has had.

A reset, a rebase or a forced push can take commits off the branch. The record still holds them, so
their entries come back. The last commit that lume made or saw is kept in a ref, which git never
lets expire. Git's reflog gives the commits that have come and gone since.
"""

from collections.abc import Sequence
from itertools import takewhile

from lume_git.git.process import NO_HOOKS, Git
from lume_git.git.reflog import RefMove, moves_of
from lume_git.repo.branch import ACKNOWLEDGED, holds_policy, tip_of
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.repository import Repo

OWN_MOVE = "lume"  # The reason that the reflog gives for a move by lume.
_LAST_SEEN = "last-move.json"


def has_branch_moved(repo: Repo) -> bool:
    """Whether something other than lume has moved the memory's branch since the last record."""
    git, branch = repo.git, repo.branch
    if branch is None:
        return False
    return git.resolve(ACKNOWLEDGED) != tip_of(git, branch) or bool(unseen_moves(repo))


def unseen_moves(repo: Repo) -> list[RefMove]:
    """How plain git has moved the branch since lume last moved it or looked, newest first."""
    if repo.branch is None or repo.git.resolve(repo.branch) is None:
        return []
    seen = repo.state.read(_LAST_SEEN, RefMove)

    def is_new(move: RefMove) -> bool:
        return move != seen and move.reason != OWN_MOVE

    return list(takewhile(is_new, moves_of(repo.git, repo.branch)))


def dropped_commits(repo: Repo, tip: str | None, moves: Sequence[RefMove]) -> list[str]:
    """The branch's earlier tips that changed the memory, and that `tip` no longer stands on."""
    git, known = repo.git, repo.git.resolve(ACKNOWLEDGED)
    if known is None:  # What was dropped before lume came is not lume's to bring back.
        return []
    earlier = [one for one in dict.fromkeys((known, *(m.commit for m in moves))) if one != tip]
    kept = [tip] if tip else []
    ends = git.text("merge-base", "--independent", *kept, *earlier).split() if earlier else []
    return [commit for commit in earlier if commit in ends and _changes_memory(git, commit, kept)]


def _changes_memory(git: Git, commit: str, others: Sequence[str]) -> bool:
    """Whether the history of `commit` does, where that of `others` is left out."""
    policy = policy_at(git, commit)
    if policy is None:
        return False
    span = (commit, "--not", *others, "--", *layout_of(policy).pathspecs)
    return bool(git.text("rev-list", "-1", "--full-history", *span))


def acknowledge(repo: Repo, commit: str | None, moves: Sequence[RefMove] = ()) -> None:
    """Record `commit` as the branch's tip, or clear the record if it holds no policy."""
    if moves:
        repo.state.save(_LAST_SEEN, moves[0])
    if commit == repo.git.resolve(ACKNOWLEDGED):
        return
    has_memory = commit is not None and holds_policy(repo.git, commit)
    change = (ACKNOWLEDGED, commit or "") if has_memory else ("-d", ACKNOWLEDGED)
    repo.git.attempt(*NO_HOOKS, "update-ref", *change)
