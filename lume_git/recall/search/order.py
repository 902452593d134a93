"""From scores to a list: the asker's project first, and repeated text once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import NamedTuple

from lume_git.journal.decay import strength
from lume_git.recall.search.concepts import Concept, best_sentence
from lume_git.recall.search.database import Index, IndexRow, Scope
from lume_git.recall.search.items import SearchItem
from lume_git.recall.search.ranking import Scored
from lume_git.repo import recall_log
from lume_git.repo.repository import Repo
from lume_git.text.markdown import slug
from lume_git.text.statements import wording

_OF_A_PATTERN = 2
_ROUTINE = 0.3  # For each further hit that differs from those only in its figures.
_QUOTED, _SHORTEST_QUOTATION = 0.1, 4  # In words.
_CLOSE = 0.75  # Of the best score.
_AMONG_THE_FIRST = 3
_ELSEWHERE = 0.6  # For what another project wrote.


class Candidate(NamedTuple):
    row: IndexRow
    item: SearchItem
    score: float
    relevance: float


def candidates(index: Index, numbers: list[int], scope: Scope) -> list[Candidate]:
    """Items that the question's words did not find, oldest first. They have no score yet."""
    rows, items = index.rows(numbers, scope), index.items(numbers)
    found = (Candidate(row, items[number], 0.0, 0.0) for number, row in rows.items())
    return sorted(found, key=lambda one: one.row.written)


def put_before(ranked: list[Candidate], place: int, new: Candidate) -> list[Candidate]:
    """`new` takes the rank and the score of the one at `place`, unless it is higher already."""
    if any(one.row.number == new.row.number for one in ranked[: place + 1]):
        return ranked
    old = ranked[place]
    raised = new._replace(score=old.score, relevance=max(new.relevance, old.relevance))
    rest = (one for one in ranked[place:] if one.row.number != new.row.number)
    return [*ranked[:place], raised, *rest]


def by_project(
    rows: Mapping[int, IndexRow], scores: Mapping[int, Scored], question: str, here: str | None
) -> dict[int, Scored]:
    """Lower other projects' scores. A question is about the projects it names, or else `here`."""
    projects = {rows[number].project for number in scores} - {None}
    meant = {name for name in projects if f"-{name}-" in f"-{slug(question)}-"}
    if not meant and here:
        meant = {slug(here)}
    others = projects - meant if meant else set()
    return {
        number: _lowered(scored, _ELSEWHERE) if rows[number].project in others else scored
        for number, scored in scores.items()
    }


def best(
    repo: Repo, index: Index, rows: Mapping[int, IndexRow], scores: Mapping[int, Scored], limit: int
) -> list[Candidate]:
    """The best items in order, each text once; of equals, the one that has faded least."""
    wordings: set[int] = set()
    patterns: Counter[int] = Counter()
    kept = {}
    for number in sorted(scores, key=lambda n: (scores[n].score, rows[n].written), reverse=True):
        row, scored = rows[number], scores[number]
        if row.wording not in wordings:
            wordings.add(row.wording)
            patterns[row.pattern] += 1
            is_routine = patterns[row.pattern] > _OF_A_PATTERN
            kept[number] = _lowered(scored, _ROUTINE) if is_routine else scored
    ranked = sorted((scored.score for scored in kept.values()), reverse=True)[:limit]
    items = index.items(number for number, scored in kept.items() if scored.score >= ranked[-1])
    tied = len({kept[number].score for number in items}) < len(items)
    recalled, now = recall_log.last_recalled(repo) if tied else {}, repo.now()

    def order(one: Candidate) -> tuple[float, float, float, str, int]:
        item = one.item
        day = date.fromisoformat(item.last_day or "1970-01-02")
        clock = time.fromisoformat(item.time) if item.time else repo.calendar.day_starts
        written = repo.calendar.instant(day, clock)
        left = strength(item.priority, max(written, recalled.get(item.id, written)), now)
        return -one.score, -left, -written.timestamp(), item.path, item.line

    found = (Candidate(rows[number], item, *kept[number]) for number, item in items.items())
    return sorted(found, key=order)[:limit]


def quotations_last(ranked: list[Candidate], concepts: Sequence[Concept]) -> list[Candidate]:
    """Move a copy down if the sentence that it matched is also in another hit."""
    quoting = [one for one in ranked if one.row.is_copy]
    if not quoting:
        return ranked
    sources = [one for one in ranked if one not in quoting]
    said = {wording(best_sentence(one.item.text, concepts)) for one in sources}
    said = {sentence for sentence in said if len(sentence.split()) >= _SHORTEST_QUOTATION}
    found = []
    for one in ranked:
        matched = wording(best_sentence(one.item.text, concepts)) if one in quoting else ""
        is_quotation = any(sentence in matched for sentence in said)
        found.append(one._replace(score=round(one.score * _QUOTED, 4)) if is_quotation else one)
    return sorted(found, key=lambda one: -one.score)


def with_newest_close_match(ranked: list[Candidate]) -> list[Candidate]:
    """The best match may be out of date, so the newest that is nearly as good is shown early."""
    if len(ranked) <= _AMONG_THE_FIRST:
        return ranked
    dated = (one for one in ranked if one.row.layer in ("entries", "facts"))
    close = [one for one in dated if one.score >= _CLOSE * ranked[0].score]
    newest = max(close, key=lambda one: one.row.written, default=ranked[0])
    return put_before(ranked, _AMONG_THE_FIRST - 1, newest)


def _lowered(scored: Scored, factor: float) -> Scored:
    return scored._replace(score=round(scored.score * factor, 4))
