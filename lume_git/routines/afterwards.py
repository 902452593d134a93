"""What follows the summaries of a close. A step that fails costs a notice, never a summary."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lume_git.errors import LumeError
from lume_git.journal.periods import Period
from lume_git.ladder.outcome import Outcome
from lume_git.repo.opened import Repo
from lume_git.routines.notify import announcement, notify
from lume_git.setup.schedule import CLOSES
from lume_git.setup.schedule_runs import forget_failures


def afterwards(
    repo: Repo,
    closed: list[Period],
    outcome: Outcome,
    doing: Callable[[str], None],
    *,
    backfill: bool,
) -> None:
    if closed:
        if repo.config.steps["compress"]:
            doing("Compressing day files")
            _compress(repo, closed, outcome)
        doing("Updating the index")
        with _step(outcome, "the index was not updated"):
            from lume_git.recall.index import rebuild_index

            rebuild_index(repo)
        doing("Curating")
        from lume_git.curate.steps import after_close

        outcome.notices += after_close(repo, closed, backfill=backfill)
        if not outcome.failed and not outcome.remaining:  # What a job missed has been made up.
            forget_failures(repo, CLOSES)
    if (outcome.closed or outcome.failed) and repo.setting("notify"):
        outcome.notices += notify(repo, announcement(repo, outcome))
    # lume commits by plumbing, which never starts git's own housekeeping.
    repo.git.attempt("gc", "--auto", "--quiet")


def _compress(repo: Repo, closed: list[Period], outcome: Outcome) -> None:
    """Only the days that have just closed, so that `compress --undo` lasts."""
    from lume_git.ladder.compress import compress, file_of

    for day in (day for one in closed if one.rung in repo.config.rungs[:1] for day in one.days):
        with _step(outcome, f"{day} was not compressed"):
            if day < repo.today() and repo.read(file_of(repo, day)) and compress(repo, day):
                outcome.compressed.append(day)


@contextmanager
def _step(outcome: Outcome, otherwise: str) -> Iterator[None]:
    try:
        yield
    except LumeError as error:
        outcome.notices.append(f"{otherwise}: {error}")
