"""How well each item answers a question: BM25, and what BM25 cannot know about a journal."""

from collections.abc import Mapping
from itertools import pairwise
from math import log
from typing import NamedTuple

from lume_git.recall.search.database import Index, Row, Scope
from lume_git.recall.search.dates import with_aftermath
from lume_git.recall.search.question import Question
from lume_git.text.words import is_paired

P = dict(
    k1=0.9,
    b=0.5,
    title=2,
    p1=0.6,
    p2=0.35,
    n1=0.35,
    n2=0.2,
    day=0.25,
    both=0.2,
    phrase=0.3,
    named=0.5,
    when=0.3,
    date=1.0,
    brief=0.3,
    kin=0.5,
    lean=80,
    dadd=1.0,
    first=0,
    mix=0.4,
    vn=0.3,
    vnn=0.1,
    cand=120,
)
_TIME_WORDS = """
    yesterday today tonight tomorrow ago last next week weekend month year sinc recent monday
    tuesday wednesday thursday friday saturday sunday
"""
# The raw entry is the evidence, so it comes before the summary that repeats it.
_LAYER_WEIGHTS = {"summaries": 0.7}


class Concept(NamedTuple):
    """A term of the question."""

    term: str
    weight: float  # Its share of the question, times its rarity.
    forms: dict[str, float]  # The terms of the index that stand for it, and how well.


class Scored(NamedTuple):
    score: float
    relevance: float


def concepts_of(question: Question, index: Index) -> list[Concept]:
    total = index.size[0]
    found = []
    for term, share in question.weights.items():
        count = index.frequencies(term, term, 1).get(term, 0)
        kin = _kin(term, index, is_known=bool(count)) if share == 1 else {}
        forms = {**dict.fromkeys(kin, P["kin"]), **({term: 1.0} if count else {})}
        count = max(count, *kin.values(), 1) if not count else count
        found.append(Concept(term, share * log(1 + (total - count + 0.5) / (count + 0.5)), forms))
    return found


def _kin(term: str, index: Index, *, is_known: bool) -> dict[str, int]:
    """Longer and shorter forms of a word ("config", "configuration"), or else its misspellings."""
    if len(term) < 4 or not term.isalpha() or is_paired(term):
        return {}
    near = index.frequencies(term[:4], term[:4] + "\U0010ffff", 200)
    near.pop(term, None)
    kin = [t for t in near if t.startswith(term) or (term.startswith(t) and len(t) > len(term) - 4)]
    if not (kin or is_known) and len(term) > 4:
        from difflib import get_close_matches

        near = index.frequencies(term[:2], term[:2] + "\U0010ffff", 5000)
        kin = get_close_matches(term, near, 2, 0.82)
    return {other: near[other] for other in sorted(kin, key=len)[:6]}


class Ranking:
    def __init__(self, question: Question, index: Index, scope: Scope, limit: int) -> None:
        self._question, self._index, self._scope = question, index, scope
        self._limit = int(P["cand"]) + limit
        self.concepts = concepts_of(question, index)
        self._spans = [(str(span.first), str(span.last)) for span in question.spans]
        self._wider = [(str(s.first), str(s.last)) for s in map(with_aftermath, question.spans)]

    def scores(self, meanings: Mapping[int, float] | None = None) -> dict[int, Scored]:
        """By item number. `meanings` are the items' distances from the mean, by embeddings."""
        mean = sum(meanings.values()) / len(meanings) if meanings else 0
        meanings = {n: v - mean for n, v in (meanings or {}).items()}
        nearest = sorted(meanings, key=meanings.__getitem__, reverse=True)[: self._limit]
        seeds = {*self._candidates(), *nearest}
        rows = self._index.rows({n + step for n in seeds for step in range(-2, 3)}, self._scope)
        own = {number: self._matches(row) for number, row in rows.items()}
        by_source: dict[int, list[float]] = {}
        for number, row in rows.items():
            by_source[row.source] = list(
                map(max, own[number], by_source.get(row.source, own[number]))
            )
        words, covered = {}, {}
        for number, row in rows.items():
            if row.in_scope and (any(own[number]) or self._timeliness(row) == 1 or number in seeds):
                around = self._around(row, rows, own, by_source[row.source])
                words[number] = self._by_words(row, own[number], around)
                covered[number] = self._coverage(row, own[number])
        if meanings:
            words = _blended(words, meanings, rows)
        relevance = _calibrated(covered)
        return {n: Scored(score * self._prior(rows[n]), relevance[n]) for n, score in words.items()}

    def _candidates(self) -> set[int]:
        index, scope = self._index, self._scope
        terms = [form for concept in self.concepts for form in concept.forms]
        found = set(index.matching(terms, scope, self._limit))
        for first, last in self._wider:
            since, until = max(first, scope.since or first), min(last, scope.until or last)
            dated = scope._replace(since=since, until=until)
            if inside := index.contents(dated, self._limit):
                found.update(
                    index.matching(terms, dated, self._limit)
                    if len(inside) == self._limit
                    else inside
                )
        for first, last in self._spans[-2:]:
            found.update(
                index.contents(
                    scope._replace(
                        since=max(first, scope.since or first), until=min(last, scope.until or last)
                    ),
                    self._limit,
                )
            )
        return found

    def _matches(self, row: Row) -> list[float]:
        """BM25's saturated count of each concept: about 1 for one mention."""
        damping = P["k1"] * (1 - P["b"] + P["b"] * row.body.count(" ") / self._index.size[1])
        found = []
        for concept in self.concepts:
            best = 0.0
            for form, worth in concept.forms.items():
                word = f" {form} "
                if count := row.body.count(word) + P["title"] * (word in row.title):
                    best = max(best, worth * count * (1 + P["k1"]) / (count + damping))
            found.append(best)
        return found

    def _around(
        self, row: Row, rows: Mapping[int, Row], own: Mapping[int, list[float]], day: list[float]
    ) -> list[float]:
        """What a short entry may leave unsaid, because the entries around it say it."""
        if row.layer != "entries":
            return [0.0] * len(day)
        around = [P["day"] * value for value in day]
        for step, share in {-2: P["p2"], -1: P["p1"], 1: P["n1"], 2: P["n2"]}.items():
            other = rows.get(row.number + step)
            if other and other.source == row.source:
                around = [max(a, share * b) for a, b in zip(around, own[other.number], strict=True)]
        lean = 1 / (1 + (row.body.count(" ") / P["lean"]) ** 2)
        return [lean * value for value in around]

    def _by_words(self, row: Row, own: list[float], around: list[float]) -> float:
        score = P["dadd"] * self._timeliness(row)
        held = []
        for concept, mine, near in zip(self.concepts, own, around, strict=True):
            score += concept.weight * (max(mine, near) + P["both"] * min(mine, near))
            held.append(concept if mine else None)
        for one, other in pairwise(held):
            pair = one and other and f" {one.term} {other.term} "
            if one and other and pair and (pair in row.body or pair in row.title):
                score += P["phrase"] * (one.weight + other.weight)
        return score

    def _prior(self, row: Row) -> float:
        """What makes an item a likelier answer, whichever words matched."""
        factor = _LAYER_WEIGHTS.get(row.layer, 1.0) * (1 + P["date"] * self._timeliness(row))
        if title := row.title.split():
            factor *= 1 + P["named"] * sum(term in self._question.weights for term in title) / len(
                title
            )
        if self._question.asks_when and any(
            f" {word} " in row.body for word in _TIME_WORDS.split()
        ):
            factor *= 1 + P["when"]
        if row.layer == "entries":  # "Done." and "Thanks!" answer little.
            factor *= min(1.0, row.body.count(" ") / 40) ** P["brief"]
        return factor

    def _timeliness(self, row: Row) -> float:
        """1 within the dates that the question names, and a half just after them."""
        if not (self._spans and row.day):
            return 0.0
        if any(first <= row.day <= last for first, last in self._spans):
            return 1.0
        return 0.5 * any(first <= row.day <= last for first, last in self._wider)

    def _coverage(self, row: Row, own: list[float]) -> float:
        """The share of the question that the item itself holds; rare words count for more."""
        held = whole = 0.0
        for concept, value in zip(self.concepts, own, strict=True):
            is_exact = value and any(f" {concept.term} " in text for text in (row.body, row.title))
            held += concept.weight * (1.0 if is_exact else 0.7 * bool(value))
            whole += concept.weight
        if self._spans:
            weight = max((concept.weight for concept in self.concepts), default=1.0)
            held, whole = held + weight * self._timeliness(row), whole + weight
        return held / whole if whole else 0.0


def _blended(
    words: dict[int, float], meanings: Mapping[int, float], rows: Mapping[int, Row]
) -> dict[int, float]:
    best, near = max(words.values(), default=0.0) or 1.0, {}
    for number in words:
        value = max(0.0, meanings.get(number, 0.0))
        for step, share in ((-1, P["vn"]), (1, P["vnn"])):
            other = rows.get(number + step)
            if other and other.layer == "entries" and other.source == rows[number].source:
                value += share * max(0.0, meanings.get(other.number, 0.0))
        near[number] = value
    closest = max(near.values(), default=0.0) or 1.0
    return {
        n: (1 - P["mix"]) * score / best + P["mix"] * near[n] / closest
        for n, score in words.items()
    }


def _calibrated(covered: Mapping[int, float]) -> dict[int, float]:
    """Coverage, lowered where many items cover as much: then the question singles out none."""
    rivals = {share: count for count, share in enumerate(sorted(covered.values(), reverse=True), 1)}
    return {n: share / (1 + 0.2 * log(max(1, rivals[share] / 4))) for n, share in covered.items()}
