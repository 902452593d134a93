"""Making way for a file whose name a folder has, or whose folder's name a file has."""

from collections.abc import Mapping

from lume_git.git.trees import list_tree
from lume_git.journal.layouts import CONFLICT_SUFFIX
from lume_git.repo.version import Version


def moved_aside(version: Version, edits: Mapping[str, object]) -> dict[str, str]:
    """A new path for each file of `version` whose name clashes with one that `edits` add.

    Left to itself, git would delete them. They get the name of a conflict, which `status` reports.
    """
    git = version.git
    moves: dict[str, str] = {}
    new = [path for path, content in edits.items() if content is not None and not version.has(path)]
    for path in new if version.commit else ():
        for name in (path, *filter(version.has, folders_above(path))):
            if found := git.lookup(f"{version.commit}:{name}"):
                aside = f"{name}{CONFLICT_SUFFIX}{found[0][:8]}"
                files = (one for one in list_tree(git, version.commit, name) if one not in edits)
                moves |= {one: aside + one.removeprefix(name) for one in files}
    return moves


def folders_above(path: str) -> list[str]:
    return [path[:end] for end, character in enumerate(path) if character == "/"]
