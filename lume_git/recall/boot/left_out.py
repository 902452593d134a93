"""The account of what got no room, with the command that prints each part."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lume_git.journal.periods import Period
from lume_git.recall.boot.budget import Offer, Room, Section, SectionKind, titled
from lume_git.recall.boot.timeline import Timeline
from lume_git.text.plurals import counted

_COMMANDS = {
    "warnings": "git lume status",
    "now": "git lume boot --index-first",
    "facts": "git lume fact list",
    "threads": "git lume show threads",
    "index": "git lume boot --index-first",
}


class LeftOut(NamedTuple):
    kind: SectionKind
    what: str
    command: str  # That prints it.


def missing_from_blocks(room: Room, blocks: Iterable[Offer]) -> list[LeftOut]:
    found = []
    for block in blocks:
        if missing := room.lacks(block):
            part = f"{missing} of {len(block.pieces) + block.further} {block.noun}"
            if not block.address:
                found.append(LeftOut(block.kind, part, _COMMANDS[block.kind]))
            else:
                what = f"{block.address}, {part}" if block in room.taken else block.address
                found.append(LeftOut(block.kind, what, _show(block.address)))
    return found


def missing_from_past(room: Room, timeline: Timeline, periods: Sequence[Period]) -> list[LeftOut]:
    lacking = timeline.lacking(room)
    recent = {item.day for item in timeline.essential}
    found = [
        LeftOut("entries", f"{counted(count, 'entry', 'entries')} of {day}", _show(str(day)))
        for day, count in reversed(lacking.items())
        if day in recent
    ]
    shown = {item.day for item in timeline.latest}

    def is_accounted_for(period: Period) -> bool:
        """Whether the latest entries cover its day, or its block was read and is empty."""
        return period.start in shown or timeline.block(period).has_proved_empty

    absent = [
        period
        for period in dict.fromkeys([*periods, *timeline.finest])
        if not (timeline.block(period) in room.taken or is_accounted_for(period))
        or room.lacks(timeline.block(period))
        or (timeline.is_raw(period) and period.start in lacking.keys() - recent)
    ]
    return found + [LeftOut("summary", label, _show(label)) for label in _labels(absent)]


def _labels(periods: Sequence[Period]) -> list[str]:
    """Their addresses; where a month has more than a week of days among them, the month's."""
    per_month = Counter(period.label[:7] for period in periods if period.rung == "day")
    labels = (p.label[:7] if per_month[p.label[:7]] > 7 else p.label for p in periods)
    return list(dict.fromkeys(labels))


def _show(address: str) -> str:
    return f"git lume show {shlex.quote(address)}"


def account(left_out: Sequence[LeftOut], listed: int, label: str = "") -> Section:
    named = left_out[:listed]
    lines = [f"- {item.what}: `{item.command}`\n" for item in named if item.kind != "summary"]
    if periods := [item for item in named if item.kind == "summary"]:
        others = ", ".join(item.what for item in periods[1:])
        likewise = f"; likewise {others}" if others else ""
        lines.append(f"- {periods[0].what}: `{periods[0].command}`{likewise}\n")
    if rest := len(left_out) - listed:
        more = " more" if listed else ""
        lines.append(f"- {rest}{more}: add `--json` to list them\n")
    return Section("left-out", titled(label, "Left out"), tuple(lines))
