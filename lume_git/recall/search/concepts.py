"""A question's terms, each with a weight by its rarity and with its variants in the index."""

import re
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

from lume_git.recall.search.database import Index
from lume_git.recall.search.passages import passages
from lume_git.recall.search.query import Query
from lume_git.recall.search.terms import indexed, parts_of, term
from lume_git.text.statements import statements
from lume_git.text.words import is_paired

_KIN = 0.5  # What a longer, shorter or misspelt form is worth.
_NO_WORD = 0.2  # A pair of characters that no text holds mostly straddles two words.
_SHARED_START = 4
_SHORT_HASH = 7
_LONG_NAME = 8  # A shorter name that is one letter from a word is seldom its misspelling.


class Concept(NamedTuple):
    term: str  # Several, with spaces, if they must stand together.
    weight: float
    forms: dict[str, float]  # The terms of the index that stand for it, and how well.

    def held_by(self, terms: str) -> float:
        """The worth of its best form in a result of `indexed`."""
        best = 0.0
        for form, worth in self.forms.items():
            if worth > best and f" {form} " in terms:
                best = worth
        return best


def concepts_of(question: Query, index: Index) -> list[Concept]:
    found = []
    for asked, share in question.weights.items():
        count = index.frequency(asked)
        if asked in question.names and not count:
            kin = _spellings(question.names[asked], index)
        else:
            kin = _kin(asked, index, is_known=bool(count)) if share == 1 else {}
        forms = dict.fromkeys(kin, _KIN) | ({asked: 1.0} if count else {})
        if not count and len(asked) == 2 and is_paired(asked):
            share *= _NO_WORD
        count = count or max(kin.values(), default=1)
        found.append(Concept(asked, share * rarity(count, index), forms))
    return found


def weight_in(terms: str, concepts: Iterable[Concept]) -> float:
    """How much of the question a result of `indexed` holds."""
    return sum(concept.weight * concept.held_by(terms) for concept in concepts)


def best_of(texts: Iterable[str], concepts: Sequence[Concept]) -> str:
    """The first of `texts` that holds most of the question."""
    return max(texts, key=lambda text: weight_in(indexed(text), concepts), default="")


def best_sentence(text: str, concepts: Sequence[Concept]) -> str:
    """The sentence that best matches the question, within the passage that best matches it."""
    return best_of(statements(best_of(passages(text), concepts)), concepts)


def rarity(count: int, index: Index) -> float:
    """BM25's weight for a term that `count` items hold."""
    return log(1 + (max(0, index.size[0] - count) + 0.5) / (count + 0.5))


def _kin(asked: str, index: Index, *, is_known: bool) -> dict[str, int]:
    """Longer and shorter forms of a word ("config", "configuration"), or else its misspellings."""
    if len(asked) < _SHARED_START or not asked.isalnum() or asked.isdigit() or is_paired(asked):
        return {}
    near = _longer(asked, index)
    if asked.isalpha():
        # A word that the memory lacks may be a name, and "mailgun" is not about mail.
        shortest = max(_SHARED_START if is_known else _SHARED_START + 1, len(asked) - 3)
    else:
        shortest = _SHORT_HASH if re.fullmatch("[0-9a-f]+", asked) else len(asked)
    for length in range(shortest, len(asked)):
        if count := index.frequency(asked[:length]):
            near[asked[:length]] = count
    if near or is_known or len(asked) == _SHARED_START or not asked.isalpha():
        return near
    return _misspelt(asked, index)


def _spellings(name: str, index: Index) -> dict[str, int]:
    """How else the memory may write a name: PostgreSQL for Postgres, Open Claw for OpenClaw."""
    near = _longer(name.lower(), index) if len(name) >= _SHARED_START else {}
    apart = " ".join(term(part.lower()) for part in parts_of(name))
    if " " in apart and (count := index.frequency(apart)):
        near[apart] = count
    return near or (_misspelt(term(name.lower()), index) if len(name) >= _LONG_NAME else {})


def _longer(start: str, index: Index) -> dict[str, int]:
    return index.frequencies(start + "0", start + "\U0010ffff", 6)


def _misspelt(asked: str, index: Index) -> dict[str, int]:
    from difflib import get_close_matches  # Too slow for most searches.

    near = index.frequencies(asked[:2], asked[:2] + "\U0010ffff", 5000)
    return {other: near[other] for other in get_close_matches(asked, near, 2, 0.82)}
