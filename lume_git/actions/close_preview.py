"""What a close would do, and what it would send to a model. Nothing is changed."""

from datetime import date
from functools import reduce
from typing import NamedTuple

from lume_git.actions.close import days_to_merge, why_not_due
from lume_git.actions.opening import as_seen_from_here
from lume_git.capture.sessions import plan_capture
from lume_git.errors import Refused, UsageError
from lume_git.journal.periods import Period
from lume_git.ladder.dry_run import PlannedSummary, preview
from lume_git.ladder.due import CloseRequest, DuePeriods
from lume_git.ladder.hand_in import show_prompts
from lume_git.ladder.sources import leaves_out_captured
from lume_git.models.ask import problem
from lume_git.models.providers import model_settings
from lume_git.models.usage import Usage
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import SessionDay
from lume_git.repo.summary_index import SummaryIndex

_ANY_ROOM = 1_000_000


class ClosePlan(NamedTuple):
    reconstructed: list[SessionDay]
    merged: dict[date, int]  # Shards, by day.
    periods: list[PlannedSummary]
    cost: Usage
    summariser: str
    notices: list[str]

    def as_json(self) -> dict[str, object]:
        return {
            "ok": True,
            "reconstructed": [{"date": w.day, "session": w.session} for w in self.reconstructed],
            "merged": [{"date": day, "shards": count} for day, count in self.merged.items()],
            "periods": [
                {**one._asdict(), **one.period.as_json(), "cost": one.cost._asdict()}
                for one in self.periods
            ],
            "usage": self.cost._asdict(),
        }


def plan_close(repo: Repo, request: CloseRequest) -> ClosePlan:
    repo = repo.for_reading().for_publishing()
    summaries, settings = SummaryIndex(repo, Days(repo)), model_settings(repo.git)
    due = DuePeriods(summaries, request, has_model=settings.has_model).periods()
    periods = preview(summaries, due, settings)
    silent, cost = plan_capture(repo, request.period, request.from_transcripts)
    cost = reduce(Usage.plus, (one.cost for one in periods), cost)
    notices, most, hindrance = [], repo.config.limits["model_calls"], problem(settings)
    if cost.calls and hindrance:
        notices.append(str(hindrance))
    if cost.calls > most and not request.backfill:
        notices.append(f"a run stops after {most} model calls, unless you add --backfill")
    if request.period and not periods:
        notices.append(why_not_due(summaries, request.period, request))
    shards = days_to_merge(summaries.days, repo.today(), request)
    merged = {day: len(paths) for day, paths in shards.items()}
    return ClosePlan(silent, merged, periods, cost, settings.summariser, notices)


def prompts_to_show(repo: Repo, request: CloseRequest) -> tuple[Period, list[str]]:
    """The prompts for the named period, else the first one due, else the latest with entries."""
    repo = repo.for_reading().for_publishing()
    summaries, period = SummaryIndex(repo, Days(repo)), request.period
    if period is None:
        due = [
            one
            for one in DuePeriods(summaries, request, has_model=True).periods()
            if one.rung in request.rungs
        ]
        last_day = max(summaries.day_hashes, default=repo.today())
        period = next(
            filter(summaries.has_entries, due), Period.containing(request.rungs[0], last_day)
        )
    captured = (
        () if leaves_out_captured(summaries, period) else summaries.days.captured_in(period.days)
    )
    if captured and not all(map(as_seen_from_here(repo, None).shows, captured)):
        cause = f"{period.label} has entries that were captured in another project"
        raise Refused(cause, "the memory's owner can do this in its folder")
    settings = model_settings(repo.git)
    # With no model of its own, the prompt is for an agent, whose window lume does not know.
    found = show_prompts(
        summaries, period, settings.prompt_room if settings.has_model else _ANY_ROOM
    )
    if not found:
        raise UsageError(f"{period.label} has no entries, and so no prompt", "name another period")
    return period, found
