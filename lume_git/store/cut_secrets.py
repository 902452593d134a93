"""Likely passwords that are committed, not pushed yet, and cut from their file on the disk.

Keeping one from a remote may be why its line went, so the next commit may lose that line. A sure
credential is left to the rule `secret`, which a person may have waived for it.
"""

from collections.abc import Sequence

from lume_git.git.grep import lines_holding
from lume_git.guard.findings import Finding
from lume_git.journal.withheld import Withheld
from lume_git.repo.redactions import accepted_tips
from lume_git.store.quarantine import hold_doubtful_lines
from lume_git.store.transaction import Transaction


def withhold_cut_secrets(tx: Transaction, findings: Sequence[Finding]) -> bool:
    """Hold such lines of `findings` for a person, and add them to `tx.withheld`. True if any."""
    git = tx.repo.git
    lines = {line for f in findings for line in Withheld.of(f.missing, _around(f)).doubtful}
    if not lines:
        return False
    tips = list(filter(None, (git.maybe("rev-parse", "@{upstream}"), *accepted_tips(git))))
    published = lines_holding(git, lines, tips, tx.repo.layout.pathspecs)
    new = {line for line in lines - tx.withheld if line not in published}
    for one in findings:
        hold_doubtful_lines(tx.repo, one.path, filter(new.__contains__, one.missing), _around(one))
    tx.withheld |= new
    return bool(new)


def _around(finding: Finding) -> list[str]:
    if finding.wipe:
        return [row.strip() for row in finding.wipe.text.split("\n")]
    return [line for loss in finding.losses for line in loss.entry.lines]
