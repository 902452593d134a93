"""The boot context, with the warnings that `status` would give. Two memories share one budget."""

from collections.abc import Callable, Sequence

from lume_git.actions.memories import Memories, Opened
from lume_git.actions.opening import as_seen_from_here
from lume_git.curate.undecided import count_undecided
from lume_git.errors import LumeError
from lume_git.health.checks import warnings
from lume_git.recall.boot.budget import Budget
from lume_git.recall.boot.context import BootContext, BootRequest, budget_of, build_context
from lume_git.repo.code import code_of
from lume_git.repo.code_history import note_moves
from lume_git.repo.days import Days
from lume_git.repo.file_days import refresh_table
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.team import is_teams

_Build = Callable[[Budget], BootContext]
_WORTH_ANOTHER_GO = 0.05  # Of the budget.


def boot(nearest: Repo, request: BootRequest, more_warnings: Sequence[str] = ()) -> BootContext:
    """With two memories, each gets half of the budget, plus what the other leaves unused."""
    memories, budget = Memories(nearest), budget_of(nearest, request)
    if is_shared_session(nearest):
        request = request._replace(shared=True)
    if request.shared or not (memories.personal and budget.part(0.5).is_usable):
        project = request.project or memories.here
        alone = Opened(as_seen_from_here(nearest, project), None, project)
        return _builder(alone, request, more_warnings)(budget)
    first, second = memories.to_read(request.project)
    build_team = _builder(first, request, more_warnings)
    build_personal = _builder(second, request._replace(injected=()), ())

    def left_by(context: BootContext) -> float:
        return 1 - budget.share(f"{context.text}\n\n")

    personal = build_personal(budget.part(0.5))
    team = build_team(budget.part(max(left_by(personal), 0.5)))
    if personal.left_out and left_by(team) > 0.5 + _WORTH_ANOTHER_GO:
        personal = build_personal(budget.part(left_by(team)))
    return BootContext([*team.sections, *personal.sections], [*team.left_out, *personal.left_out])


def _builder(memory: Opened, request: BootRequest, more_warnings: Sequence[str]) -> _Build:
    repo = memory.repo.showing(None)  # The checks look at everything.
    days = Days(repo)
    refresh_table(repo, days)
    project = memory.project or memory.here
    if (project or is_teams(repo)) and (code := code_of(repo, project)):
        note_moves(code.git, repo.state)
    found = [*more_warnings, *warnings(repo, days)]
    try:
        proposals = count_undecided(repo, days)[0]
    except LumeError as error:
        found, proposals = [*found, str(error)], 0
    seen = days.as_seen_by(memory.repo)
    request = request._replace(project=project)
    return lambda budget: build_context(memory.repo, seen, budget, request, found, proposals)
