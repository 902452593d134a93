"""The waivers log: which text may go and which findings may stay. It names them by hash alone."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from lume_git.journal.entries import Entry
from lume_git.journal.instants import timestamp
from lume_git.journal.loss import Loss
from lume_git.journal.redaction import Redaction
from lume_git.text.encoding import digest

WAIVERS_FILE = "waivers.jsonl"


class WaivedText(NamedTuple):
    unit: str
    entry: str  # Its digest.
    lines: tuple[str, ...] = ()  # The marks of the lines that went from it.

    @classmethod
    def of(cls, unit: str, loss: Loss) -> "WaivedText":
        marks = {waived_line(loss.entry, line) for line in loss.missing}
        return cls(unit, loss.entry.digest, tuple(sorted(marks)))


class Waiver(NamedTuple):
    at: datetime
    by: str
    reason: str
    commit: str | None = None  # The past commit that it is for.
    go: tuple[WaivedText, ...] = ()
    stay: tuple[str, ...] = ()  # The marks of findings other than losses.
    back: tuple[WaivedText, ...] = ()  # What an earlier waiver let go, and its change puts back.
    # The marks of the entries and lines that its change wrote. None if release 0.1.0 made it.
    wrote: tuple[str, ...] | None = None
    redaction: Redaction | None = None
    automatic: bool = False  # lume made it, and no person.

    @property
    def lines(self) -> set[str]:
        """The marks of all the lines that it lets go."""
        return {mark for text in self.go for mark in text.lines}

    def as_line(self) -> str:
        record: dict[str, object] = {
            "v": 1,
            "at": timestamp(self.at),
            "by": self.by,
            "reason": self.reason,
            "commit": self.commit,
            "go": [text._asdict() for text in self.go],
            "stay": self.stay,
            "back": [{"unit": text.unit, "entry": text.entry} for text in self.back],
            "wrote": self.wrote,
        }
        if self.redaction:
            record["redaction"] = self.redaction._asdict()
        if self.automatic:
            record["automatic"] = True
        return json.dumps(record, ensure_ascii=False) + "\n"


def read_waivers(log: str) -> list[Waiver]:
    """Oldest first. A line that is no waiver waives nothing."""
    return in_order(_read(log))


def in_order(waivers: Iterable[Waiver]) -> list[Waiver]:
    """Each once and the oldest first, whatever order merging has left the lines in."""
    return sorted(dict.fromkeys(waivers), key=lambda waiver: waiver.at.timestamp())


def waived_line(entry: Entry, line: str) -> str:
    return digest(entry.anchor, line)


def line_marks(entries: Iterable[Entry]) -> set[str]:
    """The marks by which a waiver would name each of their lines."""
    return {waived_line(entry, line) for entry in entries for line in entry.lines}


@lru_cache(maxsize=8)
def _read(log: str) -> list[Waiver]:
    found = []
    for line in log.split("\n"):
        try:
            found.append(_waiver(json.loads(line.lstrip("\ufeff"))))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            continue
    return found


def _waiver(record: dict[str, Any]) -> Waiver:
    wrote, redaction = record.get("wrote"), record.get("redaction")
    return Waiver(
        at=datetime.fromisoformat(record["at"]),
        by=str(record.get("by") or ""),
        reason=str(record.get("reason") or ""),
        commit=str(record["commit"]) if record.get("commit") else None,
        go=tuple(map(_waived_text, record["go"])),
        stay=_marks(record["stay"]),
        back=tuple(map(_waived_text, record.get("back", ()))),
        wrote=None if wrote is None else _marks(wrote),
        redaction=_redaction(redaction) if redaction else None,
        automatic=record.get("automatic") is True,
    )


def _waived_text(item: dict[str, Any]) -> WaivedText:
    return WaivedText(str(item["unit"]), str(item["entry"]), _marks(item.get("lines", ())))


def _redaction(item: dict[str, Any]) -> Redaction:
    strings = tuple(mark for mark in _marks(item["strings"]) if re.match(r"[1-9]\d{0,6}:", mark))
    day, entry = str(item["day"]), str(item["entry"])
    return Redaction(strings, _marks(item["places"]), day, entry, _marks(item["lines"]))


def _marks(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(str(value) for value in values if value)
