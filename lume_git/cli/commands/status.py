"""Open shards, queued and held entries, periods that are due or stale, the last sync, the hooks."""

from argparse import Namespace
from typing import TYPE_CHECKING

from lume_git.actions.opening import open_to_read
from lume_git.cli.report import Report

if TYPE_CHECKING:
    from lume_git.actions.status import StatusResult


def run(args: Namespace) -> Report:
    repo = open_to_read(args.directory, needs_catalogue=True)
    from lume_git.actions.status import status  # It loads while git looks at the work tree.

    done = status(repo)
    blocks = map(_described, filter(None, (done, done.personal)))
    return Report(done.as_json(), "\n\n".join(blocks))


def _described(done: "StatusResult") -> str:
    lines = [figure.text for figure in done.figures if figure.text]
    return "\n".join([*lines, *(f"! {warning}" for warning in done.warnings)])
