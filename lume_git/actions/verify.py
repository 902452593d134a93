"""Judging history, for a range as a user names it."""

import re
from collections.abc import Callable, Sequence

from lume_git.config import Config
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.guard.findings import Finding, open_errors
from lume_git.guard.history import VerifyResult, refuse_shallow, verify
from lume_git.guard.others import uncommitted_in_others, with_other_memories
from lume_git.guard.ref_updates import check_move
from lume_git.guard.worktree import check_everything, uncommitted_losses
from lume_git.repo.branch import default_branches, full_name, tip_of
from lume_git.repo.policy import policy_at
from lume_git.repo.repository import Repo, memory_checkout
from lume_git.repo.survey import survey_at
from lume_git.setup.own_branch import own_branch_in_clone


def audit(
    git: Git,
    revisions: str = "",
    *,
    pushed: bool = False,
    default_branch: str | None = None,
    assume: Config | None = None,
    progress: Callable[[str], None] | None = None,
) -> VerifyResult:
    """All that `verify` reports: on the commits, on the work tree, and on files that it did not
    read."""
    result = verify_range(
        git,
        revisions,
        pushed=pushed,
        default_branch=default_branch,
        assume=assume,
        progress=progress,
    )
    result = result._replace(survey=survey_at(git, result.tip, result.config))
    if revisions or git.top is None or result.tip is None or result.tip != git.head():
        return result
    own = uncommitted_losses(Repo(git, result.config))
    return result._replace(uncommitted=[*own, *uncommitted_in_others(git, result)])


def verify_range(
    git: Git,
    revisions: str = "",
    *,
    pushed: bool = False,
    default_branch: str | None = None,
    assume: Config | None = None,
    progress: Callable[[str], None] | None = None,
) -> VerifyResult:
    """`revisions` is `A..B`, `B`, or empty for all of HEAD. With `pushed`, B replaces A."""
    refuse_shallow(git)
    *start, end = re.split(r"\.{2,3}", revisions, maxsplit=1)
    old = next((git.commit_named(name or "HEAD") for name in start if name != git.zero), None)
    tip = git.commit_named(end) if end else git.head()
    remember = not (start or pushed)

    def check(
        tip: str | None, excluding: Sequence[str] = (), receiving: str | None = None
    ) -> VerifyResult:
        result = verify(
            git,
            tip,
            excluding,
            receiving=receiving,
            assume=assume,
            progress=progress,
            remember=remember,
        )
        if tip is None:
            return result
        return with_other_memories(git, tip, excluding, result, assume, remember=remember)

    def with_tips(result: VerifyResult, old: str | None = None) -> VerifyResult:
        moved = check_move(git, old, result.tip, remember=remember) if result.tip else []
        return result._replace(findings=result.findings + moved)

    if own := _own_branch_beside(git, tip):
        return with_tips(check(own))
    if tip is None or not start:
        return with_tips(check(tip))
    if old and not pushed:
        return check(tip, [old], receiving=old)
    # A fault that an earlier push of this branch brought still counts, until it is settled.
    trunk = _trunk(git, tip, default_branch)
    if trunk:
        result = check(tip, [trunk], receiving=trunk)
    else:
        result = check(tip)
        if old:
            result = _with_range(result, check(tip, [old], receiving=old))
    return with_tips(result, old)


def check_as_it_stands(git: Git) -> list[Finding]:
    """The faults of the work tree and of history, also where the memory has its own branch."""
    git = memory_checkout(git)
    own = _own_branch_beside(git, git.head())
    return open_errors(verify(git, own).findings) if own else check_everything(git)


def _with_range(whole: VerifyResult, pushed: VerifyResult) -> VerifyResult:
    """All findings in the pushed commits, and the failures that are still open in earlier ones."""
    commits = {finding.commit for finding in pushed.findings}
    earlier = [finding for finding in whole.failures() if finding.commit not in commits]
    return pushed._replace(findings=[*earlier, *pushed.findings])


def _trunk(git: Git, tip: str, name: str | None) -> str | None:
    """The tip of the default branch, unless `tip` is on it or shares no history with it."""
    names = [full_name(name)] if name else default_branches(git)
    refs = [*(ref.replace("heads", "remotes/origin", 1) for ref in names), *names]
    trunk = next(filter(None, map(git.resolve, refs)), None)
    if name and trunk is None:
        raise UsageError(f"there is no branch {name!r} here", "fetch it first")
    fork = git.maybe("merge-base", trunk, tip) if trunk else None
    return trunk if fork and fork != tip else None


def _own_branch_beside(git: Git, tip: str | None) -> str | None:
    """The tip of the memory's own branch, in a clone that nobody has set up, as in CI."""
    name = own_branch_in_clone(git) if tip and policy_at(git, tip) is None else None
    return tip_of(git, full_name(name)) if name else None
