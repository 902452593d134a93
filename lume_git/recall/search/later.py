"""The later word wins, even if its writer never said what it replaces.

Nothing is hidden or marked on so little evidence. The later item only moves above the best hit.
"""

import re
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise

from lume_git.journal.periods import MONTHS
from lume_git.recall.search.concepts import Concept, best_sentence, rarity, weight_in
from lume_git.recall.search.database import Index, Scope
from lume_git.recall.search.order import Candidate, candidates, put_before
from lume_git.recall.search.passages import set_aside
from lume_git.recall.search.query import Query
from lume_git.recall.search.terms import indexed, term
from lume_git.text.statements import in_line
from lume_git.text.words import is_stop_word, words

_CHANGE = """
    now|instead|no longer|anymore|any more|from today|from here|from this|going forward|in favour
    in favor|rather than|take over|switch|move|change|replace|migrate|swap|rename|upgrade|downgrade
    raise|lower|increase|reduce|bump|extend|shorten|cut|drop|retire|shut down|decommission|revert
    reschedule|postpone|slip|supersede|deprecate|remove|delete|cancel|hand over|correction
    reverse|after all|abandon|give up|gave up
    jetzt|statt|nicht mehr|umgestellt
"""
_CHANGE_IN_OTHER_SCRIPTS = "теперь|вместо|больше не|перешли|改为|改用|改成|不再|换成"
_FIGURE = r"(?:(\w+) )?[$€£]?(\d+(?:[.,:]\d+)*)(?: ?([\w%]+))?"
_DATE = "|".join(rf"\b\d\d? {month}|{month} \d\d?\b" for month in MONTHS)
_NAME = r"(?<=[\w,] )[A-ZА-Я]\w+|`[^`]+`|\b\w+(?:[-_./]\w+)+"
_CLOSE = 0.75  # Of the best hit's score, and of the question's words that it holds.
# What speaks for a replacement, beside the share of the question that the later item holds.
_SAYS_SO, _NAMES_THE_OLD, _OTHER_FIGURE, _OTHER_NAME, _ENOUGH = 0.2, 0.65, 0.5, 0.2, 0.75
_AS_LIKELY = 0.85  # Of the best evidence. The latest of those wins, so a chain ends in what holds.
_FOLLOWERS = 5
# Two texts that share a word which so few items hold are on one subject, if both match at all.
_SELDOM, _MATCHES, _SAME_SUBJECT = 12, 0.25, 0.2
_MOST_VALUES = 12
_LONGEST = 5000  # Of an item, the characters that are compared.


def later_first(
    ranked: list[Candidate],
    question: Query,
    concepts: Sequence[Concept],
    index: Index,
    scope: Scope,
) -> list[Candidate]:
    if question.spans:  # It asks about that time.
        return ranked
    claim = _Claim(ranked[0], concepts, index, question.is_about_now)
    if not claim.asked:
        return ranked
    rivals = {one.row.number: one for one in (*claim.followers(scope), *ranked[1:])}
    evidence = [(claim.evidence(one), one) for one in rivals.values() if claim.is_older_than(one)]
    needed = max([_ENOUGH, *(_AS_LIKELY * value for value, _ in evidence)])
    successors = [one for value, one in evidence if value >= needed]
    if not successors:
        return ranked
    return put_before(ranked, 0, max(successors, key=lambda one: one.row.written))


class _Claim:
    """The sentence of the best hit that answers the question."""

    def __init__(
        self, hit: Candidate, concepts: Sequence[Concept], index: Index, is_about_now: bool
    ) -> None:
        self._hit, self._concepts, self._index = hit, concepts, index
        self._sentence = best_sentence(_text(hit), concepts)
        self.asked = weight_in(hit.row.title + indexed(self._sentence), concepts)
        # A hit that holds little of the question is no answer that could be out of date.
        known = sum(concept.weight for concept in concepts if concept.forms)
        self._is_state = is_about_now and self.asked >= known / 2
        cues = _CHANGE if self._sentence.isascii() else f"{_CHANGE}|{_CHANGE_IN_OTHER_SCRIPTS}"
        self._cues = [indexed(cue) for cue in re.split(r"[|\n]", cues) if cue.strip()]
        self._names = set(indexed(" ".join(re.findall(_NAME, self._sentence))).split())
        self._values = self._answer()
        held = (one for one in concepts if one.held_by(hit.row.title + indexed(self._sentence)))
        self._subjects = [one for one in held if one.weight >= rarity(_SELDOM, index)]

    def followers(self, scope: Scope) -> list[Candidate]:
        """What tells of a change to its answer, perhaps in none of the question's words."""
        if not self._is_state:
            return []
        day = self._hit.row.day
        since = scope._replace(since=max(day, scope.since or day)) if day else scope
        rarest = nlargest(_FOLLOWERS, self._values, key=self._values.__getitem__)
        numbers = self._index.matching([rarest, self._cues], since, _FOLLOWERS)
        return candidates(self._index, numbers, scope)

    def is_older_than(self, other: Candidate) -> bool:
        """A summary only repeats what was written before it, and a note has no date."""
        mine, theirs = self._hit.row, other.row
        is_dated = theirs.layer in ("entries", "facts") and theirs.written > mine.written
        return is_dated and mine.may_share_project(theirs)

    def evidence(self, later: Candidate) -> float:
        return max((self._evidence(later, part) for part in _remarks(later)), default=0.0)

    def _evidence(self, later: Candidate, remark: str) -> float:
        terms = later.row.title + indexed(remark)
        asked = min(1.0, weight_in(terms, self._concepts) / self.asked)
        title = later.row.title.split()
        if title and all(weight_in(f" {one} ", self._concepts) for one in title):
            asked = max(asked, _CLOSE)  # Its whole title is in the question.
        is_close = asked >= _CLOSE and later.score >= _CLOSE * self._hit.score
        if not (is_close or self._is_state):
            return 0.0
        kept = {value: weight for value, weight in self._values.items() if f" {value} " in terms}
        # A third of what the sentence adds is likely to include the answer itself.
        names_the_old = min(1.0, 3 * sum(kept.values()) / (sum(self._values.values()) or 1.0))
        if len(kept) == 1 and len(self._values) > 1 and self._names.isdisjoint(kept):
            names_the_old /= 2  # One everyday word may be there by chance.
        says_so = any(cue in terms for cue in self._cues)
        if not self._hit.row.day and not (says_so and names_the_old):
            return 0.0  # The note may be the newer of the two.
        has_other_figure = _has_other_figure(remark, self._sentence)
        shared = sum(bool(concept.held_by(terms)) for concept in self._concepts)
        has_other_name = _has_other_name(remark, self._sentence)
        is_on_topic = asked >= _CLOSE and (says_so or has_other_name)
        matches = later.score >= _MATCHES * self._hit.score
        is_same_subject = says_so and matches and weight_in(terms, self._subjects) > 0
        if not (kept or has_other_figure or shared > 1 or is_on_topic or is_same_subject):
            return 0.0  # One word in common makes no two texts alike.
        signs = _SAYS_SO + _NAMES_THE_OLD * names_the_old if says_so else 0.0
        if is_same_subject:
            signs += _SAME_SUBJECT
        if has_other_figure:
            signs += _OTHER_FIGURE
        elif has_other_name:
            signs += _OTHER_NAME
        if not self._is_state:
            return asked + signs if names_the_old == 1 else 0.0  # Else they are two events.
        return asked + signs if signs or is_close else 0.0

    def _answer(self) -> dict[str, float]:
        """The terms that the sentence adds to the question. Rare ones and names weigh most."""
        said = (term(word) for word in words(self._sentence) if not is_stop_word(word))
        asked = {form for concept in self._concepts for form in concept.forms}
        asked.update(map(str.strip, self._cues))
        values = [one for one in dict.fromkeys(said) if one not in asked][:_MOST_VALUES]
        return {
            one: rarity(self._index.frequency(one), self._index) * (3 if one in self._names else 1)
            for one in values
        }


def _text(hit: Candidate) -> str:
    return set_aside(hit.item.text[:_LONGEST])[0]


def _remarks(hit: Candidate) -> list[str]:
    """At most two sentences of one line. A longer stretch holds every sign of change by chance."""
    found = []
    for line in _text(hit).split("\n"):
        sentences = in_line(line)
        found += [" ".join(pair) for pair in pairwise(sentences)] or sentences
    return found


def _has_other_figure(new: str, old: str) -> bool:
    """Whether `new` has another date or time of day, or another figure beside the same word."""
    old_dates, new_dates = set(re.findall(_DATE, old)), set(re.findall(_DATE, new))
    if old_dates and new_dates and old_dates != new_dates:
        return True
    for before, figure, after in re.findall(_FIGURE, old.lower()):
        for other_before, other, other_after in re.findall(_FIGURE, new.lower()):
            beside = ({before} & {other_before}) | ({after} & {other_after})
            is_alike = any(word and not is_stop_word(word) for word in beside)
            if figure != other and (is_alike or (":" in figure and ":" in other)):
                return True
    return False


def _has_other_name(new: str, old: str) -> bool:
    olds, news = re.findall(_NAME, old), re.findall(_NAME, new)
    return any(name not in new for name in olds) and any(name not in old for name in news)
