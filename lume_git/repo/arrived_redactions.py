"""Redactions from other clones that have yet to be applied to this clone's conversations.

Only their hashes are known, so searching a large store for them takes minutes. The search runs in
steps. Until it ends, readers remove the text from whatever they are about to show.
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
    """Add redactions, and restart the search from the first conversation."""
    with lock(repo, "arrived", _PATIENCE):
        waiting = dict.fromkeys((*arrived(repo).redactions, *redactions))
        repo.state.save(_FILE, Arrived(tuple(waiting)), durable=True)


def note_progress(repo: Repo, searched_for: Arrived, reached: str | None) -> None:
    """Record how far the search has come; None means that it is finished. Nothing is recorded if
    more redactions have arrived since `searched_for` was read."""
    with lock(repo, "arrived", _PATIENCE):
        if arrived(repo).redactions != searched_for.redactions:
            return
        if reached is None:
            repo.state.remove(_FILE)
        else:
            repo.state.save(_FILE, searched_for._replace(reached=reached))
