"""What later words do to hits.

A writer's correction comes before the old text, or in its place. What a model has inferred moves
no hit down, and is added to the snippet.
"""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple

from lume_git.journal.corrections import read_targets
from lume_git.recall.search.concepts import Concept, weight_in
from lume_git.recall.search.database import Index, Scope
from lume_git.recall.search.items import SearchItem
from lume_git.recall.search.order import Candidate, candidates, put_before
from lume_git.recall.search.snippets import snippet
from lume_git.recall.search.terms import indexed, term
from lume_git.repo.amended import (
    CorrectedWords,
    amended_entry,
    amended_note,
    corrected_items,
    recently_corrected,
    with_old_words,
)
from lume_git.repo.corrections import Correction, Corrections
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.markdown import slug
from lume_git.text.quotations import parts_quoted
from lume_git.text.secrets import masked
from lume_git.text.words import words

_BEARS = 0.6  # Of what a hit holds of the question, the share that its replaced part must hold.
_CLOSE = 0.5
_MOST_REPEATED = 12  # The corrected entries and facts, nearest the question, that hits may repeat.
_MOST_INFERENCES = 3  # After one snippet.


class Reading(NamedTuple):
    """How an item reads today."""

    snippet: str
    corrections: Sequence[Correction] = ()  # Writers', like `overruling`.
    overruling: Sequence[Correction] = ()  # Those of the very text that the question found.
    inferences: Sequence[Correction] = ()

    @property
    def corrected_by(self) -> list[str]:
        return list(dict.fromkeys(id_ for one in self.corrections for id_ in one.corrected_by))

    @property
    def later(self) -> list[str]:
        return list(dict.fromkeys(word.item.id for one in self.inferences for word in one.latest))


class CorrectedHits:
    def __init__(self, summaries: SummaryIndex, index: Index, concepts: Sequence[Concept]) -> None:
        self._repo, self._index, self._concepts = summaries.repo, index, concepts
        self._links, inferred = index.links(), summaries.inferences.replaces
        self._corrections = Corrections(summaries.repo, summaries.days, inferred, self._links)
        self._readings: dict[int, Reading] = {}

    def corrections_first(
        self, ranked: list[Candidate], scope: Scope, limit: int
    ) -> list[Candidate]:
        for old in ranked[:limit] if self._links else ():
            ids = [new.item.id for one in self._reading(old).overruling for new in one.latest]
            for new in reversed(candidates(self._index, self._index.named(ids, scope), scope)):
                ranked = put_before(ranked, _place_for(new, old, ranked), new)
        return ranked

    def reading(self, hit: Candidate, above: Sequence[Candidate]) -> Reading:
        """A correction that is not `above` it, as when a filter left it out, opens its snippet."""
        reading = self._reading(hit)
        shown = {one.item.id for one in above}
        unseen = [
            correction.notice
            for correction in reading.overruling
            if any(
                new.item.id not in shown and new.item.id not in reading.snippet
                for new in correction.latest
            )
        ]
        text = " Before that: ".join([*unseen, reading.snippet])
        text += "".join(f" [{with_old_words(one)}]" for one in reading.inferences)
        return reading._replace(snippet=masked(text))

    def _reading(self, hit: Candidate) -> Reading:
        if hit.row.number not in self._readings:
            self._readings[hit.row.number] = self._read(hit.item)
        return self._readings[hit.row.number]

    def _read(self, item: SearchItem) -> Reading:
        found = self._corrections_in(item)
        stated = [one for one in found if not one.is_inferred]
        text = item.text
        whole = (
            [one for one in stated if not one.part] if item.layer in ("entries", "facts") else []
        )
        if whole:
            return Reading(snippet(item.title, text, self._concepts), whole, whole)
        corrected = self._words if item.first_day else self._words_for_notes
        amended, repeated = corrected.amend(
            _amended(item, text, stated),
            [slug(item.project)] if item.project else [],
            self._written(item),
        )
        if not (found or repeated):
            return Reading(snippet(item.title, text, self._concepts))
        stated += (one for one in repeated if one not in stated)
        # A notice draws the snippet as the text that it replaced would have.
        notices = [_concept_of(one, self._weight(one.text)) for one in stated]
        shown = snippet(item.title, amended, [*self._concepts, *notices])
        least = _BEARS * self._weight(text)
        overruling = [one for one in stated if self._weight(one.text) >= least > 0]
        seen = [one for one in stated if one in overruling or one.latest[0].item.id in shown]
        inferred = [one for one in found if one.is_inferred]
        return Reading(shown, seen, overruling, self._bearing(inferred, item, shown))

    def _bearing(
        self, inferred: list[Correction], item: SearchItem, shown: str
    ) -> list[Correction]:
        """Those whose old words the hit shows, or that hold as much of the question as it does."""

        def weight(one: Correction) -> float:
            return self._weight(f"{one.item.entry.title if one.item else ''} {one.text}")

        least, visible = _BEARS * self._weight(shown), f"{item.title}\n{shown}"
        found = [
            one for one in inferred if parts_quoted(one.text, visible) or weight(one) >= least > 0
        ]
        return sorted(found, key=weight, reverse=True)[:_MOST_INFERENCES]

    def _corrections_in(self, item: SearchItem) -> list[Correction]:
        """For a summary, those of the entries under it."""
        if item.layer == "facts":
            return self._corrections.in_fact(item.id)
        if item.first_day and item.last_day:
            first, last = date.fromisoformat(item.first_day), date.fromisoformat(item.last_day)
            found = self._corrections.between(first, last)
            return [one for one in found if item.layer == "summaries" or one.address == item.id]
        lines = _as_section(item, item.text).split("\n")
        return [one for one in self._corrections.in_note(item.path) if corrected_items(lines, one)]

    @cached_property
    def _words(self) -> CorrectedWords:
        return CorrectedWords(self._near_question)

    @cached_property
    def _words_for_notes(self) -> CorrectedWords:
        """Also those that boot has, since a note's snippet shows rules far from the question."""
        near, recent = self._near_question, recently_corrected(self._repo, self._corrections)
        return CorrectedWords([*near, *(one for one in recent if one not in near)])

    @cached_property
    def _near_question(self) -> list[Correction]:
        """Resolving a correction reads its days, so those far from the question are left out."""
        targets = [target for link in self._links for target in read_targets(link.corrects)]
        paths = dict.fromkeys(target.name for target in targets if target.kind == "line")
        found = [line for path in paths for line in self._corrections.in_note(path)]
        if ids := tuple(target.name for target in targets if target.kind != "line"):
            forms = [form for concept in self._concepts for form in concept.forms]
            numbers = self._index.matching([forms], Scope(ids=ids), _MOST_REPEATED)
            for item in self._index.items(numbers).values():
                found += self._corrections_in(item)
        return found

    def _written(self, item: SearchItem) -> datetime | None:
        """A text with no time counts as written at the end of its last day."""
        if item.last_day is None:
            return None
        day = date.fromisoformat(item.last_day)
        if item.time:
            return self._repo.calendar.instant(day, time.fromisoformat(item.time))
        return self._repo.calendar.start_of(day + timedelta(days=1))

    def _weight(self, text: str) -> float:
        return weight_in(indexed(text), self._concepts)


def _amended(item: SearchItem, text: str, corrections: list[Correction]) -> str:
    if not corrections or item.layer == "summaries":
        return text
    if item.layer in ("entries", "facts"):
        return amended_entry(item.title if item.layer == "entries" else "", text, corrections)[1]
    return amended_note(_as_section(item, text), corrections).partition("\n")[2]


def _as_section(item: SearchItem, text: str) -> str:
    """With its heading, since the same line may stand under another, and be right there."""
    return f"# {item.heading or ''}\n{text}"


def _concept_of(correction: Correction, weight: float) -> Concept:
    """A notice is known by the id that it gives."""
    phrase = " ".join(map(term, words(correction.latest[0].item.id)))
    return Concept(phrase, weight, {phrase: 1.0})


def _place_for(new: Candidate, old: Candidate, ranked: Sequence[Candidate]) -> int:
    """Before `old`, and before a close match that was written while `old` still held."""
    for place, hit in enumerate(ranked):
        is_as_old = hit.row.written < new.row.written and hit.row.may_share_project(old.row)
        is_close = old.score >= _CLOSE * hit.score and not hit.item.corrects
        if hit.row.number == old.row.number or (is_as_old and is_close):
            return place
    return 0
