"""Finding a redaction's text in the clone's other branches, tags, stashes and checkouts.

lume changes none of those. It keeps their marks, to know the text if it is merged or pushed later.
"""

import os

from lume_git.errors import GitError, UsageError
from lume_git.git.process import Git
from lume_git.git.trees import commits_beyond, dirty_paths
from lume_git.git.worktrees import checkouts, is_checkout
from lume_git.journal.fingerprints import changed_parts
from lume_git.journal.redaction import entry_mark
from lume_git.redaction.target import Target
from lume_git.redaction.unpublished import changed_places, marks_in_message, redactable
from lume_git.repo.branch import holds_policy
from lume_git.repo.disk import read_bytes
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.redactions import tags_behind, written_by
from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode


class OtherCopies:
    """All that holds the text and is no part of HEAD's history, as it is when this is made."""

    def __init__(self, repo: Repo, target: Target) -> None:
        self._repo, self._git, self._target = repo, repo.git, target
        self.names: set[str] = set()  # Of the files and commits, for a person.
        self.places: set[str] = set()
        self.message_marks: set[str] = set()  # Of the lines that hold it in messages.
        self.unread: list[str] = []  # The checkouts that git cannot read.
        for name, tip in _unmerged_tips(repo.git):
            self._search_commits(f"{name}:", tip)
        for name in repo.git.text("for-each-ref", "--format=%(refname)", "refs/tags").split():
            for tag in tags_behind(repo.git, name):
                self._search_message(f"tag {name.removeprefix('refs/tags/')}", tag)
        for folder, branch in checkouts(repo.git).items():
            try:
                if is_checkout(folder):
                    self._search_checkout(Git(folder), is_detached=branch is None)
            except (GitError, UsageError):
                self.unread.append(folder)

    def _search_checkout(self, other: Git, *, is_detached: bool) -> None:
        head, prefix = other.head(), f"{other.cwd}/"
        if other.top == self._git.top or not self._may_hold_memory(head):
            return
        if head and is_detached:
            self._search_commits(prefix, head)
        for path in dirty_paths(other, self._repo.layout.pathspecs):
            if redactable(self._repo, path):
                self._search_file(prefix, path, read_bytes(os.path.join(other.cwd, path)))
                self._search_file(prefix, path, other.read(f":0:{path}"))  # As it is staged.

    def _search_commits(self, prefix: str, tip: str) -> None:
        if not self._may_hold_memory(tip):
            return
        for commit in commits_beyond(self._git, tip, ["HEAD"]):
            self._search_message(f"commit {commit.id:.12}", commit.id)
            for path, blob in written_by(commit):
                if redactable(self._repo, path):
                    self._search_file(prefix, path, self._git.read(blob.id))

    def _search_message(self, title: str, name: str) -> None:
        if marks := marks_in_message(self._repo, name, self._target):
            self.names.add(f"the message of {title}")
            self.message_marks |= marks

    def _search_file(self, prefix: str, path: str, content: bytes | None) -> None:
        place, old = redactable(self._repo, path), decode(content or b"")
        if place and (new := self._target.rewrite(place, path, old)) != old:
            self.names.add(prefix + path)
            # A note's section counts too, since the line may still be edited there.
            parts = (entry_mark(place.unit, was) for was, _ in changed_parts(place, old, new))
            self.places.update(changed_places(self._repo, path, old, new), parts)

    def _may_hold_memory(self, tip: str | None) -> bool:
        """Beside a memory on its own branch, the code's Markdown files are none of its notes."""
        return not has_own_branch(self._git) or holds_policy(self._git, tip)


def _unmerged_tips(git: Git) -> list[list[str]]:
    """The name and the object of each branch, tag and stash."""
    listing = ("for-each-ref", "--format=%(refname:short) %(objectname)", "--no-merged=HEAD")
    rows = git.text(*listing, "refs/heads", "refs/tags").splitlines()
    rows += git.text("stash", "list", "--no-show-signature", "--format=%gd %H").splitlines()
    return [row.split(" ") for row in rows]
