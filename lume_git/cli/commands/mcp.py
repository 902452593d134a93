"""Serve the memory to an MCP client, on standard input and output: boot, write, search, show,
add_fact, propose, show_prompt, close and interrogate. `git lume connect mcp` prints the client's
configuration."""

import gc
import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from lume_git.cli.report import Report
from lume_git.errors import UsageError
from lume_git.repo.repository import open_repo
from lume_git.shipped import how_to_add

NO_EXTRA = UsageError("the MCP server needs an extra", how_to_add("mcp"))


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="default: the agent's own, or a new one")


def run(args: Namespace) -> Report:
    if not find_spec("mcp"):
        raise NO_EXTRA
    repo = open_repo(args.directory)
    session = repo.session(args.session)
    if session == repo.clone_id:  # Each client starts a server of its own, and gets its own shard.
        session = f"mcp-{os.urandom(4).hex()}"

    from lume_git.agents.mcp_server import build_server  # An optional extra.
    from lume_git.memory import Memory

    gc.set_threshold(700)  # Python's default. `main` raised it, which suits only a short run.
    build_server(Memory(repo.top, session=session)).run()
    return Report(None)
