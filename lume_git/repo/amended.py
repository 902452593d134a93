"""Applying corrections to stored text, for display. The stored text itself never changes."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from lume_git.journal.citations import cited_in, without_citations
from lume_git.journal.corrections import item_around, key_of, places_of
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.journal.summaries import Summary
from lume_git.repo.corrections import Correction, Corrections, amended
from lume_git.repo.notes import project_of
from lume_git.repo.repository import Repo
from lume_git.text.clipping import clipped
from lume_git.text.likeness import plain_statement
from lume_git.text.markdown import fenced_lines, slug
from lume_git.text.quotations import parts_quoted
from lume_git.text.statements import statements
from lume_git.text.words import length, terms

_LIST_MARK = r"\s*(?:(?:[-*+]|\d+[.)]) )?"
_LONGEST_QUOTATION = 200
_REPEATS_SPAN = timedelta(days=366)  # How far back the words of a corrected entry are sought.
_SHORTEST_REPEAT = 3  # In words. A shorter sentence can mean something else each time.


class CorrectedWords:
    """Applies a correction to other sentences that repeat the corrected text word for word.

    That covers only sentences of the same project that were written before the correction.
    """

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._by_words: dict[str, list[Correction]] = {}
        for one in corrections:
            # A line whose key includes its heading is wrong only under that heading.
            needs_heading = one.kind == "line" and one.key != key_of(one.text)
            if length(one.text) >= _SHORTEST_REPEAT and not (one.is_inferred or needs_heading):
                self._by_words.setdefault(plain_statement(one.text), []).append(one)

    def amend(
        self, text: str, projects: Collection[str], written: datetime | None
    ) -> tuple[str, list[Correction]]:
        """Returns the amended text and the corrections applied. `projects` are the slugs of the
        text's projects, if they are known."""
        applied = []
        for sentence, one in self._repeats(text, projects, written):
            text = text.replace(sentence, one.notice)
            applied.append(one)
        return text, applied

    def repeated_in(self, stored: DayEntry | Fact) -> list[Correction]:
        """The corrections of other text that `stored` repeats, restated as corrections of it."""
        if not self._by_words:
            return []
        if isinstance(stored, Fact):
            own, written = Correction("fact", stored.id, stored.text, stored.project), stored.at
        else:
            own = Correction(
                "entry", stored.id, stored.entry.quotable, stored.project, stored.day, stored
            )
            written = stored.when
        found = []
        projects = [slug(own.project)] if own.project else []
        for sentence, one in self._repeats(own.text, projects, written):
            if one.address != own.address:
                is_whole = plain_statement(sentence) == plain_statement(own.text)
                parts = [None] if is_whole else parts_quoted(sentence, own.whole)
                same = own._replace(
                    project=own.project or one.project, by=one.by, latest=one.latest
                )
                found += [same._replace(part=part) for part in parts]
        return found

    def _repeats(
        self, text: str, projects: Collection[str], written: datetime | None
    ) -> Iterator[tuple[str, Correction]]:
        for sentence in statements(text) if self._by_words else ():
            for one in self._by_words.get(plain_statement(sentence), ()):
                is_ours = not (one.project and projects) or slug(one.project) in projects
                if is_ours and (written is None or written < one.by[0].item.when):
                    yield sentence, one


def corrected_words(repo: Repo, corrections: Corrections) -> CorrectedWords:
    return CorrectedWords(recently_corrected(repo, corrections))


def recently_corrected(repo: Repo, corrections: Corrections) -> list[Correction]:
    return corrections.by_writers(repo.today() - _REPEATS_SPAN)


def corrections_of(
    stored: DayEntry | Fact, corrections: Corrections, words: CorrectedWords
) -> list[Correction]:
    """Its own, and those of the corrected words that it repeats."""
    if isinstance(stored, Fact):
        own = corrections.in_fact(stored.id)
    else:
        own = corrections.in_entry(stored)
    said = [one.latest for one in own]
    return own + [one for one in words.repeated_in(stored) if one.latest not in said]


def amended_entry(title: str, body: str, corrections: Sequence[Correction]) -> tuple[str, str]:
    title, _, body = amended(f"{title}\n{body}", corrections).partition("\n")
    return title, body


def amended_note(text: str, corrections: Sequence[Correction]) -> str:
    """`corrections` are those of the note's own lines."""
    lines = text.split("\n")
    by_item: dict[range, list[Correction]] = {}
    for correction in corrections:
        for item in corrected_items(lines, correction):
            by_item.setdefault(item, []).append(correction)
    for item in sorted(by_item, key=lambda item: -item.start):
        old = "\n".join(lines[item.start : item.stop])
        if notices := dict.fromkeys(one.notice for one in by_item[item] if not one.part):
            mark = re.match(_LIST_MARK, old)
            lines[item.start : item.stop] = [(mark[0] if mark else "") + " ".join(notices)]
        else:
            lines[item.start : item.stop] = [amended(old, by_item[item])]
    return "\n".join(lines)


def corrections_in_note(
    repo: Repo, corrections: Corrections, path: str, text: str
) -> list[tuple[int, Correction]]:
    """The corrections that apply to a note, each with its line number from 0. They include
    corrections of other text that a line repeats."""
    lines, project = text.split("\n"), project_of(repo, path)
    found = [
        (item.start, one)
        for one in corrections.in_note(path)
        for item in corrected_items(lines, one)
    ]
    repeats, fenced = corrected_words(repo, corrections), fenced_lines(text)
    for number in set(range(len(lines))).difference(fenced, dict(found)):
        _, applied = repeats.amend(lines[number], [slug(project)] if project else [], None)
        found += [(number, one) for one in applied]
    return sorted(found, key=lambda pair: pair[0])


def without_corrected(text: str, corrections: Sequence[Correction]) -> str:
    """The note with its corrected lines removed."""
    lines = text.split("\n")
    stated = (one for one in corrections if not one.is_inferred)
    wrong = {n for one in stated for item in corrected_items(lines, one) for n in item}
    return "\n".join(line for number, line in enumerate(lines) if number not in wrong)


def corrected_items(lines: Sequence[str], correction: Correction) -> list[range]:
    """Where a corrected line stands in a note, or in one of its sections."""
    return [item_around(lines, place) for place in places_of(correction.key, lines)]


def amended_summary(summary: Summary, corrections: Sequence[Correction]) -> str:
    """The summary with notices of corrections added. Nothing is removed, since the summary may have
    reworded the corrected text.

    Writers' corrections come first. A model's inference follows the items that cite the entry.
    """
    stored = summary.text.split("\n")
    lines, opening = list(stored), []
    for correction in news_to(summary, corrections):
        notice = with_old_words(correction)
        if not correction.is_inferred or "cited" not in summary.marker:
            opening.append(notice)
            continue
        for number in citing_lines(stored, correction):
            lines[number] += f" [{notice}]"
    return "\n\n".join([*dict.fromkeys(opening), "\n".join(lines)])


def citing_lines(lines: Sequence[str], correction: Correction) -> list[int]:
    """The numbers of the summary's lines that cite the corrected entry. If some of them share a
    word with the corrected statement, only those are returned."""
    item = correction.item
    addresses = {f"{item.day}#{item.id}", f"{item.day}#{item.time}"} if item else set()
    addresses.add(str(correction.day))
    citing = [n for n, line in enumerate(lines) if addresses.intersection(cited_in(line))]
    old = set(terms(correction.text))
    return [n for n in citing if old.intersection(terms(without_citations(lines[n])))] or citing


def news_to(summary: Summary, corrections: Sequence[Correction]) -> list[Correction]:
    """`corrections`, without the inferences drawn from entries that the summary already covers."""
    end = summary.period.end
    return [one for one in corrections if not one.is_inferred or one.latest[-1].item.day > end]


def with_old_words(correction: Correction) -> str:
    """The correction's notice. For an inference, the words that it replaces are added."""
    if not correction.is_inferred:
        return correction.notice
    return f"{correction.notice}, for “{clipped(correction.text, _LONGEST_QUOTATION)}”"
