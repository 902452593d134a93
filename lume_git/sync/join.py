"""Joining a remote's memory that began apart from this one."""

from lume_git.config import POLICY_FILE
from lume_git.repo.repository import Repo
from lume_git.store.allow import waiving
from lume_git.store.transaction import Edits, Transaction, transact
from lume_git.text.encoding import decode


def take_policy(repo: Repo, theirs: str) -> None:
    """Commit the remote's policy, which is the one that the other clones live by."""

    def job(tx: Transaction) -> None:
        edits: Edits = {POLICY_FILE: decode(repo.git.read(f"{theirs}:{POLICY_FILE}") or b"")}
        edits = waiving(tx, edits, tx.findings(edits), "joined a remote's memory", automatic=False)
        tx.commit(edits, "take the remote's policy")

    transact(repo, job)
