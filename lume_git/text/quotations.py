"""Finding quoted words in a text, and naming a part of a text without repeating it.

Only letters and digits are compared, so emphasis, punctuation, case and wrapping do not matter.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from lume_git.text.encoding import digest


class Part(NamedTuple):
    """A stretch of a text. It holds none of its words, so a redaction need not find it."""

    start: int  # Counted in letters and digits, like `length`.
    length: int
    key: str  # The hash of those letters.

    def overlaps(self, other: "Part") -> bool:
        return self.start < other.start + other.length and other.start < self.start + self.length

    def place_in(self, text: str) -> slice | None:
        """Where it stands now. Text may have been added before it."""
        letters, offsets = _letters(text)
        for start in (self.start, *range(len(letters) - self.length + 1)):
            stretch = letters[start : start + self.length]
            if stretch and len(stretch) == self.length and _key(stretch) == self.key:
                return _with_punctuation(text, offsets[start], offsets[start + self.length - 1] + 1)
        return None

    def words_in(self, text: str) -> str:
        """Empty if the text no longer has them."""
        place = self.place_in(text)
        return text[place] if place else ""


def parts_quoted(quotation: str, text: str) -> list[Part]:
    """Each place where `text` has those words whole: "port 80" is not in "port 8080"."""
    wanted, (letters, offsets) = _letters(quotation)[0], _letters(text)
    found = []
    for match in re.finditer(f"(?={re.escape(wanted)})", letters) if wanted else ():
        start, end = offsets[match.start()], offsets[match.start() + len(wanted) - 1] + 1
        if not (_is_inside_a_word(text, start) or _is_inside_a_word(text, end)):
            found.append(Part(match.start(), len(wanted), _key(wanted)))
    return found


def longest_part(quotation: str, text: str) -> Part | None:
    """The whole quotation if `text` has it, and else the longest run of its words."""
    if parts := parts_quoted(quotation, text):
        return parts[0]
    from difflib import SequenceMatcher  # Too slow for `write`.

    quoted, written = (re.findall(r"[^\W_]+", one) for one in (quotation, text))
    start, _, size = SequenceMatcher(None, quoted, written, autojunk=False).find_longest_match()
    return next(iter(parts_quoted(" ".join(quoted[start : start + size]), text)), None)


def part_between(text: str, start: int, end: int) -> Part | None:
    """`text[start:end]`, unless that has no letter or digit."""
    letters = _letters(text[start:end])[0]
    return Part(len(_letters(text[:start])[0]), len(letters), _key(letters)) if letters else None


@lru_cache(maxsize=64)
def _letters(text: str) -> tuple[str, list[int]]:
    """Its letters and digits in lower case, and where each stands."""
    offsets = [offset for offset, character in enumerate(text) if character.isalnum()]
    return "".join(text[offset].lower()[0] for offset in offsets), offsets


def _key(letters: str) -> str:
    return digest(letters)[:8]


def _is_inside_a_word(text: str, offset: int) -> bool:
    """Chinese and Japanese put no spaces between words, so only other scripts can tell."""
    pair = text[offset - 1 : offset + 1] if offset else ""
    return len(pair) == 2 and pair.isalnum() and max(pair) < "\u0e00"


def _with_punctuation(text: str, start: int, end: int) -> slice:
    """Takes in the marks that open the first word and close the last."""
    before = re.search(r"(?<!\S)[^\w\s]*\Z", text[max(0, start - 8) : start])
    after = re.match(r"[^\w\s]*(?!\S)", text[end : end + 8])
    return slice(start - len(before[0] if before else ""), end + len(after[0] if after else ""))
