"""Putting back a `MEMORY.md` or an identity file that was emptied, before it is committed so."""

from lume_git.guard.findings import Finding
from lume_git.journal.wipes import is_empty, with_lines_back
from lume_git.store.transaction import Transaction


def put_back_emptied(tx: Transaction, edits: dict[str, str | None]) -> list[Finding]:
    """Mends `edits`, and gives the wipes that it undid. One that a person allowed stays."""
    vital = filter(tx.repo.layout.is_vital, edits)
    emptied = [path for path in vital if is_empty(edits[path])]
    undone = []
    for finding in tx.errors(edits) if emptied else ():
        if finding.wipe and finding.path in emptied:
            edits[finding.path] = with_lines_back(edits[finding.path], finding.wipe.text)
            undone.append(finding)
    return undone
