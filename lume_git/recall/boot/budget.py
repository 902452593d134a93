"""Blocks of text, and the room that they compete for."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Literal, NamedTuple

from lume_git.text.markdown import one_line
from lume_git.text.secrets import masked
from lume_git.text.tokens import estimate_tokens

LEAST_TOKENS, LEAST_CHARS = 100, 250
_CUT = "\n[cut here]\n"


NoteKind = Literal["identity", "now", "memory", "project", "topic", "index"]
_PastKind = Literal["summary", "entries", "captured"]
SectionKind = (
    NoteKind | _PastKind | Literal["habits", "warnings", "time", "facts", "threads", "left-out"]
)


class Section(NamedTuple):
    """A part of the context. To split one, cut between its pieces and repeat its title."""

    kind: SectionKind
    title: str
    pieces: tuple[str, ...]  # Each ends in its own line breaks.

    @property
    def text(self) -> str:
        return f"== {self.title} ==\n{''.join(self.pieces)}".rstrip()


class Offer:
    """Text that gets a section if there is room. Each piece goes in whole or not at all."""

    def __init__(
        self,
        kind: SectionKind,
        title: str,
        read: Callable[[], Iterable[str]],
        *,
        address: str = "",
        noun: str = "sections",
        further: int = 0,
    ) -> None:
        """`further` counts the pieces that `read` leaves out, because no budget would hold them."""
        self.further = further
        self.kind: SectionKind = kind
        self.title, self.address, self.noun = one_line(masked(title)), address, noun
        self._read = read

    @cached_property
    def pieces(self) -> list[str]:
        """Read only when there may be room for them."""
        return [unforged(masked(piece)) for piece in self._read()]

    @property
    def has_proved_empty(self) -> bool:
        """Whether it has been read and has no pieces. This does not read it."""
        return self.__dict__.get("pieces") == []


def unforged(text: str) -> str:
    """A stored line that looks like the title of a section is shown as a quotation."""
    if "=" not in unicodedata.normalize("NFKC", text):
        return text
    return "\n".join(f"> {line}" if _is_title(line) else line for line in text.split("\n"))


def _is_title(line: str) -> bool:
    """Judged as it would look: invisible marks are ignored, and full-width signs count."""
    if not line.isascii():
        plain = unicodedata.normalize("NFKC", line)
        line = "".join(one for one in plain if unicodedata.category(one) not in ("Cf", "Mn", "Me"))
    return re.match(r"\s*==(?:\s|[^=].*==)", line) is not None


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


class Budget(NamedTuple):
    tokens: int
    chars: int | None  # In UTF-16 units, as agents' harnesses count them.

    @property
    def is_usable(self) -> bool:
        return self.tokens >= LEAST_TOKENS and (self.chars is None or self.chars >= LEAST_CHARS)

    def part(self, share: float) -> "Budget":
        """That share of the budget, less one for the blank line between two parts."""
        return Budget(int(self.tokens * share) - 1, self.chars and int(self.chars * share) - 1)

    def share(self, text: str) -> float:
        """How much of the budget `text` takes, by whichever limit is the tighter for it."""
        by_chars = utf16_length(text) / self.chars if self.chars else 0.0
        return max(estimate_tokens(text) / self.tokens, by_chars)

    def reach(self, texts: Sequence[str]) -> int:
        """How many of `texts` it would take to fill the whole budget."""
        totals = accumulate(map(self.share, texts))
        return sum(1 for _ in takewhile(lambda total: total <= 1, totals)) + 1

    def abridged(self, text: str, share: float) -> str:
        """The start and the end of `text`, within `share`: its newest lines are its last."""
        half = max(0.0, share - self.share(_CUT)) / 2
        start, end = self._start(text, half), self._start(text[::-1], half)[::-1]
        return unforged(start + _CUT + (end if end.strip() else "\n")) if start else ""

    def _start(self, text: str, share: float) -> str:
        """Up to a line's or else a word's end, if one is near."""
        text = text[: int(self.tokens * share * 7)]
        while text and self.share(text) > share:
            text = text[: int(len(text) * share / self.share(text) * 0.98)]
        ends = (end for end in map(text.rfind, "\n ") if end > len(text) * 0.8)
        return text[: next(ends, None)]


class Room:
    """What has been taken so far. All sizes are shares of the budget."""

    def __init__(self, budget: Budget, free: float, label: str = "") -> None:
        """`label` is the memory's, for the titles."""
        self.budget, self.free, self.label = budget, free, label
        self.taken: dict[Offer, dict[int, str]] = {}

    def cost(self, block: Offer) -> float:
        return self._heading(block) + sum(map(self.budget.share, self._missing(block)))

    def put(self, block: Offer, number: int, text: str | None = None) -> None:
        """Take a piece, or `text` in its place, if it fits."""
        text = block.pieces[number] if text is None else text
        held = self.taken.get(block, {}).get(number, "")
        if held == text:
            return
        cost = self._heading(block) + self.budget.share(text) - self.budget.share(held)
        if cost <= self.free:
            self.free -= cost
            self.taken.setdefault(block, {})[number] = text

    def put_last(self, block: Offer, most: float) -> None:
        """Take the last piece, spending at most `most`. If it is too long, its middle is cut."""
        if not block.pieces:
            return
        number, text = len(block.pieces) - 1, block.pieces[-1]
        held = self.taken.get(block, {}).get(number, "")
        share = min(most, self.free - self._heading(block)) + self.budget.share(held)
        if self.budget.share(text) > share:
            text = self.budget.abridged(text, share)
        if len(text) > len(held):
            self.put(block, number, text)

    def fill(self, pieces: Iterable[tuple[Offer, int]], most: float = 1.0) -> None:
        """Take each of `pieces` that fits, spending at most `most` on them."""
        kept_back = max(0.0, self.free - most)
        self.free -= kept_back
        for block, number in pieces:
            self.put(block, number)
        self.free += kept_back

    def lacks(self, block: Offer) -> int:
        """How many of its pieces are missing or cut."""
        return len(self._missing(block)) + block.further

    def sections(self, blocks: Sequence[Offer]) -> list[Section]:
        return [
            Section(
                block.kind,
                titled(self.label, block.title),
                tuple(text for _, text in sorted(self.taken[block].items())),
            )
            for block in blocks
            if block in self.taken
        ]

    def _missing(self, block: Offer) -> list[str]:
        held = self.taken.get(block, {})
        return [piece for number, piece in enumerate(block.pieces) if held.get(number) != piece]

    def _heading(self, block: Offer) -> float:
        if block in self.taken:
            return 0.0
        return self.budget.share(f"== {titled(self.label, block.title)} ==\n\n\n")


def titled(label: str, title: str) -> str:
    return f"[{label}] {title}" if label else title


def each(*blocks: Offer) -> list[tuple[Offer, int]]:
    return [(block, number) for block in blocks for number in range(len(block.pieces))]
