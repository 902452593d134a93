"""The merge driver, which gives plain `git pull` and `git merge` the same merge of entries."""

from lume_git.config import AppendMode
from lume_git.git.process import Git
from lume_git.guard.staged import merge_heads
from lume_git.journal.copies import merge_one_file
from lume_git.journal.entries import Document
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


def merge_in_place(git: Git, base_file: str, our_file: str, their_file: str, path: str) -> bool:
    """Leave the merge in `our_file`, and say whether it is free of conflicts."""
    base, ours, theirs = (decode(read_bytes(f) or b"") for f in (base_file, our_file, their_file))
    config = policy_at(git, git.head())
    place = layout_of(config).place(path) if config else None
    merged = None
    if config and place:
        waivers = _waivers_in_reach(git, layout_of(config))
        gate = Gate(waivers, lambda _: {}, seen=())
        gate.learn(place, base)
        shared = set(ours.split("\n")).intersection(theirs.split("\n"))
        base, ours, theirs = (gate.redact(place, text, shared) for text in (base, ours, theirs))
        if place.is_append_only:
            old, *sides = map(place.parse, (base, theirs, ours))
            sides = [_mended(path, place, config.append_only, waivers, old, one) for one in sides]
            merged = merge_one_file(path, old, *sides)
        else:
            merged = merge_file(config, path, base, theirs, ours)
    if merged is None:
        labels = ("-L", "ours", "-L", "base", "-L", "theirs")
        return not git.attempt("merge-file", *labels, our_file, base_file, their_file).returncode
    with open(our_file, "wb") as file:
        file.write(encode(merged))
    return True


def _waivers_in_reach(git: Git, layout: Layout) -> list[Waiver]:
    """Git does not say which commit a rebase or a cherry-pick applies, but some branch has it."""
    branches = git.text("for-each-ref", "--format=%(objectname)", "refs/heads").split()
    commits = dict.fromkeys((git.head(), *merge_heads(git), *branches))
    return in_order(w for commit in commits for w in Version(git, layout, commit).waivers)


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
