"""What a sync may exchange: which commits hold only memory, and which remotes have it already."""

import re
from collections.abc import Iterable
from contextlib import suppress

from lume_git.config import POLICY_FILE
from lume_git.errors import GitError
from lume_git.git.trees import Commit, commits_beyond, diff_trees, list_tree
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.policy import policy_at
from lume_git.repo.repository import Repo

WHOLE_KEY = "lume.wholerepo"
# What a host or `init` puts into a new repo, whatever it is for.
_STARTER_FILE = r"(?i)(?:readme|licen[sc]e)[^/]*|\.git.+|\.pre-commit-config\.yaml|\.lume\.toml"


def is_whole(repo: Repo) -> bool:
    """Whether the repo was started for the memory alone, so that all its commits may be synced.

    A clone works that out once and records it, so a script that is added later changes nothing.
    """
    git = repo.git
    if has_own_branch(git):
        return True
    if WHOLE_KEY in git.settings:
        return git.enabled(WHOLE_KEY)
    tip = git.resolve(repo.branch or "HEAD")
    set_ups = git.text("rev-list", tip, "--", POLICY_FILE).split() if tip else []
    if not set_ups:
        return False
    whole = are_starter_files(list_tree(git, set_ups[-1])) and not has_other_files(repo, tip)
    with suppress(GitError):  # The config is read-only, or another process is recording it.
        git.configure(WHOLE_KEY, str(whole).lower())
    return whole


def has_other_files(repo: Repo, commit: str | None) -> bool:
    """Whether it holds more than memory and the files that any new repo has."""
    paths = list_tree(repo.git, commit)
    return not are_starter_files(path for path in paths if not repo.layout.is_memory(path))


def are_starter_files(paths: Iterable[str]) -> bool:
    return all(re.fullmatch(_STARTER_FILE, path) for path in paths)


def shares_memory(repo: Repo, ours: str, theirs: str | None) -> bool:
    """Whether the history that two tips have in common holds the memory's policy or a journal."""
    git = repo.git
    common = git.maybe("merge-base", ours, theirs) if theirs else None
    if policy_at(git, common):
        return True
    return any(map(repo.layout.is_append_only, list_tree(git, common, repo.layout.under_root())))


def is_all_memory(repo: Repo, paths: Iterable[str]) -> bool:
    return has_own_branch(repo.git) or all(map(repo.layout.is_memory, paths))


def first_other_commit(repo: Repo, tip: str, known: str | None) -> str | None:
    """The first commit that `tip` has beyond `known`, and that holds more than memory."""
    git = repo.git
    if has_own_branch(git):
        return None
    for commit in commits_beyond(git, tip, [known] if known else []):
        paths = _own_changes(commit)
        is_empty = not paths and len(commit.parents) < 2
        if is_empty or not is_all_memory(repo, paths):
            return commit.id
    # A merge that takes one side's code whole changes nothing of its own, yet undoes the other's.
    changes = diff_trees(git, git.maybe("merge-base", tip, known) if known else None, tip)
    return None if is_all_memory(repo, (change.path for change in changes)) else tip


def _own_changes(commit: Commit) -> set[str]:
    """The paths in which it differs from every parent."""
    by_parent = [{change.path for change in changes} for changes in commit.differences.values()]
    return set.intersection(*by_parent)
