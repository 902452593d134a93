"""Applying one side's redactions to the other side's text, where two lines of history meet."""

from collections.abc import Iterable

from lume_git.git.process import Git
from lume_git.journal.mentions import Mentions
from lume_git.journal.periods import read_date
from lume_git.journal.redactor import Redactor
from lume_git.news import tell
from lume_git.repo.state import State
from lume_git.repo.version import Version
from lume_git.store.quarantine import LOOKALIKE, quarantine


def redacted_as_by(
    version: Version, source: Version, other: Version, base: Version, paths: Iterable[str]
) -> dict[str, str]:
    """Those files of `version` that hold text of `source` which `other` has redacted."""
    redactor, edits = other.redactor(source), {}
    mentions = _mentions_of_redacted(source, other)
    for path in paths if redactor.has_redactions else ():
        place = version.layout.place_of_text(path)
        text = version.text(path) if place else None
        if place and text:
            if place.day:
                older, side = (one.unit(place.unit).values() for one in (base, source))
                redactor.learn(place.unit, older, side)
            clean = redactor.file(place, text, set((other.text(path) or "").split("\n")))
            for one in mentions:
                clean = one.taken_out_of(version.layout, path, clean)
            hold_lookalikes(version.git, redactor, place.unit)
            if clean != text:
                edits[path] = clean
    return edits


def _mentions_of_redacted(source: Version, other: Version) -> list[Mentions]:
    """For each entry that `source` still has, and may have summarised."""
    found = []
    for one in (waiver.redaction for waiver in set(other.waivers).difference(source.waivers)):
        if one and (day := read_date(one.day)):
            for entry in source.holdings(one.day).entries:
                if one.lines_in(one.day, entry) or one.has_blanked(one.day, entry, is_news=True):
                    found.append(Mentions(day, entry))
    return found


def hold_lookalikes(git: Git, redactor: Redactor, day: str) -> None:
    """Keep the lines that were just taken out of `day` on a guess, for a person to judge."""
    if redactor.lookalikes:
        text = redactor.copied("".join(f"{line}\n" for line in dict.fromkeys(redactor.lookalikes)))
        redactor.lookalikes.clear()
        file = quarantine(State(git), day, LOOKALIKE, text)
        tell(f"new lines of a redacted entry of {day} resemble its old ones, and wait in {file}")
