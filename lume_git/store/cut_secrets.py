"""Likely passwords that are committed, not pushed yet, and cut from their file on the disk.

Keeping one from a remote may be why its line went, so the next commit may lose that line. A sure
credential is left to the rule `secret`, which a person may have waived for it.
"""

from collections.abc import Sequence

from lume_git.git.grep import lines_holding
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.news import tell
from lume_git.repo.redactions import published_tips
from lume_git.store.held_lines import update_held_lines
from lume_git.store.transaction import Transaction


def withhold_cut_secrets(tx: Transaction, findings: Sequence[Finding]) -> bool:
    """Add such lines of `findings` to `tx.withheld`. Says whether there were any."""
    git = tx.repo.git
    lines = {line for finding in findings for line in finding.withheld.doubtful}
    if not lines:
        return False
    published = lines_holding(git, lines, published_tips(git), tx.repo.layout.pathspecs)
    new = {line for line in lines - tx.withheld if line not in published}
    for path in {finding.path for finding in findings if not new.isdisjoint(finding.missing)}:
        tell(f"a line that was cut from {path} may hold a password, so it did not come back")
    tx.withheld |= new
    return bool(new)


def hold_cut_secrets(tx: Transaction) -> None:
    """Once the commit that loses them is made, so that `status` names them."""
    update_held_lines(tx.repo, verify(tx.repo.git, tx.head, [f"{tx.head}^"]).findings)
