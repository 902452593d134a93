"""Which commands a session may run if other people can read it, as in a group chat."""

import os
from argparse import Namespace

from lume_git.errors import Refused, UsageError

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
    from lume_git.repo.sessions import is_shared_session

    try:
        repo = open_repo(args.directory)
    except UsageError:  # With no memory there is nothing to hide, and the command says what to do.
        return
    if is_shared_session(repo):
        raise Refused(
            f"`{command}` may print private text, and other people can read this session",
            "ask the memory's owner to run it in private",
        )
