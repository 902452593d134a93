"""The table of commands, and the argument parsers built from it."""

import argparse
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from lume_git import __version__
from lume_git.errors import UsageError

PROGRAM = "git lume"
TAGLINE = "A memory that AI agents cannot lose: Markdown in git, guarded by hooks."
ESSENTIALS = ("init", "write", "boot", "search", "close")
GROUPS = {
    "Set up": {
        "init": "set up this repo or clone: policy, hooks, summariser",
        "uninstall": "remove all that lume installed, and leave the memory",
        "connect": "plug the memory into an agent",
        "import": "fill the memory from an agent's past sessions",
        "schedule": "run closes and syncs on a timer",
        "doctor": "look for silent faults, and say how to mend each",
    },
    "Write": {
        "write": "add an entry and commit it",
        "fact": "add, list, supersede or retract a fact",
        "sync": "commit what is pending, merge with the remote and push",
    },
    "Guard": {
        "check": "judge what is staged",
        "verify": "judge history, and find what was lost",
        "restore": "bring lost text back, and keep the new",
        "allow": "waive the rules for one deliberate change",
        "redact": "take an entry or a string out of the memory",
    },
    "Close": {
        "close": "merge shards and write every summary that is due",
        "close-day": "merge a day's shards and summarise it",
        "close-week": "summarise a week",
        "close-month": "summarise a month",
        "close-quarter": "summarise a quarter",
        "compress": "turn a day file into a short checkpoint, keeping its raw text",
    },
    "Read": {
        "status": "what is open, queued, due and synced",
        "boot": "print what a waking agent needs, within a budget",
        "show": "print a day, an entry or a summary",
        "log": "list the entries, newest first",
        "search": "find entries, summaries, notes and facts",
        "view": "write one HTML page of the whole memory",
    },
    "Curate": {
        "propose": "suggest a rule for long-term memory",
        "review": "go through the proposals",
        "approve": "apply a proposal",
        "reject": "turn a proposal down for good",
        "dream": "note what the agent keeps reaching for",
        "interrogate": "ask a person about a topic, and store the answers as facts",
    },
    "Serve": {"mcp": "serve the memory over MCP, on standard input and output"},
    "Help": {
        "help": "explain a command",
        "completion": "print a completion script for bash or zsh",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Each added argument makes a formatter, and one with no width imports `shutil` to find it.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.HelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise UsageError(message, f"see `{self.prog} -h`")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Only the command that was named has its parser built and its code imported."""
    words, position = list(argv), 0
    while words[position : position + 1] in (["-C"], ["--json"]):
        position += 2 if words[position] == "-C" else 1
    name = words.pop(position) if position < len(words) else "help"
    if name in ("-h", "--help"):
        name = "help"
    elif name == "--version":
        name, words = "help", [*words, name]
    elif name not in COMMANDS:
        from difflib import get_close_matches  # Too slow for each command.

        nearest = get_close_matches(name, COMMANDS, 1, 0)[0]
        raise UsageError(f"there is no command {name!r}", f"did you mean `{PROGRAM} {nearest}`?")
    return command_parser(name).parse_args(words)


def command_parser(name: str) -> argparse.ArgumentParser:
    return _configured(Parser(prog=f"{PROGRAM} {name}"), name)


def full_parser() -> argparse.ArgumentParser:
    """Every command at once, for completion and the manual."""
    parser = argparse.ArgumentParser(prog="git-lume", description=TAGLINE)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        _configured(commands.add_parser(name, help=summary, prog=f"{PROGRAM} {name}"), name)
    return parser


def add_common_options(parser: argparse.ArgumentParser, *, nested: bool = False) -> None:
    """`-C` and `--json`. A `nested` parser must not undo what its parent has read."""
    directory, as_json = (argparse.SUPPRESS, argparse.SUPPRESS) if nested else (None, False)
    parser.add_argument("-C", dest="directory", metavar="DIR", default=directory, help="the repo")
    parser.add_argument("--json", action="store_true", default=as_json, help="answer in JSON")


def _configured(parser: argparse.ArgumentParser, name: str) -> argparse.ArgumentParser:
    """`close-day` and its kin share the module `close`, and learn their name from the defaults."""
    module = import_module(f"lume_git.cli.commands.{name.partition('-')[0]}")
    parser.description = module.__doc__
    parser.allow_abbrev = False  # An abbreviation would break when a later flag shares it.
    parser.set_defaults(command=name, run=module.run)
    if hasattr(module, "configure"):  # Some commands have no options of their own.
        module.configure(parser)
    add_common_options(parser)
    return parser
