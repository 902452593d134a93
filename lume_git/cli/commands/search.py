"""Find entries, summaries, topics, other notes and facts. Ask in plain words, in any script; a date
in the question favours its days. `git lume show ID` prints the whole of a hit."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from lume_git.actions.memories import Memories
from lume_git.actions.opening import open_to_read
from lume_git.cli.progress import progress
from lume_git.cli.report import Report, emit
from lume_git.errors import UsageError
from lume_git.recall.search.layers import LAYERS
from lume_git.text.encoding import decode

if TYPE_CHECKING:
    from lume_git.recall.search.find import SearchResult


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="words or a question")
    add(
        "--also",
        action="append",
        metavar="WORDS",
        help="another wording: synonyms, likely terms or another language; repeat it for several",
    )
    add("-n", dest="limit", type=int, default=10, metavar="N", help="how many hits (default: 10)")
    add("--since", metavar="DATE", help="from this day, week, month, quarter or year on")
    add("--until", metavar="DATE", help="up to the end of this one")
    add("--project", metavar="NAME", help="only this project's entries, facts and card")
    add("--file", metavar="PATH", help="only what is about this file of the code, under any name")
    add("--layer", action="append", help=f"only these; repeat it for several: {', '.join(LAYERS)}")
    add("--batch", action="store_true", help="a query a line in, a JSON object a line out")


def run(args: Namespace) -> Report:
    if args.batch and args.query:
        raise UsageError("--batch reads its queries from standard input", "leave QUERY out")
    memories = Memories(open_to_read(args.directory, needs_catalogue=not args.batch))
    # This loads while git looks at the work tree.
    from lume_git.recall.search.find import SearchResult, as_text

    if not args.batch:
        found = _search(memories, " ".join(args.query), args)
        return Report(found.as_json(), as_text(found), notices=found.notices)
    said: set[str] = set()
    for line in map(decode, sys.stdin.buffer):
        # A blank line gets its answer too, so that lines in and out stay in step.
        found = (
            _search(memories, line, args)
            if line.strip()
            else SearchResult("", [], "keyword", [], [])
        )
        emit(Report(found.as_json(), notices=[n for n in found.notices if n not in said]), True)
        said.update(found.notices)
    return Report(None)


def _search(memories: Memories, query: str, args: Namespace) -> "SearchResult":
    from lume_git.actions.search import search_all  # It loads while git looks at the work tree.

    with progress() as show:
        return search_all(
            memories,
            query,
            also=args.also or (),
            limit=args.limit,
            since=args.since,
            until=args.until,
            project=args.project,
            file=args.file,
            layers=[layer for given in args.layer or () for layer in given.split(",")],
            progress=show,
        )
