"""Which lost lines may come back, and the texts that hold them again. It commits nothing."""

import os
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from lume_git.config import AppendMode
from lume_git.guard.content import redacted_again
from lume_git.guard.findings import Finding
from lume_git.journal.compose import filed, rewritten
from lume_git.journal.copies import without_copies
from lume_git.journal.entries import Files
from lume_git.journal.find_losses import still_lost
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Layout
from lume_git.journal.loss import Loss
from lume_git.journal.merge import merge
from lume_git.journal.periods import read_date
from lume_git.journal.place import edits_between, renamed
from lume_git.journal.put_back import put_back
from lume_git.journal.withheld import Withheld
from lume_git.repo.version import Version


class Restoration(NamedTuple):
    path: str
    loss: Loss  # Its `missing` lines are the ones that come back.
    finding: Finding

    @property
    def commit(self) -> str:
        """The commit that lost the lines."""
        return self.finding.commit or ""


class Unrestored(NamedTuple):
    """A loss that is not brought back."""

    finding: Finding
    why: str


def all_restorations(findings: Iterable[Finding], but: Collection[str] = ()) -> list[Restoration]:
    """For losses that are not committed yet. Only the lines in `but` stay out."""
    rests = ((loss.without(but), loss, finding) for finding in findings for loss in finding.losses)
    return [
        _restoration(rest, finding)
        for rest, loss, finding in rests
        if rest.missing or not loss.missing
    ]


def plan_restorations(
    findings: Iterable[Finding], *, sensitive: bool = False, wordings: bool = False
) -> tuple[list[Restoration], list[Unrestored]]:
    """What can come back of these losses, and why the rest cannot.

    With `wordings`, the old wording of a reworded line comes back too.
    """
    returned, passed = [], []
    for finding in findings:
        reasons, withheld = [], why_withheld(finding.withheld, sensitive=sensitive)
        for loss in finding.losses:
            rest = loss.without({*withheld, *(() if wordings else loss.reworded)})
            if rest.missing or (wordings and not loss.missing):
                returned.append(_restoration(rest, finding))
            reasons += [withheld[line] for line in loss.gone if line in withheld]
            if not loss.gone and not wordings:
                reasons.append("an entry was only edited")
        passed += [Unrestored(finding, why) for why in dict.fromkeys(reasons)]
    return returned, passed


def why_withheld(withheld: Withheld, *, sensitive: bool) -> dict[str, str]:
    """The lines that stay out, each with its reason. With `sensitive`, only sure credentials do."""
    doubt = "a line may hold a password (if not, a person can add --sensitive)"
    reasons = dict.fromkeys(() if sensitive else withheld.doubtful, doubt)
    return reasons | dict.fromkeys(withheld.credentials, "a line holds a credential")


def restorations_onto(
    version: Version, planned: Sequence[Restoration], mode: AppendMode, shards: Collection[str] = ()
) -> tuple[dict[str, str | None], list[Restoration]]:
    """The new texts, and the restorations that add something, each with the file that takes it.

    What a vanished shard held goes to its day's file, unless it is one of `shards`.
    """
    edits: dict[str, str | None] = {}
    done = []
    for _, group in groupby(planned, lambda item: (id(item.finding), id(item.loss.old))):
        items = list(group)
        unit, damaged = items[0].finding.unit, items[0].loss.new
        files = version.edited(edits).unit(unit)
        items = _still_wanted(items, files)
        # A stream may have ceased to be one.
        if not items or version.layout.place(version.layout.home_of(unit)) is None:
            continue
        mended = put_back([item.loss for item in items], mode, note=items[0].commit[:12])
        paths = (*damaged, *mended) if items[0].commit else ()  # Files may have moved since.
        homes = {path: _home(version.layout, unit, [*files, *shards], path) for path in paths}
        if len(set(homes.values())) < len(homes):  # Files that become one may share an entry.
            damaged, mended = without_copies(damaged, mode), without_copies(mended, mode)
        merged = merge(renamed(damaged, homes), renamed(mended, homes), files)
        if changed := edits_between(files, merged):
            edits |= changed
            for item in items:
                home = homes.get(item.path, item.path)
                done.append(item._replace(path=home if home in changed else min(changed)))
    return {**edits, **redacted_again(version.edited(edits), edits)}, done


def _still_wanted(items: Sequence[Restoration], files: Files) -> list[Restoration]:
    absent, held = still_lost([item.loss for item in items], files), Holdings(files.values())

    def is_wanted(loss: Loss) -> bool:
        if not loss.missing:
            return not held.holds(loss.entry)
        return not set(loss.missing).isdisjoint(absent.get(loss.entry.content, ()))

    return [item for item in items if is_wanted(item.loss)]


def _home(layout: Layout, unit: str, files: Collection[str], path: str) -> str:
    """The file in which the owner now keeps what stood at `path`, wherever it has moved since."""
    day, name = read_date(unit), os.path.basename(path)
    if day is None or path in files:
        return path if day else layout.home_of(unit)
    kept = [p for p in files if layout.kind_of(p) == "day" and p != layout.compressed_file(day)]
    namesakes = [other for other in kept if os.path.basename(other) == name]
    if not namesakes and layout.kind_of(path) == "day":
        return path
    return next(iter(namesakes or kept), layout.day_file(day))


def _restoration(loss: Loss, finding: Finding) -> Restoration:
    """An entry whose heading is withheld gets another."""
    entry, heading = loss.entry, loss.entry.lines[0]
    is_left_out = entry.head_lines and heading in loss.waived
    if is_left_out and Withheld.of([heading], entry.lines, finding.cut_passwords).lines:
        loss = loss.with_entry(filed(rewritten(entry, {heading: None}), entry.time))
    return Restoration(loss.path, loss, finding)
