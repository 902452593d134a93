"""A file of the memory as a reader gets it: without the text that was captured elsewhere."""

from lume_git.errors import Refused
from lume_git.journal.index import is_hand_written
from lume_git.journal.layouts import PROPOSALS_FILE, REVIEW_FILE
from lume_git.recall.index import Overview, index_path
from lume_git.repo.notes import place_of_copy
from lume_git.repo.places import require_shown
from lume_git.repo.summary_index import SummaryIndex

# These may quote any entry, and do not say where it is from.
_QUOTING = (PROPOSALS_FILE, REVIEW_FILE, ".dreams/")


def shown_text(summaries: SummaryIndex, path: str, text: str) -> str:
    repo, days = summaries.repo, summaries.days
    if repo.places is None:
        return text
    require_shown(repo, place_of_copy(repo, path), path)
    if path.removeprefix(f"{repo.layout.under_root()}/").startswith(_QUOTING):
        if not days.captured_in(days.tallies.column("captured")) <= repo.places:
            raise Refused(f"{path} may tell of sessions elsewhere", "its owner can open it")
        return text
    place = repo.layout.place(path)
    if place is None:
        return text
    # An index that release 0.2.0 wrote may quote captured entries, so it is built afresh.
    if path == index_path(repo) and not is_hand_written(text):
        return Overview(repo, days, summaries).text()
    if place.rung and any(summaries.is_withheld(one.period) for one in summaries.in_file(path)):
        raise Refused(f"{path} tells of sessions elsewhere", "give a period, as in 2026-W15")
    entries = days.all_entries(place.day) if place.day else []
    hidden = [item.entry.text.rstrip() for item in entries if not days.shows(item)]
    if hidden:  # What `compress` has left of the day lists them too.
        hidden.append(place.parse(text).checkpoint)
    for stored in filter(None, hidden):
        text = text.replace(stored, "\n" * stored.count("\n"))
    return text
