"""What a sync is asked to do."""

from typing import NamedTuple

SECONDS = 60.0


class SyncRequest(NamedTuple):
    by_person: bool = False  # Only then may it publish to a remote that lacks this memory.
    everything: bool = False  # Commit and exchange the whole repo.
    memory_only: bool = False  # Exchange only memory, even in a repo that was started for it.
    rejoin: bool = False  # Merge a replaced or unrelated history too.
    seconds: float = SECONDS  # The limit of each wait.
