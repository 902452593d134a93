"""The layouts that people keep a memory in, as data. All folders here lie under the root."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from lume_git.config import LayoutName, Rung


class RungFolder(NamedTuple):
    folder: str
    file_per: Rung | Literal["year"]  # What one file covers.
    words: tuple[int, int]


class Shape(NamedTuple):
    days: str  # The folder of the day files.
    day_name: str  # The path of a day's own file in that folder, for `strftime`.
    older_days: tuple[str, ...]  # Folders that are read for day files too, at any depth.
    year_folders: bool  # So are folders named for a year or a month.
    shards: str
    shared_summaries: bool  # Summaries are appended to a shared file, or else each is a file.
    rungs: Mapping[Rung, RungFolder]
    notes_beside: bool = False  # `MEMORY.md` and its kin may stand beside the root.
    # Where the root is the whole repo, the folders that hold notes besides lume's own. "" is all.
    notes_at_top: tuple[str, ...] = ()
    foreign: tuple[str, ...] = ()  # Folders that another tool fills with its own copies.
    given_at_boot: str | None = None  # The folder whose notes stand in for a missing `MEMORY.md`.
    has_journal: bool = True  # Or else its owner keeps notes, and only lume adds days.


_LUME = Shape(
    days="daily-journals",
    day_name="%Y-%m-%d.md",
    older_days=("daily-journals", "archive"),
    year_folders=False,
    shards="daily-journals/shards",
    shared_summaries=True,
    rungs={
        "day": RungFolder("weekly-journals", "week", (300, 600)),
        "week": RungFolder("monthly-journals", "month", (500, 1000)),
        "month": RungFolder("yearly-journals", "year", (800, 1500)),
        "quarter": RungFolder("quarterly-journals", "quarter", (500, 1000)),
    },
    foreign=("dreaming",),
)
_WORKSPACE = Shape(
    days="",
    day_name="%Y-%m-%d.md",
    older_days=("daily", "day", "archive"),
    year_folders=True,
    shards="shards",
    shared_summaries=False,
    rungs={
        "day": RungFolder("digests", "day", (100, 600)),
        "week": RungFolder("weekly", "week", (200, 800)),
        "month": RungFolder("monthly", "month", (800, 1500)),
        "quarter": RungFolder("quarterly", "quarter", (500, 1000)),
    },
    notes_beside=True,
    foreign=("dreaming",),
)
_NOTES = _WORKSPACE._replace(
    days="daily",
    older_days=("daily",),
    year_folders=False,
    notes_beside=False,
    notes_at_top=("",),
    given_at_boot="",
    has_journal=False,
)
SHAPES: dict[LayoutName, Shape] = {
    "lume": _LUME,
    "workspace": _WORKSPACE,
    "calendar": _WORKSPACE._replace(day_name="%Y/%m/%Y-%m-%d.md"),
    "logseq": _WORKSPACE._replace(
        days="journals",
        day_name="%Y_%m_%d.md",
        older_days=("journals",),
        year_folders=False,
        notes_beside=False,
        notes_at_top=("pages",),
        foreign=("logseq",),
    ),
    "notes": _NOTES,
    "obsidian": _NOTES._replace(
        days="",
        older_days=("daily", "Daily", "Daily Notes", "Daily notes", "Journal", "journal"),
        given_at_boot=None,
    ),
    "letta": _NOTES._replace(given_at_boot="system"),
    "hermes": _NOTES._replace(notes_beside=True),
}
