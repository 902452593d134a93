"""The memory's files that may differ from HEAD."""

from collections.abc import Callable

from lume_git.git.path_settings import ask_index_flags
from lume_git.git.trees import ask_dirty_paths
from lume_git.repo.day_files import DayFiles
from lume_git.repo.repository import Repo

UNSURE = ""  # The signature of a file that must be read again each time.


class LooseFiles:
    """Git starts to look when this is made, and works beside this process until it is asked."""

    def __init__(self, repo: Repo, day_files: DayFiles) -> None:
        git, pathspecs = repo.git, repo.layout.pathspecs
        self._files = repo.files
        # The queue first: an entry leaves it only after it has reached its file.
        self._queued = day_files.queued_paths
        self._flagged = ask_index_flags(git, pathspecs)
        repo.files.ask_ignored()
        self._dirty = ask_dirty_paths(git, pathspecs)  # Last, since its threads delay any start.

    def answer(self, is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
        """The files that git says differ, and the signature of each wanted file that may."""
        files, dirty = self._files, set(self._dirty())
        unsure = {*self._queued, *files.ignored()}
        paths = filter(is_wanted, {*dirty, *self._flagged(), *files.from_git(), *unsure})
        return dirty, {
            path: (path not in unsure and files.signature(path)) or UNSURE for path in paths
        }
