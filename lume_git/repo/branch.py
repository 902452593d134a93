"""The one branch that holds the memory. The clone's config names it, as `lume.branch`."""

from contextlib import suppress

from lume_git.config import POLICY_FILE
from lume_git.errors import GitError
from lume_git.git.process import Git, short_name

ACKNOWLEDGED = "refs/lume/acknowledged"  # The last commit of it that lume made or saw.
BRANCH_KEY = "lume.branch"
GUARD_REFS_KEY = "lume.guardrefs"
SUCCESSOR_KEY = "lume.branchaftermerge"  # Set where `init` ran on a feature branch.
_USUAL_NAMES = ("main", "master", "trunk")


def memory_branch(git: Git) -> str | None:
    """The branch's full name. If none is recorded or it is gone, one is chosen and recorded."""
    recorded, successor = recorded_branch(git), git.settings.get(SUCCESSOR_KEY)
    if holds_policy(git, successor):
        found = successor
    elif recorded is None:
        found = likeliest_branch(git)
    elif recorded == git.branch() or git.resolve(recorded):
        return recorded
    else:
        found = _replacement(git, recorded)
    # A person chose the guarded branch, so `doctor` asks them to choose again.
    if found and found != recorded and not guards_refs(git):
        with suppress(GitError):  # The config is read-only, or another process is recording it.
            record_branch(git, found)
    return found or git.branch()


def recorded_branch(git: Git) -> str | None:
    name = git.settings.get(BRANCH_KEY)
    return full_name(name) if name else None


def record_branch(git: Git, branch: str) -> None:
    git.configure(GUARD_REFS_KEY, str(guards_refs(git)).lower())
    git.configure(BRANCH_KEY, branch)
    if branch == git.settings.get(SUCCESSOR_KEY):
        git.configure(SUCCESSOR_KEY, None)


def guards_refs(git: Git) -> bool:
    """Whether `init --guard-refs` was run. Release 0.1.0 said so by `lume.branch` alone."""
    if GUARD_REFS_KEY in git.settings:
        return git.enabled(GUARD_REFS_KEY)
    return git.settings.get(BRANCH_KEY, "").startswith("refs/heads/")


def full_name(branch: str) -> str:
    return branch if branch.startswith("refs/heads/") else f"refs/heads/{branch}"


def tip_of(git: Git, branch: str) -> str | None:
    """The branch's last commit; if there is no local branch, that of the same name on `origin`."""
    return git.resolve(branch) or git.resolve(branch.replace("heads", "remotes/origin", 1))


def holds_policy(git: Git, commit: str | None) -> bool:
    return commit is not None and git.lookup(f"{commit}:{POLICY_FILE}") is not None


def default_branches(git: Git) -> list[str]:
    """The names that the repo's default branch may have, the likeliest first."""
    published = git.maybe("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    published = published.replace("remotes/origin", "heads", 1)
    names = (published, git.settings.get("init.defaultbranch"), *_USUAL_NAMES)
    return [full_name(name) for name in names if name]


def likeliest_branch(git: Git) -> str | None:
    """Of the branches that hold a policy, the default one; else a published one; else any."""
    local = _with_policy(git)

    def rank(branch: str) -> tuple[bool, bool, str]:
        is_published = f"branch.{short_name(branch)}.remote" in git.settings
        return not is_published, branch != git.branch(), branch

    return _default_with_policy(git, local) or min(local, key=rank, default=None)


def _replacement(git: Git, gone: str) -> str:
    """The successor of a branch that was renamed or deleted. It is never a feature branch."""
    local = _with_policy(git)
    if default := _default_with_policy(git, local):
        return default
    for branch in local:
        if git.settings.get(f"branch.{short_name(branch)}.merge") == gone and len(local) == 1:
            return branch
    return local[0] if len(local) == 1 and tip_of(git, gone) is None else gone


def _with_policy(git: Git) -> list[str]:
    local = git.text("for-each-ref", "--format=%(refname)", "refs/heads").split()
    return [branch for branch in local if holds_policy(git, branch)]


def _default_with_policy(git: Git, local: list[str]) -> str | None:
    defaults = default_branches(git)
    here = [branch for branch in defaults if branch in local]
    there = [b for b in defaults if not git.resolve(b) and holds_policy(git, tip_of(git, b))]
    return next(iter(here + there), None)
