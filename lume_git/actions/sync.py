"""A sync, with what follows a merge done before the push, such as applying the owner's ticks."""

from functools import partial

from lume_git.curate.review_file import drop_uncommitted_edits
from lume_git.curate.ticks import apply_ticks
from lume_git.errors import LumeError
from lume_git.repo.repository import Repo
from lume_git.store.namesakes import part_namesakes
from lume_git.sync import run
from lume_git.sync.request import SyncRequest
from lume_git.sync.result import SyncResult


def sync(repo: Repo, request: SyncRequest) -> SyncResult:
    dropped = drop_uncommitted_edits(repo)  # They would stand in the way of the merge.
    result = run.sync(repo, request, partial(_after_merge, repo))
    result.news += dropped
    return result


def _after_merge(repo: Repo, result: SyncResult) -> None:
    try:
        result.news += part_namesakes(repo)
        for notice in apply_ticks(repo.as_committed()):
            result.news.append(notice)
    except LumeError as error:  # The ticks stay for the next sync, and this one goes on.
        result.errors.append(error)
