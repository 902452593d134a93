"""Finding words in another case, or with other marks between them, as file names have them."""

import re

_BETWEEN_WORDS = r"(?:[^\w\n]|_){0,2}"


def letters_of(text: str) -> str:
    """What all spellings of `text` have in common."""
    return re.sub(r"[\W_]+", "", text).lower()


def any_spelling(text: str) -> re.Pattern[str]:
    words = re.findall(r"[^\W_]+", text)
    return re.compile(_BETWEEN_WORDS.join(words) or "(?!)", re.IGNORECASE)


def other_spellings(text: str, within: str) -> list[str]:
    """Those that are no part of a longer word."""
    whole = rf"(?i)(?<![a-z0-9]){any_spelling(text).pattern}(?![a-z0-9])"
    return sorted(found for found in set(re.findall(whole, within)) if found not in text)
