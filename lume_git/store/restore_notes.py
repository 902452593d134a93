"""Bringing back the lines of wiped notes. What has been written there since stays."""

from collections.abc import Iterable, Sequence

from lume_git.guard.findings import Finding
from lume_git.guard.rules import judge
from lume_git.guard.staged import staged_change
from lume_git.guard.worktree import check_work
from lume_git.journal.layouts import Place
from lume_git.journal.wipes import with_lines_back
from lume_git.journal.withheld import Withheld
from lume_git.repo.version import Version
from lume_git.store.agent_check import refuse_agents
from lume_git.store.allow import waiving
from lume_git.store.cut_secrets import withhold_cut_secrets
from lume_git.store.displaced import rewrite_file
from lume_git.store.lost_lines import Unrestored, why_withheld
from lume_git.store.restore import is_harmless
from lume_git.store.transaction import Transaction
from lume_git.text.plurals import first_few


def restore_uncommitted_wipes(tx: Transaction) -> list[Finding]:
    """Mend the work tree and the index. Committing what else was changed there is the user's."""
    repo = tx.repo
    staged = {f.path: f for f in judge(staged_change(repo.git, repo.config), ["notes"])}
    found = staged | {finding.path: finding for finding in check_work(repo, ["notes"])}
    wipes = {path: f.wipe for path, f in found.items() if f.wipe and f.state == "open"}
    withhold_cut_secrets(tx, [found[path] for path in wipes])
    for path, wipe in wipes.items():
        text = with_lines_back(tx.read(path), wipe.text, tx.withheld)
        rewrite_file(repo, path, text, tx.seen(path))
        if path in staged:
            repo.git.run("add", "--force", "--", f":(literal){path}")
    return [found[path] for path in wipes]


def notes_onto(
    version: Version, findings: Iterable[Finding], *, sensitive: bool = False
) -> tuple[dict[str, str], list[Finding], list[Unrestored]]:
    """The new texts, the wipes that they undo, and why some lines stay out."""
    edits: dict[str, str] = {}
    done, left_out = [], []
    for finding in findings:
        if finding.wipe is None:
            continue
        path = finding.path
        then = Version(version.git, version.layout, finding.commit)
        old = version.redactor(then).file(Place("note", path), finding.wipe.text)
        rows = [row.strip() for row in old.split("\n")]
        secret = Withheld.of(filter(None, rows), rows, finding.cut_passwords)
        withheld = why_withheld(secret, sensitive=sensitive)
        current = edits.get(path, version.text(path))
        reasons = (why for line, why in withheld.items() if line not in (current or ""))
        left_out += [Unrestored(finding, why) for why in dict.fromkeys(reasons)]
        text = with_lines_back(current, old, withheld)
        if text.strip() and text != current:
            edits[path] = text
            done.append(finding)
    return edits, done, left_out


def restore_notes(
    tx: Transaction, findings: Sequence[Finding], *, sensitive: bool = False, attended: bool = True
) -> list[Finding]:
    """Commit the lines that are still missing. Only a person restores what needs approval."""
    on_disk = {finding.path: tx.read(finding.path) for finding in findings if finding.wipe}
    edits, done, _ = notes_onto(tx.version.edited(on_disk), findings, sensitive=sensitive)
    errors = tx.errors(edits)
    unapproved = [error for error in errors if error.code == "unapproved"]
    if unapproved and not attended:
        paths = {error.path for error in unapproved}
        return restore_notes(tx, [f for f in findings if f.path not in paths], attended=False)
    if unapproved:
        refuse_agents("restore --history")
    # A note that was too long before its wipe is no worse for having its lines back.
    excused = [*unapproved, *(e for e in errors if is_harmless(e) or e.code == "too-long")]
    waived = waiving(tx, edits, excused, "restored a wiped note", automatic=not unapproved)
    tx.commit(waived, f"restore {first_few(sorted(edits), 3)}", sign=bool(unapproved))
    return done
