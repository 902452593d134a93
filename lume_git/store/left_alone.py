"""The paths that the user has told git to leave alone, and that lume therefore never commits."""

from collections.abc import Collection

from lume_git.git.path_settings import filters, ignore_rules
from lume_git.repo.repository import Repo

# A filter does these no harm, since lume never builds on their committed text.
_CAN_BE_FILTERED = ("note", "review", "policy", "generated")


def ignored_paths(repo: Repo, new_paths: Collection[str]) -> dict[str, str]:
    """The memory files among `new_paths` that git ignores, each with its rule's `FILE:LINE`."""
    places = {path: repo.layout.place(path) for path in new_paths}
    kinds = {path: place.kind for path, place in places.items() if place and place.kind != "policy"}
    return {
        path: rule.source
        for path, rule in ignore_rules(repo.git, kinds).items()
        # `*.jsonl` is about the code's data files, and not about lume's logs.
        if not (kinds[path] == "log" and rule.pattern.startswith("*."))
    }


def filtered_paths(repo: Repo, paths: Collection[str]) -> dict[str, str]:
    """The journals and logs among `paths` that a git filter would change, with its name."""
    places = {path: repo.layout.place(path) for path in paths}
    guarded = [path for path, at in places.items() if at and at.kind not in _CAN_BE_FILTERED]
    return filters(repo.git, guarded) if guarded else {}


def why_filtered(path: str, name: str) -> tuple[str, str]:
    """The cause and the fix."""
    return (
        f"{path} passes through the git filter {name!r}, so the rules cannot read its commits",
        "exempt the memory in .gitattributes, or use a private repo",
    )
