"""The one answer to which entry of one version of a day is which entry of another."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from lume_git.journal.compose import rewritten
from lume_git.journal.entries import Entry, Files
from lume_git.journal.formatting import line_key
from lume_git.text.markdown import has_words

_RIVALS = 20  # Of the entries that share a line, only so many are compared.


class Placed:
    """An entry, and where one version of its day has it."""

    def __init__(self, entry: Entry, path: str, occurrence: int) -> None:
        self.entry, self.path = entry, path
        self.head = "\n".join(entry.head_lines)  # Two summaries of a day differ in their markers.
        self.occurrence = occurrence  # How many entries above it in the file have its heading.

    @cached_property
    def body(self) -> list[str]:
        """The keys of the lines that can tell it from others. A file's title cannot."""
        entry = self.entry
        lines = entry.lines[len(entry.head_lines) :]
        if not entry.anchor and lines and lines[0].startswith("# "):
            lines = lines[1:]
        return [line_key(line) for line in lines if has_words(line)]


Pairs = dict[Placed, Placed]


def placed(files: Files) -> list[Placed]:
    found = []
    for path, document in files.items():
        above: Counter[str] = Counter()
        for entry in document.entries:
            found.append(Placed(entry, path, above[entry.anchor]))
            above[entry.anchor] += 1
    return found


def match(
    old: Sequence[Placed], new: Sequence[Placed], *, base: Sequence[Placed] | None = None
) -> Pairs:
    """Pair each of `old` with at most one of `new`, by the surest sign first.

    Without a `base`, `new` is an edit of `old`, so a heading is enough. With one, they are what two
    sides have each added to that base. Those are one entry only if their ids or their lines say so.
    """
    pairing = _Pairing(old, new, base or ())
    pairing.by_key(lambda one: (one.path, one.occurrence, one.entry.content))
    pairing.by_key(lambda one: None if one.entry.is_title else one.entry.content)
    # An id can stand twice, as when a retitled entry has got its old heading back.
    pairing.by_lines(lambda one, other: _id_of(one) is not None and _id_of(one) == _id_of(other))
    pairing.by_key(_id_of)
    if base is None:
        pairing.by_lines(pairing.is_edited_namesake)
        pairing.by_lines(_has_only_lost_its_head)  # Else a file's blank first line would take it.
        pairing.by_key(pairing.position)
        pairing.by_key(pairing.sole_heading)
        pairing.by_lines(_is_renamed)
    else:
        pairing.by_lines(pairing.is_copy)
        pairing.by_key(lambda one: one.path if one.entry.kind == "preamble" else None)
    return pairing.pairs


def successors(old: Files, new: Files) -> dict[Entry, Entry]:
    """What each entry of `old` has become."""
    return {one.entry: other.entry for one, other in match(placed(old), placed(new)).items()}


def earlier_lines(old: Files, new: Files) -> dict[str, tuple[str, ...]]:
    """The lines that each entry of `new` had in `old`, by its content."""
    return {now.content: then.lines for then, now in successors(old, new).items()}


def added_namesakes(base: Files, side: Files) -> list[Entry]:
    """The entries with news of their own that `side` has typed under an older entry's heading."""
    old, new = placed(base), placed(side)
    kept = set(match(old, new).values())
    heads = {(one.path, one.head) for one in kept if one.head and _id_of(one) is None}
    known = {line for one in old for line in one.body}
    added = (one for one in new if one not in kept and (one.path, one.head) in heads)
    return [one.entry for one in added if not (one.entry.is_moved or known.issuperset(one.body))]


def without_echo(one: Placed, edits: Pairs, whole: bool) -> Placed | None:
    """If lume filed or restored `one`, it loses the opening lines that an edit adds elsewhere.

    None if those are all its lines. With `whole`, it goes only if it equals the edited entry.
    """
    for old, new in edits.items() if one.body and one.entry.is_moved else ():
        added = set(new.body) - set(old.body) if new.head == one.head else set()
        echoed = set(takewhile(added.__contains__, one.body))
        if echoed.issuperset(one.body):
            return None if not whole or new.entry.content == one.entry.content else one
        if echoed and not whole:
            lines = one.entry.lines[len(one.entry.head_lines) :]
            rest = rewritten(one.entry, dict.fromkeys(x for x in lines if line_key(x) in echoed))
            return Placed(rest, one.path, one.occurrence)
    return one


class _Pairing:
    def __init__(self, old: Sequence[Placed], new: Sequence[Placed], base: Sequence[Placed]):
        self.pairs: Pairs = {}
        self._old, self._new = dict.fromkeys(old), dict.fromkeys(new)  # Not paired yet.
        self._all_old, self._all_new = [*base, *old], [*base, *new]

    def by_key(self, key_of: Callable[[Placed], Hashable]) -> None:
        """Pair those that have the same key, in their order. None is no key."""
        if not (self._old and self._new):
            return
        waiting: dict[Hashable, list[Placed]] = {}
        for one in reversed(self._new):
            waiting.setdefault(key_of(one), []).append(one)
        waiting.pop(None, None)
        for one in list(self._old):
            if others := waiting.get(key_of(one)):
                self._pair(one, others.pop())

    def by_lines(self, accepts: Callable[[Placed, Placed], bool]) -> None:
        """Pair those that share a line and are accepted; first those that share the most."""
        candidates = [pair for pair in self._sharing_a_line() if accepts(*pair)]
        candidates.sort(key=lambda pair: -len(_shared(*pair)))
        for one, other in candidates:
            if one in self._old and other in self._new:
                self._pair(one, other)

    def is_edited_namesake(self, one: Placed, other: Placed) -> bool:
        if one.head != other.head:
            return False
        shared = _shared(one, other)
        is_whole = shared.issuperset(one.body)
        return is_whole or any(_is_own(one, line, self._old_lines) for line in shared)

    def is_copy(self, one: Placed, other: Placed) -> bool:
        """Whether one holds all the other's lines, or at least its opening line.

        What lume has restored is a copy of something, so there any line of its own will do.
        """
        if one.head != other.head:
            return _is_headless_copy(one, other) or _is_headless_copy(other, one)
        shared = _shared(one, other)
        openings = shared.intersection([one.body[0], other.body[0]])
        if "restored" in one.entry.marker or "restored" in other.entry.marker:
            openings = shared
        is_whole = shared.issuperset(one.body) or shared.issuperset(other.body)
        return is_whole or any(
            _is_own(one, line, self._old_lines) and _is_own(other, line, self._new_lines)
            for line in openings
        )

    def position(self, one: Placed) -> Hashable:
        """Its place among the entries with its head, unless some of those are gone."""
        old, new = self._heads
        return None if new[one.head] < old[one.head] else (one.path, one.occurrence, one.head)

    def sole_heading(self, one: Placed) -> str | None:
        """Its head, unless a version has two entries with that head."""
        return None if any(heads[one.head] > 1 for heads in self._heads) else one.head

    def _sharing_a_line(self) -> Iterator[tuple[Placed, Placed]]:
        holders: dict[str, list[Placed]] = {}
        for other in self._new if self._old else ():
            for line in dict.fromkeys(other.body):
                holders.setdefault(line, []).append(other)
        for one in self._old if holders else ():
            others = (other for line in one.body for other in holders.get(line, ())[:_RIVALS])
            yield from ((one, other) for other in dict.fromkeys(others))

    def _pair(self, one: Placed, other: Placed) -> None:
        self.pairs[one] = other
        del self._old[one], self._new[other]

    @cached_property
    def _old_lines(self) -> Counter[tuple[str, str]]:
        return _lines_by_head(self._all_old)

    @cached_property
    def _new_lines(self) -> Counter[tuple[str, str]]:
        return _lines_by_head(self._all_new)

    @cached_property
    def _heads(self) -> list[Counter[str]]:
        return [Counter(one.head for one in version) for version in (self._all_old, self._all_new)]


def _id_of(one: Placed) -> str | None:
    return one.entry.marker.get("id")


def _is_renamed(one: Placed, other: Placed) -> bool:
    """Whether `other` has half its lines under a new heading, with no other time or marker."""
    old, new = one.entry, other.entry
    if one.head == other.head != "" or min(len(old.head_lines), len(new.head_lines)) > 1:
        return False
    if old.time and new.time and old.time != new.time:
        return False
    return len(_shared(one, other)) * 2 >= len(set(one.body))


def _has_only_lost_its_head(one: Placed, other: Placed) -> bool:
    is_titled = other.entry.content.startswith("# ")
    return not (other.head or is_titled) and one.body == other.body


def _is_headless_copy(one: Placed, other: Placed) -> bool:
    """Whether `one` came back without its heading, and `other` has all its lines."""
    return not one.head and "restored" in one.entry.marker and set(one.body) <= set(other.body)


def _is_own(one: Placed, line: str, holders: Counter[tuple[str, str]]) -> bool:
    """A line that several entries under one heading have, such as "all quiet", identifies none."""
    return holders[one.head, line] == 1


def _lines_by_head(version: Sequence[Placed]) -> Counter[tuple[str, str]]:
    return Counter((one.head, line) for one in version for line in set(one.body))


def _shared(one: Placed, other: Placed) -> set[str]:
    return set(one.body).intersection(other.body)
