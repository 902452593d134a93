"""`init --branch`: starting a memory on its own branch of a code repo, or joining one."""

import os
from contextlib import suppress

from lume_git.config import POLICY_FILE
from lume_git.errors import RemoteError, UsageError
from lume_git.git.process import Git, short_name
from lume_git.git.remote import Upstream, branches, fetch, set_upstream, upstream_of
from lume_git.git.trees import list_tree
from lume_git.git.worktrees import checkouts, main_folder
from lume_git.repo.branch import (
    default_branches,
    full_name,
    holds_policy,
    likeliest_branch,
    record_branch,
    recorded_branch,
    tip_of,
)
from lume_git.repo.detect import (
    detect_layout,
    detect_memories,
    has_more_than_prose,
    has_undated_memory,
    paths_to_detect,
)
from lume_git.repo.own_branch import (
    DEFAULT_BRANCH,
    FOLDER,
    OWN_BRANCH_KEY,
    has_own_branch,
    open_folder,
)
from lume_git.setup.folder_settings import set_folder_apart

_SECONDS = 10.0  # For asking a remote whether a teammate has started the memory.
_FETCH_SECONDS = 60.0
_PREFIX = "lume/"


def find_own_branch(git: Git) -> str | None:
    """The name of a memory's own branch in this clone or its remote. None if there is none, or if
    the code's tree holds a guarded one."""
    if git.head() is None or _memory_in_tree(git):
        return None
    names = _known_own_branches(git)
    # A clone of a single branch, or one that has not fetched lately, does not know of it.
    with suppress(RemoteError, UsageError):
        remote = None if names else upstream_of(git, full_name(DEFAULT_BRANCH))
        if remote:
            for branch in branches(git, remote.remote, _SECONDS):
                if short_name(branch).startswith(_PREFIX):
                    fetch(git, Upstream(remote.remote, branch), _FETCH_SECONDS)
            names = _known_own_branches(git)
    return _likeliest(names)


def own_branch_in_clone(git: Git) -> str | None:
    """Like `find_own_branch`, but no remote is asked."""
    if git.head() is None or _memory_in_tree(git):
        return None
    return _likeliest(_known_own_branches(git))


def _likeliest(names: list[str]) -> str | None:
    return DEFAULT_BRANCH if DEFAULT_BRANCH in names else min(names, default=None)


def is_code_without_memory(git: Git) -> bool:
    """Whether plain `init` finds code here, and nothing to adopt."""
    paths = paths_to_detect(git)
    has_memory = _memory_in_tree(git) or detect_layout(paths) or has_undated_memory(paths)
    return has_more_than_prose(paths) and not has_memory


def set_up_own_branch(git: Git, name: str | None, url: str | None) -> Git:
    """Check out the branch in `.lume/`, from the remote if that has it. Returns the checkout."""
    if has_own_branch(git):
        if name and full_name(name) != recorded_branch(git):
            current = short_name(recorded_branch(git) or "")
            raise UsageError(f"this clone's memory is on {current} already", "leave out the name")
    else:
        branch = full_name(name or find_own_branch(git) or DEFAULT_BRANCH)
        _refuse_obstacles(git, branch)
        _take_from_remote(git, branch, url)
        record_branch(git, branch)
        git.configure(OWN_BRANCH_KEY, "true")
    set_folder_apart(git)
    return open_folder(git)


def remote_for(git: Git, url: str) -> str:
    """The remote with this URL, which is added if need be. `origin` stays the code's."""
    remotes = git.text("remote").split()
    for name in remotes:
        if git.settings.get(f"remote.{name}.url") == url:
            return name
    if "lume" in remotes:
        raise UsageError("`lume` is another repo", "to move, run `git remote set-url lume URL`")
    name = "lume" if remotes else "origin"
    git.run("remote", "add", "--", name, url)
    git.forget_settings()
    return name


def _refuse_obstacles(git: Git, branch: str) -> None:
    name = short_name(branch)
    where = _memory_in_tree(git)
    if not (where or git.top is None or name in _known_own_branches(git)):
        where = next((f"{found.root}/" for found in detect_memories(paths_to_detect(git))), None)
    if where:
        raise UsageError(
            f"this repo keeps a memory in its tree already ({where}), and --branch would start a "
            "second one",
            "run `git lume init` without --branch to keep it there",
        )
    if name.startswith("-") or git.attempt("check-ref-format", branch).returncode:
        raise UsageError(f"{name!r} is no valid branch name", f"give one such as {DEFAULT_BRANCH}")
    for folder, other in checkouts(git).items():
        if other == branch:
            raise UsageError(f"{name} is checked out in {folder}", "name a branch for memory alone")
    for other in git.text("for-each-ref", "--format=%(refname)", "refs/heads").split():
        if branch.startswith(f"{other}/") or other.startswith(f"{branch}/"):
            raise UsageError(f"git cannot have both {name} and {short_name(other)}", "name another")
    if git.resolve(branch):
        _require_own_branch(git, name, branch)
    folder = os.path.join(main_folder(git), FOLDER)
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise UsageError(f"{folder} is in the way", "move it, and run this again")


def _take_from_remote(git: Git, branch: str, url: str | None) -> None:
    """Start the branch where the remote has it. If that is out of reach, a later sync joins."""
    if url:
        branches(git, url, _SECONDS)  # A wrong address must fail before anything is changed.
    upstream = Upstream(remote_for(git, url), branch) if url else _upstream_with(git, branch)
    if upstream is None or git.resolve(branch):
        return
    try:
        theirs = fetch(git, upstream, _FETCH_SECONDS)
    except RemoteError:
        theirs = git.resolve(upstream.tracking)
    if theirs:
        _require_own_branch(git, short_name(branch), theirs)
        git.run("update-ref", branch, theirs)
        set_upstream(git, branch, upstream)


def _upstream_with(git: Git, branch: str) -> Upstream | None:
    """In a fork, the team's memory may be on `upstream` alone."""
    remotes = sorted(git.text("remote").split(), key=lambda remote: remote != "origin")
    for upstream in (Upstream(remote, branch) for remote in remotes):
        if git.resolve(upstream.tracking):
            return upstream
    return upstream_of(git, branch)


def _require_own_branch(git: Git, name: str, commit: str) -> None:
    if not _is_own_branch(git, name, commit):
        raise UsageError(f"{name} exists and is no memory's own branch", "name another")


def _known_own_branches(git: Git) -> list[str]:
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
    names = {ref: ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}
    return [
        name for ref, name in names.items() if name != "HEAD" and _is_own_branch(git, name, ref)
    ]


def _is_own_branch(git: Git, name: str, commit: str) -> bool:
    """Whether it has a policy, no code, and no history in common with the code."""
    if not holds_policy(git, commit) or git.maybe("merge-base", "HEAD", commit):
        return False
    if full_name(name) in default_branches(git):
        return False
    if name.startswith(_PREFIX):  # Pictures and the like may have been added to it since.
        commit = git.text("rev-list", "--max-parents=0", commit).split()[0]
    return not has_more_than_prose(list_tree(git, commit))


def _memory_in_tree(git: Git) -> str | None:
    """Where the code's own branches hold a policy, for a message; None if they hold none."""
    if git.top is None:
        return None
    if os.path.exists(os.path.join(git.top, POLICY_FILE)) or holds_policy(git, git.head()):
        return POLICY_FILE
    branch = recorded_branch(git) or likeliest_branch(git)
    tip = tip_of(git, branch) if branch else None
    if (
        branch
        and tip
        and holds_policy(git, tip)
        and not _is_own_branch(git, short_name(branch), tip)
    ):
        return f"on {short_name(branch)}"
    return None
