"""Print what an address names: a day with its entries, one entry, the summary of a week, month or
quarter, the months of a year, a note or a fact. Every id that `search` gives is an address."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.memories import Memories
from lume_git.actions.opening import open_to_read
from lume_git.actions.recalling import show_all, shown_as_text
from lume_git.cli.report import Report
from lume_git.text.secrets import mask_secrets


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "address",
        metavar="ADDRESS",
        help="today, yesterday, 2026-04-11, 2026-04-11#14:05, an id, 2026-W15, 2026-04, 2026-Q2, "
        "2026, a note's path, or threads",
    )
    add("--sources", action="store_true", help="walk down the ladder, to the raw entries")
    add("--blame", action="store_true", help="name the commit that first held each text")


def run(args: Namespace) -> Report:
    memories = Memories(open_to_read(args.directory))
    shown = show_all(memories, args.address, sources=args.sources, blame=args.blame)
    return Report(shown.as_json(), mask_secrets(shown_as_text(shown)), notices=shown.unreadable)
