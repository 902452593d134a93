"""What the user has told git about single paths: to ignore them, leave them alone, filter them."""

import os
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from lume_git.git.process import Git
from lume_git.git.trees import Blob, joined

SKIP_WORKTREE, ASSUME_UNCHANGED = "--skip-worktree", "--assume-unchanged"
# By the tag that `ls-files -v` gives a path.
_FLAGS = {"S": SKIP_WORKTREE, "s": SKIP_WORKTREE, "h": ASSUME_UNCHANGED, "m": ASSUME_UNCHANGED}
_MOST_PATHSPECS = 50  # With more, listing the whole index is quicker, and always fits a command.


class IgnoreRule(NamedTuple):
    source: str  # FILE:LINE
    pattern: str


def index_flags(git: Git, pathspecs: Iterable[str]) -> dict[str, str]:
    """The tracked paths whose work-tree file git does not look at, each with its flag."""
    return ask_index_flags(git, pathspecs)()


def ask_index_flags(git: Git, pathspecs: Iterable[str]) -> Callable[[], dict[str, str]]:
    rows = git.ask("ls-files", "-z", "-v", "--", *pathspecs)
    return lambda: {row[2:]: _FLAGS[row[0]] for row in rows() if row[0] in _FLAGS}


def flags_of(git: Git, paths: Collection[str]) -> dict[str, str]:
    """The `index_flags` of exactly these paths."""
    return ask_flags_of(git, paths)()


def ask_flags_of(git: Git, paths: Collection[str]) -> Callable[[], dict[str, str]]:
    if not paths:
        return dict
    specs = [f":(literal){path}" for path in paths] if len(paths) <= _MOST_PATHSPECS else []
    flags = ask_index_flags(git, specs)
    return lambda: {path: flag for path, flag in flags().items() if path in paths}


def has_local_edits(git: Git, path: str, blob: Blob | None) -> bool:
    """Whether the file on disk differs from `blob`, even if git is told not to look at it."""
    if not os.path.lexists(os.path.join(git.cwd, path)):
        return False
    return blob is None or git.maybe("hash-object", "--", path) != blob.id


def outside_sparse_checkout(git: Git, pathspecs: Iterable[str]) -> dict[str, Blob]:
    """The tracked files that a sparse checkout leaves off the disk."""
    if not git.enabled("core.sparsecheckout"):
        return {}
    absent = {}
    for row in git.fields("ls-files", "-z", "-t", "--stage", "--", *pathspecs):
        info, _, path = row.partition("\t")
        tag, mode, blob, _ = info.split()
        if tag == "S" and not os.path.lexists(os.path.join(git.cwd, path)):
            absent[path] = Blob(mode, blob)
    return absent


def ignored_files(git: Git, pathspecs: Iterable[str]) -> list[str]:
    """The untracked files that git ignores. A folder with nothing else in it ends in a slash."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return git.fields("ls-files", *options, "--", *pathspecs)


def ignore_rules(git: Git, paths: Collection[str]) -> dict[str, IgnoreRule]:
    """Those of `paths` that git would ignore if they were untracked, each with its rule."""
    if not paths:
        return {}
    command = ("check-ignore", "--no-index", "--verbose", "-z", "--stdin")
    answer = git.attempt(*command, stdin=joined(f"./{path}" for path in paths)).stdout
    fields = iter(os.fsdecode(answer).split("\0")[:-1])
    return {
        path.removeprefix("./"): IgnoreRule(f"{source}:{line}", pattern)
        for source, line, pattern, path in zip(fields, fields, fields, fields, strict=True)
        if not pattern.startswith("!")
    }


def filters(git: Git, paths: Collection[str]) -> dict[str, str]:
    """Those of `paths` that pass through a filter such as git-crypt or LFS, with its name."""
    answer = git.run("check-attr", "-z", "--stdin", "filter", stdin=joined(paths))
    fields = os.fsdecode(answer).split("\0")[:-1]
    names = dict(zip(fields[::3], fields[2::3], strict=True))
    return {path: name for path, name in names.items() if name not in ("unspecified", "unset")}


def has_filters(git: Git) -> bool:
    """Whether any filter is installed. Without its program, git passes over the attribute."""
    return any(key.startswith("filter.") for key in git.settings)
