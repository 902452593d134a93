"""Where `NOW.md` is. In a memory that several people write, each person has their own."""

import os
from collections.abc import Callable

from lume_git.errors import GitError
from lume_git.repo.people import NOBODY, author_name
from lume_git.repo.repository import Repo
from lume_git.repo.team import is_teams
from lume_git.text.markdown import slug

_PEOPLE, _FILE = "people", "NOW.md"
_RECENT_COMMITS = 200


def now_path(repo: Repo, project: str | None) -> str:
    """The reader's own `NOW.md`, whether or not it exists yet."""
    return ask_now_path(repo, project)()


def ask_now_path(repo: Repo, project: str | None) -> Callable[[], str]:
    own = persons_now(repo, project, own_name(repo))
    if is_teams(repo) or repo.files.read(own) is not None:
        return lambda: own
    has_others = _ask_for_other_authors(repo)
    return lambda: own if has_others() else common_now(repo, project)


def now_for_anybody(repo: Repo, project: str | None) -> str:
    """How to name `NOW.md` in instructions that all clones share."""
    path = now_path(repo, project)
    if path == common_now(repo, project):
        return path
    return persons_now(repo, project, "NAME") + " (boot gives your own)"


def common_now(repo: Repo, project: str | None) -> str:
    """The path of `NOW.md` in a memory with a single author."""
    if slug(project or ""):
        return os.path.join(_folder(repo, project), _FILE)
    return repo.find_note(_FILE) or repo.layout.under_root(_FILE)


def persons_now(repo: Repo, project: str | None, name: str) -> str:
    return os.path.join(_folder(repo, project), _PEOPLE, name, _FILE)


def everybodys_now(repo: Repo, project: str | None) -> dict[str, str]:
    """The path of each person's `NOW.md` that exists, by the person's name."""
    names = repo.files.folders(os.path.join(_folder(repo, project), _PEOPLE))
    paths = {name: persons_now(repo, project, name) for name in sorted(names)}
    return {
        name: path
        for name, path in paths.items()
        if path in repo.files.listing(os.path.dirname(path), nested=False)
    }


def own_name(repo: Repo) -> str:
    return folder_name(author_name(repo.git))


def folder_name(author: str) -> str:
    return slug(author)[:60] or slug(NOBODY)


def _folder(repo: Repo, project: str | None) -> str:
    name = slug(project or "")
    return repo.layout.under_root("projects", name) if name else repo.layout.under_root()


def _ask_for_other_authors(repo: Repo) -> Callable[[], bool]:
    """Whether a recent commit has both another name and another address. One person's machines
    often differ in one of the two.

    A host's web editor commits under a name of its own, so such commits are not counted.
    """
    git, name = repo.git, author_name(repo.git)
    address = git.env.get("GIT_AUTHOR_EMAIL") or git.settings.get("user.email")
    tip = git.resolve(repo.branch or "HEAD")
    if not (name and tip):
        return lambda: False
    options = (f"-{_RECENT_COMMITS}", "-z", "--no-merges", "--no-show-signature")
    commits = git.ask("log", *options, "--format=%an%n%ae%n%ce", tip, "--")

    def answer() -> bool:
        try:
            people = [commit.split("\n") for commit in commits()]
        except GitError:  # A memory is read even if its history is damaged.
            return False
        return any(
            other not in (name, NOBODY) and address != email == committer
            for other, email, committer in people
        )

    return answer
