"""The memory as a commit holds it, or would with some edits."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from lume_git.git.objects import TooLarge
from lume_git.git.process import Git
from lume_git.git.trees import Blob, list_tree
from lume_git.journal.entries import Document
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Layout, Place, unit_glob
from lume_git.journal.periods import read_date
from lume_git.journal.redactor import Redactor
from lume_git.journal.waivers import WAIVERS_FILE, Waiver, read_waivers
from lume_git.repo.files import MAX_FILE
from lume_git.repo.redactions import private_redactions
from lume_git.text.encoding import decode

if TYPE_CHECKING:
    from lume_git.repo.repository import Repo

# A file's content: text in hand, a blob still to read, or None for no file.
Content = str | Blob | None


class Version:
    def __init__(
        self,
        git: Git,
        layout: Layout,
        commit: str | None,
        edits: Mapping[str, Content] | None = None,
    ) -> None:
        self.git = git
        self.layout = layout
        self.commit = commit
        self._known = dict(edits or {})

    def edited(self, edits: Mapping[str, Content]) -> "Version":
        return Version(self.git, self.layout, self.commit, {**self._known, **edits})

    def text(self, path: str) -> str | None:
        """None where there is no plain file. Raises `TooLarge` past the limit."""
        if path in self._known:
            content = self._known[path]
            if not isinstance(content, Blob):
                return content
            name = content.id if content.is_file else None
        else:
            name = self.commit and f"{self.commit}:{path}"
        try:
            found = self.git.lookup(name, MAX_FILE, b"blob") if name else None
        except TooLarge:
            raise TooLarge(f"{path} is over the limit of 32 MB", path=path) from None
        text = self._known[path] = decode(found[1]) if found else None
        return text

    def has(self, path: str) -> bool:
        try:
            return self.text(path) is not None
        except TooLarge:
            return True

    def documents(self, paths: Iterable[str]) -> dict[str, Document]:
        """Those of `paths` that exist and have a place, parsed."""
        documents = {}
        for path in paths:
            place = self.layout.place(path)
            text = self.text(path) if place else None
            if place and text is not None:
                documents[path] = _parsed(place, text)
        return documents

    def unit(self, unit: str) -> dict[str, Document]:
        """All the files of a day, or the one file that is a unit by itself."""
        return self.documents(self.paths_of(unit))

    def holdings(self, unit: str) -> Holdings:
        return Holdings(self.unit(unit).values())

    def paths_of(self, unit: str) -> list[str]:
        """Where the files of a unit may be."""
        if read_date(unit) is None:
            return [self.layout.under_root(unit)]
        has_date = re.compile(unit.replace("-", ".")).search
        named = sorted(set(filter(has_date, (*self.stored, *self._known))))
        return [path for path in named if self.layout.unit_of(path) == unit]

    @cached_property
    def waivers(self) -> list[Waiver]:
        return read_waivers(self.text(self.layout.under_root(WAIVERS_FILE)) or "")

    def gate(self, *sources: "Version") -> Gate:
        """For text that comes into this version from `sources`, or else from the work tree."""
        seen = {waiver for source in sources for waiver in source.waivers}
        return Gate(
            self.waivers, self.unit, seen if sources else None, private_redactions(self.git)
        )

    def redactor(self, *sources: "Version") -> Redactor:
        return self.gate(*sources).redactor

    @cached_property
    def stored(self) -> dict[str, Blob]:
        """The commit's plain files under the root, as they are without the edits."""
        return _files(self.git, self.commit, self.layout.under_root())


def branch_version(repo: "Repo") -> Version:
    """The memory as the last commit of its branch holds it."""
    return Version(repo.git, repo.layout, repo.git.resolve(repo.branch or "HEAD"))


def earlier_versions(version: Version, unit: str, *more: Version) -> Holdings:
    """Every earlier text of the unit's files, in the history of these versions."""
    git, layout, day = version.git, version.layout, read_date(unit)
    tips = [one.commit for one in (version, *more) if one.commit]
    limits = ["--", f":(literal){layout.under_root(unit)}"]
    if day:
        began = min(day, datetime.now(UTC).date()) - timedelta(days=2)
        limits = [f"--since={max(began.isoformat(), '1971-01-01')}", "--", unit_glob(unit)]
    raw = ("--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=DM")
    fields = git.fields("log", *raw, "-m", "--full-history", *tips, *limits) if tips else []
    documents = {}
    for info, path in zip(fields[::2], fields[1::2], strict=True):
        place, blob = layout.place(path), info.split()[2]
        if place and place.unit == unit and blob not in documents:
            documents[blob] = place.parse(decode(git.read(blob) or b""))
    return Holdings(documents.values())


@lru_cache(maxsize=4)
def _files(git: Git, commit: str | None, folder: str) -> dict[str, Blob]:
    return {path: blob for path, blob in list_tree(git, commit, folder).items() if blob.is_file}


@lru_cache(maxsize=16)
def _parsed(place: Place, text: str) -> Document:
    return place.parse(text)
