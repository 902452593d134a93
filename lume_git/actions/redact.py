"""Redacting: finding the entry or text that a person names, and renewing the index afterwards."""

import os
import re
from contextlib import suppress
from datetime import date
from functools import partial, reduce

from lume_git.actions.memories import Memories
from lume_git.actions.opening import open_to_decide
from lume_git.errors import Refused, UsageError
from lume_git.guard.history import verify
from lume_git.journal.days import DayEntry, derived_id
from lume_git.journal.entries import Entry
from lume_git.journal.periods import read_date
from lume_git.journal.redaction import blanked
from lume_git.recall.index import rebuild_index
from lume_git.recall.show import show
from lume_git.redaction.conversations import redact_turn
from lume_git.redaction.run import RedactResult, preview, redact, redact_beside
from lume_git.redaction.target import Target, entry_target, spellings_in_memory, string_target
from lume_git.redaction.unpublished import is_in_history
from lume_git.repo.conversations import ADDRESS
from lume_git.repo.repository import Repo


def redact_where_held(
    repo: Repo, *, address: str | None, text: str, reason: str, dry_run: bool, rewrite: bool
) -> RedactResult:
    """Redact in the team's memory and the personal one, whichever holds the text."""
    run = partial(redact_now, address=address, text=text, reason=reason, rewrite=rewrite)
    personal = Memories(repo).personal
    if personal is None:
        return run(repo, dry_run=dry_run)
    both, holders = (repo, open_to_decide(personal.top)), []
    for memory in both:
        with suppress(UsageError):
            run(memory, dry_run=True)
            holders.append(memory)
    if address and holders[1:]:
        raise UsageError("both memories have that address", "give the entry's id, or use --text")
    results, beside = [], next((memory for memory in both if memory not in holders), None)
    for memory in holders or [repo]:
        done = run(memory, dry_run=dry_run, beside=beside if holders else None)
        folder = "" if memory is repo else memory.top
        results.append(done._replace(paths=[os.path.join(folder, path) for path in done.paths]))
    return reduce(RedactResult.plus, results)


def redact_now(
    repo: Repo,
    *,
    address: str | None,
    text: str,
    reason: str,
    dry_run: bool,
    rewrite: bool,
    beside: Repo | None = None,
) -> RedactResult:
    """Redact the entry or turn at `address` if one is given, or else `text`.

    A text of several words is redacted in all its spellings. Other spellings of a single word are
    only reported, since "will" need not mean "Will". `beside` is the other memory that the same
    sessions use.
    """

    def run(target: Target) -> RedactResult:
        done = preview(repo, target) if dry_run else redact(repo, target, reason, rewrite=rewrite)
        spoken = redact_beside(beside, target, dry_run=dry_run) if beside else []
        return done._replace(paths=[*done.paths, *spoken])

    if address and re.fullmatch(ADDRESS, address):
        return RedactResult([redact_turn(repo, address, dry_run=dry_run)], [], [])
    target = entry_target(repo, *_entry_at(repo, address)) if address else string_target(text)
    spellings = [] if address else spellings_in_memory(repo, text)
    done = run(target)
    if len(text.split()) == 1:
        done = done._replace(spellings=spellings)
    else:
        for spelling in spellings:
            done = done.plus(run(string_target(spelling)))
    if not (address or done.paths or done.unpushed or done.names or is_in_history(repo, target)):
        if not repo.is_on_branch():
            fix = f"run this on {repo.branch_name}, the memory's"
            raise UsageError("this branch does not hold that text", fix)
        if not done.copies:
            raise UsageError("the memory does not hold that text", "check its spelling and case")
    if not dry_run:
        rebuild_index(repo.for_publishing())
    return done


def _entry_at(repo: Repo, address: str) -> tuple[date, Entry]:
    """No message repeats the address, since it may be the secret itself, given without --text."""
    item = _standing_entry(repo, address)
    if item and item.entry.content != blanked(item.entry).content:
        return item.day, item.entry
    # It was lost, or it is blank already and its commits are still to be rewritten.
    for finding in reversed(verify(repo.git).findings):
        day = read_date(finding.unit)
        for entry in (loss.entry for loss in finding.losses):
            is_named = address in (entry.marker.get("id"), derived_id(finding.unit, entry))
            became_item = item and item.day == day and blanked(entry).content == item.entry.content
            if day and (is_named or became_item):
                return day, entry
    if item:
        raise UsageError("that entry is redacted already, and no commit of this branch holds it")
    fix = "`git lume show DAY` lists ids, and --text takes a string"
    raise UsageError("that names no entry", fix)


def _standing_entry(repo: Repo, address: str) -> DayEntry | None:
    try:
        shown = show(repo, address)
    except (Refused, UsageError):
        return None
    if shown.kind != "entry":
        return None
    if len(shown.entries) > 1:
        ids = ", ".join(item.id for item in shown.entries)
        raise UsageError("that names several entries", f"pick one of {ids}")
    return shown.entries[0]
