"""Recording a waiver for one deliberate change."""

from collections.abc import Sequence

from lume_git.errors import Refused, UsageError
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.guard.rules import judge
from lume_git.guard.staged import staged_change, written_marks
from lume_git.guard.withdrawn import withdrawn_passwords
from lume_git.journal.entries import Entry
from lume_git.journal.place import append
from lume_git.journal.waivers import WAIVERS_FILE, WaivedText, Waiver
from lume_git.repo.locks import lock
from lume_git.repo.people import identity
from lume_git.repo.redactions import hold_back_marks
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.displaced import append_missing
from lume_git.store.held_lines import update_held_lines
from lume_git.store.transaction import PATIENCE, Edits, Transaction, transact
from lume_git.text.markdown import one_line
from lume_git.text.secrets import masked


def allow_staged(repo: Repo, reason: str) -> list[Finding]:
    """Stage the waiver beside the change. It permits that change, and does nothing without it."""
    with lock(repo, "store", PATIENCE):
        change = staged_change(repo.git)
        findings = [finding for finding in judge(change) if finding.needs_settling]
        if not findings:
            raise UsageError(
                "no rule refuses what is staged", "`git add` the change, or name a commit"
            )
        log = repo.layout.under_root(WAIVERS_FILE)
        made = waiver(repo, findings, reason)
        made = made._replace(back=_put_back(change), wrote=tuple(sorted(written_marks(change))))
        append_missing(repo, log, [as_record(made)])
        repo.git.run("add", "--force", "--", f":(literal){log}")
    return findings


def allow_commit(repo: Repo, revision: str, reason: str, *, sign: bool = False) -> list[Finding]:
    """With `sign`, an approver also vouches for a change of `MEMORY.md` that none had signed."""
    git, commit = repo.git, repo.git.commit_named(revision)
    head, parents = git.commit_named("HEAD"), git.text("rev-parse", f"{commit}^@").split()
    if not git.is_ancestor(commit, head):
        raise UsageError(f"{revision} is not part of this branch", "switch to one that has it")
    # The two ways differ where the policy has changed since.
    judged = [*verify(git, head, parents, receiving=head).findings, *verify(git, head).findings]
    findings = {
        str(finding): finding
        for finding in judged
        if finding.commit == commit and finding.needs_settling
    }
    if not findings:
        raise UsageError(
            f"nothing is open against {commit[:12]}", "`git lume verify` lists what is"
        )
    unsigned = [finding for finding in findings.values() if finding.code == "unsigned"]
    if unsigned and not sign:
        raise Refused(
            f"no waiver covers this: {unsigned[0]}", "revert it, or as an approver add --sign"
        )
    made = waiver(repo, [f for f in findings.values() if f not in unsigned], reason)
    made = made._replace(commit=commit)
    transact(
        repo, lambda tx: tx.commit(with_waivers(tx, {}, made), f"allow {commit:.12}", sign=sign)
    )
    update_held_lines(repo)
    return list(findings.values())


def allow_passwords(repo: Repo, revision: str, reason: str) -> list[Finding]:
    """Let a commit be pushed although it adds likely passwords that a later one takes out."""
    git, commit = repo.git, repo.git.commit_named(revision)
    withdrawn = withdrawn_passwords(Version(git, repo.layout, git.commit_named("HEAD")))
    findings = [finding for finding in withdrawn if finding.commit == commit]
    if not findings:
        raise UsageError(
            f"no likely password in {commit[:12]} holds up a push", "`git lume sync` names any"
        )
    made = waiver(repo, findings, reason)  # It names no commit, which would settle its wipes too.
    transact(repo, lambda tx: tx.commit(with_waivers(tx, {}, made), f"allow {commit:.12}"))
    return findings


def waiver(
    repo: Repo, findings: Sequence[Finding], reason: str, *, automatic: bool = False
) -> Waiver:
    """A waiver for exactly these findings."""
    if not reason.strip():
        raise UsageError("the reason is empty", "say why with --reason")
    if firm := next((f for f in findings if not (f.mark or f.losses)), None):
        raise Refused(f"no waiver covers this: {firm}", firm.fix)
    return Waiver(
        at=repo.now().replace(microsecond=0),
        by=identity(repo.git),
        reason=masked(one_line(reason)),
        go=tuple(WaivedText.of(f.unit, loss) for f in findings for loss in f.losses),
        stay=tuple(sorted({finding.waiver_mark for finding in findings if finding.mark})),
        wrote=(),
        automatic=automatic,
    )


def as_record(made: Waiver) -> Entry:
    return Entry(made.as_line(), kind="record", last=False)


def log_with(version: Version, waivers: Sequence[Waiver]) -> dict[str, str | None]:
    """The edit that adds to its log those of `waivers` that `version` lacks."""
    log = version.layout.under_root(WAIVERS_FILE)
    records = [as_record(waiver) for waiver in waivers if waiver not in version.waivers]
    return {log: append(version.text(log) or "", records)} if records else {}


def with_waivers(tx: Transaction, edits: Edits, *waivers: Waiver) -> Edits:
    """`edits`, and the log with `waivers` added."""
    log = tx.repo.layout.under_root(WAIVERS_FILE)
    start = edits.get(log) or tx.committed(log)
    return {**edits, log: append(start, map(as_record, waivers))} if waivers else edits


def waiving(
    tx: Transaction,
    edits: Edits,
    findings: Sequence[Finding],
    reason: str,
    *,
    automatic: bool = True,
) -> Edits:
    """`edits`, and a waiver for `findings` if there are any."""
    if not findings:
        return edits
    return with_waivers(tx, edits, waiver(tx.repo, findings, reason, automatic=automatic))


def commit_letting_go(tx: Transaction, edits: Edits, reason: str, subject: str) -> None:
    """Commit `edits`, which take only waived or redacted text out of HEAD's files."""
    tx.build_on_head(edits)
    findings = [finding for finding in tx.findings(edits) if finding.mark or finding.losses]
    hold_back_marks(tx.repo.git, [loss for finding in findings for loss in finding.losses])
    tx.commit(waiving(tx, edits, findings, reason), subject)


def _put_back(change: Change) -> tuple[WaivedText, ...]:
    """Waived entries that the change itself writes, as when it undoes an allowed edit."""
    gate, found = change.edges[0].before.gate(), []
    for path, document in change.after.documents(change.written).items():
        unit = change.written[path].unit
        returned = (entry for entry in document.entries if gate.entries(unit, [entry]) != [entry])
        found += [WaivedText(unit, entry.digest) for entry in returned]
    return tuple(found)
