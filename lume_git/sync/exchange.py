"""The network half of a sync: fetch the memory's branch, merge it, and push."""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, islice, takewhile

from lume_git.errors import Blocked, Refused, RemoteError
from lume_git.git.hooks import run_hooks
from lume_git.git.process import short_name
from lume_git.git.reflog import moves_of
from lume_git.git.remote import Upstream, branches, fetch, other_push_tips, push, set_upstream
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.guard.withdrawn import HOW_TO_CLEAR, withdrawn_passwords
from lume_git.repo.branch import holds_policy
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.published import last_published, note_published
from lume_git.repo.redactions import why_push_waits
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.rewritten import brings_purged_lines, is_rewritten
from lume_git.sync.forced import can_follow, follow
from lume_git.sync.inbox import inbox_of, others_waiting
from lume_git.sync.integrate import integrate, kept_waiting_by
from lume_git.sync.join import take_policy
from lume_git.sync.request import SyncRequest
from lume_git.sync.result import SyncResult
from lume_git.sync.scope import first_other_commit, is_whole, shares_memory
from lume_git.sync.sent import CHECK_CI, INBOX_KEY, note_sent, oldest_not_landed
from lume_git.sync.settle import Overruling, Settler, fold_shards
from lume_git.text.secrets import mask_secrets

_ATTEMPTS = 100  # One clone wins each race, so up to this many can push at once.
_TIPS = 50  # So many of the remote's earlier tips are searched for a purge.
_SYNC_ALL = "syncs the whole repo with `git lume sync --all`"


class _HeldBack(Blocked):
    """The exchange would send or take what nobody has chosen to."""


def _held_up_by(finding: Finding) -> Refused:
    fix = "the memory's owner must settle it; `git lume doctor` says how, under `history`"
    cause = f"nothing was pushed, since commit {finding.commit:.12} got past the hooks: {finding}"
    return Refused(cause, fix, path=finding.path)


def _would_leak(findings: Sequence[Finding]) -> Refused:
    files = groupby(findings, lambda one: f"{one.commit:.12}:{one.path}")
    places = "; ".join(f"{name} line {','.join(str(x.line) for x in some)}" for name, some in files)
    return Refused(
        f"nothing was pushed, since commits hold likely passwords that were taken out: {places}",
        HOW_TO_CLEAR,
    )


class Exchange:
    def __init__(
        self, repo: Repo, upstream: Upstream, result: SyncResult, request: SyncRequest
    ) -> None:
        self._repo, self._git, self._upstream = repo, repo.git, upstream
        self._result, self._request, self._seconds = result, request, request.seconds
        self._memory_only = request.memory_only or not (request.everything or is_whole(repo))
        self._branch, self._settler = repo.branch or "", Settler(repo, result)
        self._tip = self._settler.tip
        self._url = repo.git.settings.get(f"remote.{upstream.remote}.url", "")
        # The remote's tip as last accepted. Any fetch moves the tracking ref, so that won't do.
        self._accepted = f"refs/lume/accepted/{upstream.name}"
        result.remote = upstream.name

    def run(self, before_push: Callable[[SyncResult], None]) -> None:
        git = self._git
        seen = git.resolve(self._upstream.tracking)
        try:
            if seen and not git.resolve(self._accepted) and not self._is_stranger(seen):
                self._accept(seen)
            self._exchange(before_push)
        except _HeldBack as why:
            self._result.left_out = why
            before_push(self._result)

    def _exchange(self, before_push: Callable[[SyncResult], None]) -> None:
        for attempt in range(_ATTEMPTS):
            theirs = self._fetch()
            is_first_time = self._is_first_time(theirs)
            if is_first_time and not self._request.by_person:
                raise _HeldBack(
                    f"the memory stays on this machine, since {self._upstream.name} does not hold "
                    "it yet",
                    "its owner publishes it there with `git lume sync`, or somewhere else with "
                    "`git lume init --remote URL`, in a terminal of their own",
                )
            if theirs and self._is_stranger(theirs):
                take_policy(self._repo, theirs)
            if theirs:
                commit = self._merge(theirs)
            else:
                self._settler.tidy(None)
                commit = self._tip()
            if commit == self._tip():
                if theirs and self._git.enabled(INBOX_KEY):
                    self._take_in_other_inboxes(theirs)
                before_push(self._result)
                commit = self._tip()
            if commit == theirs or self._push(commit, theirs):
                if not self._has_upstream():
                    set_upstream(self._git, self._branch, self._upstream)
                note_published(self._git, self._upstream.remote, self._url, self._upstream.ref)
                if is_first_time and commit != theirs:
                    self._result.news.append(self._where_it_went())
                return
            time.sleep(random.uniform(0, 0.2 * min(attempt + 1, 10)))
        raise RemoteError(f"the push lost {_ATTEMPTS} races", "run it again")

    def _fetch(self) -> str | None:
        try:
            theirs = fetch(self._git, self._upstream, self._seconds)
        except RemoteError as error:
            raise RemoteError(
                error.cause, "all is committed here, and a later sync sends it"
            ) from None
        if theirs is None:
            self._refuse_to_revive()
        elif not (self._request.rejoin or self._is_stranger(theirs)):
            if self._was_replaced(theirs):
                self._follow(theirs)
            elif self._would_undo_a_purge(theirs):
                raise self._replaced()
        return theirs

    def _would_undo_a_purge(self, theirs: str) -> bool:
        """Plain git may have fetched or pushed since the last sync, so each tip since counts."""
        git, ours, accepted = self._git, self._tip(), self._git.resolve(self._accepted)
        if accepted is None or ours == theirs:
            return False
        tips = (move.commit for move in islice(moves_of(git, self._upstream.tracking), _TIPS))
        former = {accepted, *takewhile(lambda tip: tip != accepted, tips)} - {ours, theirs}
        if not former:
            return False
        ends = git.text("merge-base", "--independent", ours, theirs, *former).split()
        gone = former.intersection(ends)
        return any(brings_purged_lines(self._repo, tip, ours, theirs) for tip in gone)

    def _replaced(self) -> Refused:
        return Refused(
            f"the history of {self._upstream.name} was replaced, so nothing was merged or pushed. "
            "If that was to purge a secret, clone afresh",
            "to keep the text of both histories, run `git lume sync --rejoin`",
        )

    def _follow(self, theirs: str) -> None:
        if not can_follow(self._repo, self._tip(), theirs):
            raise self._replaced()
        fork = self._git.text("merge-base", self._tip(), theirs)
        self._result.news.append(f"a forced push has cut {self._upstream.name} back to {fork:.12}")
        self._result.note(self._settler.run(lambda tx: follow(tx, theirs)))
        self._settler.run(lambda tx: fold_shards(tx, self._result))
        self._accept(fork)  # What that push brought has still to be judged.

    def _refuse_to_revive(self) -> None:
        """Refuse to make the branch on a remote that has had it before."""
        git, upstream, name = self._git, self._upstream, short_name(self._branch)
        last = last_published(git)
        if last and last.remote not in ("", upstream.remote) and not self._has_upstream():
            raise Refused(
                f"the memory's remote was {last.remote}, which is gone, so nothing was pushed",
                "choose one with `git lume init --remote URL`",
            )
        if last:
            was_there = last.is_at(self._url, upstream.ref)
        else:
            is_tracked = git.settings.get(f"branch.{name}.remote") == upstream.remote
            is_known = is_tracked or git.resolve(self._accepted)
            was_there = bool(is_known and branches(git, upstream.remote, self._seconds))
        if was_there:
            raise Refused(
                f"{upstream.name} was renamed or deleted, so nothing was pushed",
                f"follow its new name with `git fetch && git branch -u {upstream.remote}/NEW "
                f"{name}`, or put it back with `git push {upstream.remote} "
                f"{name}:{short_name(upstream.ref)}`",
            )

    def _is_first_time(self, theirs: str | None) -> bool:
        """Whether a push would reach a repo that does not hold this memory."""
        ours = self._tip()
        if theirs and self._git.is_ancestor(ours, theirs):
            return False
        tips = [theirs, *other_push_tips(self._git, self._upstream, self._seconds)]
        return not all(shares_memory(self._repo, ours, tip) for tip in tips)

    def _where_it_went(self) -> str:
        url = self._git.text("remote", "get-url", "--push", "--", self._upstream.remote)
        return (
            f"published the memory as {self._upstream.name} at {mask_secrets(url)}, for all who "
            "can read that; from now on, timers and agents' sessions sync with it too"
        )

    def _has_upstream(self) -> bool:
        return f"branch.{short_name(self._branch)}.remote" in self._git.settings

    def _is_stranger(self, theirs: str) -> bool:
        """Whether a teammate started the memory's own branch too, before either had pushed."""
        git = self._git
        return (
            has_own_branch(git)
            and git.resolve(self._accepted) is None
            and git.maybe("merge-base", self._tip(), theirs) is None
            and holds_policy(git, theirs)
        )

    def _was_replaced(self, theirs: str) -> bool:
        git = self._git
        accepted, ours = git.resolve(self._accepted), self._tip()
        if ours == theirs:
            return False
        if accepted is None or git.is_ancestor(accepted, theirs):
            return git.maybe("merge-base", ours, theirs) is None
        merged_by_hand = git.is_ancestor(theirs, ours) and not git.is_ancestor(theirs, accepted)
        return not merged_by_hand and git.is_ancestor(accepted, ours)

    def _other_commit(self, tip: str, known: str | None) -> str | None:
        return first_other_commit(self._repo, tip, known) if self._memory_only else None

    def _require_only_memory_in(self, ours: str, theirs: str | None) -> None:
        if commit := self._other_commit(ours, theirs):
            raise _HeldBack(
                f"the memory was not pushed, since {short_name(self._branch)} has an unpushed "
                f"commit with more than memory in it ({commit:.12})",
                f"its owner pushes that with `git push` when it is ready, or {_SYNC_ALL}",
            )

    def _merge(self, theirs: str) -> str:
        git, ours = self._git, self._tip()
        self._require_only_memory_in(ours, theirs)
        if commit := self._other_commit(theirs, ours):
            raise _HeldBack(
                f"the memory was not merged or pushed, since {self._upstream.name} has a new "
                f"commit with more than memory in it ({commit:.12})",
                f"its owner takes that with `git pull`, or {_SYNC_ALL}",
            )
        known = git.resolve(self._accepted) or ours
        incoming = verify(git, theirs, [known]).findings if known != theirs else []
        count = self._count(theirs, ours)
        if count and not git.is_ancestor(ours, theirs):  # The merge would carry our faults on.
            self._settler.tidy(git.maybe("merge-base", ours, theirs))
            if not why_push_waits(git, [self._tip()]):
                self._settler.own_commits([theirs], theirs)
        merged = self._settler.run(
            lambda tx: integrate(tx, theirs, Overruling.of(incoming)), self._seconds
        )
        if merged.in_the_way:
            self._result.errors.append(kept_waiting_by(merged.in_the_way))
            return merged.commit
        self._result.pulled += count
        self._settler.after_merge(incoming, known)
        self._settler.tidy(git.maybe("merge-base", known, theirs))  # Also what plain git pulled.
        self._accept(theirs)
        return self._tip()

    def _push(self, commit: str, theirs: str | None) -> bool:
        """False if somebody else pushed first."""
        git, upstream = self._git, self._upstream
        reason = why_push_waits(git, [commit])
        leaks = withdrawn_passwords(Version(git, self._repo.layout, commit), theirs)
        if (reason or leaks) and theirs and commit == self._tip():
            self._settler.squash(theirs, for_password=bool(leaks))
            commit = self._tip()
            reason = why_push_waits(git, [commit])
            leaks = withdrawn_passwords(Version(git, self._repo.layout, commit), theirs)
        if reason:
            raise _HeldBack(*reason)
        published = [theirs or f"--remotes={upstream.remote}"]
        if commit == self._tip():
            failures = self._settler.own_commits(published, theirs)
            commit = self._tip()
        else:
            failures = verify(git, commit, published, receiving=theirs).failures()
        if failures:
            raise _held_up_by(failures[0])
        if leaks:
            raise _would_leak(leaks)
        self._require_only_memory_in(commit, theirs)  # The user may have committed meanwhile.
        if reason := why_push_waits(git, [commit]):
            raise _HeldBack(*reason)
        refs = f"{self._branch} {commit} {upstream.ref} {theirs or git.zero}\n".encode()
        if complaint := run_hooks(git, "pre-push", upstream.remote, self._url, stdin=refs):
            raise Refused(f"nothing was pushed, since {complaint}")
        if theirs and git.enabled(INBOX_KEY):
            is_sent = self._send_to_inbox(commit)
        else:
            is_sent = self._push_directly(commit, theirs)
        if is_sent:
            self._result.pushed = self._count(commit, theirs)
        return is_sent

    def _push_directly(self, commit: str, theirs: str | None) -> bool:
        try:
            is_pushed = push(self._git, self._upstream, commit, theirs, self._seconds)
        except Refused as refusal:
            barrier = f"if a check must pass there first, run `git config {INBOX_KEY} true`"
            raise Refused(refusal.cause, f"{refusal.fix}; {barrier}") from None
        if is_pushed and self._git.is_ancestor(commit, self._tip()):
            self._accept(commit)
        return is_pushed

    def _send_to_inbox(self, commit: str) -> bool:
        repo, inbox = self._repo, inbox_of(self._upstream, self._repo.clone_id)
        if not push(self._git, inbox, commit, self._git.resolve(inbox.tracking), self._seconds):
            return False
        earlier = oldest_not_landed(repo)
        note_sent(repo, commit, inbox.name, self._upstream.tracking)
        self._result.news.append(f"sent to {inbox.name}, from where CI lands it")
        if earlier and earlier.is_overdue(repo):
            self._result.errors.append(Refused(str(earlier), CHECK_CI))
        return True

    def _take_in_other_inboxes(self, theirs: str) -> None:
        """An inbox that lost a race would otherwise wait for a clone that may never sync again."""
        for tip in others_waiting(self._repo, self._upstream, self._tip(), self._seconds):
            if is_rewritten(self._repo, tip, theirs, surely=True):
                continue  # It still has what a purge took out.
            is_sound = not verify(self._git, tip, [theirs], receiving=theirs).failures()
            if is_sound and not self._other_commit(tip, theirs):
                self._settler.run(partial(integrate, theirs=tip, overruling=Overruling()))

    def _accept(self, commit: str) -> None:
        if self._git.resolve(self._accepted) != commit:
            self._git.attempt("update-ref", self._accepted, commit)

    def _count(self, tip: str, excluding: str | None) -> int:
        if tip == excluding:
            return 0
        commits = f"{excluding}..{tip}" if excluding else tip
        return int(self._git.text("rev-list", "--count", commits))
