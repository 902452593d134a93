"""The last sync, and the conflicts that wait for a person."""

from collections.abc import Iterator

from lume_git.health.problem import Figure, Problem
from lume_git.repo.alerts import AlertKind, alerts
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.sync.conflicts import describe_conflict, open_conflicts
from lume_git.sync.record import LastSync, last_sync, sync_failures
from lume_git.sync.sent import CHECK_CI, oldest_not_landed
from lume_git.text.plurals import first_few

_ALERTS: dict[AlertKind, tuple[str, str]] = {
    "overruled": (
        "sync overruled an edit, and kept what was there before, in",
        "to correct something, write a new entry; the policy is its owner's to change",
    ),
    "returned": (
        "lume brought back entries that a reset, a rebase or a forced push had dropped, in",
        "an entry that is to go for good needs its owner's `git lume redact`",
    ),
    "scrubbed": (
        "sync let lines stay deleted that hold a credential, in",
        "revoke it, since git's history still has it",
    ),
    "waived": (
        "sync accepted text that had got past the hooks in a wrong form, in",
        "add entries with `git lume write`",
    ),
}


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    last = last_sync(repo)
    if last is None:
        yield Figure("last_sync", None, "Last sync: never")
        return
    faults, skipped = list(map(str, sync_failures(repo))), last.skipped and str(last.skipped)
    value = {**last._asdict(), "faults": faults, "skipped": skipped}
    yield Figure("last_sync", value, f"Last sync: {last.at}, {_how_it_went(last)}")


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    for failure in sync_failures(repo):
        message = f"the sync at {failure.at} failed: {failure.cause}"
        yield Problem("sync", message, failure.fix or "run it again")
    last = last_sync(repo)
    if last and last.skipped and last.remote and not _is_in_step(repo, last.remote):
        message = f"at the last sync, {last.skipped.cause}"
        yield Problem("sync-skipped", message, last.skipped.fix, "note")
    sent = oldest_not_landed(repo)
    if sent and not sync_failures(repo):
        problem = Problem("inbox", f"as of the last fetch, {sent}", CHECK_CI)
        yield problem if sent.is_overdue(repo) else problem._replace(level="note")
    yield from _alerts(repo)
    if any(key.startswith("remote.") for key in repo.git.settings):
        for copy, path in open_conflicts(repo).items():
            yield Problem("conflict", *describe_conflict(copy, path))


def _is_in_step(repo: Repo, remote_branch: str) -> bool:
    """Plain git may have pushed or pulled what the last sync held back."""
    git = repo.git
    return repo.is_on_branch() and git.head() == git.resolve(f"refs/remotes/{remote_branch}")


def _alerts(repo: Repo) -> Iterator[Problem]:
    recent = alerts(repo)[::-1]
    for kind, (what, fix) in _ALERTS.items():
        found = [one for one in recent if one.kind == kind]
        if found:
            places = [f"{one.path} ({one.commit:.12})" if one.commit else one.path for one in found]
            message = f"on {found[0].at[:10]} {what} {first_few(places, 3)}"
            yield Problem("overruled", message, fix, "note")


def _how_it_went(last: LastSync) -> str:
    if not last.ok:
        return "failed"
    if not last.remote:
        return "to no remote, so nothing is backed up"
    return "without the remote" if last.skipped else "fine"
