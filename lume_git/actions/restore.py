"""Choosing which losses come back, and committing them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lume_git.config import Config
from lume_git.git.process import Git
from lume_git.guard.before_init import guess_policy
from lume_git.guard.findings import Finding, heading_of
from lume_git.guard.history import verify
from lume_git.guard.others import with_other_memories
from lume_git.guard.worktree import uncommitted_losses
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.repository import Repo, repo_of
from lume_git.repo.version import Version
from lume_git.store.agent_check import refuse_agents
from lume_git.store.held_lines import update_held_lines
from lume_git.store.lost_lines import Restoration, Unrestored, plan_restorations, restorations_onto
from lume_git.store.pending import PendingResult
from lume_git.store.restore import restore_entries, restore_work
from lume_git.store.restore_notes import notes_onto, restore_notes, restore_uncommitted_wipes
from lume_git.store.transaction import Transaction, transact


class RestoreRequest(NamedTuple):
    commits: Sequence[str] = ()  # If there are none, all open losses are restored.
    inherited: bool = False  # Also restore the entries that were lost before `init`.
    sensitive: bool = False
    dry_run: bool = False
    assume: Config | None = None  # For the commits that no policy covers.


class RestoreResult(NamedTuple):
    restored: list[Restoration]
    notes: list[Finding]  # The wipes that were undone.
    left_out: list[Unrestored]
    inherited: list[Finding]  # Losses that may have been meant, and were not asked for.
    uncommitted: list[Finding]

    def as_json(self) -> dict[str, object]:
        entries = [(one.path, heading_of(one.loss.entry), one.commit) for one in self.restored]
        notes = [(finding.path, "", finding.commit) for finding in self.notes]
        return {
            "ok": True,
            "restored": [
                {"path": path, "heading": heading, "commit": commit}
                for path, heading, commit in (*entries, *notes)
            ],
            "left_out": [{**finding.as_json(), "why": why} for finding, why in self.left_out],
            "inherited": [finding.as_json() for finding in self.inherited],
            "uncommitted": [finding.as_json() for finding in self.uncommitted],
        }


def memory_to_restore(git: Git, assume: Config | None) -> Repo:
    """A repo that was never set up can be restored too."""
    head = git.head()
    if head and policy_at(git, head) is None:
        return Repo(git, assume or guess_policy(git, head))
    return repo_of(git)


def restore_uncommitted(repo: Repo) -> PendingResult:
    def job(tx: Transaction) -> PendingResult:
        notes = restore_uncommitted_wipes(tx)
        return restore_work(tx).plus(PendingResult(healed=tuple(notes)))

    return transact(repo, job, during_merge=True)


def restore_history(
    git: Git, request: RestoreRequest, progress: Callable[[str], None] | None = None
) -> RestoreResult:
    if request.sensitive:
        refuse_agents("restore --sensitive")
    repo, head = memory_to_restore(git, request.assume), git.head()
    named = set(map(git.commit_named, request.commits))
    # Older releases waived by themselves what they took for a secret. A person may overrule that.
    is_overruling = request.sensitive and bool(named)
    history = verify(
        git, head, assume=request.assume, progress=progress, automatic=not is_overruling
    )
    if head:
        history = with_other_memories(git, head, [], history, request.assume, remember=False)
    chosen, unasked = _choose(history.findings, named, request.inherited)
    version = Version(git, repo.layout, head)
    _, notes, withheld = notes_onto(version, chosen, sensitive=request.sensitive)
    planned, left_out = plan_restorations(chosen, sensitive=request.sensitive)
    restored = []
    for config in (*history.others, repo.config):
        layout = layout_of(config)
        own = [
            item for item in planned if layout.is_append_only(item.path) or config is repo.config
        ]
        planned = [item for item in planned if not layout.is_append_only(item.path)]
        if request.dry_run:
            restored += restorations_onto(Version(git, layout, head), own, config.append_only)[1]
        elif own:
            restored += transact(repo, partial(restore_entries, planned=own, layout=layout))
    if notes and not request.dry_run:
        notes = transact(repo, lambda tx: restore_notes(tx, chosen, sensitive=request.sensitive))
    if not request.dry_run:
        update_held_lines(repo, chosen)
    return RestoreResult(restored, notes, left_out + withheld, unasked, uncommitted_losses(repo))


def _choose(
    findings: Sequence[Finding], named: set[str], inherited: bool
) -> tuple[list[Finding], list[Finding]]:
    """The losses to restore, and the other unsettled ones, which are only listed."""
    chosen, unasked = [], []
    for finding in findings:
        if not (finding.losses or finding.wipe) or finding.state in ("restored", "waived"):
            continue
        is_old_entry = finding.state == "inherited" and not finding.wipe
        is_due = finding.is_open_error or finding.state == "held"
        if finding.commit in named:
            chosen.append(finding)
        elif not finding.needs_settling:
            continue
        elif not named and (is_due or (inherited and is_old_entry)):
            chosen.append(finding)
        elif not is_due:
            unasked.append(finding)
    return chosen, unasked
