"""A sync, with the owner's ticks in `REVIEW.md` applied between its merge and its push."""

from functools import partial

from lume_git.curate.review_file import drop_uncommitted_edits
from lume_git.curate.ticks import apply_ticks
from lume_git.errors import LumeError
from lume_git.repo.repository import Repo
from lume_git.sync import run
from lume_git.sync.request import SyncRequest
from lume_git.sync.result import SyncResult


def sync(repo: Repo, request: SyncRequest) -> SyncResult:
    dropped = drop_uncommitted_edits(repo)  # They would stand in the way of the merge.
    result = run.sync(repo, request, partial(_review, repo))
    result.news += dropped
    return result


def _review(repo: Repo, result: SyncResult) -> None:
    try:
        for notice in apply_ticks(repo.as_committed()):
            result.news.append(notice)
    except LumeError as error:  # The ticks stay for the next sync, and this one goes on.
        result.errors.append(error)
