"""The merge driver, which gives plain `git pull` and `git merge` the same merge of entries."""

from typing import NamedTuple

from lume_git.config import AppendMode
from lume_git.git.busy import replayed_commit
from lume_git.git.process import Git
from lume_git.guard.staged import merge_heads
from lume_git.journal.copies import merge_one_file
from lume_git.journal.entries import Document, parse
from lume_git.journal.gate import Gate
from lume_git.journal.layouts import Layout, Place
from lume_git.journal.loss import find_losses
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
    base, ours, theirs = (decode(read_bytes(f) or b"") for f in (base_file, our_file, their_file))
    config = policy_at(git, git.head())
    place = layout_of(config).place(path) if config else None
    merged = None
    if config and place:
        layout = layout_of(config)
        commits, waivers = _being_merged(git, layout), _waivers_in_reach(git, layout)
        if commits and not base:
            base = _before_compression(commits.base, path)
        gate = Gate(waivers, lambda _: {}, seen=())
        gate.learn(place, base)
        shared = set(ours.split("\n")).intersection(theirs.split("\n"))
        base, ours, theirs = (gate.redact(place, text, shared) for text in (base, ours, theirs))
        if place.is_append_only:
            old, *sides = map(place.parse, (base, theirs, ours))
            sides = [_mended(path, place, config.append_only, waivers, old, one) for one in sides]
            if commits:
                sides = _without_waived_lines(commits, place.unit, *sides)
            merged = merge_one_file(path, old, *sides)
        else:
            merged = merge_file(config, path, base, theirs, ours)
    if merged is None:
        labels = ("-L", "ours", "-L", "base", "-L", "theirs")
        return not git.attempt("merge-file", *labels, our_file, base_file, their_file).returncode
    with open(our_file, "wb") as file:
        file.write(encode(merged))
    return True


def _being_merged(git: Git, layout: Layout) -> _Commits | None:
    """The commits of a merge, or of a step of a rebase. Git does not name a cherry-pick's."""
    if heads := merge_heads(git):
        base, theirs = git.maybe("merge-base", "HEAD", heads[0]), heads[0]
    elif replayed := replayed_commit(git):
        base, theirs = git.resolve(f"{replayed}^"), replayed
    else:
        return None
    return _Commits(*(Version(git, layout, commit) for commit in (base, theirs, git.head())))


def _before_compression(base: Version, path: str) -> str:
    """Git gives a day's raw text no base if both sides compressed it. Its day file is that base."""
    day = base.layout.day_of(path)
    if day is None or path != base.layout.compressed_file(day):
        return ""
    return "".join(
        entry.text for entry in parse(base.text(base.layout.day_file(day)) or "").entries
    )


def _waivers_in_reach(git: Git, layout: Layout) -> list[Waiver]:
    """Whichever commit git is applying, some branch has it."""
    branches = git.text("for-each-ref", "--format=%(objectname)", "refs/heads").split()
    commits = dict.fromkeys((git.head(), *merge_heads(git), *branches))
    return in_order(w for commit in commits for w in Version(git, layout, commit).waivers)


def _without_waived_lines(
    commits: _Commits, unit: str, theirs: Document, ours: Document
) -> list[Document]:
    """As in a sync, each side comes without the text that the other has waived."""
    return [
        commits.ours.gate(commits.theirs, commits.base).without_waived_lines(unit, theirs),
        commits.theirs.gate(commits.ours, commits.base).without_waived_lines(unit, ours),
    ]


def _mended(
    path: str, place: Place, mode: AppendMode, waivers: list[Waiver], base: Document, side: Document
) -> Document:
    """`side`, with what it has lost of `base`.

    A driver sees one file. A shard's entries may have moved to their day file, and a compressed
    day's to the archive, so what those lack is no loss.
    """
    if place.kind == "shard" or place.unit == WAIVERS_FILE or side.checkpoint != base.checkpoint:
        return side
    gate, losses = Gate(waivers, lambda _: {path: side}, seen=()), []
    for found in find_losses({path: base}, {path: side}, mode):
        loss = gate.loss(place.unit, found, mode)
        if loss and not (mode == "lines" and loss.is_rewording):
            losses.append(loss.without(Withheld.of(loss.missing, loss.entry.lines).lines))
    return put_back(losses, mode)[path] if losses else side
