"""Where captured text was said. An agent sees it only in that place, and the owner everywhere.

A place is a project, by its slug, or a folder outside any repo, or the memory's own repo. The last
two begin with `_`, which no slug does.
"""

import os

from lume_git.errors import Refused
from lume_git.git.worktrees import enclosing_checkout, is_checkout_of
from lume_git.journal.days import DayEntry
from lume_git.repo.repository import OWN_PLACE, Repo
from lume_git.text.encoding import digest
from lume_git.text.markdown import slug


def place_at(repo: Repo, project: str | None, folder: str) -> str:
    """The place of a session that ran in `folder`, given its project."""
    if name := slug(project or ""):
        return name
    if not folder or is_in_memorys_repo(repo, folder):
        return OWN_PLACE
    folder = os.path.realpath(folder)
    return f"_{slug(os.path.basename(folder))[:40]}-{digest(folder)[:6]}"


def is_in_memorys_repo(repo: Repo, folder: str) -> bool:
    top = enclosing_checkout(folder)
    return top is not None and (top == repo.top or is_checkout_of(repo.git, top))


def project_in(place: str) -> str | None:
    return None if place.startswith("_") else place


def require_shown(repo: Repo, place: str | None, address: str) -> None:
    if place is None or repo.shows(place):
        return
    fix = "the owner can open it in the memory's folder"
    if project_in(place):
        fix = f"if you need that project's sessions, name it: {address}@{place}"
    raise Refused(f"{address} was captured in another place", fix)


def captured_at(item: DayEntry) -> str | None:
    """The place of a captured entry or of a committed checkpoint; None for any other entry."""
    return place_of_entry(item) if item.is_captured or item.is_checkpoint else None


def place_of_entry(item: DayEntry) -> str:
    """An entry with neither a project nor a recorded place belongs to the memory's own repo."""
    return slug(item.project or "") or item.entry.marker.get("place") or OWN_PLACE
