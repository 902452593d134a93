"""Which commands a session may run if other people can read it, as in a group chat."""

import os
from argparse import Namespace

from lume_git.errors import UsageError

# These print nothing private there. A command that is not listed is refused.
_ALLOWED = ("boot", "search", "show", "log", "write", "sync", "mcp", "help", "completion")


def refuse_private_command(args: Namespace) -> None:
    command = args.command
    is_allowed = command in _ALLOWED or command.startswith("close")
    if is_allowed or (command == "fact" and args.action == "add"):
        return
    if not (os.environ.get("LUME_SESSION") or os.environ.get("LUME_SHARED")):
        return
    from lume_git.repo.repository import open_repo  # Too slow for `help`.
    from lume_git.repo.sessions import refuse_shared_session

    try:
        repo = open_repo(args.directory)
    except UsageError:  # With no memory there is nothing to hide, and the command says what to do.
        return
    refuse_shared_session(repo)
