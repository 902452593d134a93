"""Where the lines came from that one side of a history has, and the other side lacks."""

from collections import Counter

from lume_git.journal.entries import Files, replaced
from lume_git.journal.formatting import is_ticked, unticked
from lume_git.journal.holdings import Holdings
from lume_git.journal.loss import Loss
from lume_git.journal.match import Placed, earlier_lines, match, placed
from lume_git.journal.waivers import line_marks, waived_line


def without_strangers(base: Files, side: Files, other: Files) -> Files:
    """`other`, less the entries that only happen to share lines with one that `side` has added.

    Neither side is an edit of the other. So one under another heading is the same entry only if it
    has just the same lines. A single line, such as "all quiet", is enough only under no heading.
    """
    ours, theirs = placed(side), placed(other)
    older, pairs = set(match(placed(base), ours).values()), match(ours, theirs)
    partners, moved = set(), set[str]()
    for one in ours:
        partner = pairs.get(one)
        if one in older or (partner and _is_same(one, partner)):
            partners.add(partner)
            moved.update(set(one.body).difference(partner.body if partner else ()))
    strangers = (one for one in theirs if one not in partners and moved.isdisjoint(one.body))
    return replaced(other, {one.entry: () for one in strangers if not one.entry.is_moved})


def _is_same(one: Placed, other: Placed) -> bool:
    """A heading may grow, as any line may."""
    old, new = one.entry.anchor, other.entry.anchor
    has_heading = new.startswith(old) if old else not new
    return has_heading or (one.body == other.body and (len(one.body) > 1 or not new))


class Origins:
    def __init__(self, base: Files, side: Files, other: Holdings) -> None:
        before = self._before = Holdings(base.values())
        self._earlier, self._marks = earlier_lines(base, side), line_marks(before.entries)
        self._gained = Holdings(side.values()).line_counts - before.line_counts
        self._other = other

    def older(self, loss: Loss) -> set[str]:
        """Those that its entry had in the base, under whatever heading, and as often."""
        earlier = self._earlier.get(loss.entry.content, ())
        return set(earlier).difference(Counter(loss.entry.lines) - Counter(earlier))

    def moved(self, loss: Loss) -> set[str]:
        """Those that came from another entry, and that the other side has nowhere."""
        return self._added(loss).difference(self._gained, self._other.lines)

    def repeated(self, loss: Loss) -> set[str]:
        """Those that were written anew, although a report under the same heading had them."""
        return {line for line in self._added(loss) if waived_line(loss.entry, line) in self._marks}

    def moved_boxes(self, loss: Loss) -> dict[str, str]:
        """Those that were ticked, by their open form, which the other side has in another entry."""
        earlier = self._earlier.get(loss.entry.content, ())
        left = set(earlier).difference(loss.became.lines if loss.became else ())
        boxes = {box: line for box in left for line in loss.missing if _ticks(line, box)}
        return {box: line for box, line in boxes.items() if self._stands_once(box)}

    def _stands_once(self, line: str) -> bool:
        days = (self._before, self._other)
        return all(sum(entry.lines.count(line) for entry in day.entries) == 1 for day in days)

    def _added(self, loss: Loss) -> set[str]:
        return set(loss.missing).difference(self._earlier.get(loss.entry.content, ()))


def _ticks(line: str, box: str) -> bool:
    return is_ticked(line) and unticked(line) == box.strip()
