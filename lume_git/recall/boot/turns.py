"""Who gets room, in which order, and how much."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lume_git.journal.periods import Period
from lume_git.recall.boot.budget import NoteKind, Offer, Room, each
from lume_git.recall.boot.timeline import Timeline

# Shares of the budget, for a day of which not even one entry fits whole.
_WORTH_CUTTING, _LONGEST_CUT = 0.04, 0.125
_MOST_EMPTY = 90  # Days that hold only what was captured, or other projects' entries.
_OWN_WORDS = 0.75  # Of the room that is left for the past, once a model's summaries have theirs.


class Offers(NamedTuple):
    warnings: Offer
    notes: Sequence[Offer]
    facts: Sequence[Offer]
    threads: Offer
    index_lines: Offer
    timeline: Timeline | None


class _Turn(NamedTuple):
    take: Callable[[float], None]  # Spends at most the share of the budget that it is given.
    of_budget: float = 1.0
    of_rest: float = 1.0  # Of the room that is free when the turn comes.


def hand_out(room: Room, offers: Offers) -> list[Period]:
    """Fill `room`, and say which periods were chosen to tell the past.

    Early turns are small, so that no kind crowds out another. Later ones spend what is left.
    """
    warnings, notes, facts, threads, index, timeline = offers
    past, tasks = _Past(room, timeline), each(threads)

    def pieces(some: Sequence[tuple[Offer, int]]) -> Callable[[float], None]:
        return lambda most: room.fill(some, most)

    def notes_of(kind: NoteKind) -> Callable[[float], None]:
        return lambda most: _share_out(room, [note for note in notes if note.kind == kind], most)

    def small_notes_first(most: float) -> None:
        room.fill(each(warnings, *sorted(notes, key=room.cost)), most)

    turns = (
        _Turn(pieces(each(warnings)), 0.4),
        _Turn(past.newest_entry, 0.3),
        _Turn(pieces(each(index)[:1])),
        _Turn(notes_of("now"), 0.12),
        _Turn(notes_of("identity"), 0.2),
        _Turn(pieces(past.essential), 0.125),
        _Turn(notes_of("memory"), 0.2),
        _Turn(notes_of("project"), 0.08),
        _Turn(notes_of("topic"), 0.15),
        _Turn(pieces(each(index)), 0.12),
        _Turn(pieces(each(*facts)), 0.06),
        _Turn(pieces(tasks), 0.08),
        _Turn(pieces(past.essential), 0.125),
        _Turn(notes_of("index"), 0.12),
        _Turn(past.last_period, 0.125, of_rest=0.5),
        _Turn(pieces(past.further), 0.125, of_rest=0.5),
        _Turn(small_notes_first, of_rest=0.7),
        _Turn(pieces(past.essential)),
        _Turn(pieces(each(index))),
        _Turn(past.entries_beside_summaries),
        _Turn(past.all_periods),
        _Turn(pieces([*each(*notes, *facts), *tasks, *past.further])),
        _Turn(past.newest_entry),
        _Turn(pieces(past.captured), 0.08),
    )
    for turn in turns:
        turn.take(min(turn.of_budget, room.free * turn.of_rest))
    return past.periods


def _share_out(room: Room, notes: Sequence[Offer], most: float) -> None:
    """Give each note an equal share, smallest first, so that no huge one crowds out the rest."""
    for place, note in enumerate(sorted(notes, key=room.cost)):
        before = room.free
        room.fill(each(note), most / (len(notes) - place))
        most -= before - room.free


class _Past:
    """The timeline's turns. Without a timeline they take nothing."""

    def __init__(self, room: Room, timeline: Timeline | None) -> None:
        self._room, self._timeline = room, timeline
        self.periods = timeline.finest if timeline else []
        self.essential = timeline.by_rank(essential=True) if timeline else []
        self.further = timeline.by_rank(essential=False) if timeline else []
        self.captured = each(timeline.captured_block) if timeline else []

    def newest_entry(self, most: float) -> None:
        if self._timeline:
            self._room.put_last(self._timeline.latest_block, most)

    def last_period(self, most: float) -> None:
        if self._timeline:
            _take_past(self._room, self._timeline, self.periods[:1], most)

    def entries_beside_summaries(self, most: float) -> None:
        """Take more entries, but keep room for summaries, which say more in the same space."""
        if timeline := self._timeline:
            summaries = (timeline.block(p) for p in self.periods if not timeline.is_raw(p))
            kept = min(most / 2, sum(map(self._room.cost, summaries)))
            self._room.fill(self.further, (most - kept) * _OWN_WORDS)

    def all_periods(self, most: float) -> None:
        if self._timeline:
            self.periods = _coarsened(self._room, self._timeline, self.periods)
            _take_past(self._room, self._timeline, self.periods, most)


def _coarsened(room: Room, timeline: Timeline, periods: list[Period]) -> list[Period]:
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


def _take_past(room: Room, timeline: Timeline, periods: Sequence[Period], most: float) -> None:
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
