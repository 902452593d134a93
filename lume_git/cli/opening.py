"""Opening the repo for a command."""

from argparse import Namespace

from lume_git.repo.opened import Repo, open_repo
from lume_git.store.recovery import caught_up


def open_memory(args: Namespace) -> Repo:
    return caught_up(open_repo(args.directory))
