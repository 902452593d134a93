"""The options of the commands that walk history."""

import shlex
from argparse import ArgumentParser, Namespace

from lume_git.config import LAYOUTS, Config
from lume_git.git.process import Git
from lume_git.guard.before_init import named_policy
from lume_git.repo.detect import detect_layout, has_undated_memory, paths_to_detect
from lume_git.repo.repository import find_git


def add_guess_options(parser: ArgumentParser) -> None:
    parser.add_argument("--root", metavar="DIR", help="where the journals were before `init`")
    parser.add_argument("--layout", choices=LAYOUTS, help="their layout (default: what is there)")


def assumed_policy(git: Git, args: Namespace) -> Config | None:
    if not (args.root or args.layout):
        return None
    return named_policy(git, args.layout, args.root or "memory")


def git_to_audit(args: Namespace) -> Git:
    """A memory in the current repo comes before the personal one, even if it is not set up yet."""

    def holds_memory(git: Git) -> bool:
        paths = paths_to_detect(git)
        return bool(args.root or args.layout or detect_layout(paths) or has_undated_memory(paths))

    return find_git(args.directory, holds_memory)


def restore_command(args: Namespace) -> str:
    """`restore --history`, for the same memory as these arguments name."""
    root = ["--root", args.root] if args.root else []
    layout = ["--layout", args.layout] if args.layout else []
    return shlex.join(["git", "lume", "restore", *root, *layout, "--history"])
