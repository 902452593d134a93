"""What is written for a period with no entries. No model is asked."""

from lume_git.journal.periods import Period
from lume_git.ladder.filing import Fresh
from lume_git.ladder.shelf import Shelf
from lume_git.repo.sessions import was_worked


def quiet(shelf: Shelf, period: Period) -> Fresh:
    days = shelf.days
    paths = [path for day in period.days for path in days.files.get(day, ())]
    if not days.unreadable.keys().isdisjoint(paths):
        text, mark = f"No entry of this {period.rung} could be read.", "quiet"
    elif is_unrecorded(shelf, period):
        text, mark = f"Unrecorded {period.rung}. A session worked and wrote no entry.", "unrecorded"
    else:
        text, mark = f"Quiet {period.rung}. No entries were written.", "quiet"
    return Fresh(period, text, "lume", {mark: "1"})


def is_unrecorded(shelf: Shelf, period: Period) -> bool:
    """It has no entries, although a connected session worked in this clone."""
    return not shelf.has_entries(period) and any(was_worked(shelf.repo, d) for d in period.days)
