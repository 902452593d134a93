"""Proposing on request, and the other steps of a close that a user can run at any time."""

from typing import NamedTuple

from lume_git.actions.close import Progress, close
from lume_git.actions.memories import Memories
from lume_git.actions.opening import as_seen_from_here
from lume_git.actions.sending import send_at_once
from lume_git.actions.steps import is_on, run_rituals
from lume_git.curate.dream import Dream, dream
from lume_git.curate.filing import file_proposals, offered
from lume_git.curate.monthly import archive_faded
from lume_git.curate.proposals import load_backlog, load_ledger
from lume_git.curate.propose import propose, propose_rule
from lume_git.errors import LumeError
from lume_git.journal.proposals import Proposal
from lume_git.ladder.due import CloseRequest
from lume_git.ladder.forms import lowest_rung
from lume_git.models.providers import model_settings
from lume_git.repo.days import Days
from lume_git.repo.failures import clear_failures
from lume_git.repo.repository import Repo


class ProposeResult(NamedTuple):
    proposals: list[Proposal]
    read: int  # Entries.
    transient: int  # Those of them from which nothing is proposed.
    by: str
    notices: list[str]
    waiting: int = 0  # All that are before a person now.
    queued: int = 0  # All that will take their places.

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "proposals": [one.as_json() for one in self.proposals]}


def propose_now(
    repo: Repo, *, backfill: bool = False, rituals: bool = False, doing: Progress = lambda _: None
) -> ProposeResult:
    """Have the model read the days that are due, and propose from corrections and faded facts."""
    before, settings = load_ledger(repo).proposals, model_settings(repo.git)
    read, notices, rung = 0, [], lowest_rung(repo)
    failures: list[LumeError] = []
    if settings.has_model and rung:
        closed = close(repo, CloseRequest((rung,), backfill=backfill), doing)
        failures = list(closed.failed.values())
        read, notices = sum(one.entries for one in closed.closed), closed.notices
    notices += propose(repo).notices
    clear_failures(repo, "step", "propose")
    if rituals:
        notices += run_rituals(repo)
    if is_on(repo, "clean_facts"):
        notices += file_proposals(repo, archive_faded(repo)).notices
    if failures:  # Only now, since the rest needs no model.
        raise failures[0]
    backlog = load_backlog(repo)
    new = [one for name, one in backlog.ledger.proposals.items() if before.get(name) != one]
    lasting = {item.id for one in new if one.by != "rules" for item in one.evidence}
    by = settings.summariser if settings.has_model else "rules"
    counts = len(backlog.waiting), len(backlog.queued)
    transient = max(0, read - len(lasting))
    days = Days(as_seen_from_here(repo, None))
    shown = [one for one in offered(backlog, new) if days.shows_evidence(one.evidence)]
    return ProposeResult(shown, read, transient, by, notices, *counts)


def propose_text(
    nearest: Repo, text: str, project: str | None, session: str | None, *, private: bool = False
) -> ProposeResult:
    repo, here, named = Memories(nearest, session).to_write(project, private=private)
    project = here if project is None else named
    proposals = propose_rule(repo, text, project, session).proposals
    notices = [] if proposals else ["the memory says that already, or it was proposed before"]
    if repo.top != nearest.top:
        notices.append(f"it is for your personal memory, so review it in {repo.top}")
    notices += send_at_once(repo)
    backlog = load_backlog(repo.for_reading())
    counts = len(backlog.waiting), len(backlog.queued)
    return ProposeResult(proposals, 0, 0, "session", notices, *counts)


def dream_now(repo: Repo) -> Dream:
    done = dream(repo)
    clear_failures(repo, "step", "dream")
    return done
