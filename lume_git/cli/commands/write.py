"""Add an entry to this session's shard and commit it. If git cannot commit just now, the entry is
still safe, and the next command commits it."""

import sys
from argparse import ArgumentParser, Namespace

from lume_git.actions.memories import where
from lume_git.actions.opening import open_to_write
from lume_git.actions.write import write_entry
from lume_git.cli.report import Report
from lume_git.store.write import MAX_ENTRY
from lume_git.text.encoding import decode


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("title", metavar="TITLE", help="a few words for the heading")
    parser.add_argument(
        "-m",
        "--message",
        action="append",
        metavar="TEXT",
        help="the body; repeat it for more paragraphs (default, or -: standard input)",
    )
    parser.add_argument("--session", metavar="ID", help="default: LUME_SESSION, or the agent's own")
    parser.add_argument("--project", metavar="NAME", help="default: the one you stand in")
    parser.add_argument("--private", action="store_true", help="keep it in your personal memory")
    parser.add_argument(
        "--corrects",
        action="append",
        default=[],
        metavar="ADDRESS",
        help="the entry, fact or line (MEMORY.md:12) that this replaces; repeat it for more",
    )
    parser.add_argument("--was", metavar="WORDS", help="replace only these words of ADDRESS")
    parser.add_argument(
        "--file",
        action="append",
        default=[],
        metavar="PATH",
        help="a file that it is about but does not name; repeat it for more",
    )


def run(args: Namespace) -> Report:
    repo = open_to_write(args.directory)
    paragraphs = args.message or ["-"]
    if "-" in paragraphs:
        is_piped = sys.stdin is not None and (args.message or not sys.stdin.isatty())
        piped = decode(sys.stdin.buffer.read(MAX_ENTRY + 1)) if is_piped else ""
        paragraphs = [piped.removeprefix("\ufeff") if one == "-" else one for one in paragraphs]
    body = "\n\n".join(paragraphs)
    done = write_entry(
        repo,
        args.title,
        body,
        session=args.session,
        project=args.project,
        private=args.private,
        corrects=args.corrects,
        was=args.was,
        files=args.file,
    )
    text = (
        f"{'Committed' if done.committed else 'Saved'} {done.id} in {done.path}{where(done.memory)}"
    )
    return Report(done._asdict(), text, notices=done.warnings)
