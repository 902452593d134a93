"""On which day each line of a file was committed."""

import re
from datetime import UTC, date, datetime
from typing import NamedTuple

from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest

_BLAMED = r"(?m)^([0-9a-f]{40,64}) \d+ \d+.*\n(?:.*\n){2}author-time (\d+)$"


class _Blamed(NamedTuple):
    text: str  # Its hash.
    times: list[int]


def day_committed(repo: Repo, path: str, lines: slice) -> date:
    """The day on which the newest of `lines` (from 0) was committed; today if one is not yet."""
    times = _times(repo, path)[lines]
    if not times or 0 in times:
        return repo.today()
    return repo.calendar.day_of(datetime.fromtimestamp(max(times), UTC))


def _times(repo: Repo, path: str) -> list[int]:
    """Zero for a line that is not committed. Cached, since a long history takes a second."""
    name, text = f"cache/blamed/{digest(path)}.json", digest(repo.read(path))
    known = repo.state.read(name, _Blamed)
    if known and known.text == text:
        return known.times
    printed = repo.git.maybe("blame", "-w", "--line-porcelain", "--", path) or ""
    times = [int(at) if commit.strip("0") else 0 for commit, at in re.findall(_BLAMED, printed)]
    if times and 0 not in times:
        repo.state.cache(name, _Blamed(text, times))
    return times
