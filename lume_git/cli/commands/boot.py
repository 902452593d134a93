"""Brief a waking agent: warnings, the time and project, identity, NOW.md, MEMORY.md, facts, open
threads, and the past from this year's months down to today's entries. It never passes its budget,
and it lists what it left out, with the command that prints each."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.opening import open_to_read
from lume_git.cli.report import Report


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--max-tokens", type=int, metavar="N", help="default: limits.boot_tokens, or 12,000")
    add("--max-chars", type=int, metavar="N", help="a second limit, in UTF-16 units")
    add("--project", metavar="NAME", help="favour this project (default: the one you stand in)")
    add("--topic", action="append", default=[], help="also load the topic files that match")
    add("--index-first", action="store_true", help="only identity, NOW.md and the index")
    add("--shared", action="store_true", help="for a group chat: leave out all that is private")


def run(args: Namespace) -> Report:
    repo = open_to_read(args.directory, needs_catalogue=True)
    # These load while git looks at the work tree.
    from lume_git.actions.boot import boot
    from lume_git.recall.boot.context import BootRequest

    request = BootRequest(
        args.max_tokens, args.max_chars, args.project, args.topic, args.index_first, args.shared
    )
    context = boot(repo, request)
    return Report(context.as_json(), context.text)
