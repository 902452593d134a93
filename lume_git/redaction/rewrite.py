"""Rewriting the unpushed commits, so that they hold neither redacted text nor a hash of it."""

import re
from collections.abc import Sequence

from lume_git.errors import Blocked, Refused
from lume_git.git.grep import lines_holding
from lume_git.git.process import Git, reason
from lume_git.git.trees import Blob, Commit, diff_trees, dirty_paths
from lume_git.guard.history import verify
from lume_git.guard.signatures import is_signed
from lume_git.journal.fingerprints import (
    changed_parts,
    keys_of_lost_parts,
    named_parts,
    recomputed,
    stored_hashes,
)
from lume_git.journal.index import INDEX_FILE, format_index, is_hand_written
from lume_git.journal.redaction import NOTE, PrivateRedaction, scrubbed, with_stand_ins
from lume_git.journal.summaries import read_summaries
from lume_git.journal.waivers import WAIVERS_FILE
from lume_git.redaction.new_names import with_new_names
from lume_git.redaction.unpublished import File, Unpublished, redactable
from lume_git.repo.policy import policy_at
from lume_git.repo.redactions import (
    gives_away,
    message_of,
    private_redactions,
    save_private,
    written_by,
)
from lume_git.store.landing import LandingPlan
from lume_git.store.pending_commit import PendingCommit
from lume_git.store.transaction import Transaction
from lume_git.text.encoding import decode, encode
from lume_git.text.markdown import one_line

_IDENTITY = {
    "GIT_AUTHOR_NAME": "%an",
    "GIT_AUTHOR_EMAIL": "%ae",
    "GIT_AUTHOR_DATE": "%aI",
    "GIT_COMMITTER_NAME": "%cn",
    "GIT_COMMITTER_EMAIL": "%ce",
    "GIT_COMMITTER_DATE": "%cI",
}


class Rewrite:
    """The constructor works out what must change, and `run` changes it."""

    def __init__(self, tx: Transaction, found: Unpublished, record: PrivateRedaction) -> None:
        self._tx, self._repo, self._git = tx, tx.repo, tx.repo.git
        self._found, self._record = found, record
        self._records = private_redactions(self._git)
        self._stand_ins: dict[str, str] = {}  # By the hash that each replaces.
        self._blobs: dict[File, Blob] = {}
        marks = {m: one.stand_in(m) for one in self._records for m in one.unpublished_marks}
        published = self._written_in_bases(marks)
        self._waiver_marks = {old: new for old, new in marks.items() if old not in published}
        linked = self._written_in_bases(found.names)  # A published line must stay as it is.
        self._names = {old: new for old, new in found.names.items() if old not in linked}
        holders = {commit.id for commit in found.holders()}
        holders.update(c.id for c in found.commits if gives_away(self._git, c, [record]))
        self._take(holders)
        # A correction may have been committed before the entry that it names.
        is_replacing = self._stand_ins or self._names
        earlier = self._memory_files(found.commits) - self._files if is_replacing else set()
        texts = ((file, found.text(file)) for file in earlier)
        quoting = {file[1].id for file, text in texts if self._with_stand_ins(text) != text}
        if quoting:
            self._take(holders | quoting)

    @property
    def is_needed(self) -> bool:
        return bool(self._commits)

    @property
    def is_all_lumes(self) -> bool:
        """Whether no person made one of the commits, or began a branch on one."""
        # Every other commit stands on one whose parents stay as they are.
        ours = {commit.id for commit in self._commits}
        firsts = [f"--contains={c.id}" for c in self._commits if ours.isdisjoint(c.parents)]
        branches = self._git.text("for-each-ref", "--format=%(refname)", *firsts, "refs/heads")
        return branches == self._tx.branch and all(map(self._is_lumes, self._commits))

    def run(self) -> None:
        """The branch ends in the same text as before, under some other ids and names."""
        record = self._record.with_more(stand_ins=self._stand_ins)
        self._stand_ins |= self._stand_ins_for_findings()
        draft, last = PendingCommit(self._repo, None), None
        for commit in self._commits:
            self._copy(commit, draft, last)
            last = commit.id
        copies = {commit.id: self._stand_ins[commit.id] for commit in self._commits}
        copies |= {file[1].id: self._blobs.get(file, file[1]).id for file in self._files}
        for other in self._records:  # What waits for another rewrite has new names now.
            if other.salt != record.salt:
                holders = [copies[name] for name in other.holders if name in copies]
                save_private(self._git, other.with_more(holders=holders))
        clean = {*copies.values(), *(blob.id for _, blob in self._files - self._blobs.keys())}
        holding = tuple(name for name in record.holders if name not in clean)
        save_private(self._git, record._replace(holders=holding))
        self._land(draft, copies[self._commits[-1].id])

    def _take(self, holders: set[str]) -> None:
        """Take on the commits that are or bring in one of `holders`, and all that stand on them."""
        commits: dict[str, Commit] = {}
        for commit in self._found.commits:
            objects = {commit.id, *(blob.id for _, blob in written_by(commit))}
            if objects & holders or not commits.keys().isdisjoint(commit.parents):
                commits[commit.id] = commit
        self._commits = list(commits.values())
        self._files = self._memory_files(self._commits)
        # A stand-in changes the entry that quotes it, which has hashes of its own.
        while (stand_ins := self._choose_stand_ins()) != self._stand_ins:
            self._stand_ins = stand_ins

    def _memory_files(self, commits: Sequence[Commit]) -> set[File]:
        """With any other file of its folder that held the text, under any of its names there."""
        files = {file for commit in commits for file in written_by(commit)}
        layout, holding = self._repo.layout, {blob for _, blob in self._found.cleaned}
        others = {(p, blob) for p, blob in files if blob in holding and layout.is_in_own_folder(p)}
        return others.union(file for file in files if layout.place_of_text(file[0]))

    def _is_lumes(self, commit: Commit) -> bool:
        prefix = self._repo.setting("commitPrefix") or "lume:"
        return commit.subject.startswith(("lume: ", f"{prefix} "))

    def _land(self, draft: PendingCommit, tip: str) -> None:
        tx = self._tx
        changes = diff_trees(self._git, tx.head, tip)
        others = {one.path for one in changes if not self._repo.layout.place_of_text(one.path)}
        if others and (edited := others.intersection(dirty_paths(self._git))):
            fix = "commit or undo them, and run this again; every push waits until then"
            raise Refused(f"{min(edited)} holds the text too, and has uncommitted changes", fix)
        for change in changes:
            tx.committed(change.path)  # So that what was added to it by hand counts as new text.
        draft.check_out(change.path for change in changes if change.new)
        tx.land(LandingPlan(tip, draft.files, {one.path: tx.seen(one.path) for one in changes}))

    def _choose_stand_ins(self) -> dict[str, str]:
        """One for each hash that depends on the text, and that no remote has or could work out."""
        chosen: dict[str, str] = {}
        stored: list[str] = []
        days, paths = set(), set()
        named = {part for file in self._files for part in named_parts(self._found.text(file))}
        for file in sorted(self._files):
            path, place = file[0], redactable(self._repo, file[0])
            old, new = self._found.text(file), self._new_text(file)
            if place is None or old == new:
                continue
            paths.add(path)
            days.add(place.day)
            for was, now in changed_parts(place, old, new):
                chosen.update(recomputed(path, place, was, now))
                if self._is_redacted(file, was.text):
                    stored += [*stored_hashes(was.text), *keys_of_lost_parts(named, was, now)]
        for file in self._files:
            for summary in read_summaries(self._repo.layout, file[0], self._found.text(file)):
                if days.intersection(summary.period.days) and not summary.is_users_own:
                    stored.append(summary.marker["hash"])
        chosen |= {name: self._record.stand_in(name) for name in stored}
        published = self._found.published_hashes(paths) | self._written_in_bases(chosen)
        return {old: new for old, new in chosen.items() if old != new and old not in published}

    def _with_stand_ins(self, text: str) -> str:
        return with_new_names(with_stand_ins(text, self._stand_ins), self._names)

    def _is_redacted(self, file: File, part: str) -> bool:
        """Whether `part` lost text, and did not only get a stand-in."""
        return file in self._found.cleaned and part not in self._found.cleaned[file]

    def _written_in_bases(self, hashes: dict[str, str]) -> set[str]:
        lines = lines_holding(self._git, hashes, self._found.bases, self._repo.layout.pathspecs)
        return {name for name in hashes if name in lines}

    def _stand_ins_for_findings(self) -> dict[str, str]:
        """Waivers name findings by hashes of a file or a credential, which must go too."""
        if not any(waiver.stay for waiver in self._tx.version.waivers):
            return {}
        cleaned = self._found.cleaned.keys()
        holding = {(c.id, path) for c in self._commits for path, _ in written_by(c) & cleaned}
        paths, marks = {path for path, _ in cleaned}, set[str]()
        for finding in verify(self._git, self._tx.head, self._found.bases).findings:
            is_wipe_of_it = finding.wipe is not None and finding.path in paths
            if finding.mark and (is_wipe_of_it or (finding.commit, finding.path) in holding):
                marks.update((finding.mark, finding.waiver_mark))
        return {mark: self._record.stand_in(mark) for mark in marks}

    def _new_text(self, file: File) -> str:
        path, old = file[0], self._found.text(file)
        if path == self._repo.layout.under_root(INDEX_FILE) and not is_hand_written(old):
            return format_index(NOTE)  # Its clipped lines could hold a part of the text.
        text = self._found.cleaned.get(file, old)
        if path == self._repo.layout.under_root(WAIVERS_FILE):
            for mark, stand_in in self._waiver_marks.items():
                text = text.replace(f'"{mark}"', f'"{stand_in}"')
        return self._with_stand_ins(text)

    def _copy(self, commit: Commit, draft: PendingCommit, last: str | None) -> None:
        """`draft` holds the new tree of `last`, and is brought to that of `commit`."""
        git, files = self._git, written_by(commit) & self._files
        texts = {file: self._new_text(file) for file in files}
        for file, text in texts.items():
            if file not in self._blobs and text != self._found.text(file):
                stored = git.run("hash-object", "-w", "--no-filters", "--stdin", stdin=encode(text))
                self._blobs[file] = file[1]._replace(id=stored.decode().strip())
        changes = commit.differences.get(last) or diff_trees(git, last, commit.id)
        blobs = {path: new and self._blobs.get((path, new), new) for path, _, new in changes}
        draft.set({self._found.new_path(path): blob for path, blob in blobs.items()})
        message = with_new_names(message_of(git, commit.id), self._names)
        message = scrubbed(message, self._found.target.needles)
        if self._is_lumes(commit) and not files.isdisjoint(self._found.cleaned):
            message = _without_stray_quotations(message, "\n".join(texts.values()))
        if self._is_lumes(commit) and not files.isdisjoint(self._found.misnamed):
            message = re.sub(r"\S+…", NOTE, message)  # A long name is cut short there.
        parents = [self._stand_ins.get(parent, parent) for parent in commit.parents]
        message = self._with_stand_ins(message)
        tree = draft.tree()
        had_changes = any(commit.differences.values())
        if len(parents) == 1 and had_changes and not diff_trees(git, parents[0], tree):
            copy = parents[0]  # It is empty now, and sync pushes no empty commit.
        else:
            copy = _signed_like(git, commit.id, tree, parents, message)
        self._stand_ins |= {commit.id: copy, commit.id[:12]: copy[:12]}


def _without_stray_quotations(message: str, files: str) -> str:
    """lume's messages quote titles, cut short. A quotation stays if the commit still holds it."""
    words = one_line(files)

    def checked(match: re.Match[str]) -> str:
        return match[0] if match[1].removesuffix("…") in words else f'"{NOTE}"'

    return re.sub(r'"(.*)"', checked, message)


def _signed_like(git: Git, commit: str, tree: str, parents: Sequence[str], message: str) -> str:
    """The same commit on another tree and other parents. One that was signed is signed again,
    unless that would give it an approver's signature which it did not have."""
    is_resigned = "\ngpgsig" in decode(git.read(commit) or b"").partition("\n\n")[0]
    copy = _commit_like(git, commit, tree, parents, message, sign=is_resigned)
    policies = filter(None, (policy_at(git, one) for one in (*parents, git.head())))
    for approvers in {policy.approvers for policy in policies} if is_resigned else ():
        if is_signed(git, copy, approvers) and not is_signed(git, commit, approvers):
            return _commit_like(git, commit, tree, parents, message, sign=False)
    return copy


def _commit_like(
    git: Git, commit: str, tree: str, parents: Sequence[str], message: str, *, sign: bool
) -> str:
    fields = git.text(
        "log", "-1", "--no-show-signature", f"--format={'%n'.join(_IDENTITY.values())}", commit
    )
    options = [word for parent in parents for word in ("-p", parent)]
    options.append("-S" if sign else "--no-gpg-sign")
    env = dict(zip(_IDENTITY, fields.split("\n"), strict=False))
    done = git.attempt("commit-tree", *options, tree, stdin=encode(message), env=env)
    if done.returncode:
        raise Blocked(f"git could not write {commit:.12} anew: {reason(done.stderr)}")
    return done.stdout.decode().strip()
