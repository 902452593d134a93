"""Commit pending memory, merge the memory's branch with the remote by whole entries, and push it.
It exchanges no commit that holds other files, unless the repo was started for the memory alone.
On another branch it only commits. Fit for a timer: it never forces, stashes or prompts.
It exits 1 while something needs a person."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.opening import open_to_write
from lume_git.actions.withheld import sync_for_session
from lume_git.cli.report import Report
from lume_git.harnesses.known import is_agent
from lume_git.sync.request import SECONDS, SyncRequest
from lume_git.text.plurals import counted


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--all", action="store_true", help="commit and sync the rest of the repo too"
    )
    scope.add_argument(
        "--memory-only",
        action="store_true",
        help="hold back other files even in a repo that was started for the memory",
    )
    add("--timeout", type=float, default=SECONDS, metavar="S", help="for each network call (60)")
    add("--rejoin", action="store_true", help="merge with a remote whose history was replaced")


def run(args: Namespace) -> Report:
    request = SyncRequest(
        by_person=not is_agent(),
        everything=args.all,
        seconds=args.timeout,
        rejoin=args.rejoin,
        memory_only=args.memory_only,
    )
    done = sync_for_session(open_to_write(args.directory), request)
    text = f"Committed {counted(len(set(done.committed)), 'file')}. " if done.committed else ""
    if done.remote is None:
        text += "There is no remote; `git lume init --remote URL` adds one."
    elif done.pulled or done.pushed:
        text += f"Took {counted(done.pulled, 'commit')} from {done.remote}, sent {done.pushed:,}."
    elif not done.skipped:
        text += f"Nothing to exchange with {done.remote}."
    return Report(done.as_json(), text, int(not done.ok), done.notices)
