"""Applying each side's redactions to the other before a merge, so that they cannot conflict."""

from collections.abc import Collection
from typing import NamedTuple

from lume_git.git.trees import diff_trees
from lume_git.journal.layouts import Layout
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.merged_redactions import redacted_as_by
from lume_git.store.pending_commit import PendingCommit


class Sides(NamedTuple):
    """The commits that a merge is worked out from."""

    base: str | None
    ours: str
    theirs: str


def redacted_sides(repo: Repo, layout: Layout, sides: Sides) -> Sides:
    """Stand-ins for the commits, which never enter history. `sides` itself, if none is needed."""
    git = repo.git
    base, ours, theirs = (Version(git, layout, commit) for commit in sides)
    if not any(waiver.redaction for waiver in set(ours.waivers) ^ set(theirs.waivers)):
        return sides
    paths = {one.path for tip in sides[1:] for one in diff_trees(git, sides.base, tip)}
    start = sides.base and _stand_in(repo, base, [ours, theirs], base, paths, None)
    return Sides(
        start,
        _stand_in(repo, ours, [theirs], base, paths, start),
        _stand_in(repo, theirs, [ours], base, paths, start),
    )


def _stand_in(
    repo: Repo,
    side: Version,
    redactors: list[Version],
    base: Version,
    paths: Collection[str],
    parent: str | None,
) -> str:
    draft, version = PendingCommit(repo, side.commit), side
    for redactor in redactors:
        edits = redacted_as_by(version, side, redactor, base, paths)
        draft.write(edits)
        version = version.edited(edits)
    parents = ("-p", parent) if parent else ()
    return repo.git.text("commit-tree", "--no-gpg-sign", "-m", "stand-in", *parents, draft.tree())
