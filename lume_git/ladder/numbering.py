"""The numbers by which a model cites. They are shorter than addresses, and make ranges."""

import re
from collections.abc import Iterable, Sequence

from lume_git.journal.citations import cited_in, recited, without_citations
from lume_git.journal.periods import Period, read_period
from lume_git.ladder.sources import Source, entries_of, summary_source
from lume_git.repo.summary_index import SummaryIndex

RANGE = r"(\d{1,6})(?: ?[-–—] ?(\d{1,6}))?"


class Numbering:
    """Numbers each entry that is a source or that a source summary cites. A summary with no
    citations gets a number of its own."""

    def __init__(self, summaries: SummaryIndex, sources: Sequence[Source]) -> None:
        self._summaries, self.sources = summaries, sources
        self._entries: dict[Period, list[Source]] = {}
        citable: dict[str, Source] = {}
        for source in sources:
            if _has_citations(source):
                found = filter(None, map(self._source_at, sorted(set(cited_in(source.text)))))
                citable |= {one.address: one for one in found}
            else:
                citable[source.address] = source
        self.numbered = dict(enumerate(citable.values(), 1))

    @property
    def names(self) -> list[str]:
        """For each number, a name that stays the same when a close moves the entry."""
        return list(map(_lasting_name, self.numbered.values()))

    def follow(self, names: Sequence[str]) -> None:
        """Take the order of an earlier numbering of the same sources."""
        by_name = {_lasting_name(source): source for source in self.numbered.values()}
        self.numbered = {number: by_name[name] for number, name in enumerate(names, 1)}

    def for_a_model(self) -> list[tuple[str, str]]:
        """The name and the text of each source, with numbers in place of addresses."""
        numbers = {source.address: number for number, source in self.numbered.items()}

        def as_numbers(addresses: list[str]) -> list[str]:
            found = filter(None, map(self._source_at, addresses))
            return _ranges(numbers[source.address] for source in found)

        shown = []
        for source in self.sources:
            if _has_citations(source):
                shown.append((source.name, recited(source.text, as_numbers)))
            else:
                text = source.text if source.item else without_citations(source.text)
                shown.append((f"[{numbers[source.address]}] {source.name}", text))
        return shown

    def read(self, listed: str) -> tuple[list[int], list[str]]:
        """The numbers in a list such as `2, 5-7`, and those of its parts that name nothing."""
        numbers: list[int] = []
        unknown = []
        for match in re.finditer(RANGE, listed):
            first, last = int(match[1]), int(match[2] or match[1])
            if 1 <= first <= last <= len(self.numbered):
                numbers += range(first, last + 1)
            else:
                unknown.append(match[0])
        return numbers, unknown

    def _source_at(self, address: str) -> Source | None:
        label, _, part = address.partition("#")
        period = read_period(label)
        if period is None:
            return None
        if not part:
            summary = self._summaries.written(period)
            return summary and summary_source(self._summaries, summary)
        if period not in self._entries:
            self._entries[period] = entries_of(self._summaries, period)
        named = (s for s in self._entries[period] if s.item and part in (s.item.id, s.item.time))
        return next(named, None)


def _has_citations(source: Source) -> bool:
    return source.summary is not None and "cited" in source.summary.marker


def _lasting_name(source: Source) -> str:
    return f"{source.period.label}#{source.item.id}" if source.item else source.address


def _ranges(numbers: Iterable[int]) -> list[str]:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
