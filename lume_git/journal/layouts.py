"""Where things live: `Layout.place` says what a path is."""

import re
from datetime import date
from typing import Literal, NamedTuple

from lume_git.config import POLICY_FILE, Config, Rung
from lume_git.journal.entries import Document, parse, parse_log
from lume_git.journal.periods import Period, read_date
from lume_git.journal.shapes import SHAPES
from lume_git.text.encoding import digest

IDENTITY_FILES = ("IDENTITY.md", "soul.md", "self-narrative.md", "USER.md")
NOTES = ("MEMORY.md", "NOW.md", "USER.md", "IDENTITY.md", "soul.md", "self-narrative.md")
REVIEW_FILE = "REVIEW.md"
PROPOSALS_FILE = "proposals.jsonl"
LOGS = ("facts.jsonl", PROPOSALS_FILE, "waivers.jsonl")
NOTE_FOLDERS = ("topics", "projects", "decisions")
CONFLICT_SUFFIX = ".lume-conflict-"
HAND_SESSION = "by-hand"  # Its shard takes the entries that name no session.

_DAY_NAME = re.compile(r"(\d{4}-\d\d-\d\d|YYYY-MM-DD)(?:[-_ .].*)?\.md")
_OTHER_DAY_NAME = re.compile(r"(?:^|/)(\d{4})[_/](\d\d)[_/](\d\d)\.md$")
_YEAR_FOLDER = re.compile(r"[12]\d{3}(-\d\d)?")
_DREAM = re.compile(r"\.dreams/\d{4}-\d\d-\d\d-clone-\w+\.md")  # OpenClaw uses that folder too.
_NOTE_NAMES = frozenset(name.lower() for name in NOTES)


PlaceKind = Literal[
    "shard",
    "day",
    "summary",  # A file that summaries are appended to.
    "stream",
    "log",
    "rollup",  # A summary that is a file by itself.
    "generated",
    "note",
    "review",  # The proposals that wait, for their owner to tick.
    "policy",
    "misdated",  # Named like a journal, for a date that does not exist.
]


class Place(NamedTuple):
    """What a path is to lume."""

    kind: PlaceKind
    unit: str  # What append-only is judged over: the day, or else the path under the root.
    day: date | None = None
    rung: Rung | None = None

    @property
    def is_append_only(self) -> bool:
        return self.kind in ("shard", "day", "summary", "stream", "log")

    @property
    def is_journal(self) -> bool:
        """Whether it is append-only, or was meant to be."""
        return self.is_append_only or self.kind == "misdated"

    def parse(self, text: str) -> Document:
        return parse_log(text) if self.kind == "log" else parse(text)


class Layout:
    """Paths, from the top of the repo."""

    def __init__(self, config: Config) -> None:
        self.shape = SHAPES[config.layout]
        self._prefix = "" if config.root == "." else f"{config.root}/"
        self._day_prefix = self._prefix + (f"{self.shape.days}/" if self.shape.days else "")
        beside = [config.root.rpartition("/")[0]] if self.shape.notes_beside else []
        # Where `MEMORY.md` and its kin are looked for, in order.
        self.note_homes = tuple(dict.fromkeys((*beside, "", self.under_root())))
        self._streams = config.streams
        self._rung_of = {rung.folder: name for name, rung in self.shape.rungs.items()}
        self._places: dict[str, Place | None] = {}

    def under_root(self, *parts: str) -> str:
        return (self._prefix + "/".join(filter(None, parts))).rstrip("/")

    @property
    def pathspecs(self) -> list[str]:
        """Pathspecs that cover every path that has a place."""
        folders = [f"{home}/" if home else "" for home in self.note_homes[:-1]]
        notes = [f":(icase,literal){folder}{name}" for folder in folders for name in NOTES]
        return [f":(literal){self.under_root() or '.'}", POLICY_FILE, *notes]

    def is_in_own_folder(self, path: str) -> bool:
        """Whether it is under a root other than the repo's top, which may hold code too."""
        return bool(self._prefix) and path.startswith(self._prefix)

    def covers(self, path: str) -> bool:
        """Whether it has a place, or is any other file under the root."""
        return path.startswith(self._prefix) or self.place(path) is not None

    @property
    def notes_beside_root(self) -> list[str]:
        """Where `MEMORY.md` and its kin may stand outside the root, in their usual spellings."""
        names = (*NOTES, "SOUL.md")
        return [f"{home}/{name}".lstrip("/") for home in self.note_homes[:-1] for name in names]

    def day_file(self, day: date) -> str:
        return self.under_root(self.shape.days, day.strftime(self.shape.day_name))

    def holds_days(self, folder: str) -> bool:
        """Whether a folder right under the root is read for day files, at any depth."""
        is_year = self.shape.year_folders and _YEAR_FOLDER.fullmatch(folder) is not None
        return is_year or folder in self.shape.older_days

    def home_of(self, unit: str) -> str:
        """The main file of a `Place.unit`."""
        day = read_date(unit)
        return self.day_file(day) if day else self.under_root(unit)

    def compressed_file(self, day: date) -> str:
        """Where a day's raw text goes when its file becomes a checkpoint."""
        return self.under_root(self.shape.days, "archive/raw", f"{day}.md")

    def shard(self, day: date, session: str) -> str:
        return self.under_root(self.shape.shards, str(day), f"{shard_name(session)}.md")

    def summary_file(self, period: Period) -> str:
        rung = self.shape.rungs[period.rung]
        if rung.file_per == "year":
            name = str(period.start.year)
        else:
            holder = Period.containing(rung.file_per, period.start)
            by_monday = holder.rung == "week" and self.shape.shared_summaries
            name = str(holder.start) if by_monday else holder.label
        return self.under_root(rung.folder, f"{name}.md")

    def place(self, path: str) -> Place | None:
        """None for a path that lume neither changes nor guards."""
        if path not in self._places:
            self._places[path] = self._place(path)
        return self._places[path]

    def place_of_text(self, path: str) -> Place | None:
        """Like `place`, but the copy from a conflict counts as its original does."""
        return self.place(path.partition(CONFLICT_SUFFIX)[0])

    def kind_of(self, path: str) -> PlaceKind | None:
        place = self.place(path)
        return place.kind if place else None

    def unit_of(self, path: str) -> str | None:
        place = self.place(path)
        return place.unit if place else None

    def day_of(self, path: str) -> date | None:
        place = self.place(path)
        return place.day if place else None

    def is_append_only(self, path: str) -> bool:
        place = self.place(path)
        return place is not None and place.is_append_only

    def is_named_note(self, path: str, *names: str) -> bool:
        """Whether it is one of `names`, or by default any of `MEMORY.md` and its kin."""
        folder, _, name = path.rpartition("/")
        wanted = {name.lower() for name in names} or _NOTE_NAMES
        return name.lower() in wanted and folder in self.note_homes

    def is_vital(self, path: str) -> bool:
        """Whether it is one of the notes without which an agent wakes as a stranger."""
        return self.is_named_note(path, "MEMORY.md", *IDENTITY_FILES)

    def is_markdown_of_memory(self, path: str) -> bool:
        """Whether it lies under the root, and is neither hidden nor another tool's copy."""
        inner = path[len(self._prefix) :]
        is_foreign = inner.partition("/")[0] in self.shape.foreign or "node_modules/" in inner
        is_shown = not is_foreign and "/." not in f"/{inner}"
        return path.startswith(self._prefix) and path.endswith(".md") and is_shown

    def holds_text(self, path: str) -> bool:
        """Whether a line that stands there is still in the memory."""
        place = self.place_of_text(path)
        if place is None:
            return self.is_markdown_of_memory(path)
        return place.kind not in ("policy", "review") and place.unit != "proposals.jsonl"

    def is_editable(self, path: str) -> bool:
        """Whether it is Markdown of the memory that may be rewritten, unlike a journal."""
        kind = self.kind_of(path)
        if kind in (None, "rollup", "generated"):
            return self.is_markdown_of_memory(path)
        return kind == "note"

    def is_watched(self, path: str) -> bool:
        """Whether the rule `notes` looks at it. `NOW.md` is meant to be replaced."""
        return self.is_editable(path) and path.rpartition("/")[2].lower() != "now.md"

    def is_memory(self, path: str) -> bool:
        """Whether a commit that changes `path` still holds nothing but memory."""
        original = path.partition(CONFLICT_SUFFIX)[0]
        is_markdown = self.is_in_own_folder(original) and original.endswith(".md")
        return is_markdown or self.place(original) is not None

    def _place(self, path: str) -> Place | None:
        if path.startswith(self._day_prefix) and path.endswith(".md"):  # Most paths, so first.
            name = path[len(self._day_prefix) : -3]
            if day := read_date(name):
                return Place("day", name, day)
        if path == POLICY_FILE:
            return Place("policy", path)
        if self.is_named_note(path):
            return Place("note", path)
        if not path.startswith(self._prefix):
            return None
        inner = path[len(self._prefix) :]
        if inner in self._streams or inner in LOGS:
            return Place("log" if inner in LOGS else "stream", inner)
        folder, _, name = inner.rpartition("/")
        top = inner.partition("/")[0]
        if inner == "INDEX.md" or _DREAM.fullmatch(inner):
            return Place("generated", path)
        if inner == REVIEW_FILE:
            return Place("review", path)
        in_shards = inner.startswith(f"{self.shape.shards}/")
        if (in_shards or top in NOTE_FOLDERS) and "/." in inner:
            return None  # Another tool's hidden file.
        if in_shards:
            return self._shard(path, inner[len(self.shape.shards) + 1 :])
        if not name.endswith(".md"):
            return None
        if top in NOTE_FOLDERS or (top, name) == ("people", "NOW.md"):
            return Place("note", path)
        if folder in self._rung_of and re.fullmatch(r"\d{4}(-[WQ\d-]+)?\.md", name):
            kind: PlaceKind = "summary" if self.shape.shared_summaries else "rollup"
            return Place(kind, inner, rung=self._rung_of[folder])
        is_older = self.holds_days(top) and self._rung_of.keys().isdisjoint(folder.split("/"))
        if (folder == self.shape.days or is_older) and (named := self._date_in(inner)):
            return _dated("day", path, named)
        # Where the root is the whole repo, its Markdown may belong to code.
        is_inside = self._prefix or not {"", top}.isdisjoint(self.shape.notes_at_top)
        return Place("note", path) if is_inside and self.is_markdown_of_memory(path) else None

    def _date_in(self, inner: str) -> str | None:
        if named := _DAY_NAME.fullmatch(inner.rpartition("/")[2]):
            return named[1]
        other = None if self.shape.shared_summaries else _OTHER_DAY_NAME.search(inner)
        return "-".join(other.groups()) if other else None

    def _shard(self, path: str, inner: str) -> Place | None:
        day, slash, name = inner.partition("/")
        named = _DAY_NAME.fullmatch(day)
        if named and not slash:
            return _dated("shard", path, named[1])
        if not path.endswith((".md", ".txt")) or (name or day) == "README.md":
            return None
        return _dated("shard", path, day)


def shard_name(session: str) -> str:
    """A file name for any session id, distinct even where file names ignore case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", session):
        return session
    slug = re.sub(r"[^a-z0-9]+", "-", session.lower())[:40].strip("-")
    return f"{slug or 'session'}+{digest(session)[:12]}"


def unit_glob(unit: str) -> str:
    """A pathspec for at least the files of a unit, however their names write a date."""
    return f"*{unit.replace('-', '?')}*"


def _dated(kind: PlaceKind, path: str, name: str) -> Place:
    day = read_date(name)
    return Place(kind, name, day) if day else Place("misdated", path)
