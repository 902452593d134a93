"""The memory's files that may differ from HEAD."""

from collections.abc import Callable

from lume_git.git.path_settings import ask_index_flags
from lume_git.git.trees import ask_dirty_and_ignored
from lume_git.repo.day_files import DayFiles
from lume_git.repo.repository import Repo

UNSURE = ""  # The signature of a file that must be read again each time.


class LooseFiles:
    """Git starts to look when this is made, and works beside this process until it is asked."""

    def __init__(self, repo: Repo) -> None:
        git, pathspecs = repo.git, repo.layout.pathspecs
        self._files, self.day_files = repo.files, DayFiles(repo)
        # The queue first: an entry leaves it only after it has reached its file.
        self._queued = self.day_files.queued_paths
        self._flagged = ask_index_flags(git, pathspecs)
        self._status = ask_dirty_and_ignored(git, pathspecs)

    def answer(self, is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
        """The files that git says differ, and the signature of each wanted file that may."""
        files = self._files
        dirty, files.ignored_by_git = self._status()
        paths = {*dirty, *self._flagged(), *files.from_git(), *files.ignored(), *self._queued}
        return dirty, {path: self._signature(path) for path in filter(is_wanted, paths)}

    def _signature(self, path: str) -> str:
        signature = None if path in self._queued else self._files.signature(path)
        return f"{signature} {self._files.is_ignored(path)}" if signature else UNSURE
