"""Redacted text that a commit past the hooks has put back.

No other commit to such a journal can pass the rules: it would either keep that text, or lose it.
"""

from collections.abc import Iterable

from lume_git.guard.content import redacted_again
from lume_git.news import tell
from lume_git.store.transaction import Edits, Transaction


def take_out_returned(tx: Transaction, paths: Iterable[str]) -> None:
    """Commit HEAD's version of `paths` without it. One that is being edited by hand is left."""
    edits = redacted_again(tx.version, paths)
    unedited = (path for path in edits if (tx.read(path) or "").startswith(tx.committed(path)))
    commit_redacted(tx, {path: edits[path] for path in unedited})


def commit_redacted(tx: Transaction, edits: Edits) -> None:
    """`edits` take only redacted text out of HEAD's files."""
    if not edits:
        return
    from lume_git.store.allow import commit_letting_go  # Too slow for each `write`.

    commit_letting_go(tx, edits, "redacted again", "redact again")
    for path in edits:
        tell(f"redacted text had come back in {path}, and was taken out again")
