"""Applying one side's redactions to the other side's text, where two lines of history meet."""

from collections.abc import Iterable

from lume_git.git.process import Git
from lume_git.journal.gate import Gate
from lume_git.news import tell
from lume_git.repo.state import State
from lume_git.repo.version import Version
from lume_git.store.quarantine import LOOKALIKE, quarantine


def redacted_as_by(
    version: Version, source: Version, redactor: Version, base: Version, paths: Iterable[str]
) -> dict[str, str]:
    """Those files of `version` that hold text of `source` which `redactor` has redacted."""
    gate, edits = redactor.gate(source), {}
    for path in paths if gate.has_redactions else ():
        place = version.layout.place_of_text(path)
        text = version.text(path) if place else None
        if place and text:
            if place.day:
                gate.learn(place.unit, base.unit(place.unit).values())
            clean = gate.redact(place, text, set((redactor.text(path) or "").split("\n")))
            hold_lookalikes(version.git, gate, place.unit)
            if clean != text:
                edits[path] = clean
    return edits


def hold_lookalikes(git: Git, gate: Gate, day: str) -> None:
    """Keep the lines that `gate` has just taken out of `day` on a guess, for a person to judge."""
    if gate.lookalikes:
        text = gate.copied("".join(f"{line}\n" for line in dict.fromkeys(gate.lookalikes)))
        gate.lookalikes.clear()
        file = quarantine(State(git), day, LOOKALIKE, text)
        tell(f"new lines of a redacted entry of {day} resemble its old ones, and wait in {file}")
