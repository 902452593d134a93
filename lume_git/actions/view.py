"""The owner's page, with the proposals that wait and whatever needs attention."""

from collections.abc import Callable

from lume_git.actions.verify import audit
from lume_git.curate.approve import diff
from lume_git.curate.proposals import load_backlog
from lume_git.errors import LumeError, Refused
from lume_git.guard.history import VerifyResult
from lume_git.guard.worktree import uncommitted_losses
from lume_git.health.checks import problems
from lume_git.journal.proposals import Proposal
from lume_git.recall.view.contents import Contents
from lume_git.recall.view.history import history_of
from lume_git.recall.view.markup import Data, plain
from lume_git.recall.view.page import build_page
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.text.visible import revealed

# The page has its own, better account of these.
_SHOWN_OTHERWISE = ("uncommitted", "unreadable", "wiped")


def view(repo: Repo, *, history: bool, progress: Callable[[str], None]) -> str:
    """Without `history` the commits are not judged, and the page says so."""
    days = Days(repo)
    found = (problem for problem in problems(repo, days) if problem.check not in _SHOWN_OTHERWISE)
    contents, backlog = Contents(repo, days), load_backlog(repo, days)
    queued = (proposal for proposal in backlog.queued if not proposal.candidate)
    more = {
        "warnings": [plain(str(problem)) for problem in found],
        "proposals": [_proposal(repo, contents, proposal) for proposal in backlog.waiting],
        "queued": [{"project": contents.project(proposal.project)} for proposal in queued],
        **_history(repo, history, progress),
    }
    return build_page(repo, contents, more, progress)


def _history(repo: Repo, is_wanted: bool, progress: Callable[[str], None]) -> Data:
    why_not = "it was not asked for"
    if is_wanted:
        try:
            return history_of(repo, audit(repo.git, progress=progress))
        except LumeError as error:  # A shallow clone still gets its page.
            why_not = plain(str(error))
    result = VerifyResult([], 0, False, uncommitted=uncommitted_losses(repo))
    return {**history_of(repo, result), "unchecked": why_not}


def _proposal(repo: Repo, contents: Contents, proposal: Proposal) -> Data:
    try:
        change = diff(repo, proposal)
    except Refused as error:
        change = f"It cannot be applied: {error}."
    return {
        "id": proposal.id,
        "text": plain(revealed(proposal.text)),
        "why": plain(proposal.why),
        "project": contents.project(proposal.project),
        "change": plain(change),
        "evidence": [
            {"address": plain(f"{item.date}/{item.id}"), "text": plain(revealed(item.quote))}
            for item in proposal.evidence
        ],
    }
