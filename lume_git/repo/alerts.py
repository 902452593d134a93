"""What lume decided while nobody was watching. `status` and boot repeat it for a while."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, NamedTuple

from lume_git.journal.instants import UNDATED, instant_in, timestamp
from lume_git.repo.repository import Repo

AlertKind = Literal["overruled", "returned", "scrubbed", "waived", "wiped"]
_FILE = "alerts.json"
_LASTS = timedelta(days=14)


class Alert(NamedTuple):
    kind: AlertKind
    path: str
    commit: str = ""  # Empty for a change that was never committed.
    at: str = ""


def alerts(repo: Repo) -> list[Alert]:
    """Oldest first."""
    saved = repo.state.read(_FILE, list[Alert]) or []
    return [one for one in saved if repo.now() - (instant_in(one.at) or UNDATED) < _LASTS]


def add_alerts(repo: Repo, new: Iterable[Alert]) -> None:
    stamped = [one._replace(at=timestamp(repo.now())) for one in new]
    if stamped:
        latest = {one[:3]: one for one in (*alerts(repo), *stamped)}
        repo.state.cache(_FILE, list(latest.values()))
