"""List the entries, a line each and the newest first. `git lume show ID` prints one."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.memories import Memories
from lume_git.actions.opening import open_to_read
from lume_git.actions.recalling import log_all
from lume_git.cli.report import Report
from lume_git.recall.log import LogRequest, as_lines


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-n", dest="limit", type=int, metavar="N", help="only the newest N")
    add("--since", metavar="DATE", help="from this day, week, month, quarter or year on")
    add("--until", metavar="DATE", help="up to the end of this one")
    add("--project", metavar="NAME", help="only this project's")
    add("--session", metavar="ID", help="only this session's")
    add("--file", metavar="PATH", help="only those about this file of the code, under any name")


def run(args: Namespace) -> Report:
    request = LogRequest(args.limit, args.since, args.until, args.project, args.session, args.file)
    shown = log_all(Memories(open_to_read(args.directory)), request)
    if args.json:
        return Report({"entries": shown.as_json()["entries"]}, notices=shown.unreadable)
    notices = shown.unreadable if shown.entries else (*shown.unreadable, "no entries match")
    return Report(None, as_lines(shown), notices=notices)
