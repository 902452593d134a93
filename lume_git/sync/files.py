"""Merging a file that is no journal, where lume knows better than a merge by lines."""

from lume_git.config import Config
from lume_git.journal.blocks import without_rival_refreshes
from lume_git.journal.entries import parse
from lume_git.journal.index import INDEX_FILE, is_hand_written
from lume_git.journal.layouts import PROPOSALS_FILE, Place
from lume_git.journal.note_edits import Stale, applied, holds
from lume_git.journal.proposals import Ledger, read_ledger, worded_lines
from lume_git.journal.review import merge_reviews
from lume_git.journal.summaries import Summary, current, read_summaries
from lume_git.repo.policy import layout_of
from lume_git.repo.version import Version

_WRITTEN_BY_LUME = ("rollup", "generated", "review")


def never_conflicts(place: Place | None) -> bool:
    return place is not None and (place.is_append_only or place.kind in _WRITTEN_BY_LUME)


def merge_file(config: Config, path: str, base: str, theirs: str, ours: str) -> str | None:
    """The merged text, or None if lume has no rule that settles the two sides."""
    layout = layout_of(config)
    place = layout.place(path)
    if place is None:
        return None
    if place.kind == "generated":
        by_hand = path.endswith(INDEX_FILE) and list(filter(is_hand_written, (theirs, ours)))
        return theirs if not by_hand else by_hand[0] if len(by_hand) == 1 else None
    if place.kind == "review":
        return merge_reviews(base, theirs, ours)
    if place.kind == "rollup":
        sides = {text: read_summaries(layout, path, text) for text in (theirs, ours)}
        return _better_rollup({text: found[0] for text, found in sides.items() if found})
    if place.kind == "note":
        return _with_one_refresh(base, theirs, ours)
    if place.kind == "policy":
        from lume_git.sync.policy import merge_policy  # Too slow for most merges.

        return merge_policy(base, theirs, ours)
    return None


def _with_one_refresh(base: str, theirs: str, ours: str) -> str | None:
    """One side's note, if the other side has only refreshed the same blocks of another tool."""
    for kept, other in ((theirs, ours), (ours, theirs)):
        versions = ({"": parse(text)} for text in (base, kept, other))
        if without_rival_refreshes(*versions)[""].text == base:
            return kept
    return None


def _better_rollup(sides: dict[str, Summary]) -> str | None:
    if all(summary.is_users_own for summary in sides.values()):
        return None
    # A rollup of fewer entries is the older one, so only those with the newest hash compete.
    newest = current((s for s in sides.values() if not s.is_users_own), "")
    best = current(sides.values(), newest.marker["hash"] if newest else "")
    same_summary = [
        text for text, summary in sides.items() if best and summary.marker == best.marker
    ]
    return max(same_summary, key=len)  # The longer one has notes of promotions.


def with_our_approvals(path: str, base: Version, theirs: Version, ours: Version) -> str | None:
    """Their note with our approvals applied. None if we did more than approve, or one is stale."""
    known = {approval.key for approval in _ledger(base).approvals}
    theirs_too = {a.id for a in _ledger(theirs).approvals if a.key not in known}
    new = [approval for approval in _ledger(ours).approvals if approval.key not in known]
    replayed, merged = base.text(path) or "", theirs.text(path) or ""
    try:
        for approval in new:
            for edit in (edit for edit in approval.edits if edit.path == path):
                replayed = applied(replayed, edit)
                is_there = approval.id in theirs_too and holds(merged, edit.new)
                merged = merged if is_there else applied(merged, edit)
    except Stale:
        return None
    is_all = sorted(worded_lines(replayed)) == sorted(worded_lines(ours.text(path)))
    return merged if new and is_all else None


def _ledger(version: Version) -> Ledger:
    return read_ledger(version.text(version.layout.under_root(PROPOSALS_FILE)) or "")
