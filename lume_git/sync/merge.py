"""Working out a merge away from the work tree: journals by whole days, the rest by git."""

import os
from collections.abc import Mapping
from contextlib import suppress

from lume_git.config import POLICY_FILE
from lume_git.errors import GitError
from lume_git.git.objects import TooLarge
from lume_git.git.process import reason
from lume_git.git.trees import Blob, diff_trees, list_tree
from lume_git.guard.change import Change
from lume_git.guard.content import redacted_again
from lume_git.guard.findings import open_errors
from lume_git.guard.rules import judge
from lume_git.journal.layouts import CONFLICT_SUFFIX
from lume_git.journal.proposals import worded_lines
from lume_git.journal.wipes import is_empty
from lume_git.journal.withheld import Withheld
from lume_git.repo.policy import layout_of, policy_at, policy_of_merge
from lume_git.repo.version import Version
from lume_git.store.allow import log_with, waiver
from lume_git.store.clashes import moved_aside
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.transaction import Transaction
from lume_git.sync.files import merge_file, never_conflicts, with_our_approvals
from lume_git.sync.journals import Journals
from lume_git.sync.redacted_sides import Sides, redacted_sides
from lume_git.sync.settle import Overruling


class Merge:
    """HEAD and `theirs`. Theirs is the first parent, and its entries come first."""

    def __init__(self, tx: Transaction, ours: str, theirs: str, overruling: Overruling) -> None:
        self._repo, self._git, self._overruling = tx.repo, tx.repo.git, overruling
        self.ours, self.theirs = ours, theirs
        self.base = self._git.maybe("merge-base", ours, theirs)
        sides = [tx.policy, policy_at(self._git, theirs) or tx.policy]
        self._config = policy_of_merge(self._git, [ours, theirs], sides) or tx.policy
        keep_policy = overruling.keeps_policy
        self._former = None  # The layout before one side moved the root.
        old = policy_at(self._git, self.base) if sides[0].root != sides[1].root else None
        if old:
            moved = sides[0] if keep_policy or sides[1].root == old.root else sides[1]
            self._config = self._config._replace(root=moved.root)
            self._former = layout_of(sides[1] if moved is sides[0] else sides[0])
        self._layout = layout_of(self._config)
        self._sides = redacted_sides(tx.repo, self._layout, Sides(self.base, ours, theirs))
        base, ours, theirs = self._sides
        self._our_changes = {d.path: d for d in diff_trees(self._git, base, ours)}
        self._their_changes = {d.path: d for d in diff_trees(self._git, base, theirs)}

    def draft(self, settled: Mapping[str, Blob | None] | None = None) -> PendingCommit:
        """The merged tree. `settled` says how other files than journals differ from HEAD, where
        git or a person has merged those already."""
        conflicts: dict[str, dict[str, Blob]] = {}
        if settled is not None:
            draft = PendingCommit(self._repo, self._sides.ours)
            draft.set(settled)
        elif all(never_conflicts(self._layout.place(path)) for path in self._our_changes):
            draft = PendingCommit(self._repo, self._sides.theirs)
        else:
            tree, conflicts = self._merged_by_git()
            draft = PendingCommit(self._repo, tree)
        for path in (*self._merge_journals(draft), *self._merge_generated(draft)):
            conflicts[path] = self._both(path)
        for path, sides in conflicts.items():
            self._settle(draft, path, sides)
        if self._overruling.keeps_policy:
            self._keep_policy(draft)
        self._meet_the_rules(draft)
        return draft

    def _meet_the_rules(self, draft: PendingCommit) -> None:
        """Mend the merged tree, which can break a rule although each side passed."""
        tree = draft.tree()
        parents: list[str | None] = [self.theirs, self.ours]
        differences = {parent: diff_trees(self._git, parent, tree) for parent in parents}
        change = Change.of_differences(self._git, self._config, differences, self._repo.now())
        errors = open_errors(judge(change, ("secret", "memory", "policy")))
        draft.write(redacted_again(change.after, [f.path for f in errors if f.code == "redacted"]))
        for path in {finding.path for finding in errors if finding.rule == "memory"}:
            self._keep_both(draft, path, self._both(path))
        undone = [finding for finding in errors if finding.rule == "policy"]
        if undone and self._overruling.keeps_policy:  # Such as a `root` that is put back.
            why = "undid a change of policy that nobody waived"
            made = waiver(self._repo, undone, why, automatic=True)
            draft.write(log_with(self._at(draft.tree()), [made]))

    def _merged_by_git(self) -> tuple[str, dict[str, dict[str, Blob]]]:
        done = self._git.attempt(
            *("-c", "merge.lume.driver=true", "-c", "merge.directoryRenames=false", "merge-tree"),
            *("--write-tree", "-z", "--no-messages", "--allow-unrelated-histories"),
            *(self._sides.theirs, self._sides.ours),
        )
        if done.returncode > 1 or not done.stdout:
            raise GitError(f"git merge-tree failed: {reason(done.stderr)}")
        tree, *rows = os.fsdecode(done.stdout).rstrip("\0").split("\0")
        conflicts: dict[str, dict[str, Blob]] = {}
        for info, _, path in (row.partition("\t") for row in rows):
            mode, blob, stage = info.split()
            if stage != "1" and not never_conflicts(self._layout.place(path)):
                side = "theirs" if stage == "2" else "ours"
                conflicts.setdefault(path, {})[side] = Blob(mode, blob)
        return tree, conflicts

    def _merge_journals(self, draft: PendingCommit) -> list[str]:
        """Gives the journals that are too large to merge, and so conflict."""
        base, ours, theirs = map(self._at, self._sides)
        journals = Journals(base, theirs, ours, self._former, self._config.append_only)
        blobs, texts = journals.merged(
            self._their_changes, self._our_changes, self._overruling.losses
        )
        tree = draft.tree()
        for old, new in moved_aside(self._at(tree), {**blobs, **texts}).items():
            draft.set({old: None, new: list_tree(self._git, tree, old)[old]})
        draft.set(blobs)
        draft.write(texts)
        return journals.too_large

    def _merge_generated(self, draft: PendingCommit) -> list[str]:
        """Merge the other files that lume writes. Gives those that a person wrote on both sides."""
        unsettled = []
        blobs: dict[str, Blob | None] = {}
        for path, change in {**self._their_changes, **self._our_changes}.items():
            place, other = self._layout.place(path), self._their_changes.get(path, change)
            if place is None or place.is_append_only or not never_conflicts(place):
                continue
            if change.new == other.new or change.new is None or other.new is None:
                blobs[path] = change.new or other.new
            elif (text := self._merged_by_lume(path)) is not None:
                draft.write({path: text})
            else:
                unsettled.append(path)
        draft.set(blobs)
        return unsettled

    def _merged_by_lume(self, path: str) -> str | None:
        """None if the two sides' changes conflict."""
        kind = self._layout.kind_of(path)
        base, ours, theirs = map(self._at, self._sides)
        with suppress(TooLarge):
            if kind == "note" and (text := with_our_approvals(path, base, theirs, ours)):
                return text
            if kind and ours.has(path) and theirs.has(path):
                texts = (version.text(path) or "" for version in (base, theirs, ours))
                return merge_file(self._config, path, *texts)
        return None

    def _settle(self, draft: PendingCommit, path: str, sides: dict[str, Blob]) -> None:
        name, _, label = path.rpartition("~")
        if label in self._sides and len(sides) == 1:  # Git has moved it out of a folder's way.
            [blob] = sides.values()
            draft.set({path: None, f"{name}{CONFLICT_SUFFIX}{blob.id[:8]}": blob})
            return
        is_wiped = path in self._overruling.wiped and "ours" in sides
        if is_wiped and is_empty(self._text(path, sides.get("theirs"))):
            self._put_ours(draft, path, path, sides["ours"])
            return
        if len(sides) == 2 and (text := self._merged_by_lume(path)) is not None:
            draft.write({path: text})
            return
        self._keep_both(draft, path, sides)
        if path == POLICY_FILE and len(sides) == 2:
            from lume_git.sync.policy import no_looser  # Too slow for most merges.

            theirs, ours = (self._text(path, sides[side]) for side in ("theirs", "ours"))
            draft.write({path: no_looser(theirs, ours)})

    def _keep_policy(self, draft: PendingCommit) -> None:
        from lume_git.sync.policy import no_looser  # Too slow for most merges.

        merged, ours = (self._at(tree).text(POLICY_FILE) for tree in (draft.tree(), self.ours))
        draft.write({POLICY_FILE: no_looser(merged, ours or "")})

    def _at(self, tree: str | None) -> Version:
        return Version(self._git, self._layout, tree)

    def _text(self, path: str, blob: Blob | None) -> str:
        return self._at(None).edited({path: blob}).text(path) or ""

    def _keep_both(self, draft: PendingCommit, path: str, sides: dict[str, Blob]) -> None:
        """Theirs stays in place. Ours goes beside it, until a person deletes that copy."""
        if not sides:
            return
        copy = sides.get("ours") or sides["theirs"]
        self._put_ours(draft, path, f"{path}{CONFLICT_SUFFIX}{copy.id[:8]}", copy)
        if "theirs" in sides:
            draft.set({path: sides["theirs"]})
        else:
            self._put_ours(draft, path, path, copy)

    def _put_ours(self, draft: PendingCommit, path: str, name: str, copy: Blob) -> None:
        """Put our `copy` of `path` at `name`, less any secret that the remote has taken out."""
        draft.set({name: copy})
        try:
            theirs, ours = self._at(self.theirs).text(path) or "", self._text(path, copy)
            old = worded_lines(self._at(self.base).text(path))
        except TooLarge:
            return
        secret = Withheld.of(set(old) - set(worded_lines(theirs)), old).lines
        kept = "\n".join(row for row in ours.split("\n") if row.rstrip() not in secret)
        if kept != ours and copy.is_file:
            draft.write({name: kept})

    def _both(self, path: str) -> dict[str, Blob]:
        changes = {"theirs": self._their_changes.get(path), "ours": self._our_changes.get(path)}
        return {side: change.new for side, change in changes.items() if change and change.new}
