"""The merge driver, which gives plain `git pull` and `git merge` the same merge of entries."""

from itertools import filterfalse
from typing import NamedTuple

from lume_git.config import Config
from lume_git.git.busy import replayed_commit
from lume_git.git.process import Git
from lume_git.guard.staged import merge_heads
from lume_git.guard.undone import is_undone
from lume_git.journal.copies import merge_one_file
from lume_git.journal.entries import Document, parse
from lume_git.journal.gate import Gate
from lume_git.journal.layouts import Layout, Place
from lume_git.journal.loss import Loss, find_losses
from lume_git.journal.put_back import put_back
from lume_git.journal.waivers import WAIVERS_FILE, Waiver, in_order
from lume_git.journal.withheld import Withheld
from lume_git.repo.disk import read_bytes
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.version import Version
from lume_git.sync.files import merge_file
from lume_git.text.encoding import decode, encode


class _Commits(NamedTuple):
    base: Version
    theirs: Version
    ours: Version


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
        self._config, self._path, self._place = config, path, place
        self._commits = _being_merged(git, layout_of(config))
        self._waivers = _waivers_in_reach(git, layout_of(config))

    def text(self, base: str, theirs: str, ours: str) -> str | None:
        """None if the sides conflict."""
        place, base = self._place, base or self._before_compression()
        gate = Gate(self._waivers, lambda _: {}, seen=())
        gate.learn(place, base)
        shared = set(ours.split("\n")).intersection(theirs.split("\n"))
        texts = [gate.redact(place, text, shared) for text in (base, theirs, ours)]
        if not place.is_append_only:
            return merge_file(self._config, self._path, *texts)
        old, first, second = map(place.parse, texts)
        first, second = self._mended(old, first), self._mended(old, second)
        if self._commits:  # As in a sync, each side comes without what the other has waived.
            fork, there, here = self._commits
            first = here.gate(there, fork).without_waived_lines(place.unit, first)
            second = there.gate(here, fork).without_waived_lines(place.unit, second)
        return merge_one_file(self._path, old, first, second)

    def _before_compression(self) -> str:
        """A day's raw text has no base if both sides compressed it. Its day file is that base."""
        layout, day = layout_of(self._config), self._place.day
        if not (self._commits and day and self._path == layout.compressed_file(day)):
            return ""
        file = parse(self._commits.base.text(layout.day_file(day)) or "")
        return "".join(entry.text for entry in file.entries)

    def _mended(self, base: Document, side: Document) -> Document:
        """`side`, with what it has lost of `base`.

        A shard's entries may have moved to their day file, and a compressed day's to the archive,
        so what those lack is no loss.
        """
        path, unit, mode = self._path, self._place.unit, self._config.append_only
        if (
            self._place.kind == "shard"
            or unit == WAIVERS_FILE
            or side.checkpoint != base.checkpoint
        ):
            return side
        gate, losses = Gate(self._waivers, lambda _: {path: side}, seen=()), []
        for found in filterfalse(self._is_revert, find_losses({path: base}, {path: side}, mode)):
            loss = gate.loss(unit, found, mode)
            if loss and not (mode == "lines" and loss.is_rewording):
                losses.append(loss.without(Withheld.of(loss.missing, loss.entry.lines).lines))
        return put_back(losses, mode)[path] if losses else side

    def _is_revert(self, loss: Loss) -> bool:
        """Whether a rebase is replaying the revert of an allowed change."""
        commits = self._commits
        if commits is None or merge_heads(commits.ours.git):
            return False
        return is_undone(commits.base, commits.theirs, self._place.unit, loss)


def _being_merged(git: Git, layout: Layout) -> _Commits | None:
    """The commits of a merge, or of a step of a rebase. Git does not name a cherry-pick's."""
    if heads := merge_heads(git):
        base, theirs = git.maybe("merge-base", "HEAD", heads[0]), heads[0]
    elif replayed := replayed_commit(git):
        base, theirs = git.resolve(f"{replayed}^"), replayed
    else:
        return None
    return _Commits(*(Version(git, layout, commit) for commit in (base, theirs, git.head())))


def _waivers_in_reach(git: Git, layout: Layout) -> list[Waiver]:
    """Whichever commit git is applying, some branch has it."""
    branches = git.text("for-each-ref", "--format=%(objectname)", "refs/heads").split()
    commits = dict.fromkeys((git.head(), *merge_heads(git), *branches))
    return in_order(w for commit in commits for w in Version(git, layout, commit).waivers)
