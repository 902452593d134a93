"""The one transaction that changes the repo.

    transact(repo, lambda tx: tx.commit({path: tx.committed(path) + more}, "say what"))

It commits exactly the text that it was given and the rules have passed, leaves all else staged
and unstaged as it was, and changes nothing if it fails.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from lume_git.errors import Blocked, Refused
from lume_git.git.busy import operation_in_progress
from lume_git.git.hooks import run_hooks
from lume_git.git.path_settings import has_filters, index_flags
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding, open_errors, refusal
from lume_git.guard.rules import judge
from lume_git.repo.branch import tip_of
from lume_git.repo.disk import write_atomically
from lume_git.repo.files import MAX_FILE, UNIGNORE
from lume_git.repo.locks import lock
from lume_git.repo.own_branch import revive_own_branch
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.acknowledged import acknowledge, dropped_commits, unseen_moves
from lume_git.store.clashes import moved_aside
from lume_git.store.displaced import KnownContent, content_at
from lume_git.store.hook_view import shown_to_hooks
from lume_git.store.landing import LandingPlan, Raced, Tip, discard_drafts, land, recover
from lume_git.store.left_alone import filtered_paths, ignored_paths, why_filtered
from lume_git.store.pending_commit import PendingCommit, Vetoed
from lume_git.text.encoding import decode, encode

PATIENCE = 60.0
_ATTEMPTS = 30

Edits = Mapping[str, str | None]  # New texts by path; None removes a file.
Result = TypeVar("Result")


class Transaction:
    def __init__(self, repo: Repo, lock: int, patience: float) -> None:
        self.repo = repo
        self.warnings: list[Finding] = []
        self._lock, self._patience = lock, patience
        self.not_before: datetime | None = None  # For entries stamped by a clock ahead of ours.
        self._seen: dict[str, KnownContent] = {}
        self._passed: Edits | None = None
        self._draft: PendingCommit | None = None  # For the next commit on this head.
        self.branch = repo.git.branch()
        self._move_to(repo.git.head())

    def read(self, path: str) -> str | None:
        """A file as git would commit it from the work tree."""
        data = self.repo.files.on_disk(path)
        text = None if data is None else decode(data)
        if self._is_masked(path, text):
            return self.committed(path)
        self._note(path, data)
        return text

    def committed(self, path: str) -> str:
        """A file as HEAD has it, or nothing.

        Build on this to add to a journal or a log: what has been added to it by hand stays in
        the work tree, uncommitted, and cannot get the commit refused.
        """
        text = self.version.text(path)
        self._note(path, None if text is None else encode(text))
        return text or ""

    def build_on_head(self, paths: Iterable[str]) -> None:
        """Say that the edits of `paths` start from HEAD's text, as with `committed`."""
        for path in paths:
            self.committed(path)

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """For a block that will most likely commit. Git prepares for that meanwhile."""
        draft = self._draft = PendingCommit(self.repo, self.head)
        try:
            yield
        finally:
            self._draft = None
            draft.wait()

    def findings(self, edits: Edits) -> list[Finding]:
        now = self._ahead() or self.repo.now()
        return judge(Change.of_edits(self.policy, self.version, edits, now))

    def errors(self, edits: Edits) -> list[Finding]:
        findings = self.findings(edits)
        errors = [f for f in open_errors(findings) if not self._loses_only_withheld(f)]
        if not errors:
            self._passed = dict(edits)
            warnings = (f for f in findings if f.state == "open" and f.level == "warn")
            self.warnings += [f for f in warnings if f not in self.warnings]
        return errors

    def commit(
        self, edits: Edits, message: str, *, sign: bool = False, work_tree: Mapping[str, str] = {}
    ) -> str | None:
        """Commit `edits` and bring the work tree up to them. None if HEAD held them already.

        With `sign`, it needs an approver's signature, where the policy names any. `work_tree` gives
        the texts that some of the files get on the disk instead, to keep edits that are unstaged.
        """
        if not edits:
            return None
        for path, text in edits.items():
            if text and len(text) * 4 > MAX_FILE and len(encode(text)) > MAX_FILE:
                raise Refused(f"{path} would pass the limit of 32 MB", "move part of it elsewhere")
        errors = [] if edits == self._passed else self.errors(edits)
        if errors:
            raise refusal(errors)
        edits = self._committable(edits)
        for old, new in moved_aside(self.version, edits).items():
            edits = {old: None, new: self.version.text(old), **edits}
        draft, self._draft = self._draft or PendingCommit(self.repo, self.head), None
        seen = {path: self.seen(path) for path in edits}
        draft.write(edits)
        commit = self.finish(draft, seen, message, sign=sign, work_tree=work_tree)
        for path, text in {**edits, **work_tree}.items():
            self._note(path, None if text is None else encode(text))
        return commit

    def _committable(self, edits: Edits) -> Edits:
        """Refuse the paths that git was told to leave alone. An ignored index goes to the disk."""
        repo = self.repo
        if has_filters(repo.git):
            for path, name in filtered_paths(repo, edits).items():
                raise Vetoed(*why_filtered(path, name), path=path)
        for path in edits:
            repo.files.writable(path)
            place = repo.layout.place(path)
            if place and not place.is_append_only and self._has_masked_edits(path):
                raise Vetoed(
                    f"{path} has local edits that git was told to pass over",
                    "edit it by hand, or clear its flag with `git update-index`",
                )
        new = [p for p, text in edits.items() if text is not None and not self.version.has(p)]
        ignored = ignored_paths(repo, new)
        for path, rule in ignored.items():
            if repo.layout.kind_of(path) != "generated":
                raise Vetoed(f"{rule} tells git to ignore {path}", UNIGNORE, path=path)
            write_atomically(repo.files.writable(path), encode(edits[path] or ""))
        return {path: text for path, text in edits.items() if path not in ignored}

    def finish(
        self,
        draft: PendingCommit,
        seen: Mapping[str, KnownContent],
        message: str,
        *,
        sign: bool = False,
        work_tree: Mapping[str, str] = {},
    ) -> str | None:
        """Commit a draft on top of HEAD, if it differs, and land it."""
        tree, old = draft.tree(), self.head
        current = self.repo.git.lookup(f"{old}^{{tree}}") if old else None
        if old and current and current[0] == tree:
            self.land(LandingPlan(old, draft.files, seen))
            return None
        parents, approvers = [old] if old else [], self.policy.approvers if sign else ()
        with shown_to_hooks(self.repo, draft.files, seen.keys() - work_tree.keys()):
            commit = draft.commit(tree, parents, message, approvers=approvers, at=self._ahead())
            for path, text in work_tree.items():
                write_atomically(os.path.join(draft.files, path), encode(text))
            self.land(LandingPlan(commit, draft.files, seen, unstaged=tuple(work_tree)))
        run_hooks(self.repo.git, "post-commit")
        return commit

    def land(self, plan: LandingPlan, *, during_merge: bool = False, drops: bool = False) -> None:
        """With `drops`, the old tip stays acknowledged until `catch_up` has its entries back."""
        if not during_merge:
            self.refuse_if_interrupted()
        if self.branch is None:
            raise Blocked("HEAD is detached", "switch to a branch")
        land(self.repo, plan, Tip(self.branch, self.head), self._lock, self._patience)
        self._seen = {path: seen for path, seen in self._seen.items() if path not in plan.seen}
        if self.branch == self.repo.branch and plan.commit != self.head and not drops:
            acknowledge(self.repo, plan.commit)
        self._move_to(plan.commit)

    def catch_up(self, *, is_forced: bool = False) -> None:
        """Bring back the entries that have left the memory's branch, and record its tip."""
        if self.head is None and self.branch == self.repo.branch:
            self._move_to(revive_own_branch(self.repo.git, self.repo.branch))
        moves, tip = unseen_moves(self.repo), self._memory_tip()
        for old in dropped_commits(self.repo, tip, moves):
            from lume_git.store.dropped import bring_back  # It imports this module.

            bring_back(self, old, tip, moves, is_forced=is_forced)
            tip = self.head if self.branch == self.repo.branch and self.head else tip
        acknowledge(self.repo, tip, moves)

    def seen(self, path: str) -> KnownContent:
        """What this transaction has accounted for at `path`."""
        if path not in self._seen:
            if self.repo.layout.is_append_only(path):
                self.committed(path)
            else:
                self._note(path, content_at(os.path.join(self.repo.top, path)))
        return self._seen[path]

    def refuse_if_interrupted(self) -> None:
        if operation := operation_in_progress(self.repo.git):
            hint = " (sync settles its journals)" if operation == "merge" else ""
            raise Blocked(f"a {operation} is in progress", f"finish or abort it{hint}")

    def _memory_tip(self) -> str | None:
        if self.branch == self.repo.branch and self.head:
            return self.head
        return tip_of(self.repo.git, self.repo.branch) if self.repo.branch else None

    def _loses_only_withheld(self, finding: Finding) -> bool:
        return bool(finding.missing) and self.withheld.issuperset(finding.missing)

    def _is_masked(self, path: str, text: str | None) -> bool:
        """Whether the disk differs from HEAD there, and git was told not to look."""
        return self.version.has(path) and text != self.version.text(path) and path in self._flags

    def _has_masked_edits(self, path: str) -> bool:
        data = self.repo.files.on_disk(path)
        return data is not None and self._is_masked(path, decode(data))

    @cached_property
    def _flags(self) -> dict[str, str]:
        return index_flags(self.repo.git, self.repo.layout.pathspecs)

    def _ahead(self) -> datetime | None:
        return self.not_before if self.not_before and self.not_before > self.repo.now() else None

    def _note(self, path: str, data: bytes | None) -> None:
        self._seen[path] = KnownContent.of(data, journal=self.repo.layout.is_append_only(path))

    def _move_to(self, head: str | None) -> None:
        self.head, self._passed = head, None
        self._draft = None
        self.withheld: set[str] = set()  # Lines that the next commit may lose, to be held.
        self.policy = policy_at(self.repo.git, head) or self.repo.config
        self.version = Version(self.repo.git, layout_of(self.policy), head)


def transact(
    repo: Repo,
    job: Callable[[Transaction], Result],
    *,
    patience: float = PATIENCE,
    needed: Callable[[], bool] = lambda: True,
    during_merge: bool = False,
) -> Result:
    """Run `job` under the lock, and again from its start whenever plain git commits first."""
    if os.environ.get("LUME_IN_HOOK"):  # Our own caller may hold the lock.
        patience = min(patience, 2.0)
    with lock(repo, "store", patience, needed) as descriptor:
        recover(repo, patience)
        try:
            for _ in range(_ATTEMPTS):
                transaction = Transaction(repo, descriptor, patience)
                try:
                    transaction.catch_up()
                    if not during_merge:
                        transaction.refuse_if_interrupted()
                    if repo.git.branch() is None and not operation_in_progress(repo.git):
                        raise Blocked("HEAD is detached", "switch to a branch")
                    return job(transaction)
                except Raced:
                    continue
            raise Blocked("other commits keep arriving first", "try again")
        finally:
            discard_drafts(repo)
