"""Following a remote whose branch a forced push has cut back.

Its old commits are never pushed again, since dropping them may have been the point. Their entries
come back as new text, through the gate.
"""

from lume_git.git.trees import diff_trees
from lume_git.journal.wipes import with_lines_back
from lume_git.journal.withheld import Withheld
from lume_git.news import tell
from lume_git.repo.disk import remove_file
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.displaced import rewrite_file
from lume_git.store.pending import PendingResult, commit_pending, commit_queue
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.quarantine import quarantine
from lume_git.store.rewritten import is_replaced
from lume_git.store.transaction import Transaction
from lume_git.sync.files import never_conflicts
from lume_git.sync.integrate import kept_waiting_by, move_to
from lume_git.sync.scope import first_other_commit


def can_follow(repo: Repo, ours: str, theirs: str) -> bool:
    """False if the history was rewritten, as by a purge, or if code would be dropped."""
    return not (is_replaced(repo, ours, theirs) or first_other_commit(repo, ours, theirs))


def follow(tx: Transaction, theirs: str) -> PendingResult:
    """Move the branch to `theirs`, and commit again what it lacks."""
    repo, git, ours = tx.repo, tx.repo.git, tx.version
    base = Version(git, ours.layout, git.maybe("merge-base", tx.head or "", theirs))
    changes = diff_trees(git, base.commit, tx.head or "")
    paths = (one.path for one in changes if not never_conflicts(ours.layout.place(one.path)))
    notes = {path: text for path in paths if (text := ours.text(path))}
    held = {path: quarantine(repo.state, path, "dropped", text) for path, text in notes.items()}
    if in_the_way := move_to(tx, theirs, PendingCommit(repo, theirs), drops=True):
        raise kept_waiting_by(in_the_way)
    tx.catch_up(is_forced=True)
    # Links stay held, and so do notes that the push changed too or that had gained a password.
    back = []
    for path in notes.keys() & {one.path for one in changes if one.new and one.new.is_file}:
        rows, old, now = notes[path].split("\n"), base.text(path), tx.version.text(path)
        if now not in (notes[path], old):
            continue
        secret = Withheld.of(set(rows).difference((now or "").split("\n")), rows).lines
        text = "\n".join(row for row in rows if row not in secret)
        if secret:  # Such a line may have replaced one that the remote still has.
            text = with_lines_back(text, now or "")
        else:
            remove_file(held.pop(path))
        if text.strip():
            rewrite_file(repo, path, text, tx.seen(path))
            back.append(path)
    done = commit_queue(tx).plus(commit_pending(tx, back))
    for path, file in held.items():
        what = "a line that may hold a password" if path in back else "your version"
        tell(f"{path} lacks {what}, which waits in {file}")
    return done
