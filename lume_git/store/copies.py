"""Keeping one copy of each entry of a day whose files were merged one at a time."""

from datetime import date

from lume_git.journal.copies import without_copies
from lume_git.journal.entries import Entry, Files
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.waivers import Waiver, line_marks
from lume_git.repo.version import Version
from lume_git.store.allow import waiver, with_waivers
from lume_git.store.fold import edits_of_day
from lume_git.store.transaction import Transaction


def drop_copies(tx: Transaction, day: date) -> None:
    """Where two of a day's files hold one entry, commit it to the first of them alone."""
    files = tx.version.unit(str(day))
    edited = _with_allowed_edits(tx.version, day, files)
    edits = edits_of_day(tx, files, without_copies(edited, tx.policy.append_only))
    if edited != files and (losses := [one for one in tx.findings(edits) if one.losses]):
        why = "allowed before the day was compressed"
        edits = with_waivers(tx, edits, waiver(tx.repo, losses, why, automatic=True))
    tx.commit(edits, f"keep one copy of each entry of {day}")


def _with_allowed_edits(version: Version, day: date, files: Files) -> Files:
    """A plain pull leaves an edited entry in its day file, and the old one in the compressed text.

    The edit's waiver names both, so the old one loses here the lines that a person has let go.
    """
    raw = version.layout.compressed_file(day)
    if raw not in files or not version.waivers:
        return files
    others = {path: file for path, file in files.items() if path != raw}
    inside = list(map(_marks, files[raw].entries))
    outside = {mark for entry in Holdings(others.values()).entries for mark in _marks(entry)}

    def is_waiting(one: Waiver) -> bool:
        wrote = set(one.wrote or ())
        has_arrived = any(wrote & marks for marks in inside)
        holders = (sum(not marks.isdisjoint(text.lines) for marks in inside) for text in one.go)
        return bool(wrote & outside) and not has_arrived and all(count <= 1 for count in holders)

    gate = Gate(list(filter(is_waiting, version.waivers)), lambda _: others, seen=())
    return {**files, raw: gate.without_waived_lines(str(day), files[raw])}


def _marks(entry: Entry) -> set[str]:
    """All by which a waiver could name it, or one of its lines."""
    return {entry.digest, *line_marks([entry])}
