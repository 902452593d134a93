"""Following a remote whose branch a forced push has cut back.

Its old commits are never pushed again, since dropping them may have been the point. Their entries
come back as new text, through the gate.
"""

import re

from lume_git.git.trees import Blob, Commit, diff_trees, namesakes
from lume_git.journal.entries import parse
from lume_git.journal.facts import FACTS_FILE
from lume_git.journal.proposals import PROPOSALS_FILE
from lume_git.journal.withheld import Withheld
from lume_git.repo.disk import remove_file, write_atomically
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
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
    """False if the history was rewritten, as by a purge, or if code would be dropped."""
    git = repo.git
    if git.maybe("merge-base", ours, theirs) is None or first_other_commit(repo, ours, theirs):
        return False
    return not is_rewritten(repo, ours, theirs)


def is_rewritten(repo: Repo, old: str, new: str, *, surely: bool = False) -> bool:
    """Whether the tip `new` may have some commit of `old` in another form."""
    return any(_is_written_anew(repo, *pair, surely) for pair in namesakes(repo.git, old, new))


def follow(tx: Transaction, theirs: str) -> PendingResult:
    """Move the branch to `theirs`, and commit again what it lacks."""
    repo, git, ours = tx.repo, tx.repo.git, tx.version
    base = Version(git, ours.layout, git.maybe("merge-base", tx.head or "", theirs))
    changes = diff_trees(git, base.commit, tx.head or "")
    paths = (one.path for one in changes if not never_conflicts(ours.layout.place(one.path)))
    notes = {path: text for path in paths if (text := ours.text(path))}
    held = {path: quarantine(repo, path, "dropped", text) for path, text in notes.items()}
    if in_the_way := move_to(tx, theirs, PendingCommit(repo, theirs), drops=True):
        raise kept_waiting_by(in_the_way)
    tx.catch_up(is_forced=True)
    # Links stay held, and so do notes that the push changed too or that had gained a password.
    for path in notes.keys() & {one.path for one in changes if one.new and one.new.is_file}:
        text = notes[path]
        old, now = base.text(path), tx.version.text(path)
        added = set(text.split("\n")).difference((old or "").split("\n"))
        if now == text or (now == old and not Withheld.of(added, text.split("\n")).lines):
            write_atomically(repo.files.writable(path), encode(text))
            remove_file(held.pop(path))
    done = commit_queue(tx).plus(commit_pending(tx, notes.keys() - held.keys()))
    return done.plus(PendingResult(held=tuple(held.values())))


def _is_written_anew(repo: Repo, old: list[Commit], new: list[Commit], surely: bool) -> bool:
    """Whether `new` rewrites `old`. They share author and time, but that may be by chance."""
    if any(one.differences == other.differences for one in old for other in new):
        return True  # Only its message has changed.
    before, after = _added_lines(repo, old), _added_lines(repo, new)
    old_lines, lines = set().union(*before.values()), set().union(*after.values())
    if any(line.startswith("<!-- lume restored=") for line in lines - old_lines):
        return False  # Another clone has brought back the same entries.
    shares_a_line = bool(lines & old_lines)
    if shares_a_line and not surely:
        return True
    # Any one of the three can be chance, and a purge can do away with any one.
    shares_a_file = any(added and place in after for place, added in before.items())
    shares_a_subject = not {one.subject for one in old}.isdisjoint(one.subject for one in new)
    return shares_a_line + shares_a_file + shares_a_subject >= 2


def _added_lines(repo: Repo, commits: list[Commit]) -> dict[tuple[str, str], set[str]]:
    """By parent and path. It omits what clones write alike: titles, summaries and moved lines."""
    added = {}
    for commit in (commit for commit in commits if len(commit.parents) == 1):
        parent = commit.parents[0]
        changes = [one for one in commit.differences[parent] if _holds_own_words(repo, one.path)]
        known = {row for one in changes for row in _rows(repo, one.path, one.old)}
        for one in changes:
            new = _rows(repo, one.path, one.new) - known
            added[parent, one.path] = {row for row in new if has_words(row) and row[0] != "#"}
    return added


def _holds_own_words(repo: Repo, path: str) -> bool:
    place = repo.layout.place(path)
    kinds, logs = ("shard", "day", "stream", "note"), (FACTS_FILE, PROPOSALS_FILE)
    return place is not None and (place.kind in kinds or place.unit in logs)


def _rows(repo: Repo, path: str, blob: Blob | None) -> set[str]:
    """A file's lines, less a checkpoint. A record counts by its id, which a purge leaves alone."""
    text = Version(repo.git, repo.layout, None, {path: blob}).text(path) or ""
    if path.endswith(".jsonl"):
        return set(re.findall(r'"id": ?"([^"]+)"', text))
    return set(text.replace(parse(text).checkpoint, "").split("\n"))
