"""Redacted text that a commit past the hooks has put back.

No other commit to such a journal can pass the rules: it would either keep that text, or lose it.
"""

from collections.abc import Iterable

from lume_git.guard.content import redacted_again
from lume_git.news import tell
from lume_git.store.transaction import Edits, Transaction


def take_out_returned(tx: Transaction, paths: Iterable[str]) -> None:
    """Commit HEAD's version of `paths` without it."""
    commit_redacted(tx, redacted_again(tx.version, paths))


def commit_redacted(tx: Transaction, edits: Edits) -> None:
    """`edits` take only redacted text out of HEAD's files."""
    if not edits:
        return
    from lume_git.store.allow import waiving  # Too slow for each `write`.

    tx.build_on_head(edits)
    findings = [finding for finding in tx.findings(edits) if finding.mark or finding.losses]
    tx.commit(waiving(tx, edits, findings, "redacted again"), "redact again")
    for path in edits:
        tell(f"redacted text had come back in {path}, and was taken out again")
