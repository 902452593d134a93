"""Bringing back the entries of commits that are no longer on the memory's branch.

They are restored like any other loss, as if one commit had led from the old tip to the new one.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse, takewhile

from lume_git.errors import Blocked, Refused
from lume_git.git.reflog import RefMove
from lume_git.git.trees import diff_trees, namesakes
from lume_git.guard.append_only import loss_finding
from lume_git.guard.change import Edge
from lume_git.guard.findings import Finding, heading_of
from lume_git.guard.history import verify
from lume_git.journal.copies import without_copies
from lume_git.journal.facts import FACTS_FILE
from lume_git.journal.find_losses import find_losses
from lume_git.journal.formatting import line_key
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.loss import Loss
from lume_git.journal.match import earlier_lines
from lume_git.journal.origins import Origins, without_strangers
from lume_git.journal.place import edits_between
from lume_git.journal.taken_back import taken_back
from lume_git.journal.waivers import WAIVERS_FILE, Waiver, line_marks
from lume_git.news import tell
from lume_git.repo.alerts import Alert, add_alerts
from lume_git.repo.branch import ACKNOWLEDGED
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.queue import enqueue
from lume_git.repo.redactions import accepted_tips, private_redactions
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.version import Version
from lume_git.store.allow import as_record, log_with
from lume_git.store.lost_lines import plan_restorations, restorations_onto
from lume_git.store.merged_redactions import hold_lookalikes, redacted_as_by
from lume_git.store.plain_merges import follow_rebase, with_allowed_edits
from lume_git.store.quarantine import hold_doubtful_lines, quarantine
from lume_git.store.restore import commit_restored
from lume_git.store.rewritten import lines_beyond, purged_commit
from lume_git.store.transaction import Edits, Transaction
from lume_git.text.plurals import first_few


def bring_back(
    tx: Transaction, old: str, new: str | None, moves: Sequence[RefMove], *, is_forced: bool
) -> None:
    """Commit the entries, facts and redactions that the commit `old` has and the tip `new` lacks.

    Notes stay as git has left them, and summaries are simply due again. Whoever resets a branch
    undoes their allowed edits with it, but somebody's forced push does not.
    """
    repo, git = tx.repo, tx.repo.git
    fork = git.maybe("merge-base", old, new) if new else None
    was, now, base = (
        Version(git, layout_of(policy_at(git, commit) or repo.config), commit)
        for commit in (old, new, fork)
    )
    purged = purged_commit(repo, old, new) if new else None
    # A commit among them may itself have lost an entry that an earlier one held.
    faults = verify(git, old, [start]).failures() if (start := purged or fork) else []
    mended, _ = restorations_onto(was, plan_restorations(faults)[0], "lines")
    paths = [*mended, *(change.path for change in diff_trees(git, fork, old))]
    units = _units(was, paths)
    was = _each_entry_once(was.edited(mended), units)
    edits = _with_redactions(base, was, now)
    allowed = [waiver for waiver in was.waivers if waiver not in base.waivers]
    if is_forced:
        news = [waiver for waiver in allowed if waiver not in now.waivers]
        edits |= with_allowed_edits(now.edited(edits), base, was, now, news)
    else:  # A remote may still have the text that a returning entry was allowed to lose.
        allowed = [waiver for waiver in allowed if _has_taken_effect(waiver, now)]
    edits |= log_with(now.edited(edits), allowed)
    is_amended = bool(new and not is_forced and namesakes(git, old, new))
    instead = _in_place_of(was, base, moves)
    found = _dropped(base, was, now.edited(edits), units, instead, is_amended=is_amended)
    if purged:
        found = _less_purged(repo, found, Version(git, was.layout, purged), now)
    cut = Edge(was, paths).cut_passwords(now)
    findings = [finding._replace(cut_passwords=cut) for finding in found]
    for finding in findings:
        hold_doubtful_lines(repo, finding.path, finding.withheld.doubtful)
    planned, _ = plan_restorations(findings, wordings=True)
    # A soft reset leaves the shards on the disk, from where their entries would be committed again.
    shards = {item.path for item in planned if was.layout.kind_of(item.path) == "shard"}
    on_disk = [path for path in shards if repo.files.on_disk(path) is not None]
    restored, done = restorations_onto(now.edited(edits), planned, "lines", on_disk)
    if not _commit(tx, {**edits, **restored}):
        _queue(repo, now.edited(edits), restored, was.waivers if edits else [])
    elif is_amended:
        with suppress(Blocked, Refused):  # Nothing is lost while the lines stay.
            follow_rebase(tx, was)
    if done:
        add_alerts(repo, [Alert("returned", item.path) for item in done])
    if done and not is_shared_session(repo):
        entries = (item.loss.entry for item in done)
        names = ["a fact" if e.kind == "record" else f'"{heading_of(e)}"' for e in entries]
        tell(f"brought back what had been taken off {repo.branch_name}: {first_few(names, 3)}")


def _units(version: Version, paths: Iterable[str]) -> list[str]:
    places = filter(None, map(version.layout.place, paths))
    kinds = ("shard", "day", "stream")
    return sorted({one.unit for one in places if one.kind in kinds or one.unit == FACTS_FILE})


def _each_entry_once(version: Version, units: Sequence[str]) -> Version:
    """Two copies that come back to one file could no longer be told from two entries."""
    edits: dict[str, str | None] = {}
    for files in map(version.unit, units):
        edits |= edits_between(files, without_copies(files, "lines"))
    return version.edited(edits)


def _with_redactions(base: Version, was: Version, now: Version) -> dict[str, str | None]:
    paths = [change.path for change in diff_trees(now.git, now.commit, was.commit or "")]
    edits = log_with(now, [waiver for waiver in was.waivers if waiver.redaction])
    return {**edits, **redacted_as_by(now, now, was, base, paths)}


def _has_taken_effect(waiver: Waiver, version: Version) -> bool:
    """Whether `waiver` lets lines go, and `version` has none of them."""
    files = (file for text in waiver.go for file in version.unit(text.unit).values())
    return bool(waiver.lines) and waiver.lines.isdisjoint(line_marks(Holdings(files).entries))


def _in_place_of(was: Version, base: Version, moves: Sequence[RefMove]) -> Version | None:
    """For a single commit that no lume command saw: the one that its author made next on the same
    parent, or else that parent."""
    git, old = was.git, was.commit
    if old == git.resolve(ACKNOWLEDGED) or git.resolve(f"{old}^") != base.commit:
        return None
    for move in reversed(list(takewhile(lambda move: move.commit != old, moves))):
        if move.made_the_commit and git.resolve(f"{move.commit}^") == base.commit:
            return Version(git, was.layout, move.commit)
    return base


def _dropped(
    base: Version,
    was: Version,
    now: Version,
    units: Sequence[str],
    instead: Version | None,
    *,
    is_amended: bool,
) -> Iterator[Finding]:
    """What `was` gained since `base`, and `now` lacks. Older entries are left to the rules."""
    gate = Gate(now.waivers, now.unit, _applied(was), private_redactions(now.git))
    faults = verify(now.git, now.commit, [base.commit]).failures() if base.commit else []
    wrongly_lost = {line for finding in faults for line in finding.missing}
    for unit in units:
        gate.redactor.learn(unit, base.unit(unit).values())
        shared, losses = base.holdings(unit), []
        old, files = base.unit(unit), was.unit(unit)
        rest = now.unit(unit) if is_amended else without_strangers(old, files, now.unit(unit))
        unwanted = taken_back(shared, files, instead.unit(unit), is_amended) if instead else {}
        origins = Origins(old, files, now.holdings(unit))
        for found in find_losses(files, rest, "lines"):
            if shared.holds(found.entry):
                continue
            let_go = origins.older(found).difference(wrongly_lost) | origins.moved(found)
            loss = gate.loss(unit, found, "lines", origins.repeated(found))
            loss = loss and loss.without(let_go.union(unwanted.get(found.entry.content, ())))
            # A similar line is a rewording only in an amended commit or under the same id.
            is_edited = is_amended or "id" in found.entry.marker
            if loss and loss.missing and not (is_edited and _is_only_reworded(loss)):
                losses.append(loss._replace(moved_boxes=origins.moved_boxes(loss)))
        hold_lookalikes(now.git, gate.redactor, unit)
        if losses:
            yield loss_finding(unit, losses, "error")._replace(commit=now.commit or now.git.zero)


def _applied(was: Version) -> set[Waiver]:
    """Its waivers, less the redactions of strings that no sync has applied yet.

    A plain pull brings such a redaction, and leaves this clone's own copies of the string.
    """
    synced = (Version(was.git, was.layout, tip) for tip in accepted_tips(was.git))
    strings = {one for one in was.waivers if one.redaction and not one.redaction.entry}
    waiting = strings.difference(*(version.waivers for version in synced))
    return set(was.waivers) - waiting


def _is_only_reworded(loss: Loss) -> bool:
    is_unticked = any(line_key(old) == line_key(new) for old, new in loss.reworded.items())
    return not (loss.gone or is_unticked)


def _less_purged(
    repo: Repo, findings: Iterable[Finding], published: Version, now: Version
) -> Iterator[Finding]:
    """A person decides on each entry from which a new history has taken text."""
    held = []
    for finding in findings:
        purged = lines_beyond(published, now, finding.unit)
        earlier = earlier_lines(published.unit(finding.unit), finding.losses[0].old)
        rest = []
        for loss in finding.losses:
            lines = (*loss.entry.lines, *earlier.get(loss.entry.content, ()))
            if purged.isdisjoint(map(line_key, lines)):
                rest.append(loss)
            else:
                held.append(f"# {loss.path}\n\n{loss.entry.text.strip()}\n")
        if rest:
            yield finding._replace(losses=tuple(rest))
    if held:
        file = quarantine(repo.state, "history.md", "dropped", "\n".join(held))
        tell(f"the history was replaced, so the entries that it changed or dropped wait in {file}")


def _commit(tx: Transaction, edits: Edits) -> bool:
    """False where the branch is not checked out here, or git cannot commit now."""
    if tx.branch != tx.repo.branch:
        return False
    try:
        commit_restored(tx, edits, f"bring back what was taken off {tx.repo.branch_name}")
    except (Blocked, Refused):
        return False
    return True


def _queue(repo: Repo, now: Version, restored: Edits, waivers: Sequence[Waiver]) -> None:
    """Queue what cannot be committed now. A queued redaction is applied when it is committed."""
    for waiver in (waiver for waiver in waivers if waiver.redaction):
        enqueue(repo, now.layout.under_root(WAIVERS_FILE), as_record(waiver))
    for path, file in now.edited(restored).documents(restored).items():
        known = now.holdings(now.layout.unit_of(path) or "")
        for entry in filterfalse(known.holds, file.entries):
            enqueue(repo, path, entry)
