"""Which of the sessions and notes on this machine an import takes."""

import os
from collections.abc import Sequence
from functools import cache, partial

from lume_git.capture.folders import project_of, why_not_ours
from lume_git.errors import UsageError
from lume_git.git.worktrees import enclosing_checkout, home_folder, is_inside
from lume_git.harnesses.interface import Transcript
from lume_git.repo.days import Days
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.text.markdown import slug
from lume_git.text.plurals import first_few


class Choice:
    """`wanted` and `unwanted` hold projects' names and folders' paths, as a user gave them."""

    def __init__(self, repo: Repo, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
        self._wanted, self._unwanted = wanted, unwanted
        self._project_of = cache(partial(project_of, repo))
        self._why_not_ours = cache(partial(why_not_ours, repo))
        self._names_of = cache(partial(names_of, repo, Days(repo.for_reading())))

    def project_of(self, folder: str) -> str:
        """A folder that went before lume saw it is a project only if the user calls it one."""
        name = os.path.basename(folder)
        is_named = name in self._wanted and not os.path.isdir(folder)
        return self._project_of(folder) or (name if is_named else "")

    def check(self, folders: set[str]) -> None:
        """Refuse names that match nothing, since a misspelt exclusion would exclude nothing."""
        for given in (*self._wanted, *self._unwanted):
            is_known = any(self._names(given, folder) for folder in folders)
            if not (is_known or os.path.isdir(_as_path(given))):
                known = first_few(sorted(set(map(self.project_of, folders)) - {""}), 30)
                fix = f"give a folder's path, or one of: {known}" if known else "leave it out"
                raise UsageError(f"no session ran in a project or folder called {given!r}", fix)

    def takes(self, folder: str) -> bool:
        if any(self._names(given, folder) for given in self._unwanted):
            return False
        return not self._wanted or any(self._names(given, folder) for given in self._wanted)

    def objection(self, transcript: Transcript) -> str:
        """Why it is passed over although its folder is taken; empty if it is not."""
        folder = transcript.folder
        if why := self._why_not_ours(folder):
            return why
        is_asked_for = os.path.realpath(folder) in map(_as_path, self._wanted)
        if (transcript.by_program or _is_a_tools_folder(folder)) and not is_asked_for:
            return "another tool ran them; to take them, give that path to --project"
        return ""

    def _names(self, given: str, folder: str) -> bool:
        if is_inside(os.path.realpath(folder), _as_path(given)):
            return True
        if "/" in given and os.path.isdir(_as_path(given)):  # Its worktrees may lie elsewhere.
            is_repo = enclosing_checkout(_as_path(given)) == _as_path(given)
            given = self.project_of(_as_path(given)) if is_repo else ""
        name = self.project_of(folder) or os.path.basename(folder)
        return slug(name) in self._names_of(given)


def _as_path(given: str) -> str:
    return os.path.realpath(os.path.expanduser(given))


def _is_a_tools_folder(folder: str) -> bool:
    """Whether it is in a hidden folder of the home folder, and is neither a repo nor a worktree."""
    home, top = home_folder(), enclosing_checkout(folder)
    first, *rest = os.path.relpath(os.path.realpath(folder), home).split("/")
    is_hidden = first.startswith(".") and first not in (".", "..")
    return is_hidden and top in (None, home) and "worktrees" not in rest
