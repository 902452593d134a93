"""The merge driver, which gives plain `git pull` and `git merge` the same merge of entries."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

from lume_git.config import Config
from lume_git.git.busy import replayed_commit
from lume_git.git.objects import TooLarge
from lume_git.git.process import Git
from lume_git.git.staging import merge_heads
from lume_git.git.trees import diff_trees
from lume_git.guard.change import Edge
from lume_git.guard.undone import is_undone
from lume_git.journal.entries import COPY_NOTE, Document, Files, parse
from lume_git.journal.find_losses import find_losses
from lume_git.journal.gate import Gate
from lume_git.journal.layouts import Layout, Place
from lume_git.journal.loss import Loss
from lume_git.journal.one_file import Fork, merge_one_file
from lume_git.journal.put_back import put_back
from lume_git.journal.redactor import Redactor
from lume_git.journal.splits import split_alike
from lume_git.journal.waivers import WAIVERS_FILE, Waiver, in_order
from lume_git.journal.withheld import Withheld, passwords_cut
from lume_git.repo.disk import read_bytes
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.redactions import private_redactions
from lume_git.repo.version import Version
from lume_git.store.merged_redactions import hold_lookalikes
from lume_git.sync.files import merge_file
from lume_git.text.encoding import decode, encode


class _Commits(NamedTuple):
    base: Version
    theirs: Version
    ours: Version
    fork: Version  # In a rebase, `base` is only the parent of the commit that is replayed.


def merge_in_place(git: Git, base_file: str, our_file: str, their_file: str, path: str) -> bool:
    """Leave the merge in `our_file`, and say whether it is free of conflicts."""
    texts = [decode(read_bytes(file) or b"") for file in (base_file, their_file, our_file)]
    config = policy_at(git, git.head())
    place = layout_of(config).place(path) if config else None
    merged = _FileMerge(git, config, path, place).text(*texts) if config and place else None
    if merged is None:
        labels = ("-L", "ours", "-L", "base", "-L", "theirs")
        return not git.attempt("merge-file", *labels, our_file, base_file, their_file).returncode
    with open(our_file, "wb") as file:
        file.write(encode(merged))
    return True


class _FileMerge:
    """Git gives a driver the three texts of one file. The rest is found in its commits."""

    def __init__(self, git: Git, config: Config, path: str, place: Place) -> None:
        self._git, self._config, self._path, self._place = git, config, path, place
        self._commits = _being_merged(git, layout_of(config))
        self._waivers = _waivers_in_reach(git, layout_of(config))
        self._private = private_redactions(git)

    def text(self, base: str, theirs: str, ours: str) -> str | None:
        """None if the sides conflict."""
        place, base = self._place, base or self._before_compression()
        shared = set(ours.split("\n")).intersection(theirs.split("\n"))
        seen = [one.waivers for one in self._commits[:3]] if self._commits else [[], [], []]
        texts = []
        for text, waivers in zip((base, theirs, ours), seen, strict=True):
            redactor = Redactor(self._waivers, waivers, self._private)
            redactor.learn(place.unit, [place.parse(base)])
            texts.append(redactor.file(place, text, shared))
            hold_lookalikes(self._git, redactor, place.unit)
        if place.is_append_only:
            return self._journal(*map(place.parse, texts))
        return merge_file(self._config, self._path, *texts)

    def _journal(self, base: Document, theirs: Document, ours: Document) -> str:
        commits, path = self._commits, self._path
        fork = self._fork(base)
        old, first, second = self._days(fork, (base, theirs, ours))
        # The rules let a waiver take text only out of a commit that does not hold it yet.
        unspent = [one for one in self._waivers if not (commits and one in commits.ours.waivers)]
        first = self._mended(old, first, unspent)
        # What HEAD lacks may have been purged, and only a merge commit has to answer for it.
        if merge_heads(self._git):
            second = self._mended(old, second, self._waivers)
        if commits:  # As in a sync, each side comes without what the other has waived.
            gate = commits.ours.gate(commits.theirs, commits.base)
            old, first = self._unwaived(gate, old, first)
            gate = commits.theirs.gate(commits.ours, commits.base)
            old, second = self._unwaived(gate, old, second)
        if self._config.append_only == "lines":
            first, second = split_alike(old, first, second)
        origin = Fork(fork.commit or "", self._place.parse(fork.text(path) or ""))
        return merge_one_file(path, [old, first, second], origin)

    def _unwaived(self, gate: Gate, base: Files, side: Files) -> tuple[Files, Files]:
        """Only in this file, since the others stay as git leaves them."""
        path = self._path
        old, new = gate.for_merging(self._place.unit, {path: base[path]}, {path: side[path]})
        return {**base, **old}, {**side, **new}

    def _days(self, fork: Version, texts: Sequence[Document]) -> list[Files]:
        """Each version of the file, beside its day's other files as far as those are known."""
        head = Version(self._git, fork.layout, self._git.head())
        versions = self._commits[:3] if self._commits else (fork, fork, head)
        days: list[Files] = [{}, {}, {}]
        with suppress(TooLarge):
            if all(version.has(self._path) for version in versions):  # Else git follows a rename.
                days = [version.unit(self._place.unit) for version in versions]
        return [{**day, self._path: text} for day, text in zip(days, texts, strict=True)]

    def _fork(self, base: Document) -> Version:
        """Of a stash or a cherry-pick, it is the last commit that has `base`, if any."""
        git, path, layout = self._git, self._path, layout_of(self._config)
        if self._commits:
            return self._commits.fork
        for commit in git.text("rev-list", "HEAD", "--reflog", "--", f":(literal){path}").split():
            version = Version(git, layout, commit)
            with suppress(TooLarge):
                if version.text(path) == base.text:
                    return version
        return Version(git, layout, None)

    def _before_compression(self) -> str:
        """A day's raw text has no base if both sides compressed it. Its day file is that base."""
        layout, day = layout_of(self._config), self._place.day
        if not (self._commits and day and self._path == layout.compressed_file(day)):
            return ""
        file = parse(self._commits.fork.text(layout.day_file(day)) or "")
        return "".join(entry.text for entry in file.entries)

    def _mended(self, base: Files, side: Files, waivers: list[Waiver]) -> Files:
        """`side`, with what its file has lost of `base`.

        A shard's entries may have moved to their day file, and a compressed day's to the archive,
        so what those lack is no loss.
        """
        path, place, mode = self._path, self._place, self._config.append_only
        if (
            place.kind == "shard"
            or place.unit == WAIVERS_FILE
            or side[path].checkpoint != base[path].checkpoint
        ):
            return side
        gate, losses = Gate(waivers, lambda _: side, seen=()), []
        for found in filterfalse(self._is_revert, find_losses(base, side, mode)):
            loss = gate.loss(place.unit, found, mode) if found.path == path else None
            if loss and not (mode == "lines" and loss.is_rewording):
                losses.append(loss)
        if not losses:
            return side
        cut = passwords_cut(base[path].text, side[path].text).union(self._cut_passwords())
        losses = [x.without(Withheld.of(x.missing, x.entry.lines, cut).lines) for x in losses]
        # A cherry-picked commit may have moved them, where the driver cannot look.
        mended = put_back(losses, mode, note="" if self._commits else COPY_NOTE)
        return {**side, path: mended.get(path, side[path])}

    def _cut_passwords(self) -> Iterator[str]:
        """The likely ones that either side has taken out of any file."""
        if self._commits:
            base, theirs, ours, _ = self._commits
            for side in (theirs, ours):
                paths = [one.path for one in diff_trees(self._git, base.commit, side.commit or "")]
                yield from Edge(base, paths).cut_passwords(side)

    def _is_revert(self, loss: Loss) -> bool:
        """Whether their side has taken an allowed change back."""
        commits, unit = self._commits, self._place.unit
        return commits is not None and is_undone(commits.base, commits.theirs, unit, loss)


def _being_merged(git: Git, layout: Layout) -> _Commits | None:
    """The commits of a merge, or of a step of a rebase. Git does not name a cherry-pick's."""
    heads = merge_heads(git)
    theirs = heads[0] if heads else replayed_commit(git)
    if theirs is None:
        return None
    fork = git.maybe("merge-base", "HEAD", theirs)
    base = fork if heads else git.resolve(f"{theirs}^")
    return _Commits(*(Version(git, layout, commit) for commit in (base, theirs, git.head(), fork)))


def _waivers_in_reach(git: Git, layout: Layout) -> list[Waiver]:
    """Some branch has the commit that git is applying, though its tip may have reverted it."""
    branches = git.text("for-each-ref", "--format=%(objectname)", "refs/heads").split()
    commits = dict.fromkeys((git.head(), *merge_heads(git), replayed_commit(git), *branches))
    return in_order(w for commit in commits for w in Version(git, layout, commit).waivers)
