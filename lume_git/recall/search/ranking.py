"""How well each item answers a question: BM25, and what BM25 cannot know about a journal.

FTS5 picks the candidates. They and their neighbours are then scored here, for each wording of
the question, and the wordings' scores are fused.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from math import inf, log
from operator import mul
from typing import NamedTuple

from lume_git.recall.search.concepts import concepts_of, weight_in
from lume_git.recall.search.database import Index, IndexRow, Scope
from lume_git.recall.search.dates import with_aftermath
from lume_git.recall.search.query import Query

_CANDIDATES = 70
_K1, _B, _TITLE = 0.5, 0.5, 2  # BM25's constants, and how many mentions a title is worth.
# What an entry borrows from those before and after it, and from the rest of its day. One of
# `_SELF_CONTAINED` words borrows half of that, as does one written long after its neighbour.
_NEIGHBOURS = {-2: 0.6, -1: 0.8, 1: 0.45, 2: 0.35}
_DAY, _SELF_CONTAINED, _MINUTES_APART = 0.25, 130, 10
_SPOKEN = {1: 0.6}, 500  # The same for a message, whose reply often says it in other words.
_ECHO = 0.2  # For a word that both the entry and its neighbours hold.
_NAMED = 0.7  # For a title of which the question has every word.
_SUMMARY = 0.7  # The raw entry is the evidence, so it comes before the summary that repeats it.
_COPY, _ASIDE = 0.5, 0.15
_NOTE = 0.85
_PASSAGE = 0.7  # Of a long item's score, the share that its best passage decides.
_PASSAGE_TERMS = 60
_POWER = 1.5
_MEANING = 0.35
_MEANING_AROUND = {-1: 0.4, 1: 0.15}
_MOST_BY_MEANING = 0.75  # Cosines differ between models, so alone they make no really good hit.
_FEW_RIVALS = 4


class Scored(NamedTuple):
    score: float
    relevance: float


def fused(
    rankings: Sequence["Ranking"], index: Index, scope: Scope
) -> tuple[dict[int, IndexRow], dict[int, Scored]]:
    """The rows that were read, and the scores of those that are hits; both by item number.

    Every wording scores what any of them found. An item that suits one well comes before an item
    that suits all of them a little.
    """
    seeds = {number for ranking in rankings for number in ranking.candidates()}
    rows = index.rows({number + step for number in seeds for step in (0, *_NEIGHBOURS)}, scope)
    opinions: dict[int, list[Scored]] = {}
    for ranking in rankings:
        for number, scored in ranking.scores(rows).items():
            opinions.setdefault(number, []).append(scored)
    return rows, {
        number: Scored(
            round(sum(one.score**_POWER for one in each) ** (1 / _POWER), 4),
            max(one.relevance for one in each),
        )
        for number, each in opinions.items()
    }


class Ranking:
    """Scores items by one wording. `cosines` is empty unless an embedding model is in use."""

    def __init__(
        self, question: Query, cosines: Mapping[int, float], index: Index, scope: Scope, limit: int
    ) -> None:
        self.question, self._cosines, self._index, self._scope = question, cosines, index, scope
        self._limit = min(_CANDIDATES + limit, index.size[0])
        self._spans = [(str(span.first), str(span.last)) for span in question.spans]
        self._wider = [(str(s.first), str(s.last)) for s in map(with_aftermath, question.spans)]
        self._rows: Mapping[int, IndexRow] = {}
        self.concepts = concepts_of(question, index)
        self._forms = [
            (place, f" {form} ", worth)
            for place, concept in enumerate(self.concepts)
            for form, worth in concept.forms.items()
        ]

    def scores(self, rows: Mapping[int, IndexRow]) -> dict[int, Scored]:
        """By item number. Neighbours lift an item, but never make a hit of one by themselves."""
        self._rows, cosines = rows, self._cosines
        own = {number: self._matches(row) for number, row in rows.items()}
        of_day: dict[int, list[float]] = {}
        for number, row in rows.items():
            of_day[row.source] = list(map(max, own[number], of_day.get(row.source, own[number])))
        hits = [
            row
            for number, row in rows.items()
            if row.in_scope and (any(own[number]) or self._timeliness(row) == 1 or cosines)
        ]
        covered = {row.number: self._coverage(row) for row in hits}
        scores = {row.number: self._by_words(row, own, of_day[row.source]) for row in hits}
        relevance = _calibrated(covered)
        if cosines:
            mean = min(0.99, sum(cosines.values()) / len(cosines))
            above = {n: max(0.0, cosines.get(n, mean) - mean) / (1 - mean) for n in rows}
            scores = self._blended(scores, above)
            relevance = {n: max(relevance[n], min(above[n], _MOST_BY_MEANING)) for n in scores}
        return {
            number: Scored(score * self._prior(rows[number]), relevance[number])
            for number, score in scores.items()
        }

    def candidates(self) -> Iterator[int]:
        index, limit = self._index, self._limit
        yield from nlargest(limit, self._cosines, key=self._cosines.__getitem__)
        groups = [concept.forms for concept in self.concepts if concept.forms]
        yield from index.matching_any(groups, self._scope, limit)
        for span, wider in zip(self._spans, self._wider, strict=True):
            if inside := index.contents(self._scope.within(*span), limit):
                yield from inside
                yield from index.matching_any(groups, self._scope.within(*wider), limit)

    def names_known(self, hidden: tuple[str, ...]) -> set[str]:
        """The terms of the question's names that some text mentions, outside the hidden places."""
        names = (one for one in self.concepts if one.term in self.question.names and one.forms)
        return {
            one.term for one in names if self._index.newest([one.forms], Scope(hidden=hidden), 1)
        }

    def _matches(self, row: IndexRow) -> list[float]:
        """BM25's saturated count of each concept: about 1 for one mention."""
        terms = row.title + row.body + row.aside
        forms = [form for form in self._forms if form[1] in terms]
        whole = self._counts(row, row.body, forms, self._index.size[1])
        if not forms or "\n" not in row.body:
            return whole
        parts = (self._counts(row, part, forms, _PASSAGE_TERMS) for part in row.body.split("\n"))
        weights = [concept.weight for concept in self.concepts]
        best = max(parts, key=lambda counts: sum(map(mul, counts, weights)))
        return [_PASSAGE * a + (1 - _PASSAGE) * b for a, b in zip(best, whole, strict=True)]

    def _counts(
        self, row: IndexRow, text: str, forms: Iterable[tuple[int, str, float]], usual: float
    ) -> list[float]:
        damping = _K1 * (1 - _B + _B * text.count(" ") / usual)
        found = [0.0] * len(self.concepts)
        for place, form, worth in forms:
            if count := text.count(form) + (_TITLE if form in row.title else 0):
                found[place] = max(found[place], worth * count * (1 + _K1) / (count + damping))
            elif form in row.aside:
                found[place] = max(found[place], worth * _ASIDE)
        return found

    def _neighbours(
        self, row: IndexRow, shares: Mapping[int, float]
    ) -> Iterator[tuple[int, float]]:
        """The entries around `row`, each with its weight. A short entry often relies on them."""
        for step, share in shares.items() if row.layer in ("entries", "conversations") else ():
            other = self._rows.get(row.number + step)
            if other and other.source == row.source:
                gap = abs(row.minute - other.minute) if row.minute and other.minute else inf
                yield other.number, share if gap <= _MINUTES_APART else share / 2

    def _by_words(
        self, row: IndexRow, own: Mapping[int, list[float]], of_day: list[float]
    ) -> float:
        of_its_day = _DAY if row.layer == "entries" else 0.0
        around = [of_its_day * value for value in of_day]
        shares, whole = _SPOKEN if row.layer == "conversations" else (_NEIGHBOURS, _SELF_CONTAINED)
        for other, share in self._neighbours(row, shares):
            around = [max(a, share * b) for a, b in zip(around, own[other], strict=True)]
        lean = 1 / (1 + (row.body.count(" ") / whole) ** 2)
        score = self._timeliness(row)
        for concept, mine, near in zip(self.concepts, own[row.number], around, strict=True):
            score += concept.weight * (max(mine, lean * near) + _ECHO * min(mine, lean * near))
        return score

    def _blended(self, scores: Mapping[int, float], above: Mapping[int, float]) -> dict[int, float]:
        """`above` says how far each item's meaning is nearer the question than the mean."""
        meant = {}
        for number, score in scores.items():
            if score or above[number]:
                around = self._neighbours(self._rows[number], _MEANING_AROUND)
                meant[number] = above[number] + sum(share * above[n] for n, share in around)
        best, nearest = _top(scores.values()), _top(meant.values())
        return {
            number: (1 - _MEANING) * scores[number] / best + _MEANING * meaning / nearest
            for number, meaning in meant.items()
        }

    def _prior(self, row: IndexRow) -> float:
        """What makes an item a likelier answer, whichever of its words matched."""
        question, factor = self.question, 1 + self._timeliness(row)
        if title := row.title.split():  # The question names the whole of its title.
            factor *= 1 + _NAMED * sum(term in question.weights for term in title) / len(title)
        if row.is_copy:
            factor *= _COPY
        if row.layer == "notes":
            factor *= _NOTE
        return factor * (_SUMMARY if row.layer == "summaries" else 1)

    def _timeliness(self, row: IndexRow) -> float:
        """1 within the dates that the question names, and a half just after them."""
        if not (self._spans and row.day):
            return 0.0
        if any(first <= row.day <= last for first, last in self._spans):
            return 1.0
        return 0.5 if any(first <= row.day <= last for first, last in self._wider) else 0.0

    def _coverage(self, row: IndexRow) -> float:
        """The share of the question that the item itself holds; rare words count for more."""
        held = weight_in(row.title + row.body, self.concepts)
        whole = sum(concept.weight for concept in self.concepts)
        if self._spans:
            weight = _top(concept.weight for concept in self.concepts)
            held, whole = held + weight * self._timeliness(row), whole + weight
        return held / whole if whole else 0.0


def _top(values: Iterable[float]) -> float:
    return max(values, default=0.0) or 1.0


def _calibrated(covered: Mapping[int, float]) -> dict[int, float]:
    """Lower an item's coverage if many items cover as much, since it then stands out less."""
    rivals = {share: count for count, share in enumerate(sorted(covered.values(), reverse=True), 1)}
    return {
        number: share / (1 + 0.2 * log(max(1, rivals[share] / _FEW_RIVALS)))
        for number, share in covered.items()
    }
