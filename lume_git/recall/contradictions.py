"""Noticing that a new entry says the opposite of a recent one."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from lume_git.repo.days import Days
from lume_git.repo.notes import slug
from lume_git.repo.repository import Repo
from lume_git.text.clipping import clipped
from lume_git.text.likeness import replaced_by
from lume_git.text.secrets import masked
from lume_git.text.statements import statements, wording
from lume_git.text.words import is_stop_word, words

_DAYS = 120
_MOST_SENTENCES = 20  # Of the new entry.
_MOST_BYTES = 2_000_000  # Of the earlier ones, since this is part of every `write`.
_SHARED_WORDS = 2
# Two deeds may differ in one word and both be true. Two of these seldom are.
_STANDING = (
    r"(?i)\b(?:decided|chose|always|never|must|uses?|prefers?|is|are|runs|listens|lives"
    r"|now|instead|switched|moved|changed|no longer)\b"
)


class Contradicted(NamedTuple):
    id: str
    day: date
    sentence: str


def contradicted_by(
    repo: Repo, identity: str, body: str, project: str | None
) -> Contradicted | None:
    """The latest entry of the same project that the entry `identity` seems to replace."""
    sentences = statements(body)[:_MOST_SENTENCES]
    new = [one for one in sentences if re.search(_STANDING, one) or _is_foreign(one)]
    wanted = _telling_words(" ".join(new))
    if not wanted:
        return None
    days = Days(repo, since=repo.today() - timedelta(days=_DAYS))
    corrected, left = set(), _MOST_BYTES
    for day in reversed(days.files):
        for item in reversed(days.entries(day)):
            corrected.update(item.corrects)
            left -= len(item.entry.text)
            if item.id == identity or item.id in corrected or item.entry.is_generated:
                continue
            is_apart = item.project and project and slug(item.project) != slug(project)
            if is_apart or wanted.isdisjoint(words(item.entry.body)):
                continue
            if sentence := _replaced(statements(item.entry.body), new, wanted):
                return Contradicted(item.id, day, clipped(masked(sentence), 120))
        if left < 0:
            break
    return None


def contradicts(sentences: list[str], earlier: str) -> bool:
    """Whether one of `sentences` seems to replace one of those in the `earlier` text."""
    old = statements(earlier)
    for sentence in sentences:
        others = [one for one in old if wording(one) != wording(sentence)]
        if _replaced(others, [sentence], _telling_words(sentence)):
            return True
    return False


def _telling_words(text: str) -> set[str]:
    return {word for word in words(text) if not is_stop_word(word)}


def _is_foreign(sentence: str) -> bool:
    """By its letters. English has dashes, arrows and emoji too."""
    return not "".join(words(sentence)).isascii()


def _replaced(earlier: list[str], new: list[str], wanted: set[str]) -> str | None:
    """The sentence of `earlier` that one of `new` replaces. `wanted` are the words of `new`."""
    old = [one for one in earlier if not wanted.isdisjoint(words(one))]
    for sentence in new:
        if sentence in old:
            continue
        # Stemming takes a library, so it is kept for the few that share several words.
        close = [one for one in old if len(wanted.intersection(words(one))) >= _SHARED_WORDS]
        if found := _swapped_in(sentence, old) or (close and replaced_by(sentence, close)):
            return found
    return None


def _swapped_in(new: str, old: list[str]) -> str | None:
    """The one of `old` that has the words of `new`, but for one."""
    mine = words(new)
    for sentence in old:
        theirs = words(sentence)
        is_as_long = len(mine) == len(theirs) > _SHARED_WORDS
        if is_as_long and sum(map(str.__ne__, mine, theirs)) == 1:
            return sentence
    return None
