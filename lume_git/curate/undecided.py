"""How much waits for a person's review. Every boot asks, so the log is read only if need be."""

from lume_git.journal.layouts import PROPOSALS_FILE
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo


def count_undecided(repo: Repo, days: Days | None = None) -> tuple[int, int]:
    """How many proposals wait, and how many candidates."""
    days = days or Days(repo)
    links = (link for some in days.tallies.column("corrects").values() for link, _ in some)

    def count(path: str) -> list[int]:
        if not repo.read(path):
            return [0, 0]
        from lume_git.curate.proposals import load_backlog  # Too slow for `status` and `boot`.

        backlog = load_backlog(repo, days)
        return [len(backlog.waiting), len(backlog.candidates)]

    path = repo.layout.under_root(PROPOSALS_FILE)
    waiting, candidates = days.catalogue.derived("undecided", path, count, *links)
    return waiting, candidates
