"""Redacted text in the summaries and proposals of a clone that had not heard of the redaction.

A plain `git pull` or a rebase brings those in as if they had been written since.
"""

from collections.abc import Iterable

from lume_git.journal.layouts import PROPOSALS_FILE, Place
from lume_git.journal.redaction import found_by_any, scrubbed
from lume_git.repo.version import Version
from lume_git.text.encoding import decode, encode


def without_quotations(tip: Version, before: Version, paths: Iterable[str]) -> dict[str, str]:
    """Those of `paths` that have come to quote redacted text, each without it."""
    redactions = [waiver.redaction for waiver in tip.waivers if waiver.redaction]
    edits = {}
    for path in (path for path in paths if _is_derived(tip.layout.place(path))):
        text = tip.text(path) or ""
        rows = set(text.split("\n")).difference((before.text(path) or "").split("\n"))
        found = {string for row in rows for string in found_by_any(redactions, row)}
        clean = scrubbed(text, [string for string in found if not _is_written_again(tip, string)])
        if clean != text:
            edits[path] = clean
    return edits


def _is_derived(place: Place | None) -> bool:
    kinds = ("summary", "rollup", "generated", "review")
    return place is not None and (place.kind in kinds or place.unit == PROPOSALS_FILE)


def _is_written_again(tip: Version, string: str) -> bool:
    """Whether a journal or a note has it, which shows that somebody wrote it again on purpose."""
    search = ("grep", "--no-color", "-lzF", "-f", "-", tip.commit or "", "--")
    listed = tip.git.attempt(*search, *tip.layout.pathspecs, stdin=encode(string)).stdout
    places = (tip.layout.place(name.partition(":")[2]) for name in decode(listed).split("\0")[:-1])
    return any(place and not _is_derived(place) for place in places)
