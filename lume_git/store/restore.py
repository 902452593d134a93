"""Bringing lost text back: from HEAD to the work tree and index, and from history to HEAD."""

from collections.abc import Iterable, Sequence

from lume_git.errors import LumeError, Refused
from lume_git.git.busy import operation_in_progress
from lume_git.git.trees import dirty_paths
from lume_git.guard.change import Change
from lume_git.guard.findings import FORM_RULES, Finding, heading_of
from lume_git.guard.rules import judge
from lume_git.guard.staged import staged_change
from lume_git.journal.entries import Entry
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Layout
from lume_git.journal.place import append
from lume_git.repo.version import Version
from lume_git.store.allow import waiving
from lume_git.store.cut_secrets import repeating_other_cuts, with_cuts_on_disk, withhold_cut_secrets
from lume_git.store.displaced import rewrite_file
from lume_git.store.lost_lines import Restoration, all_restorations, restorations_onto
from lume_git.store.messages import in_quotes
from lume_git.store.pending import PendingResult, commit_pending
from lume_git.store.quarantine import quarantine
from lume_git.store.transaction import Edits, Transaction
from lume_git.text.plurals import first_few

_REPEATS = "lost a line with a password that was cut from another file too"
_COMMIT_BOTH = "`git lume sync` commits both cuts, and brings back its other lines"
_DECIDE_IN_MERGE = "its owner types it in again, or lets it go with `git lume allow --reason WHY`"


def restore_work(tx: Transaction) -> PendingResult:
    """Mend the journals that the rules would refuse, in the work tree or the index."""
    git, layout = tx.repo.git, tx.repo.layout
    staged = staged_change(git, tx.repo.config)
    in_index = [finding for finding in judge(staged) if finding.is_open_error]
    if operation_in_progress(git):
        return _restore_staged(tx, staged.after, in_index)
    broken = {finding.unit for finding in in_index}
    places = {path: layout.place(path) for path in dirty_paths(git, layout.pathspecs)}
    dirty = {path: place for path, place in places.items() if place and place.is_journal}
    only_staged = _only_staged(tx, staged, [p for p in dirty if dirty[p].unit in broken])
    sized = [path for path in dirty if _fits(tx, path)]
    on_disk = tx.errors({path: tx.read(path) for path in sized})
    left = list(repeating_other_cuts(tx, on_disk))
    broken = broken.union(f.unit for f in on_disk).difference(f.unit for f in left)
    paths = [path for path, place in dirty.items() if place.unit in broken]
    held = []
    for path in only_staged.keys() - paths:  # The sync will replace what is staged there.
        held.append(quarantine(tx.repo.state, path, "staged", append("", only_staged.pop(path))))
    done = commit_pending(tx, paths, "restore lost text", only_staged)
    named = {finding.path for finding in (*done.healed, *left)}
    unstaged = (f for f in in_index if f.losses and f.path not in named)
    refused = [Refused(f"{f.path} {_REPEATS}", _COMMIT_BOTH, path=f.path) for f in left]
    return done.plus(PendingResult(healed=(*unstaged,), held=(*held,), refused=(*refused,)))


def _only_staged(tx: Transaction, staged: Change, paths: Iterable[str]) -> dict[str, list[Entry]]:
    """Text that was staged and then replaced in the work tree exists nowhere else."""
    found = {}
    for path, document in staged.after.documents(staged.written.keys() & paths).items():
        place = staged.written[path]
        known = Holdings([place.parse(tx.read(path) or "")])
        before = tx.version.holdings(place.unit)
        if entries := [e for e in document.guarded if not (known.holds(e) or before.holds(e))]:
            found[path] = entries
    return found


def _restore_staged(tx: Transaction, staged: Version, findings: Iterable[Finding]) -> PendingResult:
    """In a merge or a rebase the commit is the user's to make, so the text is only staged."""
    repo, lost = tx.repo, with_cuts_on_disk(tx, [f for f in findings if f.losses])
    paths = {path for finding in lost for path in staged.paths_of(finding.unit)}
    on_disk = staged.edited({path: tx.read(path) for path in paths})
    withhold_cut_secrets(tx, lost)
    planned = all_restorations(lost, but=tx.withheld)
    edits, _ = restorations_onto(on_disk, planned, repo.config.append_only)
    for path, text in edits.items():
        rewrite_file(repo, path, text or "", tx.seen(path))
        repo.git.run("add", "--force", "--", f":(literal){path}")
    healed = [finding for finding in lost if any(item.finding is finding for item in planned)]
    refused = (
        Refused(f"{finding.path} still lacks a line", _DECIDE_IN_MERGE, path=finding.path)
        for finding in lost
        if not tx.withheld.isdisjoint(finding.missing)
    )
    return PendingResult(healed=(*healed,), refused=(*refused,))


def restore_entries(
    tx: Transaction, planned: Sequence[Restoration], layout: Layout | None = None
) -> list[Restoration]:
    """Commit the lines that are still missing. Says which those were, and where they went.

    `layout` is for another memory of the repo than the guarded one.
    """
    layout, units = layout or tx.version.layout, {item.finding.unit for item in planned}
    dirty = dirty_paths(tx.repo.git, layout.pathspecs)
    commit_pending(tx, [path for path in dirty if layout.unit_of(path) in units])
    version = Version(tx.repo.git, layout, tx.head)
    edits, done = restorations_onto(version, planned, tx.policy.append_only)
    message = f"restore {first_few([in_quotes(heading_of(item.loss.entry)) for item in done], 1)}"
    commit_restored(tx, edits, message)
    return done


def commit_restored(tx: Transaction, edits: Edits, message: str) -> None:
    tx.build_on_head(filter(tx.repo.layout.is_append_only, edits))
    # An entry that must stay whole gains lines here, and old text may be in an old form.
    harmless = [f for f in tx.errors(edits) if is_harmless(f)]
    tx.commit(waiving(tx, edits, harmless, "restored lost lines"), message)


def is_harmless(finding: Finding) -> bool:
    """Whether it loses no line and is only about form, so that lume may waive it by itself."""
    if finding.losses:
        return not any(loss.missing for loss in finding.losses)
    return finding.rule in FORM_RULES and bool(finding.mark)


def _fits(tx: Transaction, path: str) -> bool:
    try:
        tx.read(path)
    except LumeError:
        return False
    return True
