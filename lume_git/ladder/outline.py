"""What stands for a summary when there is no model: a list of the entries, without their text."""

from collections.abc import Iterator

from lume_git.journal.citations import citation
from lume_git.journal.periods import Period
from lume_git.journal.summaries import NO_MODEL
from lume_git.journal.threads import boxes_of
from lume_git.ladder.filing import NewSummary
from lume_git.ladder.sources import Source, cleaned, entries_of
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.markdown import subheadings
from lume_git.text.quotations import parts_quoted

_OPENING = "An outline of the entries, made without a model:"


def outline(summaries: SummaryIndex, period: Period, sources: list[Source]) -> NewSummary:
    days = (Period("day", day) for day in period.days if day in summaries.day_hashes)
    entries = [source for day in days for source in entries_of(summaries, day)]
    # An owner's summary may be all that is left of its period.
    others = [one for one in sources if not summaries.has_entries(one.period)]
    lines = [line for source in (*entries, *others) for line in _lines(source)]
    # The outline keeps the earlier summary's inferences, until a model reads the period again.
    earlier = summaries.summary(period)
    text = "\n".join([_OPENING, "", *lines])
    return NewSummary(
        period, text, NO_MODEL, {"outline": "1", **(earlier.inferred if earlier else {})}
    )


def _lines(source: Source) -> Iterator[str]:
    yield f"- {source.heading}{citation([source.address])}"
    if source.item:
        yield from (f"  - {title}" for title in subheadings(source.text))
        for box in boxes_of(source.item.entry):
            task = cleaned(box.text)
            if box.is_open and parts_quoted(task, source.text):  # Unless it has been corrected.
                yield f"  - [ ] {task}"
