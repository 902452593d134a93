"""Telling a team's memory from a personal one, and finding the personal one beside it."""

import os
import re
from contextlib import suppress

from lume_git.errors import LumeError, UsageError
from lume_git.git.process import Git
from lume_git.git.worktrees import is_checkout_of
from lume_git.repo.connections import connections
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo, committed_repo_of, memory_checkout, named_git

TEAM, PERSONAL = "team", "personal"
PUSH_KEY = "lume.pushatonce"  # For a clone that may be thrown away at any time.
_NO_CODE = r"(?i)\..*|.*\.md|(?:readme|licen[sc]e).*"
_AGENTS_HOMES = ("workspace", "calendar")  # Layouts of an agent's own folder, scripts and all.
# A tool's own memory, by layout and root. The other files in such a repo are no code either.
_TOOLS_HOMES = (("obsidian", "."), ("logseq", "."), ("letta", "."), ("hermes", "memories"))


def is_teams(repo: Repo) -> bool:
    """Whether the memory is in a repo of code, where all who work on that code can read it."""
    if has_own_branch(repo.git):
        return True
    layout, root = repo.config.layout, repo.config.root
    if layout in _AGENTS_HOMES or (layout, root) in _TOOLS_HOMES:
        return False
    return _has_code(repo) and not is_personal(repo)


def _has_code(repo: Repo) -> bool:
    """`init` records the answer. Before `init`, it is judged from the top folder's contents."""
    if repo.setting("wholeRepo"):
        return not repo.git.enabled("lume.wholerepo")
    root = repo.config.root.partition("/")[0]
    others = (name for name in os.listdir(repo.top) if name != root)
    return root != "." and not all(re.fullmatch(_NO_CODE, name) for name in others)


def is_personal(repo: Repo) -> bool:
    """Whether the user has named it as theirs, as `connect --user` does."""
    path = _named(repo)
    return path is not None and not has_own_branch(repo.git) and is_checkout_of(repo.git, path)


def kind_of(repo: Repo) -> str:
    """`TEAM`, `PERSONAL`, or empty if it is known as neither."""
    if repo.label:
        return repo.label
    if is_teams(repo):
        return TEAM
    return PERSONAL if is_personal(repo) else ""


def personal_memory(repo: Repo) -> Repo | None:
    """The user's personal memory, which may be `repo` itself. Raises if it cannot be opened."""
    path = _named(repo)
    if path is None:
        return None
    if is_personal(repo):
        return repo
    try:
        git = memory_checkout(named_git(path))
        return None if has_own_branch(git) else committed_repo_of(git)
    except UsageError as error:
        fix = "put it back, or name its place with `git config --global lume.repo PATH`"
        raise UsageError(f"the personal memory cannot be opened: {error.cause}", fix) from None


def personal_beside(repo: Repo) -> Repo | None:
    """The personal memory, if `repo` is a team's. None if OpenClaw is connected, since other people
    can talk to its agent."""
    if not (_named(repo) and is_teams(repo)) or connections(repo, "openclaw"):
        return None
    return personal_memory(repo)


def is_joined(repo: Repo) -> bool:
    """Whether the user has set this memory up. Cloning a repo that holds one is no consent."""
    return bool(repo.setting("hooks") or connections(repo))


def teams_memory_at(folder: str, personal: Repo) -> Repo | None:
    """The team's memory in `folder`, if sessions there use `personal` beside it."""
    with suppress(LumeError):
        team = committed_repo_of(memory_checkout(Git(folder)))
        beside = personal_beside(team)
        return team if beside and beside.git.common_dir == personal.git.common_dir else None
    return None


def code_folder(repo: Repo) -> str:
    """The checkout that the memory stands in, or is."""
    return os.path.dirname(repo.top) if has_own_branch(repo.git) else repo.top


def _named(repo: Repo) -> str | None:
    path = repo.setting("repo")
    return path and os.path.expanduser(path)
