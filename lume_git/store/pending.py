"""Committing what is waiting: queued entries, and whatever was written or broken by hand."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lume_git.errors import LumeError, Refused
from lume_git.git.objects import TooLarge
from lume_git.git.trees import dirty_paths
from lume_git.guard.content import redacted_again
from lume_git.guard.findings import Finding, refusal
from lume_git.journal.entries import Document, Entry
from lume_git.journal.formatting import unformatted
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Place
from lume_git.journal.waivers import WAIVERS_FILE
from lume_git.repo.queue import Queued, dequeue, queued
from lume_git.store.displaced import sweep
from lume_git.store.fold import fold
from lume_git.store.messages import message_for
from lume_git.store.pending_commit import Vetoed
from lume_git.store.quarantine import quarantine, quarantine_damaged
from lume_git.store.repair import Repair
from lume_git.store.returned import take_out_returned
from lume_git.store.side_branches import queue_orphans
from lume_git.store.transaction import Transaction


class PendingResult(NamedTuple):
    committed: tuple[str, ...] = ()
    healed: tuple[Finding, ...] = ()  # Losses in the work tree that were put back.
    refiled: tuple[Finding, ...] = ()
    held: tuple[str, ...] = ()  # Files under `.git/lume/held/`.
    refused: tuple[LumeError, ...] = ()  # Why some files were left uncommitted; each has its path.

    def plus(self, other: "PendingResult") -> "PendingResult":
        return PendingResult._make((*mine, *more) for mine, more in zip(self, other, strict=True))

    @property
    def news(self) -> list[str]:
        """What was dealt with, and a person should hear of."""
        return [
            *(f"restored in {f.path}: {f.message}" for f in self.healed),
            *(f"filed properly from {f.path}: {f.message}" for f in self.refiled),
            *(f"text that cannot be committed was set aside in {file}" for file in self.held),
        ]

    @property
    def faults(self) -> list[LumeError]:
        """What needs a person."""
        return [
            Refused(f"left uncommitted: {error.cause}", error.fix, path=error.path)
            for error in self.refused
        ]

    @property
    def notices(self) -> list[str]:
        return [*self.news, *map(str, self.faults)]


def commit_all_pending(tx: Transaction, *, notes: bool = False) -> PendingResult:
    """Commit the queue and every changed journal; with `notes`, all the rest of the memory too."""
    layout = tx.repo.layout
    sweep(tx.repo)
    if tx.branch == tx.repo.branch:
        queue_orphans(tx.repo, tx.version)
    done = commit_queue(tx)
    paths = []
    for path in dirty_paths(tx.repo.git, layout.pathspecs):
        place = layout.place(path)
        # A tick in the review file counts as its committer's, so only they may commit it.
        if place is None or place.kind == "review" or not (notes or place.is_journal):
            continue
        # A link is the user's to commit, unless it has taken the place of a journal.
        if not tx.repo.files.is_link(path) or (place.is_append_only and tx.version.has(path)):
            paths.append(path)
    done = done.plus(_each_if_vetoed(tx, paths, []))
    log = layout.under_root(WAIVERS_FILE)
    if notes and log in paths and not done.refused and tx.read(log) != tx.version.text(log):
        tx.commit({log: tx.version.text(log)}, "drop a waiver")  # Its change was given up.
    return done


def commit_queue(tx: Transaction) -> PendingResult:
    """Commit the entries of all waiting writers at once, if this is the memory's branch."""
    done = PendingResult(held=quarantine_damaged(tx.repo))
    waiting = queued(tx.repo)
    if not waiting or tx.branch != tx.repo.branch:
        return done
    paths = sorted({item.path for item in waiting})
    with tx.drafting():
        done = done.plus(_each_if_vetoed(tx, paths, waiting))
    if tx.repo.layout.under_root(WAIVERS_FILE) in paths:  # A reset had undone a redaction.
        done = done.plus(
            commit_pending(tx, redacted_again(tx.version, tx.version.stored), "redact again")
        )
    return done


def commit_pending(
    tx: Transaction,
    paths: Collection[str],
    message: str = "",
    additions: Mapping[str, Sequence[Entry]] | None = None,
) -> PendingResult:
    """Commit `paths` as the work tree has them, mended, and with `additions`.

    By default the message names what is committed.
    """
    take_out_returned(tx, filter(tx.repo.layout.is_append_only, paths))
    edits, unreadable = {}, []
    for path in paths:
        try:
            edits[path] = tx.read(path)
        except LumeError as error:
            unreadable.append(Refused(error.cause, error.fix, path=path))
    work = Repair(tx, edits)
    work.take_staged_waivers()
    work.put_back_emptied_notes()
    work.drop_returned_text()
    if any(text != tx.version.text(path) for path, text in edits.items()):
        work.mend()
    for path, entries in (additions or {}).items():
        work.add(path, entries)
    if additions:
        work.mend()
    held = [quarantine(tx.repo.state, *what) for what in work.to_hold]
    changed = [path for path, text in work.edits.items() if text != tx.version.text(path)]
    has_cut_secrets = bool(tx.withheld)
    if tx.commit(work.edits, message or message_for(tx.version, work.edits)) and has_cut_secrets:
        from lume_git.store.cut_secrets import hold_cut_secrets  # Too slow for each `write`.

        hold_cut_secrets(tx)
    for day in sorted(work.to_fold):  # Their writer expects to find them in the day file.
        with suppress(Vetoed):  # They are safe in their shard.
            fold(tx, day, work.to_fold[day])
    refused = (*unreadable, *(refusal([finding]) for finding in work.refused))
    return PendingResult((*changed,), (*work.healed,), (*work.refiled,), (*held,), refused)


def _each_if_vetoed(
    tx: Transaction, paths: Sequence[str], waiting: Sequence[Queued]
) -> PendingResult:
    """Commit `paths` together, or else one by one: one that is refused holds up no other."""
    if not paths:
        return PendingResult()
    try:
        return _with_queued(tx, paths, waiting)
    except Vetoed as veto:
        if len(paths) == 1:
            return PendingResult(
                refused=(Vetoed(f"{paths[0]}: {veto.cause}", veto.fix, path=paths[0]),)
            )
    done = PendingResult()
    for path in paths:
        done = done.plus(_each_if_vetoed(tx, [path], [q for q in waiting if q.path == path]))
    return done


def _with_queued(tx: Transaction, paths: Sequence[str], waiting: Sequence[Queued]) -> PendingResult:
    additions: dict[str, list[Entry]] = {}
    for item in waiting:
        place = tx.repo.layout.place(item.path)
        if place and not _is_committed(tx, item, place):
            # What is on its way back has passed this version's waivers already.
            seen = [tx.version] if "restored" in item.entry.marker else []
            wanted = tx.version.gate(*seen).entries(place.unit, [item.entry])
            additions.setdefault(item.path, []).extend(wanted)
    tx.not_before = max(filter(None, (item.entry.at for item in waiting)), default=tx.not_before)
    done = commit_pending(tx, paths, additions=additions)
    refused = {error.path for error in done.refused}
    for item in waiting:
        if item.path not in refused:
            dequeue(tx.repo, item)
    return done


def _is_committed(tx: Transaction, item: Queued, place: Place) -> bool:
    """Whether HEAD has it. Entries with an id go by that, since a retry has a later time."""
    identity = item.entry.marker.get("id")
    if identity is None:
        return _holdings(tx, tx.version.paths_of(place.unit)).holds_reformatted(item.entry)
    held = _holdings(tx, [item.path, tx.repo.layout.home_of(place.unit)], containing=identity)
    copies = held.by_anchor.get(identity, ())
    return any(unformatted(copy.body).startswith(unformatted(item.entry.body)) for copy in copies)


def _holdings(tx: Transaction, paths: Iterable[str], containing: str = "") -> Holdings:
    documents: list[Document] = []
    for path in paths:
        with suppress(TooLarge):  # The rule `encoding` reports that.
            if containing in (tx.version.text(path) or ""):
                documents += tx.version.documents([path]).values()
    return Holdings(documents)
