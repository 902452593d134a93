"""Finishing a merge that plain git made one file at a time."""

from datetime import date

from lume_git.journal.copies import merge_copies
from lume_git.journal.entries import Files
from lume_git.journal.find_losses import find_losses
from lume_git.journal.gate import Gate
from lume_git.journal.one_file import noted_copies
from lume_git.journal.place import edits_between
from lume_git.repo.redactions import private_redactions
from lume_git.repo.version import Version
from lume_git.store.transaction import Transaction


def finish_plain_merge(tx: Transaction, day: date) -> None:
    """Commit the merge of the day's noted copies, from the base that their notes name.

    Where a line would go that neither side was allowed to remove, the copies are left to
    `without_copies`, which keeps every line.
    """
    git, unit = tx.repo.git, str(day)
    files = tx.version.unit(unit)
    merged: Files = files
    for path, commit in noted_copies(files) if tx.policy.append_only == "lines" else ():
        base = Version(git, tx.version.layout, git.resolve(commit) if commit else None)
        result = merge_copies(base.unit(unit), merged, path, commit, "lines")
        if not _loses_text(tx, unit, base, merged, result):
            merged = result
    if edits := edits_between(files, merged):
        from lume_git.store.allow import commit_letting_go  # Too slow for each `write`.

        commit_letting_go(tx, edits, "let go before a merge", f"finish the merge of {day}")


def _loses_text(tx: Transaction, unit: str, base: Version, files: Files, result: Files) -> bool:
    """Only a line of `base` may go, and only if it was waived, redacted or reworded since."""
    old = base.holdings(unit).lines
    if not all(old.issuperset(loss.missing) for loss in find_losses(files, result, "lines")):
        return True
    gate = Gate(tx.version.waivers, lambda _: result, base.waivers, private_redactions(base.git))
    found = find_losses(base.unit(unit), result, "lines")
    losses = filter(None, (gate.loss(unit, loss, "lines") for loss in found))
    return any(tx.policy.strict or not loss.is_rewording for loss in losses)
