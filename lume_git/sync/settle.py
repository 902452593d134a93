"""Settling what got past the rules, here or on the remote, as far as no person must decide.

Lost text comes back, and a fault of form is waived. A line with a secret in it stays out.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from lume_git.errors import Blocked, Refused
from lume_git.git.objects import TooLarge
from lume_git.git.trees import diff_trees
from lume_git.guard.content import redacted_again
from lume_git.guard.findings import Finding, open_errors
from lume_git.guard.history import verify
from lume_git.journal.one_file import noted_copies
from lume_git.redaction.squash import squash
from lume_git.repo.day_files import DayFiles
from lume_git.repo.redactions import awaits_rewrite, release_marks
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.allow import waiver, with_waivers
from lume_git.store.fold import drop_copies, fold
from lume_git.store.held_lines import hold_lines, update_held_lines
from lume_git.store.lost_lines import Restoration, plan_restorations
from lume_git.store.pending_commit import Vetoed
from lume_git.store.plain_merges import follow_merges
from lume_git.store.restore import is_harmless, restore_entries
from lume_git.store.restore_notes import restore_notes
from lume_git.store.returned import commit_redacted
from lume_git.store.transaction import PATIENCE, Transaction, transact
from lume_git.sync.quotations import without_quotations
from lume_git.sync.result import SyncResult
from lume_git.sync.scope import first_other_commit

Result = TypeVar("Result")


class Overruling(NamedTuple):
    """What a merge is to do about the faults in the other side's commits."""

    keeps_policy: bool = False
    losses: Sequence[Restoration] = ()
    wiped: Collection[str] = ()  # The paths of notes.

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> "Overruling":
        errors = open_errors(findings)
        is_loosened = any(finding.rule == "policy" for finding in errors)
        wiped = {finding.path for finding in errors if finding.wipe}
        return cls(is_loosened, plan_restorations(errors, wordings=True)[0], wiped)


class Settler:
    """Commits on the memory's branch, and tells `result` of each."""

    def __init__(self, repo: Repo, result: SyncResult) -> None:
        self._repo, self._git, self._result = repo, repo.git, result

    def run(self, job: Callable[[Transaction], Result], patience: float = PATIENCE) -> Result:
        def on_the_branch(tx: Transaction) -> Result:
            if tx.branch != self._repo.branch:
                name = self._repo.branch_name
                raise Blocked(
                    f"this checkout left {name} during the sync", f"run it again on {name}"
                )
            return job(tx)

        return transact(self._repo, on_the_branch, patience=patience)

    def after_merge(self, incoming: Sequence[Finding], known: str) -> None:
        """`incoming` are the findings in the remote's commits since `known`."""
        errors = open_errors(incoming)
        self._result.news += [f"incoming commit {f.commit:.12} broke a rule: {f}" for f in errors]
        self._result.alert("overruled", (f for f in errors if f.rule == "policy"))
        self._report(incoming)
        if errors:  # A merge mends only journals, and a pull or a forced push needs no merge.
            self._restore(verify(self._git, self.tip(), [known]).failures())

    def own_commits(self, published: Sequence[str], receiving: str | None) -> list[Finding]:
        """Restore or waive what unpushed commits broke. Gives the faults that need a person."""
        findings = self._judged(published, receiving)
        self._report(findings)
        if errors := open_errors(findings):
            self._result.alert("waived", filter(is_harmless, errors))
            self._restore(errors)
            self.run(partial(self._waive, open_errors(self._judged(published, receiving))))
            findings = self._judged(published, receiving)
        return open_errors(findings)

    def squash(self, theirs: str, *, for_password: bool) -> None:
        """Squash the unpushed commits, unless they hold code or a person has to decide on one."""
        if awaits_rewrite(self._git, self.tip()):
            return
        findings = self._judged([theirs], theirs)
        self._alert(findings)
        if errors := open_errors(findings):
            self._restore(errors)
            findings = self._judged([theirs], theirs)
        tip, left = self.tip(), [f for f in findings if f.needs_settling]
        # A held line, or one that a note has lost, could not be restored from the history any more.
        held = [f for f in left if for_password and (f.state == "held" or f.level == "warn")]
        left = [f for f in left if f not in held]
        if not all(f.rule == "secret" or is_harmless(f) or self._is_redacted_here(f) for f in left):
            return
        has_code = first_other_commit(self._repo, tip, theirs)
        if not has_code and self.run(partial(squash, tip=tip, onto=theirs)):
            what = "a likely password that was taken out" if for_password else "redacted text"
            self._result.news.append(f"squashed the unpushed commits, since one held {what}")
            for file in (hold_lines(self._repo, finding, "dropped") for finding in held):
                self._result.news.append(f"what they took out waits in {file}")

    def tidy(self, since: str | None) -> None:
        """Remove returned text and doubled entries from the files changed `since` a commit."""
        layout = self._repo.layout
        tip = Version(self._git, layout, self.tip())
        paths = [one.path for one in diff_trees(self._git, since, self.tip(), layout.pathspecs)]
        if paths and tip.redactor().has_redactions:
            self.run(lambda tx: _redact_again(tx, paths, since))
        for day in sorted(set(filter(None, map(layout.day_of, paths)))):
            with suppress(Vetoed, Refused, TooLarge):  # Nothing is lost while both copies stay.
                files = tip.documents(path for path in paths if layout.day_of(path) == day)
                if tip.has(layout.compressed_file(day)) or noted_copies(files):
                    self.run(partial(drop_copies, day=day))
        if paths and tip.waivers:
            with suppress(Vetoed, Refused, TooLarge):  # Nothing is lost while the lines stay.
                self.run(partial(follow_merges, since=since))

    def _judged(self, published: Sequence[str], receiving: str | None) -> list[Finding]:
        return verify(self._git, self.tip(), published, receiving=receiving).findings

    def _report(self, findings: Sequence[Finding]) -> None:
        self._alert(findings)
        self._result.news += update_held_lines(self._repo, findings)

    def _alert(self, findings: Sequence[Finding]) -> None:
        planned, _ = plan_restorations(open_errors(findings), wordings=True)
        self._result.alert("overruled", (item.finding for item in planned))
        self._result.alert("scrubbed", filter(_took_out_a_credential, findings))

    def _restore(self, findings: Sequence[Finding]) -> None:
        """Bring back the lost lines, and the old wording of reworded ones."""
        findings = [finding for finding in findings if not self._is_redacted_here(finding)]
        planned, _ = plan_restorations(findings, wordings=True)

        def job(tx: Transaction) -> list[Finding]:
            done = restore_entries(tx, planned) if planned else []
            notes = restore_notes(tx, findings, attended=False)
            return [*(item.finding._replace(path=item.path) for item in done), *notes]

        self._result.news += [
            f"restored in {f.path} what {f.commit:.12} lost" for f in self.run(job)
        ]

    def _is_redacted_here(self, finding: Finding) -> bool:
        """Whether all that it lost is text that this clone redacted before any remote had it.

        No waiver names such text. But another clone may have written the same, and published it.
        """
        gate = Version(self._git, self._repo.layout, self.tip()).gate()
        mode = self._repo.config.append_only
        rests = [gate.loss(finding.unit, loss, mode) for loss in finding.losses]
        return bool(rests) and not any(rests)

    def _waive(self, errors: Sequence[Finding], tx: Transaction) -> None:
        redacted = list(filter(self._is_redacted_here, errors))
        harmless = [f for f in errors if is_harmless(f) and f not in redacted]
        made = []
        if redacted:
            made.append(waiver(tx.repo, redacted, "redacted again", automatic=True))
            release_marks(self._git, made[0].as_line())
        if harmless:
            reason = "committed already, and loses no text"
            made.append(waiver(tx.repo, harmless, reason, automatic=True))
        if made:
            tx.commit(with_waivers(tx, {}, *made), "settle what got past the hooks")
        self._result.news += [
            f"commit {f.commit:.12} was let through as it is: {f}" for f in harmless
        ]
        self._result.news += [
            f"another clone had published text in {f.path} that you redacted; it is taken out, "
            "but the remote's history holds it"
            for f in redacted
        ]

    def tip(self) -> str:
        """The memory's last commit. Never HEAD's, since the user may switch while we wait."""
        return self._git.commit_named(self._repo.branch or "")


def _took_out_a_credential(finding: Finding) -> bool:
    return bool(finding.losses and finding.withheld.credentials)


def _redact_again(tx: Transaction, paths: Collection[str], since: str | None) -> None:
    """Take out of `paths` what was redacted and has come back, or is quoted."""
    edits = redacted_again(tx.version, paths)
    before = Version(tx.repo.git, tx.version.layout, since)
    commit_redacted(tx, edits | without_quotations(tx.version.edited(edits), before, paths))


def fold_shards(tx: Transaction, result: SyncResult) -> None:
    """Merge shards into their days, where the policy has a sync do that."""
    shards = DayFiles(tx.repo).shards() if tx.repo.config.fold_on_sync else {}
    for day in shards:
        try:
            fold(tx, day)
        except (Refused, TooLarge, Vetoed) as error:
            # The shards are committed, and can go as they are.
            result.errors.append(
                Refused(f"the shards of {day} stay unmerged: {error.cause}", error.fix)
            )
