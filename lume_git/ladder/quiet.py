"""What is written for a period with no entries. No model is asked."""

from lume_git.journal.periods import Period
from lume_git.ladder.filing import NewSummary
from lume_git.ladder.sources import leaves_out_captured
from lume_git.repo.sessions import was_worked
from lume_git.repo.summary_index import SummaryIndex


def quiet(summaries: SummaryIndex, period: Period) -> NewSummary:
    days = summaries.days
    paths = [path for day in period.days for path in days.files.get(day, ())]
    if not days.unreadable.keys().isdisjoint(paths):
        text, mark = f"No entry of this {period.rung} could be read.", "quiet"
    elif leaves_out_captured(summaries, period):
        text, mark = f"This {period.rung} has only captured entries; see its days.", "quiet"
    elif summaries.has_entries(period):  # They were redacted, or another tool generated them.
        text, mark = f"The entries of this {period.rung} hold nothing to summarise.", "quiet"
    elif is_unrecorded(summaries, period):
        text, mark = f"Unrecorded {period.rung}. A session worked and wrote no entry.", "unrecorded"
    else:
        text, mark = f"Quiet {period.rung}. No entries were written.", "quiet"
    return NewSummary(period, text, "lume", {mark: "1"})


def is_unrecorded(summaries: SummaryIndex, period: Period) -> bool:
    """It has no entries, although a connected session worked in this clone."""
    return not summaries.has_entries(period) and any(
        was_worked(summaries.repo, d) for d in period.days
    )
