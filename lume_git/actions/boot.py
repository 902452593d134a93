"""The boot context, with the warnings that `status` would give."""

from collections.abc import Sequence

from lume_git.actions.opening import as_seen_from_here
from lume_git.curate.proposals import count_undecided
from lume_git.errors import LumeError
from lume_git.health.checks import warnings
from lume_git.recall.boot.context import BootContext, BootRequest, build_context
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session


def boot(repo: Repo, request: BootRequest, more_warnings: Sequence[str] = ()) -> BootContext:
    if is_shared_session(repo):
        request = request._replace(shared=True)
    days = Days(repo)
    found = [*more_warnings, *warnings(repo, days)]
    try:
        proposals = count_undecided(repo, days)[0]
    except LumeError as error:
        found, proposals = [*found, str(error)], 0
    repo = as_seen_from_here(repo, request.project)
    return build_context(repo, days.as_seen_by(repo), request, found, proposals)
