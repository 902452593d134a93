"""One sync: commit what is pending, fetch, merge, push. It never forces or stashes."""

from collections.abc import Callable

from lume_git.errors import Blocked, LumeError, UsageError, as_lume_error
from lume_git.git.busy import operation_in_progress
from lume_git.git.process import short_name
from lume_git.git.remote import upstream_of
from lume_git.git.trees import diff_trees, dirty_paths
from lume_git.guard.history import verify
from lume_git.journal.layouts import CONFLICT_SUFFIX
from lume_git.redaction.local_copies import apply_new_redactions
from lume_git.repo.alerts import add_alerts
from lume_git.repo.day_files import DayFiles
from lume_git.repo.files import UNIGNORE
from lume_git.repo.locks import lock
from lume_git.repo.repository import Repo
from lume_git.store.pending import commit_all_pending, commit_pending, commit_queue
from lume_git.store.side_branches import copy_entries_of_branches, copy_side_entries
from lume_git.store.transaction import Transaction, transact
from lume_git.sync.commit_all import commit_the_rest
from lume_git.sync.conflicts import describe_conflict, open_conflicts
from lume_git.sync.exchange import Exchange
from lume_git.sync.integrate import finish_stopped_merge
from lume_git.sync.record import record_sync
from lume_git.sync.request import SyncRequest
from lume_git.sync.result import SyncResult
from lume_git.sync.settle import fold_shards


def sync(
    repo: Repo,
    request: SyncRequest,
    before_push: Callable[[SyncResult], None] = lambda result: None,
) -> SyncResult:
    """On the memory's branch, `before_push` runs after each merge, or once if there is none."""
    seconds = request.seconds
    if not 0 < seconds < 86_400:
        raise UsageError(f"the timeout is {seconds:g}", "give seconds, above 0 and under a day")
    with lock(repo, "sync", seconds):
        result, start = SyncResult(), repo.git.head()
        try:
            upstream = None
            copy_entries_of_branches(repo)
            if repo.branch and repo.is_on_branch():
                _commit_pending(repo, result, request.everything, seconds)
                upstream = upstream_of(repo.git, repo.branch)
                if upstream is None:
                    before_push(result)
            else:
                _sync_side_branch(repo, result, seconds)
            if upstream:
                Exchange(repo, upstream, result, request).run(before_push)
        except (LumeError, OSError) as error:
            record_sync(repo, result.remote, [as_lume_error(error)], result.left_out)
            raise
        finally:
            _note_wipes(repo, start, result)
            add_alerts(repo, result.alerts)
            for file in apply_new_redactions(repo, seconds):
                result.news.append(f"redacted text was taken out of {file}")
        record_sync(repo, result.remote, result.errors, result.left_out)
    for copy, path in open_conflicts(repo).items():
        result.conflicts.append(path)
        result.news.append("; ".join(describe_conflict(copy, path)))
    if result.committed or result.pulled:
        repo.git.attempt("gc", "--auto", "--quiet")  # Plumbing never starts this by itself.
    return result


def _note_wipes(repo: Repo, start: str | None, result: SyncResult) -> None:
    """A wipe only warns, and nobody reads the warnings of a sync that runs by itself."""
    git, head = repo.git, repo.git.head()
    if start is None or head in (None, start):
        return
    changes = diff_trees(git, start, head or "", repo.layout.pathspecs)
    if any(change.old and repo.layout.is_watched(change.path) for change in changes):
        found = (f for f in verify(git, head, [start]).findings if f.state != "held")
        wipes = [finding for finding in found if finding.wipe and finding.needs_settling]
        result.alert("wiped", wipes)
        result.news += [f"commit {wipe.commit:.12}: {wipe}; {wipe.fix}" for wipe in wipes]


def _sync_side_branch(repo: Repo, result: SyncResult, seconds: float) -> None:
    """Commit this checkout's own pending memory here, and the queue on the memory's branch."""
    git, home = repo.git, repo.home()
    here, there = short_name(git.branch() or "a detached HEAD"), repo.branch_name
    if home:
        try:
            result.note(transact(home, commit_queue, patience=seconds))
        except Blocked as error:
            result.news.append(f"the queue waits, since in {home.top} {error}")
    if git.branch() or operation_in_progress(git):
        _commit_pending(repo, result, False, seconds)
    copy_side_entries(repo)
    remedy = f"run `git lume sync` in {home.top}" if home else f"run `git lume sync` on {there}"
    remedy += ", or choose another branch with `git config lume.branch NAME`"
    cause = (
        f"nothing was fetched or pushed, since this is {here} and the memory's branch is {there}"
    )
    result.left_out = Blocked(cause, remedy)
    if upstream := upstream_of(git, repo.branch or ""):
        result.remote = upstream.name


def _commit_pending(repo: Repo, result: SyncResult, everything: bool, seconds: float) -> None:
    def job(tx: Transaction) -> None:
        if finish_stopped_merge(tx):
            result.news.append("finished the merge that git had stopped")
        tx.refuse_if_interrupted()
        saved = commit_all_pending(tx, notes=True)
        result.note(saved)
        result.news += [str(warning) for warning in tx.warnings if not warning.wipe]
        copies = dirty_paths(repo.git, [f"*{CONFLICT_SUFFIX}*"])
        if settled := [path for path, code in copies.items() if "D" in code]:
            result.note(commit_pending(tx, settled, "settle a conflict"))
        if tx.branch != repo.branch:
            return  # Folding on two branches would make them conflict.
        fold_shards(tx, result)
        if everything:
            result.note(commit_the_rest(tx))

    transact(repo, job, patience=seconds, during_merge=True)
    if ignored := DayFiles(repo).ignored():
        result.news.append(f"git ignores {ignored[0]}, so it is not backed up; {UNIGNORE}")
