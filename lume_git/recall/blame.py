"""Which commit first held an entry or a summary.

`git blame` would name the close that moved an entry out of its shard, so this looks for the
oldest commit that added the entry's own line to any file of its day.
"""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from lume_git.journal.days import DayEntry
from lume_git.journal.markers import decode, parse_marker
from lume_git.journal.summaries import Summary
from lume_git.repo.opened import Repo


class Origin(NamedTuple):
    commit: str
    author: str
    at: str


class Blame:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._added: dict[date | str, dict[str, tuple[int, Origin]]] = {}

    def of(self, item: DayEntry | Summary) -> Origin | None:
        """None for what is not committed yet."""
        root = self._repo.layout.under_root("x")[:-1]
        if isinstance(item, Summary):
            added = self._lines_added(item.path, [f":(literal){item.path}"])
            marker, lines = item.marker, item.text.split("\n")
        else:
            specs = [f":(glob){root}**/{item.day}*", f":(glob){root}**/{item.day}/**"]
            added = self._lines_added(item.day, specs)
            marker, lines = item.entry.marker, list(item.entry.lines)
        if "at" in marker and (found := added.get(_key(marker))):
            return found[1]
        # Without a marker, it came to be with the last of its lines.
        known = [added[key] for line in lines if (key := line.rstrip()) and key in added]
        return max(known)[1] if known and lines[-1].rstrip() in added else None

    def _lines_added(self, unit: date | str, specs: Iterable[str]) -> dict[str, tuple[int, Origin]]:
        if unit not in self._added:
            added = self._added[unit] = {}
            log = self._repo.git.attempt(
                *("log", "--reverse", "--topo-order", "--full-history", "--no-renames", "-p"),
                *("-U0", "--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature"),
                *("--format=%x00%H%n%an <%ae>%n%aI", "HEAD", "--", *specs),
            )
            for order, commit in enumerate(decode(log.stdout).split("\0")[1:]):
                name, author, at, *patch = commit.split("\n")
                for line in (line[1:].rstrip() for line in patch if line.startswith("+")):
                    key = _key(marker) if (marker := parse_marker(line)) else line
                    added.setdefault(key, (order, Origin(name, author, at)))
        return self._added[unit]


def _key(marker: dict[str, str]) -> str:
    return "\0".join(marker.get(key, "") for key in ("id", "hash", "at"))
