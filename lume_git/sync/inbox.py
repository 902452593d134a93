"""Inboxes: branches from which CI lands a clone's commits, where the host takes no direct push."""

from lume_git.git.process import short_name
from lume_git.git.remote import Upstream, fetch
from lume_git.repo.repository import Repo


def inbox_of(upstream: Upstream, clone: str) -> Upstream:
    return upstream._replace(ref=f"refs/heads/lume-inbox/{short_name(upstream.ref)}/{clone}")


def others_waiting(repo: Repo, upstream: Upstream, ours: str, seconds: float) -> list[str]:
    """The tips of the inboxes that have work which `ours` lacks. A merge alone is no work."""
    git, every = repo.git, inbox_of(upstream, "*")
    fetch(git, every, seconds)
    tips = set(git.text("for-each-ref", "--format=%(objectname)", every.tracking).split())
    related = (tip for tip in sorted(tips) if git.maybe("merge-base", ours, tip))
    return [tip for tip in related if git.text("rev-list", "-1", "--no-merges", f"{ours}..{tip}")]
