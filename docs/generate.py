"""Writes the command reference and the man page from the real parsers: `make docs`."""

import argparse
import os
from pathlib import Path

from argparse_manpage.manpage import Manpage

from lume_git import __version__
from lume_git.cli.parser import GROUPS, TAGLINE, command_parser, full_parser

OPENING = """\
# Commands

<!-- Made by `make docs`. -->

Every command works from a subfolder, and takes `-C DIR` for the repo and `--json`. Results go to
standard output and messages to standard error. Nothing waits for input without a terminal.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | Findings, or a refusal |
| 2 | Wrong usage or configuration |
| 3 | Git, the model or the remote failed |
"""


def reference():
    parts = [OPENING]
    for title, commands in GROUPS.items():
        parts.append(f"## {title}\n")
        for name in commands:
            parts += described(command_parser(name), name)
    return "\n".join(parts)


def described(parser, name):
    """Not `format_help`, whose layout changes with the version of Python."""
    rows, nested = [], []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for verb, child in action.choices.items():
                nested += described(child, f"{name} {verb}")
        elif action.dest not in ("help", "directory", "json") and action.help != argparse.SUPPRESS:
            value = action.metavar or "\\|".join(action.choices or [action.dest.upper()])
            words = [", ".join(action.option_strings), value * (action.nargs != 0)]
            rows.append(f"| `{' '.join(filter(None, words))}` | {action.help % vars(action)} |\n")
    table = ["| Argument | Meaning |\n|---|---|\n" + "".join(rows)] if rows else []
    about = [f"{parser.description.strip()}\n"] if parser.description else []
    return [f"### `git lume {name}`\n", *about, *table, *nested]


def man_page():
    os.environ["COLUMNS"] = "100"
    about = {"project_name": "lume-git", "version": __version__, "description": TAGLINE}
    return str(Manpage(full_parser(), {**about, "manual_title": "Git Manual", "date": " "}))


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(reference())
    Path(__file__).with_name("git-lume.1").write_text(man_page())
