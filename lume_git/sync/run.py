"""One sync: commit what is pending, fetch, merge, push. It never forces, rebases or stashes."""

import random
import time
from collections.abc import Sequence

from lume_git.errors import LumeError, Refused, RemoteError
from lume_git.git.hooks import run_hooks
from lume_git.git.remote import Upstream, fetch, push, set_upstream, upstream_of
from lume_git.git.trees import dirty_paths
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.journal.layouts import CONFLICT_SUFFIX
from lume_git.repo.days import Days
from lume_git.repo.opened import Repo
from lume_git.store.draft import identity
from lume_git.store.fold import fold
from lume_git.store.locks import turn
from lume_git.store.pending import Settled, settle, settle_all
from lume_git.store.restore import plan_returns, return_entries
from lume_git.store.transaction import Transaction, transact
from lume_git.sync.backup import commit_the_rest
from lume_git.sync.conflicts import LAST_SYNC, describe_conflict, open_conflicts
from lume_git.sync.integrate import finish_stopped_merge, integrate

SECONDS = 60.0
_ATTEMPTS = 10


class Outcome:
    def __init__(self) -> None:
        self.remote: str | None = None
        self.committed: list[str] = []
        self.pulled = 0
        self.pushed = 0
        self.conflicts: list[str] = []
        self.faults: list[str] = []  # What needs a person.
        self.news: list[str] = []  # What lume has dealt with.

    @property
    def ok(self) -> bool:
        return not self.faults and not self.conflicts

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys((*self.news, *self.faults)))

    def note(self, done: Settled) -> None:
        self.committed += done.committed
        self.news += done._replace(refused=()).notices
        self.faults += Settled(refused=done.refused).notices


def sync(
    repo: Repo, *, everything: bool = False, seconds: float = SECONDS, rejoin: bool = False
) -> Outcome:
    """`seconds` limits each wait. With `rejoin`, a replaced or unrelated history is merged too."""
    identity(repo.git)
    with turn(repo, "sync", seconds):
        outcome = Outcome()
        try:
            _commit_pending(repo, outcome, everything, seconds)
            if upstream := upstream_of(repo.git):
                _Exchange(repo, upstream, outcome, seconds, rejoin).run()
        except (LumeError, OSError) as error:
            _record(repo, outcome.remote, [str(error)])
            raise
        _record(repo, outcome.remote, outcome.faults)
    for copy, path in open_conflicts(repo).items():
        outcome.conflicts.append(path)
        outcome.news.append("; ".join(describe_conflict(copy, path)))
    if outcome.committed or outcome.pulled:
        repo.git.attempt("gc", "--auto", "--quiet")  # Plumbing never starts this by itself.
    return outcome


def _commit_pending(repo: Repo, outcome: Outcome, everything: bool, seconds: float) -> None:
    def job(tx: Transaction) -> None:
        if finish_stopped_merge(tx):
            outcome.news.append("finished the merge that git had stopped")
        tx.refuse_if_interrupted()
        outcome.note(saved := settle_all(tx, notes=True))
        outcome.news += map(str, tx.warnings)
        for path in saved.committed:
            if (place := repo.layout.place(path)) and place.kind == "note" and not tx.read(path):
                outcome.news.append(f"{path} was deleted or emptied, and that is now committed")
        copies = dirty_paths(repo.git, [f"*{CONFLICT_SUFFIX}*"])
        if settled := [path for path, code in copies.items() if "D" in code]:
            outcome.note(settle(tx, settled, "settle a conflict"))
        for day in Days(repo).shards() if repo.config.fold_on_sync else ():
            fold(tx, day)
        if everything:
            outcome.note(commit_the_rest(tx))

    transact(repo, job, patience=seconds, during_merge=True)


class _Exchange:
    def __init__(
        self, repo: Repo, upstream: Upstream, outcome: Outcome, seconds: float, rejoin: bool
    ) -> None:
        self._repo, self._git, self._upstream = repo, repo.git, upstream
        self._outcome, self._seconds, self._rejoin = outcome, seconds, rejoin
        # The remote's tip as last accepted. Any fetch moves the tracking ref, so that won't do.
        self._accepted = f"refs/lume/accepted/{upstream.name}"
        outcome.remote = upstream.name

    def run(self) -> None:
        git = self._git
        if not git.resolve(self._accepted) and (seen := git.resolve(self._upstream.tracking)):
            self._accept(seen)
        for attempt in range(_ATTEMPTS):
            theirs = self._fetch()
            commit = self._merge(theirs) if theirs else git.head()
            lost_race = self._push(commit, theirs) if commit and commit != theirs else None
            if lost_race is None:
                set_upstream(git, self._upstream)
                return
            time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
        raise RemoteError(f"the push lost {_ATTEMPTS} races ({lost_race}); run it again")

    def _fetch(self) -> str | None:
        git = self._git
        try:
            theirs = fetch(git, self._upstream, self._seconds)
        except RemoteError as error:
            raise RemoteError(
                f"{error}; all is committed here, and a later sync sends it"
            ) from None
        if theirs and not self._rejoin and self._was_replaced(theirs):
            raise Refused(
                f"the history of {self._upstream.name} was replaced, so nothing was merged or "
                "pushed. If that was to purge a secret, clone afresh; to keep the text of both "
                "histories, run `git lume sync --rejoin`"
            )
        return theirs

    def _was_replaced(self, theirs: str) -> bool:
        git = self._git
        accepted, ours = git.resolve(self._accepted), git.head()
        if ours is None or ours == theirs:
            return False
        if accepted is None or git.is_ancestor(accepted, theirs):
            return git.maybe("merge-base", ours, theirs) is None
        merged_by_hand = git.is_ancestor(theirs, ours) and not git.is_ancestor(theirs, accepted)
        return not merged_by_hand and git.is_ancestor(accepted, ours)

    def _merge(self, theirs: str) -> str | None:
        repo, git, ours = self._repo, self._git, self._git.head()
        known = git.resolve(self._accepted) or ours
        incoming = (
            verify(git, theirs, [known] if known else ()).failures() if known != theirs else []
        )
        keep_policy = any(finding.rule == "policy" for finding in incoming)
        self._outcome.pulled += self._count(theirs, ours)

        def job(tx: Transaction) -> tuple[str, tuple[str, ...]]:
            return integrate(tx, theirs, keep_policy=keep_policy)

        commit, obstacles = transact(repo, job, patience=self._seconds)
        if obstacles:
            self._outcome.pulled = 0
            self._outcome.faults.append(
                f"the remote's changes wait, since {', '.join(obstacles)} has uncommitted changes "
                "here; commit or undo those, or use `git lume sync --all`"
            )
            return commit
        self._outcome.news += [
            f"incoming commit {f.commit:.12} broke a rule: {f}" + " (kept here)" * bool(f.losses)
            for f in incoming
        ]
        self._restore(incoming)
        self._accept(theirs)
        return git.head()

    def _push(self, commit: str, theirs: str | None) -> str | None:
        git, upstream = self._git, self._upstream
        published = [theirs or f"--remotes={upstream.remote}"]
        failures = verify(git, commit, published).failures()
        if commit == git.head() and self._restore(failures):
            commit = git.commit_named("HEAD")
            failures = verify(git, commit, published).failures()
        if failures:
            raise Refused(
                f"nothing was pushed, since commit {failures[0].commit:.12} got past the hooks: "
                f"{failures[0]}; the memory's owner must settle it; `git lume doctor` says how"
            )
        url = git.settings.get(f"remote.{upstream.remote}.url", "")
        refs = f"{git.branch()} {commit} {upstream.ref} {theirs or git.zero}\n".encode()
        if complaint := run_hooks(git, "pre-push", upstream.remote, url, stdin=refs):
            raise Refused(f"nothing was pushed, since {complaint}")
        lost_race = push(git, upstream, commit, self._seconds)
        if lost_race is None:
            self._outcome.pushed = self._count(commit, theirs)
            if git.is_ancestor(commit, git.commit_named("HEAD")):
                self._accept(commit)
        return lost_race

    def _restore(self, findings: Sequence[Finding]) -> bool:
        returns, _ = plan_returns(finding for finding in findings if finding.losses)
        if returns:
            returns = transact(self._repo, lambda tx: return_entries(tx, returns))
            self._outcome.news += [
                f"restored in {r.path} what {r.commit:.12} lost" for r in returns
            ]
        return bool(returns)

    def _accept(self, commit: str) -> None:
        if self._git.resolve(self._accepted) != commit:
            self._git.attempt("update-ref", self._accepted, commit)

    def _count(self, tip: str, excluding: str | None) -> int:
        return int(
            self._git.text("rev-list", "--count", f"{excluding}..{tip}" if excluding else tip)
        )


def _record(repo: Repo, remote: str | None, faults: Sequence[str]) -> None:
    now, before = repo.now().isoformat(timespec="seconds"), repo.state.load(LAST_SYNC)
    record = {"at": now, "ok": not faults, "remote": remote, "faults": faults}
    repo.state.cache(LAST_SYNC, {**record, "last_ok": before.get("last_ok") if faults else now})
