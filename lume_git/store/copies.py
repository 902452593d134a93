"""Keeping one copy of each entry of a day whose files were merged one at a time."""

from datetime import date

from lume_git.journal.copies import without_copies
from lume_git.journal.entries import Files
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.waivers import waived_line
from lume_git.repo.version import Version
from lume_git.store.allow import waiver, with_waivers
from lume_git.store.fold import edits_of_day
from lume_git.store.transaction import Transaction


def drop_copies(tx: Transaction, day: date) -> None:
    """Where two of a day's files hold one entry, commit it to the first of them alone."""
    files = tx.version.unit(str(day))
    edited = _with_allowed_edits(tx.version, day)
    edits = edits_of_day(tx, files, without_copies(edited, tx.policy.append_only))
    if edited != files and (losses := [one for one in tx.findings(edits) if one.losses]):
        why = "allowed before the day was compressed"
        edits = with_waivers(tx, edits, waiver(tx.repo, losses, why, automatic=True))
    tx.commit(edits, f"keep one copy of each entry of {day}")


def _with_allowed_edits(version: Version, day: date) -> Files:
    """A plain pull leaves an edited entry in its day file, and the old one in the compressed text.

    The edit's waiver names both, so the old one loses here the lines that a person has let go.
    """
    files, raw = version.unit(str(day)), version.layout.compressed_file(day)
    others = {path: file for path, file in files.items() if path != raw}
    entries = Holdings(others.values()).entries
    marks = {waived_line(entry, line) for entry in entries for line in entry.lines}
    marks.update(entry.digest for entry in entries)
    waivers = [one for one in version.waivers if marks.intersection(one.wrote or ())]
    if raw not in files or not waivers:
        return files
    gate = Gate(waivers, lambda _: others, seen=())
    return {**files, raw: gate.without_waived_lines(str(day), files[raw])}
