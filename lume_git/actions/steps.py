"""The steps that follow the summaries of a close. One that fails is tried again by a later close,
and stops nothing. To add one, add a row, and its name to `config.StepName`."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from lume_git.config import Rung, StepName
from lume_git.curate import decisions, monthly, weekly
from lume_git.curate.dream import dream
from lume_git.curate.filing import file_proposals, offered
from lume_git.curate.proposals import load_backlog
from lume_git.curate.propose import propose
from lume_git.curate.retune import retune
from lume_git.curate.rollups import note_promotions
from lume_git.errors import LumeError, as_lume_error
from lume_git.journal.periods import Period, read_period
from lume_git.journal.proposals import Proposal, ProposalKind
from lume_git.ladder.compress import compress, file_of
from lume_git.recall.index import rebuild_index
from lume_git.repo.failures import Failure, clear_failures, failures, record_failure
from lume_git.repo.repository import Repo
from lume_git.text.plurals import counted


class StepResult(NamedTuple):
    notices: Sequence[str] = ()
    proposals: Sequence[Proposal] = ()
    compressed: Sequence[date] = ()

    def plus(self, other: "StepResult") -> "StepResult":
        return StepResult._make([*mine, *more] for mine, more in zip(self, other, strict=True))


class Step(NamedTuple):
    name: StepName
    run: Callable[[Repo, Sequence[Period]], StepResult]  # It gets the periods that closed.
    after: Rung | None = None  # The rung whose close calls for it; None for any.
    command: str = ""  # The one that runs it by hand.
    proposes: tuple[ProposalKind, ...] = ()


def run_steps(repo: Repo, closed: Sequence[Period], doing: Callable[[str], None]) -> StepResult:
    """Run the steps that the closed periods call for, and those that failed before."""
    failed, done = failures(repo, "step"), StepResult()
    rungs = {None, *(period.rung for period in closed)}
    for step in STEPS:
        before = failed.get(step.name)
        if is_on(repo, step.name) and (before or step.after in rungs):
            doing(f"Running the step {step.name}")
            missed = filter(None, map(read_period, before.periods if before else ()))
            done = done.plus(_attempt(repo, step, list(dict.fromkeys([*missed, *closed]))))
    shown = offered(load_backlog(repo), done.proposals) if done.proposals else []
    return done._replace(notices=[*done.notices, *_announced(shown)])


def run_rituals(repo: Repo) -> list[str]:
    """Run now the steps that only propose, and that otherwise wait for a week or month to close.
    Gives their notices."""
    notices: list[str] = []
    for step in STEPS:
        if step.command == _RITUALS and is_on(repo, step.name):
            notices += step.run(repo, ()).notices
            clear_failures(repo, "step", step.name)
    return notices


def is_on(repo: Repo, name: StepName) -> bool:
    return repo.config.steps.get(name, True)


def _attempt(repo: Repo, step: Step, closed: Sequence[Period]) -> StepResult:
    try:
        done = step.run(repo, closed)
    except Exception as raised:  # Whatever it is, the summaries are made and must be reported.
        error = as_lume_error(raised)
        labels = tuple(period.label for period in closed)
        failure = Failure.of(repo, error)._replace(periods=labels)
        record_failure(repo, "step", step.name, failure._replace(command=step.command))
        return StepResult([f"the step {step.name} failed, and a later close tries again: {error}"])
    clear_failures(repo, "step", step.name)
    return done


def _announced(proposals: Sequence[Proposal]) -> list[str]:
    candidates = sum(proposal.candidate for proposal in proposals)
    notices = []
    if len(proposals) > candidates:
        count = counted(len(proposals) - candidates, "new proposal")
        notices.append(f"{count}; see `git lume review`")
    if candidates:
        notices.append(f"{counted(candidates, 'candidate')}; see `git lume review --candidates`")
    return notices


def _compress(repo: Repo, closed: Sequence[Period]) -> StepResult:
    """Only the days that have just closed, so that `compress --undo` lasts."""
    lowest = (period for period in closed if period.rung in repo.config.rungs[:1])
    notices, compressed = [], []
    for day in (day for period in lowest for day in period.days if day < repo.today()):
        try:
            if repo.read(file_of(repo, day)) and compress(repo, day):
                compressed.append(day)
        except LumeError as error:
            notices.append(f"{day} was not compressed: {error}")
    return StepResult(notices, compressed=compressed)


def _index(repo: Repo, closed: Sequence[Period]) -> StepResult:
    try:
        rebuild_index(repo)
    except LumeError as error:  # Every close that summarises tries again, so no record is kept.
        return StepResult([f"the index was not updated: {error}"])
    return StepResult()


def _propose(repo: Repo, closed: Sequence[Period]) -> StepResult:
    done = propose(repo)
    return StepResult(done.notices, done.proposals)


def _rollups(repo: Repo, closed: Sequence[Period]) -> StepResult:
    note_promotions(repo, sorted(period for period in closed if period.rung == "week"))
    return StepResult()


def _dream(repo: Repo, closed: Sequence[Period]) -> StepResult:
    dream(repo)
    return StepResult()


def _retune(repo: Repo) -> list[Proposal]:
    return retune(repo, {kind: step.name for step in STEPS for kind in step.proposes})


def _ritual(
    name: StepName, after: Rung, draft: Callable[[Repo], list[Proposal]], *proposes: ProposalKind
) -> Step:
    return Step(name, lambda repo, _: _filed(repo, draft(repo)), after, _RITUALS, proposes)


def _filed(repo: Repo, drafts: Sequence[Proposal]) -> StepResult:
    filed = file_proposals(repo, drafts)
    return StepResult(filed.notices, filed.proposals)


_RITUALS = "propose --rituals"
STEPS = (
    Step("compress", _compress),
    Step("index", _index),
    Step("propose", _propose, command="propose"),
    Step("rollups", _rollups, "week"),
    Step("dream", _dream, command="dream"),
    _ritual("rotate_cards", "week", weekly.rotate_cards, "rotate"),
    _ritual("move_topics", "week", weekly.move_topics, "move"),
    _ritual("retune", "week", _retune),
    _ritual("clean_facts", "month", monthly.clean_facts, "archive", "retract"),
    _ritual("review_decisions", "month", decisions.review_decisions, "decision"),
)
