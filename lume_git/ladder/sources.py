"""What a summary is made from: the summaries one step down, or else raw entries."""

from collections.abc import Iterator
from typing import NamedTuple

from lume_git.errors import Refused
from lume_git.journal.citations import addresses_of
from lume_git.journal.days import DayEntry, source_hash
from lume_git.journal.periods import Period
from lume_git.journal.redaction import NOTE
from lume_git.journal.summaries import Summary
from lume_git.ladder.forms import form_of
from lume_git.ladder.rollup_marks import RollupMarks
from lume_git.repo.amended import amended_entry, amended_summary
from lume_git.repo.places import place_of_entry
from lume_git.repo.summary_index import WITHOUT_CAPTURED, SummaryIndex
from lume_git.text.markdown import one_line
from lume_git.text.marked_blocks import without_marked_blocks
from lume_git.text.secrets import masked


class EntriesChanged(Refused):
    """The entries changed after they were listed; make a new `SummaryIndex` and ask again."""


class Source(NamedTuple):
    """An entry or a summary, as it reads now."""

    period: Period  # The one that it summarises, or the day of an entry.
    address: str
    title: str
    text: str
    item: DayEntry | None = None
    summary: Summary | None = None

    @property
    def project(self) -> str:
        return one_line(masked(self.item.project or "")) if self.item else ""

    @property
    def heading(self) -> str:
        """For a list of entries."""
        title = one_line(self.title) or "Untitled"
        return f"{title} ({self.project})" if self.project else title

    @property
    def name(self) -> str:
        """For a model."""
        if self.item is None:
            return f"Summary of {self.title}"
        about = [self.period.title, self.item.time or "no time"]
        about += [f"project {self.project}"] if self.project else []
        return f"Entry of {', '.join(about)}: {self.title}"


def gather(summaries: SummaryIndex, period: Period) -> list[Source]:
    """Everything that `period` is summarised from. Nothing, if it was quiet."""
    summaries = seen_for(summaries, period)
    if period.rung == "day":
        return entries_of(summaries, period)
    skipped = (
        RollupMarks(summaries).skipped(period)
        if form_of(summaries.repo, period.rung).marks_days
        else ()
    )
    below = summaries.sources(period)
    below = [source for source in below if source.start not in skipped] or below
    return [source for one in below for source in _standing_for(summaries, one)]


def seen_for(summaries: SummaryIndex, period: Period) -> SummaryIndex:
    """With only the captured text that every reader of the period's summary may see."""
    if leaves_out_captured(summaries, period):
        return summaries.showing(())
    return summaries.showing(summaries.days.captured_in(period.days))


def captured_field(summaries: SummaryIndex, period: Period) -> dict[str, str]:
    """For the marker of a summary that is made from what `seen_for` shows."""
    return {WITHOUT_CAPTURED: "1"} if leaves_out_captured(summaries, period) else {}


def leaves_out_captured(summaries: SummaryIndex, period: Period) -> bool:
    """Whether the period's summary is made without its captured entries.

    A summary of captured text is hidden from other places. That is acceptable for a day. A longer
    period with entries from several places must stay readable in all of them.
    """
    days = summaries.days
    if period.rung == "day" or not days.captured_in(period.days):
        return False
    return len({place_of_entry(item) for day in period.days for item in days.all_entries(day)}) > 1


def entries_of(summaries: SummaryIndex, day: Period) -> list[Source]:
    entries = summaries.days.all_entries(day.start)
    if source_hash(entries) != summaries.day_hashes.get(day.start, ""):
        raise EntriesChanged(f"{day.label} is being written to", "run the command again")
    addresses, entries = addresses_of(entries), list(filter(summaries.days.shows, entries))
    sources = (_entry_source(summaries, day, item, addresses[item.id]) for item in entries)
    return [source for source in sources if source]


def summary_source(summaries: SummaryIndex, summary: Summary) -> Source:
    period = summary.period
    text = amended_summary(summary, summaries.corrections.between(period.start, period.end))
    return Source(period, period.label, period.title, masked(text), summary=summary)


def _entry_source(
    summaries: SummaryIndex, day: Period, item: DayEntry, address: str
) -> Source | None:
    """None for an entry that a program generated, or that was redacted whole."""
    entry = item.entry
    if entry.is_generated or (
        entry.body and without_marked_blocks(entry.body).strip() in ("", NOTE)
    ):
        return None
    if correction := summaries.corrections.of_entry(item):
        title = f"Corrected: {correction.latest[-1].item.entry.title}"  # The old may be wrong too.
        return Source(day, address, masked(title), masked(correction.notice), item)
    # Inferences drawn from this same day are left out, so that the model judges it afresh.
    corrections = [
        one
        for one in summaries.corrections.in_entry(item)
        if not one.is_inferred or one.latest[-1].item.day > item.day
    ]
    title, body = amended_entry(entry.title, entry.body, corrections)
    text = without_marked_blocks(body).strip("\n")
    return Source(day, address, masked(title), masked(text), item)


def _standing_for(summaries: SummaryIndex, period: Period) -> Iterator[Source]:
    summary = summaries.written(period) if summaries.is_closed(period) else None
    if summary is None:
        yield from gather(summaries, period)
        return
    yield summary_source(summaries, summary)
    for day in summaries.days_after(summary):
        yield from _standing_for(summaries, day)
