"""Fitting the past into the room that is left for it."""

from collections.abc import Sequence

from lume_git.journal.periods import Period
from lume_git.recall.boot.budget import Room, each
from lume_git.recall.boot.timeline import Timeline

# Shares of the budget, for a day of which not even one entry fits whole.
_WORTH_CUTTING, _LONGEST_CUT = 0.04, 0.125
_MOST_EMPTY = 90  # Days that hold only what was captured, or other projects' entries.


def coarsened(room: Room, timeline: Timeline, periods: list[Period]) -> list[Period]:
    """Replace summaries by the one a rung above, oldest first, until they all fit."""

    def cost(some: Sequence[Period]) -> float:
        return sum(room.cost(timeline.block(p)) for p in some if not timeline.is_raw(p))

    for period in periods[::-1]:
        if cost(periods) <= room.free:
            break
        above = timeline.above(period) if period in periods else None
        if above:
            inside = [
                other
                for other in periods[1:]
                if above.start <= other.start and other.end <= above.end and other != above
            ]
            if inside and (above in periods or cost([above]) < cost(inside)):
                kept = {*periods, above}.difference(inside)
                periods = sorted(kept, key=lambda p: (p.end, p.start), reverse=True)
    return periods


def take_past(room: Room, timeline: Timeline, periods: Sequence[Period], most: float) -> None:
    """Give `periods` up to that share of the budget, in their order."""
    floor, is_full, empty = room.free - most, False, 0
    blocks = [timeline.block(period) for period in periods]
    digests = [block for block in blocks if block in timeline.strengths]
    for block in blocks:
        if block in digests[:1]:
            items = sorted(each(*digests), key=lambda at: -timeline.strengths[at[0]][at[1]])
            room.fill(items, room.free - floor)
        elif block.kind == "summary" and block not in digests:
            room.fill(each(block), room.free - floor)
        elif block.kind == "entries" and not is_full:  # A year of days is not read in vain.
            room.fill(each(block)[::-1], room.free - floor)
            if block not in room.taken and room.free - floor > _WORTH_CUTTING:
                room.put_last(block, min(room.free - floor, _LONGEST_CUT))
            empty += not block.pieces
            is_full = room.lacks(block) > 1 or room.free - floor < 0.01 or empty > _MOST_EMPTY
