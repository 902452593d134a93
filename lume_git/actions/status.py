"""The state of a memory at a glance, and of the personal one beside a team's."""

from typing import NamedTuple

from lume_git.actions.memories import Memories
from lume_git.actions.opening import open_to_read
from lume_git.health.checks import figures, problems
from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.team import PERSONAL


class StatusResult(NamedTuple):
    figures: list[Figure]
    warnings: list[str]
    personal: "StatusResult | None" = None

    def as_json(self) -> dict[str, object]:
        return {
            **{figure.key: figure.value for figure in self.figures},
            "warnings": self.warnings,
            "personal": self.personal and self.personal.as_json(),
        }


def status(repo: Repo) -> StatusResult:
    days, personal = Days(repo), Memories(repo).personal
    found = [*figures(repo, days), *problems(repo, days)]
    warnings = dict.fromkeys(str(item) for item in found if isinstance(item, Problem))
    return StatusResult(
        [item for item in found if isinstance(item, Figure)],
        list(warnings),
        status(open_to_read(personal.top).labelled(PERSONAL)) if personal else None,
    )
