"""Opening the repo for a command."""

import os
from argparse import Namespace

from lume_git.repo.opened import Repo, open_repo


def open_memory(args: Namespace) -> Repo:
    """The repo, with whatever an earlier command left unfinished now finished."""
    repo = open_repo(args.directory)
    unfinished = repo.state.names("queue") or repo.state.names("drafts")
    if unfinished and not os.environ.get("LUME_IN_HOOK"):
        from lume_git.store.write import catch_up

        catch_up(repo)
    return repo
