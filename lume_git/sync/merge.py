"""Working out a merge away from the work tree: journals by whole entries, the rest by git."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import permutations
from os.path import basename

from lume_git.config import POLICY_FILE
from lume_git.errors import GitError, Refused
from lume_git.git.objects import TooLarge
from lume_git.git.process import reason
from lume_git.git.trees import Blob, Difference, diff_trees
from lume_git.guard.change import Change
from lume_git.guard.content import unredacted
from lume_git.guard.findings import Finding
from lume_git.guard.rules import judge
from lume_git.journal.entries import Entry
from lume_git.journal.gate import Gate
from lume_git.journal.layouts import CONFLICT_SUFFIX
from lume_git.journal.merge import append
from lume_git.journal.proposals import worded_lines
from lume_git.journal.put_back import mended
from lume_git.journal.waivers import WAIVERS_FILE, Waiver
from lume_git.repo.policy import layout_of, policy_at, policy_of_merge
from lume_git.repo.version import Version
from lume_git.store.allow import as_record, waiver
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.transaction import Transaction
from lume_git.sync.approvals import with_our_approvals
from lume_git.sync.files import merge_file, never_conflicts
from lume_git.sync.settle import Overruling
from lume_git.sync.unredacted import Sides, unredacted_files, unredacted_sides
from lume_git.text.secrets import lines_with_secrets, may_hold_password

_ROUNDS = 8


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
        self._sides = unredacted_sides(tx.repo, self._layout, Sides(self.base, ours, theirs))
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
        for path in self._merge_journals(draft):
            conflicts[path] = self._both(path)
        # `healed` returns to the new root whatever these hold that it lacks.
        left = [path for path in (*self._our_changes, *self._their_changes) if self._left(path)]
        draft.set(dict.fromkeys(left))
        for path, sides in conflicts.items():
            if path not in left:
                self._settle(draft, path, sides)
        self._add_waivers(draft, self._overruling.waivers)
        if self._overruling.keeps_policy:
            self._keep_policy(draft)
        return draft

    def healed(self, draft: PendingCommit) -> str:
        """Give the draft what either side would lose, take out what was waived, and judge it."""
        errors: list[Finding] = []
        for _ in range(_ROUNDS):
            tree = draft.tree()
            parents: list[str | None] = [self.theirs, self.ours]
            differences = {parent: diff_trees(self._git, parent, tree) for parent in parents}
            change = Change.of_differences(self._git, self._config, differences, self._repo.now())
            if edits := self._without_waived(change):
                draft.write(edits)
                continue
            errors = [finding for finding in judge(change) if finding.is_open_error]
            if not errors:
                return tree
            returned = [finding.path for finding in errors if finding.code == "redacted"]
            draft.write(self._with_losses(change, errors) or unredacted(change.after, returned))
            undone = [finding for finding in errors if finding.rule == "policy"]
            if undone and self._overruling.keeps_policy:  # Such as a `root` that is put back.
                why = "undid a change of policy that nobody waived"
                self._add_waivers(draft, [waiver(self._repo, undone, why, automatic=True)])
            for path in {finding.path for finding in errors if finding.rule == "memory"}:
                self._keep_both(draft, path, self._both(path))
        broken = "; ".join(map(str, errors))
        raise Refused(f"the merge breaks a rule: {broken}", "merge by hand with `git pull`")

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
                conflicts.setdefault(path, {})["theirs" if stage == "2" else "ours"] = Blob(
                    mode, blob
                )
        return tree, conflicts

    def _merge_journals(self, draft: PendingCommit) -> list[str]:
        """Merge by entries. Says which files a person wrote on both sides: those conflict."""
        blobs: dict[str, Blob | None] = {}
        texts, unsettled = {}, []
        for path, change in {**self._their_changes, **self._our_changes}.items():
            place, other = self._layout.place(path), self._their_changes.get(path, change)
            if place is None or not never_conflicts(place):
                continue
            if change.new == other.new:
                blobs[path] = change.new
            elif change.new is None or other.new is None:
                # A journal goes, and `healed` returns to it only what its day then lacks.
                blobs[path] = None if place.is_append_only else change.new or other.new
            else:
                text = self._merge_text(other, change)
                if text is None:
                    unsettled.append(path)
                else:
                    texts[path] = text
        draft.set(blobs)
        draft.write(texts | self._follow_moves())
        return unsettled

    def _follow_moves(self) -> dict[str, str]:
        """Where one side archived a day file that the other edited, the edits go with it."""
        texts = {}
        for mover, editor in permutations((self._their_changes, self._our_changes)):
            added = {
                basename(c.path): c for c in mover.values() if not c.old and self._is_day(c.path)
            }
            for path in filter(self._is_day, mover.keys() & editor.keys()):
                target, edit = added.get(basename(path)), editor[path]
                if target and edit.new and not mover[path].new and target.path not in editor:
                    text = self._merge_text(target, edit._replace(path=target.path))
                    if text is not None:
                        texts[target.path] = text
        return texts

    def _is_day(self, path: str) -> bool:
        return self._layout.kind_of(path) == "day"

    def _left(self, path: str) -> bool:
        """Whether it is a journal under the root that the memory has left."""
        place = self._former and not self._layout.place(path) and self._former.place(path)
        return bool(place and place.is_append_only)

    def _merge_text(self, theirs: Difference, ours: Difference) -> str | None:
        try:
            texts = [self._text(ours.path, blob) for blob in (ours.old, theirs.new, ours.new)]
        except TooLarge:
            return None
        return merge_file(self._config, ours.path, *texts)

    def _settle(self, draft: PendingCommit, path: str, sides: dict[str, Blob]) -> None:
        if path == POLICY_FILE and len(sides) == 2:
            text = self._merge_text(self._their_changes[path], self._our_changes[path])
            if text is not None:
                draft.write({path: text})
                return
            from lume_git.sync.policy import no_looser  # Too slow for most merges.

            theirs, ours = (self._text(path, sides[side]) for side in ("theirs", "ours"))
            self._keep_both(draft, path, sides)
            draft.write({path: no_looser(theirs, ours)})
            return
        if self._layout.kind_of(path) == "note" and len(sides) == 2:
            base, our_side, their_side = map(self._at, self._sides)
            with suppress(TooLarge):
                if text := with_our_approvals(path, base, their_side, our_side):
                    draft.write({path: text})
                    return
        self._keep_both(draft, path, sides)

    def _keep_policy(self, draft: PendingCommit) -> None:
        from lume_git.sync.policy import no_looser  # Too slow for most merges.

        merged, ours = (self._at(tree).text(POLICY_FILE) for tree in (draft.tree(), self.ours))
        draft.write({POLICY_FILE: no_looser(merged, ours or "")})

    def _add_waivers(self, draft: PendingCommit, waivers: Sequence[Waiver]) -> None:
        if waivers:
            log = self._layout.under_root(WAIVERS_FILE)
            draft.write(
                {log: append(self._at(draft.tree()).text(log) or "", map(as_record, waivers))}
            )

    def _at(self, tree: str | None) -> Version:
        return Version(self._git, self._layout, tree)

    def _text(self, path: str, blob: Blob | None) -> str:
        return self._at(None).edited({path: blob}).text(path) or ""

    def _keep_both(self, draft: PendingCommit, path: str, sides: dict[str, Blob]) -> None:
        """Theirs stays in place. Ours goes beside it, until a person deletes that copy."""
        if not sides:
            return
        copy = sides.get("ours") or sides["theirs"]
        name = f"{path}{CONFLICT_SUFFIX}{copy.id[:8]}"
        draft.set({path: sides.get("theirs", copy), name: copy})
        # A credential that the remote has taken out is not published again.
        try:
            theirs, ours = self._at(self.theirs).text(path) or "", self._text(path, copy)
            removed = set(worded_lines(self._at(self.base).text(path))) - set(worded_lines(theirs))
        except TooLarge:
            return
        secret = lines_with_secrets(sorted(removed)) | set(filter(may_hold_password, removed))
        kept = "\n".join(row for row in ours.split("\n") if row.rstrip() not in secret)
        if kept != ours and copy.is_file:
            draft.write({name: kept} if "theirs" in sides else {name: kept, path: kept})

    def _both(self, path: str) -> dict[str, Blob]:
        changes = {"theirs": self._their_changes.get(path), "ours": self._our_changes.get(path)}
        return {side: change.new for side, change in changes.items() if change and change.new}

    def _without_waived(self, change: Change) -> dict[str, str | None]:
        """Take out what one side has waived or redacted, and the other side brings."""
        after, base = change.after, self._at(self.base)
        ours, theirs = self._at(self.ours), self._at(self.theirs)
        paths = {*self._our_changes, *self._their_changes}
        units = {self._layout.unit_of(path) for path in paths if self._layout.is_append_only(path)}
        edits: dict[str, str | None] = {}
        for source, other, more in ((ours, theirs, self._overruling.waivers), (theirs, ours, ())):
            edits |= unredacted_files(after, source, other, base, paths)
            seen = {*source.waivers, *base.waivers}
            news = [one for one in (*other.waivers, *more) if one not in seen]
            gate = Gate(news, other.unit, seen)
            for unit in units.intersection(text.unit for one in news for text in one.go):
                for path, document in after.unit(unit or "").items():
                    entries = tuple(gate.unwaived(unit or "", document.entries))
                    if entries != document.entries:
                        edits[path] = document._replace(entries=entries).text or None
            if edits:
                break  # The next round looks at the result.
        return edits

    def _with_losses(self, change: Change, errors: list[Finding]) -> dict[str, str]:
        edits: dict[str, str] = {}
        changed: set[tuple[str, Entry]] = set()
        for finding in errors:
            home = self._layout.home_of(finding.unit) if self._left(finding.path) else finding.path
            # Both sides may miss one line of an entry. The next round sees what it still lacks.
            losses = [one for one in finding.losses if (finding.unit, one.became) not in changed]
            if losses and self._layout.place(home):
                files = change.after.edited(edits).unit(finding.unit)
                texts = mended(files, home, losses, self._config.append_only)
                changed.update((finding.unit, one.became) for one in losses if texts and one.became)
                edits |= texts
        return edits
