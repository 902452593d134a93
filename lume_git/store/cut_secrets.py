"""Likely passwords that are committed, not pushed yet, and cut from their file on the disk.

Keeping one from a remote may be why its line went, so the next commit may lose that line. A sure
credential is left to the rule `secret`, which a person may have waived for it.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.git.grep import lines_holding
from lume_git.git.trees import dirty_paths
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.journal.withheld import passwords_cut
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


def cuts_on_disk(tx: Transaction, lost: Collection[str]) -> dict[str, set[str]]:
    """By file, the passwords that the work tree has lost and that a line of `lost` holds."""
    repo, texts = tx.repo, {}
    for path in filter(repo.layout.place, dirty_paths(repo.git, repo.layout.pathspecs)):
        with suppress(LumeError):  # Whatever commits that file will say what is wrong with it.
            if repo.layout.holds_text(path) and not repo.files.is_link(path):
                texts[path] = (tx.version.text(path) or "", tx.read(path) or "")
    old, new = ("\n".join(pair[side] for pair in texts.values()) for side in (0, 1))
    repeated = [one for one in passwords_cut(old, new) if any(one in line for line in lost)]
    found = {path: {one for one in repeated if one in was} for path, (was, _) in texts.items()}
    return {path: passwords for path, passwords in found.items() if passwords}


def hold_cut_secrets(tx: Transaction) -> None:
    """Once the commit that loses them is made, so that `status` names them."""
    update_held_lines(tx.repo, verify(tx.repo.git, tx.head, [f"{tx.head}^"]).findings)
