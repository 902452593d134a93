"""The journals of a merge, a whole day at a time."""

from collections.abc import Collection, Mapping, Sequence

from lume_git.config import AppendMode
from lume_git.git.objects import TooLarge
from lume_git.git.trees import Blob, Difference
from lume_git.guard.content import redacted_again
from lume_git.journal.copies import without_copies
from lume_git.journal.entries import Document, Files
from lume_git.journal.layouts import Layout
from lume_git.journal.merge import merge
from lume_git.journal.splits import split_alike
from lume_git.repo.version import Version
from lume_git.store.lost_lines import Restoration, restorations_onto

Changes = Mapping[str, Difference]  # Of one side since the base, by path.


class Journals:
    """The base and both sides. The remote's entries come first."""

    def __init__(
        self, base: Version, theirs: Version, ours: Version, former: Layout | None, mode: AppendMode
    ) -> None:
        """`former` is the layout from before one side moved the memory's root."""
        self._base, self._theirs, self._ours = base, theirs, ours
        self._layout, self._former, self._mode = base.layout, former, mode
        self.too_large: list[str] = []  # Changed on both sides, and so in conflict.

    def merged(
        self, their_changes: Changes, our_changes: Changes, losses: Sequence[Restoration]
    ) -> tuple[dict[str, Blob | None], dict[str, str | None]]:
        """The blob of each changed journal, and the merged texts that take the place of some.

        `losses` are those of the remote's commits, which take nothing out of the result.
        """
        changes = {**their_changes, **our_changes}
        blobs = {path: change.new for path, change in changes.items() if self._unit(path)}
        mended, _ = restorations_onto(self._theirs, losses, self._mode)
        mended |= redacted_again(self._ours.edited(mended), mended)
        paths: dict[str, set[str]] = {}
        for path in (*blobs, *mended):
            paths.setdefault(self._unit(path) or "", set()).add(path)
        news = set(self._theirs.waivers) ^ set(self._ours.waivers)
        units = set(map(self._unit, their_changes)).intersection(map(self._unit, our_changes))
        units.update(map(self._unit, mended), (text.unit for one in news for text in one.go))
        sides = (
            self._base.edited({path: change.old for path, change in changes.items()}),
            self._theirs.edited({path: change.new for path, change in their_changes.items()}),
            self._ours.edited({path: change.new for path, change in our_changes.items()}),
        )
        texts: dict[str, str | None] = {}
        for unit in (unit for unit in paths if self._former or unit in units):
            readable = {path for path in paths[unit] if _can_read(sides, path)}
            self.too_large += (paths[unit] - readable) & their_changes.keys() & our_changes.keys()
            files = self._merged_unit(unit, readable, sides[0], sides[1].edited(mended), sides[2])
            texts |= dict.fromkeys(readable) | {path: file.text for path, file in files.items()}
        return blobs, texts

    def _merged_unit(
        self, unit: str, paths: Collection[str], base: Version, theirs: Version, ours: Version
    ) -> Files:
        """Each side comes without the text that the other has waived."""
        old, sides = self._files(base, paths), []
        for side, other in ((theirs, ours), (ours, theirs)):
            gate, files = other.gate(side, self._base), self._files(side, paths)
            old, files = gate.for_merging(unit, old, files)
            sides.append(files)
        old, first, second = (without_copies(files, self._mode) for files in (old, *sides))
        if self._mode == "lines":
            first, second = split_alike(old, first, second)
        return merge(old, first, second)

    def _files(self, version: Version, paths: Collection[str]) -> Files:
        files: dict[str, Document] = {}
        for path in paths:
            text, home = version.text(path), self._under_new_root(path)
            if text is not None and (place := self._layout.place(home)):
                files[home] = place.parse(text)
        return files

    def _under_new_root(self, path: str) -> str:
        if self._former is None or self._layout.place(path):
            return path
        return self._layout.under_root(path.removeprefix(self._former.under_root()).lstrip("/"))

    def _unit(self, path: str) -> str | None:
        """None for what is no journal."""
        place = self._layout.place(path) or (self._former and self._former.place(path))
        return place.unit if place and place.is_append_only else None


def _can_read(versions: Sequence[Version], path: str) -> bool:
    try:
        for version in versions:
            version.text(path)
    except TooLarge:
        return False
    return True
