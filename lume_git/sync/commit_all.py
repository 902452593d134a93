"""`sync --all`: committing the rest of the repo, as `git add -A` would."""

import os
import re

from lume_git.errors import Refused
from lume_git.git.trees import dirty_paths, is_conflicted
from lume_git.journal.review import is_review
from lume_git.repo.disk import read_bytes
from lume_git.repo.files import MAX_FILE
from lume_git.store.displaced import KnownContent
from lume_git.store.pending import PendingResult
from lume_git.store.pending_commit import PendingCommit, Vetoed
from lume_git.store.transaction import Transaction
from lume_git.text.encoding import decode
from lume_git.text.secrets import find_secrets

# What file managers, editors and interpreters leave behind, as the name of a file or a folder.
_LITTER = (
    r"\.DS_Store|\._.*|\.Trash(?:es|-\d+)|Thumbs\.db|desktop\.ini|\.directory"
    r"|.*~|\..*\.sw[a-p]|\.#.*|#.*#|\.~lock\..*#|__pycache__|.*\.pyc|node_modules|\.venv"
)


def commit_the_rest(tx: Transaction) -> PendingResult:
    """Leaves out litter and files with a new credential, since nobody watches a timer."""
    paths, refused = [], []
    for path, code in dirty_paths(tx.repo.git).items():
        is_users = tx.repo.layout.kind_of(path) == "review" and not is_review(tx.read(path))
        if (tx.repo.layout.place(path) and not is_users) or path.endswith("/"):
            continue
        if code == "??" and any(re.fullmatch(_LITTER, name) for name in path.split("/")):
            continue
        secret = _new_secret(tx, path) if tx.policy.rules["secret"] == "error" else None
        if is_conflicted(code):
            refused.append(
                Refused(f"{path} has a conflict", "settle it and `git add` it", path=path)
            )
        elif secret:
            cause = f"{path} holds a credential ({secret})"
            refused.append(Refused(cause, "remove that, or ignore the file", path=path))
        else:
            paths.append(path)
    if not paths:
        return PendingResult(refused=(*refused,))
    draft = PendingCommit(tx.repo, tx.head)
    draft.take(paths)
    try:
        # Seen as absent and absent from the draft's folder, so landing only stages them.
        tx.finish(draft, dict.fromkeys(paths, KnownContent(None)), "save the rest of the repo")
    except Vetoed as veto:
        refused.append(Refused(f"the files outside the memory, since {veto.cause}", veto.fix))
        return PendingResult(refused=(*refused,))
    return PendingResult((*paths,), refused=(*refused,))


def _new_secret(tx: Transaction, path: str) -> str | None:
    file = os.path.join(tx.repo.top, path)
    if os.path.islink(file) or not os.path.isfile(file) or os.path.getsize(file) > MAX_FILE:
        return None
    text = decode(read_bytes(file) or b"")
    new = (
        s for s in find_secrets(text) if text[s.start : s.end] not in (tx.version.text(path) or "")
    )
    return next((secret.kind for secret in new), None)
