"""Merging shards into their days before a push, where the policy has a sync do that."""

from lume_git.errors import Refused
from lume_git.git.objects import TooLarge
from lume_git.repo.day_files import DayFiles
from lume_git.store.fold import fold
from lume_git.store.pending_commit import Vetoed
from lume_git.store.transaction import Transaction
from lume_git.sync.result import SyncResult


def fold_shards(tx: Transaction, result: SyncResult) -> None:
    for day in DayFiles(tx.repo).shards() if tx.repo.config.fold_on_sync else ():
        try:
            fold(tx, day)
        except (Refused, TooLarge, Vetoed) as error:
            # The shards are committed, and can go as they are.
            result.errors.append(
                Refused(f"the shards of {day} stay unmerged: {error.cause}", error.fix)
            )
