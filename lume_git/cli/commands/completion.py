"""Print a script that completes `git lume` and `git-lume`. Put `eval "$(git lume completion bash)"`
in ~/.bashrc, or the same with zsh in ~/.zshrc, after compinit."""

from argparse import ArgumentParser, Namespace

import shtab

from lume_git.cli.parser import full_parser
from lume_git.cli.report import Report

# Git's own completion looks for these functions when it meets a command that it does not know.
_FOR_GIT = {
    "bash": """
_git_lume() {
    local skipped=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-lume "${COMP_WORDS[@]:skipped+1}") COMP_CWORD=$((COMP_CWORD - skipped))
    _shtab_git_lume
    COMPREPLY=("${COMPREPLY[@]/%/ }")
}
""",
    "zsh": '\n_git-lume() { _shtab_git_lume "$@" }\n',
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=tuple(_FOR_GIT), help="the shell to complete in")


def run(args: Namespace) -> Report:
    script = shtab.complete(full_parser(), args.shell) + _FOR_GIT[args.shell]
    return Report({"script": script}, script)
