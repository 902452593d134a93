"""Waivers: which text may go and which findings may stay, named by hash and never by content."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime

from lume_git.journal.compose import rewritten
from lume_git.journal.entries import Document, Entry
from lume_git.journal.loss import Loss
from lume_git.journal.markers import digest

WAIVERS_FILE = "waivers.jsonl"


def format_waiver(
    losses: Iterable[tuple[str, Loss]],
    stay: Iterable[str],
    *,
    at: datetime,
    by: str,
    reason: str,
    commit: str | None = None,
) -> str:
    """One line of the log. `losses` come with their units; `stay` holds the marks of findings."""
    go = [
        {
            "unit": unit,
            "entry": loss.entry.digest,
            "lines": sorted({_line_mark(loss.entry, line) for line in loss.missing}),
        }
        for unit, loss in losses
    ]
    who = {"v": 1, "at": at.isoformat(timespec="seconds"), "by": by, "reason": reason}
    record = {**who, "commit": commit, "go": go, "stay": sorted(set(stay))}
    return json.dumps(record, ensure_ascii=False) + "\n"


class Waivers:
    """The waivers of one or more versions of the log. A line that is none waives nothing."""

    def __init__(self, *logs: str) -> None:
        self.records: list[dict[str, object]] = []
        self.stay: set[str] = set()
        self._go: dict[str, dict[str, frozenset[str]]] = {}
        for line in dict.fromkeys("\n".join(logs).split("\n")):
            try:
                record = json.loads(line.lstrip("\ufeff"))
                for item in record["go"]:
                    self._go.setdefault(item["unit"], {})[item["entry"]] = frozenset(item["lines"])
                self.stay.update(record["stay"])
            except (ValueError, KeyError, TypeError):
                continue
            self.records.append(record)

    @property
    def units(self) -> set[str]:
        return set(self._go)

    def lets_go(self, unit: str, loss: Loss) -> bool:
        waived = self._go.get(unit, {})
        if loss.entry.digest in waived:
            return True
        marks = {_line_mark(loss.entry, line) for line in loss.missing}
        return bool(marks) and marks <= frozenset().union(*waived.values())

    def without_waived(self, unit: str, entries: Sequence[Entry]) -> list[Entry]:
        """`entries` less waived text. Of a copy that has grown since, the growth stays."""
        waived = self._go.get(unit)
        if not waived:
            return list(entries)
        kept = []
        for entry in entries:
            if entry.digest in waived:
                continue
            marks = {_line_mark(entry, line): line for line in entry.lines}
            gone = {marks[m] for lines in waived.values() if lines <= marks.keys() for m in lines}
            kept.append(rewritten(entry, dict.fromkeys(gone)) if gone else entry)
        return kept

    def cleaned(self, unit: str, document: Document) -> Document:
        return document._replace(entries=tuple(self.without_waived(unit, document.entries)))


def _line_mark(entry: Entry, line: str) -> str:
    return digest(entry.anchor, line)
