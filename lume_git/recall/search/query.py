"""Reading a question. No character has a special meaning, so none can cause a syntax error."""

import re
from datetime import date
from typing import NamedTuple

from lume_git.recall.search.dates import Span, named_dates
from lume_git.recall.search.terms import other_terms, term
from lume_git.text.words import guess_language, is_paired, is_stop_word, words

_LONGEST = 2000
_MOST_TERMS = 64
_MOST_SPANS = 40
_FAINT = 0.3
# Words that frame a question, and that its answer has no reason to repeat.
_FRAME = """
    according ago anything describe ever get go happen kind know likely many may mention might
    often please recall recently regarding remember remind say something sort tell thing type use
    какой какая какое какие какую каких каким каком почему зачем куда откуда сколько кем кому
    ты тебя тебе твой твои твоих мой мои можно нужно через напомни помнишь
    warum wann wo wer welche welcher welches welchen wieso du dein mein
    哪个 哪些 哪里 哪一 为什 多少 多久 如何 怎样 时候 之前 之后 后来 那些 是不 不是 有没
"""
_CAMEL_NAME = r"(?a)\b[A-Z][A-Za-z]*?(?:[a-z][A-Z]|[A-Z][a-z])[A-Za-z]*\b"
# Capitalised, and not for opening a sentence.
_NAME = r"(?<=[\w,] )[A-Z][a-z]{2,}\b|^[A-Z][a-z]{2,}(?=\W*$)"
# TQ-001, 10.0.0.7, v2.1: the pieces mean little apart.
_CODE = r"(?a)\b[A-Za-z0-9]+(?:[-_.:/][A-Za-z0-9]+)+"


class Query(NamedTuple):
    text: str
    weights: dict[str, float]  # Its terms, and how much of the question each one is.
    names: dict[str, str]  # The terms that are names, each as it was typed.
    spans: list[Span]


def read_query(text: str, today: date) -> Query:
    text = text[:_LONGEST]
    spans, rest = named_dates(text, today)
    language = guess_language(text)
    frame = {term(word) for word in _FRAME.split() if word.isascii() or not text.isascii()}
    said = words(rest)
    meant = [word for word in said if not is_stop_word(word, language)]
    weights: dict[str, float] = {}
    for word in meant or ([] if spans else said):
        weights[term(word)] = _FAINT if term(word) in frame else 1.0
    for code in re.findall(_CODE, rest):
        if any(map(str.isdigit, code)):
            weights[" ".join(map(term, words(code)))] = 1.0
    for word in said:
        if len(word) == 2 and is_paired(word):  # Either half may be a word by itself.
            for character in filter(_can_stand_alone, word):
                weights.setdefault(character, _FAINT)
    # GoCardless is not about going, whereas findUser is about a user.
    for other in other_terms(re.sub(_CAMEL_NAME, lambda name: name[0].lower(), rest)):
        if not is_stop_word(other, language):
            weights.setdefault(other, _FAINT)
    if spans:  # The date may also be spelled out in the text that is wanted.
        for word in words(text):
            if word not in said and not is_stop_word(word, language):
                weights.setdefault(term(word), _FAINT / 2)
    return Query(
        text,
        dict(list(weights.items())[:_MOST_TERMS]),
        {term(name.lower()): name for name in re.findall(f"{_CAMEL_NAME}|{_NAME}", rest)},
        spans[:_MOST_SPANS],
    )


def _can_stand_alone(character: str) -> bool:
    """A Chinese character or a Korean syllable; not kana or a Thai letter."""
    return character >= "\u3400" and not is_stop_word(character)
