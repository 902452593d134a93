"""Recognising the revert of an allowed change, which needs no waiver of its own."""

from lume_git.journal.loss import Loss
from lume_git.journal.waivers import WAIVERS_FILE, Waiver, line_marks, read_waivers, waived_line
from lume_git.repo.version import Version


def is_undone(before: Version, after: Version, unit: str, loss: Loss) -> bool:
    """Whether `loss` is only a waiver, or the words of its change, going as that is taken back."""
    undone = _undone_waivers(before, after)
    if unit == WAIVERS_FILE:
        return any(waiver in undone for waiver in read_waivers(loss.entry.text))
    wrote = {mark for waiver in undone for mark in waiver.wrote or ()}
    marks = {waived_line(loss.entry, line) for line in loss.missing}
    return wrote.issuperset(marks or {loss.entry.digest})


def _undone_waivers(before: Version, after: Version) -> list[Waiver]:
    """Those that the change removes, while all the text that they let go stands again."""
    removed = set(before.waivers).difference(after.waivers)
    by_allow = (w for w in removed if w.wrote is not None and not (w.redaction or w.automatic))
    return [waiver for waiver in by_allow if _stands_again(waiver, after)]


def _stands_again(waiver: Waiver, version: Version) -> bool:
    for text in waiver.go:
        entries = version.holdings(text.unit).entries
        if not line_marks(entries).issuperset(text.lines):
            return False
    return True
