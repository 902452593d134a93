"""Opening the memory for a command. What a command does decides which checkout it gets."""

import os

from lume_git.errors import Blocked
from lume_git.git.worktrees import enclosing_checkout, is_inside
from lume_git.repo.days import Days, with_catalogue
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.places import is_in_memorys_repo, place_at
from lume_git.repo.projects import names_of, project_at
from lume_git.repo.repository import Repo, committed_repo_of, find_git, open_repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.team import is_teams
from lume_git.store.recovery import recovered


def open_to_read(directory: str | None, *, needs_catalogue: bool = False) -> Repo:
    """This checkout, along with all that the memory's branch and the queue hold."""
    repo = recovered(open_repo(directory))
    _copy_side_entries(repo)
    return with_catalogue(repo.for_reading(), needs_catalogue=needs_catalogue)


def as_seen_from_here(repo: Repo, project: str | None) -> Repo:
    """The repo, showing only the captured text of `project`, or else of the current folder.

    In the memory's own folder everything is shown. The rest of a code repo that holds its memory is
    treated like any project.
    """
    folder = os.getcwd()
    if project := project or project_at(repo):
        return repo.showing(names_of(repo, Days(repo), project))
    is_owner = is_in_memorys_repo(repo, folder)
    if has_own_branch(repo.git):
        is_owner = enclosing_checkout(folder) == repo.top
    elif is_owner and is_teams(repo):
        is_owner = is_inside(folder, os.path.realpath(repo.root_folder))
    return repo if is_owner else repo.showing([place_at(repo, None, folder)])


def as_session_sees(repo: Repo, session: str | None = None) -> Repo:
    if not is_shared_session(repo, session):
        return repo
    from lume_git.repo.sharing import shared_view  # Too slow for each `write`.

    return shared_view(repo)


def open_to_write(directory: str | None) -> Repo:
    """This checkout, for adding entries or syncing. Hooks that were displaced are put back."""
    from lume_git.setup.upkeep import keep_hooks_on  # Too slow for `search` and `boot`.

    repo = committed_repo_of(find_git(directory))
    keep_hooks_on(repo)
    _copy_side_entries(repo)
    return repo


def open_to_decide(directory: str | None) -> Repo:
    """For a person's change: the checkout of the memory's branch, or else this one."""
    repo = recovered(open_repo(directory))
    return repo.home() or repo


def open_to_derive(directory: str | None) -> Repo:
    """For summaries and proposals. Made on two branches, they would conflict in a merge."""
    repo = recovered(open_repo(directory))
    home = repo.home()
    if home is None:
        raise away_from_branch(repo)
    return home.for_publishing()


def away_from_branch(repo: Repo) -> Blocked:
    return Blocked(
        f"no checkout is on {repo.branch_name}, the memory's branch",
        "switch to it, or choose another with `git config lume.branch NAME`",
    )


def _copy_side_entries(repo: Repo) -> None:
    if not repo.is_on_branch():
        from lume_git.store.side_branches import copy_side_entries  # Too slow for each `search`.

        copy_side_entries(repo)
