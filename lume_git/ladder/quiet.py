"""What is written for a period with no entries. No model is asked."""

from lume_git.journal.periods import Period
from lume_git.ladder.filing import Fresh
from lume_git.ladder.shelf import Shelf


def quiet(shelf: Shelf, period: Period) -> Fresh:
    days = shelf.days
    paths = [path for day in period.days for path in days.files.get(day, ())]
    if days.unreadable.keys().isdisjoint(paths):
        text = f"Quiet {period.rung}. No entries were written."
    else:
        text = f"No entry of this {period.rung} could be read."
    return Fresh(period, text, "lume", {"quiet": "1"})
