"""Likely passwords that are committed, not pushed yet, and cut from their file on the disk.

Keeping one from a remote may be why its line went, so the next commit may lose that line. A sure
credential is left to the rule `secret`, which a person may have waived for it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.git.grep import lines_holding
from lume_git.git.trees import dirty_paths
from lume_git.guard.change import Edge
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.news import tell
from lume_git.repo.redactions import published_tips
from lume_git.store.held_lines import update_held_lines
from lume_git.store.transaction import Transaction


def withhold_cut_secrets(tx: Transaction, findings: Sequence[Finding]) -> bool:
    """Add such lines of `findings` to `tx.withheld`. Says whether there were any."""
    lines = {line for finding in findings for line in finding.withheld.doubtful}
    new = _unpublished(tx, lines - tx.withheld)
    for path in {finding.path for finding in findings if not new.isdisjoint(finding.missing)}:
        tell(f"a line that was cut from {path} may hold a password, so it did not come back")
    tx.withheld |= new
    return bool(new)


def with_cuts_on_disk(tx: Transaction, findings: Sequence[Finding]) -> list[Finding]:
    """`findings`, as if their change had cut every password that the work tree has lost."""
    if not findings:
        return []
    repo, texts = tx.repo, {}
    for path in dirty_paths(repo.git, repo.layout.pathspecs):
        with suppress(LumeError):  # Whatever commits that file will say what is wrong with it.
            texts[path] = tx.read(path)
    cut = Edge(tx.version, list(texts)).cut_passwords(tx.version.edited(texts))
    return [finding._replace(cut_passwords=finding.cut_passwords | cut) for finding in findings]


def repeating_other_cuts(tx: Transaction, findings: Sequence[Finding]) -> Iterator[Finding]:
    """The losses of a password that only a file outside their change calls one.

    Committed without that file, such a line would count as lost, and the next sync would push it.
    """
    for finding, wider in zip(findings, with_cuts_on_disk(tx, findings), strict=True):
        if _unpublished(tx, wider.withheld.lines - finding.withheld.lines):
            yield finding


def hold_cut_secrets(tx: Transaction) -> None:
    """Once the commit that loses them is made, so that `status` names them."""
    update_held_lines(tx.repo, verify(tx.repo.git, tx.head, [f"{tx.head}^"]).findings)


def _unpublished(tx: Transaction, lines: set[str]) -> set[str]:
    if not lines:
        return set()
    git = tx.repo.git
    published = lines_holding(git, lines, published_tips(git), tx.repo.layout.pathspecs)
    return {line for line in lines if line not in published}
