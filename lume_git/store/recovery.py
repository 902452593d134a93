"""Finishing what a killed or blocked command left, before the next one reads the repo."""

import os
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.repo.queue import QUEUE
from lume_git.repo.repository import Repo
from lume_git.store.acknowledged import has_branch_moved


def recovered(repo: Repo) -> Repo:
    """It never waits, and never fails: readers see the queue anyway."""
    unfinished = repo.state.names(QUEUE) or repo.state.names("drafts") or has_branch_moved(repo)
    if unfinished and not os.environ.get("LUME_IN_HOOK"):
        from lume_git.store.pending import commit_queue  # Too slow for each reader.
        from lume_git.store.transaction import transact

        with suppress(LumeError, OSError):
            transact(repo.home() or repo, commit_queue, patience=0)
    return repo
