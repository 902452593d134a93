"""Finding a redaction's text in the clone's other branches, stashes and checkouts.

lume changes none of those. It keeps the places, to know the text if it is merged or pushed later.
"""

import os
from collections.abc import Iterator

from lume_git.git.process import Git
from lume_git.git.trees import commits_beyond, dirty_paths
from lume_git.git.worktrees import checkouts, is_checkout
from lume_git.journal.fingerprints import changed_parts
from lume_git.journal.redaction import entry_mark
from lume_git.redaction.target import Target
from lume_git.redaction.unpublished import changed_places, redactable
from lume_git.repo.branch import holds_policy
from lume_git.repo.disk import read_bytes
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.redactions import written_by
from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode

Copies = dict[str, set[str]]  # For each file, as a person would name it, the marks of the places.


def other_copies(repo: Repo, target: Target) -> Copies:
    copies: Copies = {}
    for prefix, path, content in _other_files(repo):
        place, old = redactable(repo, path), decode(content or b"")
        if place and (new := target.rewrite(place, path, old)) != old:
            # A note's section counts too, since the line may still be edited there.
            parts = (entry_mark(place.unit, was) for was, _ in changed_parts(place, old, new))
            places = copies.setdefault(prefix + path, set())
            places.update(changed_places(repo, path, old, new), parts)
    return copies


def _other_files(repo: Repo) -> Iterator[tuple[str, str, bytes | None]]:
    """Each version of a file that HEAD's history lacks: where it is, its path and its content."""
    git = repo.git
    tips = {f"{name}:": tip for name, tip in _branches_and_stashes(git)}
    for folder, branch in checkouts(git).items():
        other = Git(folder) if is_checkout(folder) else None
        head = other and other.head()
        if other and head and other.top != git.top and _may_hold_memory(git, head):
            if branch is None:
                tips[f"{folder}/"] = head
            for path in dirty_paths(other, repo.layout.pathspecs):
                if redactable(repo, path):
                    yield f"{folder}/", path, read_bytes(os.path.join(folder, path))
    for prefix, tip in tips.items():
        commits = commits_beyond(git, tip, ["HEAD"]) if _may_hold_memory(git, tip) else ()
        for path, blob in {file for commit in commits for file in written_by(commit)}:
            if redactable(repo, path):
                yield prefix, path, git.read(blob.id)


def _branches_and_stashes(git: Git) -> list[list[str]]:
    """The name and the tip of each."""
    listing = "--format=%(refname:short) %(objectname)"
    rows = git.text("for-each-ref", listing, "--no-merged=HEAD", "refs/heads").splitlines()
    rows += git.text("stash", "list", "--no-show-signature", "--format=%gd %H").splitlines()
    return [row.split(" ") for row in rows]


def _may_hold_memory(git: Git, tip: str) -> bool:
    """Beside a memory on its own branch, the code's Markdown files are none of its notes."""
    return not has_own_branch(git) or holds_policy(git, tip)
