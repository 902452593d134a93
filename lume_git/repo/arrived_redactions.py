"""Redactions from other clones, until every conversation has been searched for their text.

They are known by their hashes alone, so on a large store that search takes minutes. It goes in
steps, and meanwhile readers take the text out of the little that they give.
"""

from typing import NamedTuple

from lume_git.journal.redaction import Redaction, found_by_any, scrubbed
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo

_FILE = "redactions-arrived.json"
_PATIENCE = 10.0


class Arrived(NamedTuple):
    redactions: tuple[Redaction, ...] = ()
    reached: str = ""  # The last conversation that was searched.

    def removed_from(self, text: str) -> str:
        return scrubbed(text, found_by_any(self.redactions, text))


def arrived(repo: Repo) -> Arrived:
    return repo.state.read(_FILE, Arrived) or Arrived()


def note_arrival(repo: Repo, redactions: list[Redaction]) -> None:
    """The search starts again."""
    with lock(repo, "arrived", _PATIENCE):
        waiting = dict.fromkeys((*arrived(repo).redactions, *redactions))
        repo.state.save(_FILE, Arrived(tuple(waiting)), durable=True)


def note_progress(repo: Repo, searched_for: Arrived, reached: str | None) -> None:
    """None is the end. It does not count if more redactions have arrived meanwhile."""
    with lock(repo, "arrived", _PATIENCE):
        if arrived(repo).redactions != searched_for.redactions:
            return
        if reached is None:
            repo.state.remove(_FILE)
        else:
            repo.state.save(_FILE, searched_for._replace(reached=reached))
