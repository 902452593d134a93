"""Choosing between the two sides of a merge, whatever it is that they hold."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

BASE, FIRST, SECOND = range(3)
SIDES = (FIRST, SECOND)

Item = TypeVar("Item", bound=Hashable)


def deciding_side(values: Mapping[int, object]) -> int:
    """The side whose value counts: the first, unless it has none or has kept the base's."""
    has_no_say = FIRST not in values or values[FIRST] == values.get(BASE)
    return SECOND if has_no_say and SECOND in values else FIRST


def interleaved(base: Sequence[Item], first: Sequence[Item], second: Sequence[Item]) -> list[Item]:
    """All that either side has, once. Where both added at one place, `first` comes first."""
    old, common = set(base), set(first).intersection(second)
    as_before = [item for item in base if item in common]
    is_reordered = [item for item in second if item in common and item in old] != as_before
    has_kept_order = [item for item in first if item in common and item in old] == as_before
    order = second if is_reordered and has_kept_order else first
    first_gaps, second_gaps = _gaps(first, common), _gaps(second, common)
    merged: list[Item] = []
    for item in [*(item for item in order if item in common), None]:
        gap = first_gaps.get(item, [])
        # What the second side wrote in the place of old items goes right after those.
        end = max((place + 1 for place, one in enumerate(gap) if one in old), default=len(gap))
        merged += [*gap[:end], *second_gaps.get(item, []), *gap[end:]]
        if item is not None:
            merged.append(item)
    return merged


def _gaps(items: Sequence[Item], common: set[Item]) -> dict[Item | None, list[Item]]:
    """For each common item, the others that stand just above it. The last ones are under None."""
    gaps: dict[Item | None, list[Item]] = {}
    gap: list[Item] = []
    for item in items:
        if item in common:
            gaps[item], gap = gap, []
        else:
            gap.append(item)
    return {**gaps, None: gap}
