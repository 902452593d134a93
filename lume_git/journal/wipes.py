"""Counting the lines that a note has lost, and putting them back.

Lines are compared by their letters and digits alone, so spacing, case and markup make no
difference. Nothing here asks whether another wording says the same.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

from lume_git.text.encoding import decode, encode
from lume_git.text.markdown import front_matter, with_newline
from lume_git.text.marked_blocks import without_marked_blocks

_NUMBER_OR_BOX = r"\n[ \t>]*+(?:\d{1,9}[.)] +(?:\[[xX]\])?|[-*+] +\[[xX]\])"
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) != "\n")
_MOST_REWRAPPED = 200_000  # Characters. In a longer note, only whole lines are looked for.


def letters_of(text: str) -> str:
    """What counts of each line. Dropping most signs as bytes is ten times as quick."""
    text = decode(encode(_unnumbered(text)).translate(None, _ASCII_SIGNS))
    return (text if text.isascii() else re.sub(r"[^\w\n]", "", text)).casefold()


@lru_cache(maxsize=32)
def note_lines(text: str | None) -> Mapping[str, str]:
    """Each line that a person or an agent wrote there, once, by its letters."""
    body = _body(text or "")
    rows = zip(letters_of(body).split("\n"), body.split("\n"), strict=True)
    return {letters: row.strip() for letters, row in rows if letters}


def is_empty(text: str | None) -> bool:
    """A note with nothing under its headings is empty, as a template is."""
    return all(line.startswith("#") for line in note_lines(text).values())


def lacking(lines: Mapping[str, str], old: str, new: str | None) -> dict[str, str]:
    """Those `lines` of `old` that `new` does not hold, however it wraps them."""
    held = note_lines(new)
    missing = {key: line for key, line in lines.items() if key not in held}
    if not (missing and new) or len(new) > _MOST_REWRAPPED:
        return missing
    body = _body(new)
    # Wrapping can put a number at the start of a line, where it looks like that of a list.
    texts = [_as_words(text) for text in {body, _unnumbered(body)}]
    phrases = {key: _as_words(_unnumbered(line)) for key, line in missing.items()}
    found = {key: max(text.count(phrase) for text in texts) for key, phrase in phrases.items()}
    if not any(found.values()):
        return missing
    # A short line's words may have stood in other lines all along.
    old_body = _body(old)
    keys, rows = letters_of(old_body).split("\n"), _unnumbered(old_body).split("\n")
    rest = (row for key, row in zip(keys, rows, strict=True) if found.get(key) != 0)
    standing, copies = _as_words("\n".join(rest)), Counter(keys)
    return {
        key: line
        for key, line in missing.items()
        if not found[key] or found[key] <= standing.count(phrases[key]) - copies[key]
    }


def with_lines_back(current: str | None, old: str, withheld: Collection[str] = ()) -> str:
    """`current`, and what it lacks of `old`, each line after the one that it followed."""
    old = "\n".join(row for row in old.split("\n") if row.strip() not in withheld)
    if current is None or not current.strip("\ufeff \t\r\n"):
        return old
    (head, body), (old_head, old_body) = _split(current), _split(old)
    missing = lacking(note_lines(old), old, current)
    if not missing:
        return current
    from difflib import SequenceMatcher  # Too slow for each `write`.

    before, now, rows = _rows(old_body), _rows(body), []
    matcher = SequenceMatcher(None, [*map(str.strip, before)], [*map(str.strip, now)])
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        gone = [(row, letters_of(row).strip()) for row in before[start:end]]
        if any(letters in missing for _, letters in gone):  # A fence comes back with its code.
            rows += [row for row, letters in gone if letters in missing or not letters]
        rows += now[new_start:new_end]
    return (head or old_head) + "".join(rows)


def _unnumbered(text: str) -> str:
    return re.sub(_NUMBER_OR_BOX, "\n", f"\n{text}")[1:]


def _as_words(text: str) -> str:
    """Each between spaces of its own, so that "rule 1" is not found in "rule 10"."""
    from lume_git.text.words import LETTER  # Too slow for each `write`.

    word = r"[a-z0-9]+" if text.isascii() else rf"{LETTER}+|[^\W_]"
    return f" {'  '.join(re.findall(word, text.casefold()))} "


def _body(text: str) -> str:
    return without_marked_blocks(_split(text)[1])


def _rows(text: str) -> list[str]:
    return re.findall(r".*\n", with_newline(text))


def _split(text: str) -> tuple[str, str]:
    """The byte order mark with the front matter, and the rest."""
    body = text.removeprefix("\ufeff")
    length = len(text) - len(body) + len(front_matter(body))
    return text[:length], text[length:]
