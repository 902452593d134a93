"""Following a remote whose branch a forced push has cut back.

Its old commits are never pushed again, since dropping them may have been the point. Their entries
come back as new text, through the gate.
"""

from lume_git.git.process import Git
from lume_git.git.trees import Commit, commits_beyond, diff_trees
from lume_git.journal.withheld import Withheld
from lume_git.repo.disk import remove_file, write_atomically
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.dropped import queue_dropped
from lume_git.store.pending import PendingResult, commit_pending, commit_queue
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.quarantine import quarantine
from lume_git.store.transaction import Transaction
from lume_git.sync.files import never_conflicts
from lume_git.sync.integrate import kept_waiting_by, move_to
from lume_git.sync.scope import first_other_commit
from lume_git.text.encoding import encode
from lume_git.text.markdown import has_words


def can_follow(repo: Repo, ours: str, theirs: str) -> bool:
    """Not where the history was written anew, as a purge does, or where code would be dropped."""
    git = repo.git
    if git.maybe("merge-base", ours, theirs) is None or first_other_commit(repo, ours, theirs):
        return False
    old, new = _by_author_and_time(git, ours, theirs), _by_author_and_time(git, theirs, ours)
    for made in old.keys() & new.keys():
        lines = _added_lines(repo, new[made])
        has_come_back = any(line.startswith("<!-- lume restored=") for line in lines)
        if not has_come_back and not lines.isdisjoint(_added_lines(repo, old[made])):
            return False
    return True


def follow(tx: Transaction, theirs: str) -> PendingResult:
    """Move the branch to `theirs`, and commit again what it lacks."""
    repo, git, ours = tx.repo, tx.repo.git, tx.version
    base = Version(git, ours.layout, git.maybe("merge-base", tx.head or "", theirs))
    changes = diff_trees(git, base.commit, tx.head or "")
    paths = (one.path for one in changes if not never_conflicts(ours.layout.place(one.path)))
    notes = {path: text for path in paths if (text := ours.text(path))}
    held = {path: quarantine(repo, path, "dropped", text) for path, text in notes.items()}
    queue_dropped(repo, tx.head or "", theirs)
    if in_the_way := move_to(tx, theirs, PendingCommit(repo, theirs)):
        raise kept_waiting_by(in_the_way)
    # A note that the push has changed too, or that had gained a password, waits for a person.
    for path, text in notes.items():
        old, now = base.text(path), tx.version.text(path)
        added = set(text.split("\n")).difference((old or "").split("\n"))
        if now == text or (now == old and not Withheld.of(added, text.split("\n")).lines):
            write_atomically(repo.files.writable(path), encode(text))
            remove_file(held.pop(path))
    done = commit_queue(tx).plus(commit_pending(tx, notes.keys() - held.keys()))
    return done.plus(PendingResult(held=tuple(held.values())))


def _by_author_and_time(git: Git, tip: str, other: str) -> dict[bytes, list[Commit]]:
    """The commits of `tip` that `other` lacks. A commit that is written anew keeps both."""
    found: dict[bytes, list[Commit]] = {}
    for commit in commits_beyond(git, tip, [other]):
        headers = (git.read(commit.id) or b"").split(b"\n")
        author = next(line for line in headers if line.startswith(b"author "))
        found.setdefault(author, []).append(commit)
    return found


def _added_lines(repo: Repo, commits: list[Commit]) -> set[str]:
    """Of days and notes. Two clones may well write the same title, summary or index."""
    lines: set[str] = set()
    for commit in (commit for commit in commits if len(commit.parents) == 1):
        for path, *blobs in commit.differences[commit.parents[0]]:
            if repo.layout.kind_of(path) in ("shard", "day", "stream", "note"):
                versions = (Version(repo.git, repo.layout, None, {path: blob}) for blob in blobs)
                old, new = (set((one.text(path) or "").split("\n")) for one in versions)
                lines.update(line for line in new - old if has_words(line) and line[0] != "#")
    return lines
