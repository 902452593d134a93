"""The checks behind `status`, boot's warnings and `doctor`. To add one, add it to its area."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from lume_git.errors import LumeError, as_lume_error
from lume_git.health import (
    agents,
    curation,
    hooks,
    journals,
    ladder,
    losses,
    memories,
    recall,
    store,
    sync,
)
from lume_git.health.problem import CheckName, Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo

Item = TypeVar("Item")
_Check = Callable[[Repo, Days], Iterable[Problem]]


class Area(NamedTuple):
    name: CheckName
    figures: Callable[[Repo, Days], Iterable[Figure]] | None = None  # For `status`.
    quick: _Check | None = None  # Cheap enough for every boot.
    thorough: _Check | None = None  # Only `doctor` runs these.


AREAS = (
    Area("memories", memories.figures, memories.quick, memories.thorough),
    Area("store", store.figures, store.quick, store.thorough),
    Area("hooks", hooks.figures, hooks.quick, hooks.thorough),
    Area("sync", sync.figures, sync.quick),
    Area("ladder", ladder.figures, ladder.quick, ladder.thorough),
    Area("recall", recall.figures, recall.quick, recall.thorough),
    Area("curation", curation.figures, curation.quick, curation.thorough),
    Area("journals", quick=journals.quick, thorough=journals.thorough),
    Area("history", quick=losses.quick, thorough=losses.thorough),
    Area("agents", agents.figures, agents.quick, agents.thorough),
)


def figures(repo: Repo, days: Days) -> list[Figure | Problem]:
    """The figures, and a problem in place of those that could not be worked out."""
    return [item for area in AREAS for item in _run(area, area.figures, repo, days)]


def problems(repo: Repo, days: Days, *, thorough: bool = False) -> list[Problem]:
    found = [problem for area in AREAS for problem in _run(area, area.quick, repo, days)]
    if thorough:
        found += [problem for area in AREAS for problem in _run(area, area.thorough, repo, days)]
    return list(dict.fromkeys(found))


def warnings(repo: Repo, days: Days) -> list[str]:
    return [str(problem) for problem in problems(repo, days)]


def _run(
    area: Area, check: Callable[[Repo, Days], Iterable[Item]] | None, repo: Repo, days: Days
) -> Iterator[Item | Problem]:
    """A check that fails is itself a problem, and hides no other."""
    try:
        yield from check(repo, days) if check else ()
    except (LumeError, OSError) as raised:
        error = as_lume_error(raised)
        yield Problem(area.name, str(error), f"the {area.name} checks wait for that")
