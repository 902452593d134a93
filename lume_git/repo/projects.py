"""Which project a folder belongs to. A project is a repo, whatever its checkouts are called.

It takes the name of the folder in which it was first seen. Its entries carry that name with a
`RepoMark`, which is how another clone or machine comes to use the same name. If two machines
gave one name to different repos before they synced, every clone reads the later under a new name.
"""

import os
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.git.process import Git
from lume_git.git.worktrees import (
    enclosing_checkout,
    git_dir_of,
    is_checkout,
    is_checkout_of,
    main_folder,
)
from lume_git.journal.repo_marks import Claim, RepoMark, new_names
from lume_git.repo.days import Days
from lume_git.repo.notes import in_folder, stem_of
from lume_git.repo.repository import Repo
from lume_git.text.markdown import slug

_FILE = "projects.json"


class _Seen(NamedTuple):
    """A repo on this machine."""

    name: str
    mark: str
    settings: str  # Changes when its config does, as when it gets a remote.


def project_at(repo: Repo, folder: str | None = None, *, to_write: bool = False) -> str | None:
    """The project of `folder`, by default the current one. The memory's own repo is none.

    With `to_write`, it does not look whether another repo has taken the name since. That takes a
    look at every day, and readers go by the entry's mark anyway.
    """
    top = enclosing_checkout(folder or os.getcwd())
    if top is None or top == repo.top or is_checkout_of(repo.git, top):
        return None
    try:
        git = Git(top)
    except LumeError:  # Such as another user's repo, which git will not open.
        return os.path.basename(top)
    seen, settings = _seen(repo), _settings_key(git)
    known = seen.get(git.common_dir)
    if known and known.settings == settings and RepoMark.read(known.mark).root:
        name, mark = known.name, known.mark
    else:
        name, mark = _claim_of(repo, git, seen)
    if mark and not to_write:
        name = new_names([*Days(repo.for_reading()).claims, (name, mark)]).get((name, mark), name)
    if known != (name, mark, settings):
        repo.state.cache(_FILE, {**seen, git.common_dir: _Seen(name, mark, settings)})
    return name


def project_in_a_hurry(repo: Repo) -> str | None:
    """The current folder's project as it was last recorded, which happens at each prompt."""
    top = enclosing_checkout(os.getcwd())
    known = _seen(repo).get(git_dir_of(top)) if top else None
    return known.name if known else project_at(repo, to_write=True)


def project_once_at(repo: Repo, folder: str) -> str | None:
    """The project of the deleted repo that used to hold `folder`, if lume ever saw that repo."""
    seen, folder = _seen(repo), os.path.realpath(folder)
    while not os.path.isdir(folder):
        if known := seen.get(os.path.join(folder, ".git")):
            return known.name
        folder = os.path.dirname(folder)
    return None


def _claim_of(repo: Repo, git: Git, seen: dict[str, _Seen]) -> Claim:
    known, mark = seen.get(git.common_dir), _mark_of(git)
    if not (known and known.mark) and _only_began_alike(git, mark, seen):
        mark = RepoMark()
    if known and (not known.mark or mark.is_same_repo(RepoMark.read(known.mark))):
        return known.name, str(mark)
    others = {path: one for path, one in seen.items() if path != git.common_dir}
    return _name_for(repo, git, mark, others), str(mark)


def repo_mark(repo: Repo, project: str | None) -> str:
    """The mark that entries of `project` carry. Empty if this clone has not seen its repo."""
    marks = (seen.mark for seen in _seen(repo).values() if seen.name == project)
    return max(marks, key=len, default="")


def clones_of(repo: Repo, project: str) -> list[str]:
    """The common git directory of each of its clones that lume has seen on this machine."""
    return [path for path, seen in _seen(repo).items() if slug(seen.name) == slug(project)]


def names_of(repo: Repo, days: Days, project: str | None) -> set[str]:
    """The slugs of all the names under which `project` is stored.

    Two machines may have named it before they met, and release 0.1.0 went by the folder alone.
    """
    if not project:
        return set()
    seen = _seen(repo)
    claims = [(slug(name), mark) for name, mark in _claims(days, seen)]
    own = [mark for name, mark in claims if name == slug(project)]
    names = {name for name, mark in claims if any(map(mark.is_same_repo, own))}
    folders = {slug(_folder_name(path)) for path, one in seen.items() if slug(one.name) in names}
    return {slug(project), *names, *folders.difference(name for name, _ in claims)}


def _seen(repo: Repo) -> dict[str, _Seen]:
    """By git's common directory, which a repo's worktrees share."""
    return repo.state.read(_FILE, dict[str, _Seen]) or {}


def _claims(days: Days, seen: dict[str, _Seen]) -> list[tuple[str, RepoMark]]:
    """The names and marks in the memory and on this machine, with clashing names resolved."""
    claims = [*days.claims, *((one.name, one.mark) for one in seen.values())]
    renamed = new_names(claim for claim in claims if claim[1])
    return [(renamed.get((name, mark), name), RepoMark.read(mark)) for name, mark in claims]


def _name_for(repo: Repo, git: Git, mark: RepoMark, seen: dict[str, _Seen]) -> str:
    # A repo with no commit and no remote holds its name only while its folder is there.
    here = {path: one for path, one in seen.items() if one.mark or os.path.isdir(path)}
    claims = _claims(Days(repo.for_reading()), here)
    for name, other in claims:
        if mark.is_same_repo(other):
            return name
    taken = {slug(name) for name, _ in claims}
    return next(name for name in _possible_names(git) if slug(name) not in {"", *taken})


def _possible_names(git: Git) -> Iterator[str]:
    folder = main_folder(git)
    parent, name = os.path.split(folder)
    is_bare = not is_checkout(folder)
    if is_bare and name.startswith("."):  # Such as `.bare`, beside its worktrees.
        parent, name = os.path.split(parent)
    name = name.removesuffix(".git")
    yield name
    yield f"{os.path.basename(parent)}-{name}"
    yield from (f"{name}-{number}" for number in count(2))


def _folder_name(common_dir: str) -> str:
    return os.path.basename(common_dir.removesuffix("/.git"))


def _mark_of(git: Git) -> RepoMark:
    roots = git.maybe("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or ""
    return RepoMark.of("" if git.is_shallow() else roots, _address(git))


def _only_began_alike(git: Git, mark: RepoMark, seen: dict[str, _Seen]) -> bool:
    """Whether another repo here has the same first commit by chance: neither has a remote."""
    if _remotes(git) or not mark.root:
        return False
    alike = (path for path, one in seen.items() if one.mark == str(mark) and os.path.isdir(path))
    configs = (os.path.join(path, "config") for path in alike)
    return any(not git.maybe("config", "-f", one, "--get-regexp", r"^remote\.") for one in configs)


def _remotes(git: Git) -> list[str]:
    return sorted(key for key in git.settings if key.startswith("remote.") and key[-4:] == ".url")


def _address(git: Git) -> str:
    remotes = _remotes(git)
    url = git.settings.get("remote.origin.url") or (git.settings[remotes[0]] if remotes else "")
    if not url or ":" in url.removeprefix("file://"):
        return url
    path = os.path.realpath(os.path.join(main_folder(git), url.removeprefix("file://")))
    # A checkout's path is no lasting address, so a clone of one is known by its history alone.
    return "" if is_checkout(path) else path


def _settings_key(git: Git) -> str:
    status = os.stat(os.path.join(git.common_dir, "config"))
    return f"{status.st_ino}:{status.st_mtime_ns}"


def card_path(repo: Repo, days: Days, project: str) -> str:
    """The project's card, under any of its names, or else where one would go."""
    cards = {slug(stem_of(path)): path for path in in_folder(repo, "projects", nested=False)}
    names = [slug(project), *sorted(names_of(repo, days, project))]
    new = repo.layout.under_root("projects", f"{names[0][:60] or 'project'}.md")
    return next(filter(None, map(cards.get, names)), new)
