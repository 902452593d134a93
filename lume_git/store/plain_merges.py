"""Keeping waivers and redactions in force after plain git has joined two lines of history.

Git merges one file at a time. Text that one side has let go stands again if the other side has
moved or copied it to another file.
"""

from collections.abc import Sequence

from lume_git.git.trees import diff_trees, namesakes
from lume_git.journal.entries import Files, replaced
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.periods import read_date
from lume_git.journal.place import edits_between
from lume_git.journal.redaction import own_words
from lume_git.journal.waivers import Waiver
from lume_git.repo.version import Version
from lume_git.store.allow import commit_letting_go
from lume_git.store.merged_redactions import redacted_as_by
from lume_git.store.noted_copies import finish_plain_merge
from lume_git.store.transaction import Edits, Transaction


def with_allowed_edits(
    version: Version, base: Version, side: Version, other: Version, news: Sequence[Waiver]
) -> Edits:
    """Takes out of `version` what `side` has let go by `news`, the waivers that `other` lacks."""
    gate = Gate(news, side.unit)
    edits: dict[str, str | None] = {}
    for unit in sorted({text.unit for one in news for text in one.go}):
        files = version.unit(unit)
        rests = gate.without_waived_lines(unit, files, base.unit(unit), other.unit(unit))
        edits |= edits_between(files, _without_bare_headings(files, rests))
    return edits


def _without_bare_headings(old: Files, new: Files) -> Files:
    """Leaves out an entry that has lost all its lines, if its edited form stands elsewhere."""
    before, after = Holdings(old.values()), Holdings(new.values())
    bare = [
        entry
        for entry in after.entries
        if not (own_words(entry) or entry.content in before.contents)
        and any(map(own_words, after.by_anchor[entry.anchor]))
    ]
    return replaced(new, dict.fromkeys(bare, ()))


def follow_merges(tx: Transaction, since: str | None) -> None:
    """For each merge among the commits after `since`."""
    git, layout = tx.repo.git, tx.version.layout
    span = f"{since}..{tx.head}" if since else tx.head or ""
    for row in git.text("rev-list", "--merges", "--parents", span).splitlines():
        merged, first, second, *_ = (Version(git, layout, commit) for commit in row.split())
        _follow(tx, merged, first, second)
        _follow(tx, merged, second, first)


def follow_rebase(tx: Transaction, was: Version) -> None:
    """If the branch's new commits are those of `was`, replayed."""
    git = tx.repo.git
    replayed = [
        commit
        for olds, news in namesakes(git, was.commit or "", tx.head or "")
        for commit in news
        if commit.parents and commit.subject in {old.subject for old in olds}
    ]
    if replayed:
        onto = Version(git, tx.version.layout, replayed[0].parents[0])
        _follow(tx, tx.version, was, onto)
        _follow(tx, tx.version, onto, was)


def _follow(tx: Transaction, joined: Version, side: Version, other: Version) -> None:
    """Commit the removal of what `side` had let go, and `joined` has from `other`."""
    seen, standing = set(other.waivers), set(tx.version.waivers)
    news = [one for one in side.waivers if one not in seen]
    if not news:
        return
    for day in filter(None, {read_date(text.unit) for one in news for text in one.go}):
        finish_plain_merge(tx, day)  # A copy is told by the lines that are about to go.
    # Lines that `joined` lacks, or that were let go again since, stand there on purpose.
    later = {mark for one in standing.difference(joined.waivers) for mark in one.lines}
    waivers = [
        one._replace(go=tuple(text for text in one.go if later.isdisjoint(text.lines)))
        for one in news
        if one in standing
    ]
    git, tips = side.git, (side.commit or "", other.commit or "")
    base = Version(git, side.layout, git.maybe("merge-base", *tips))
    edits: Edits = {}
    if any(one.redaction for one in news):  # First, since a blanked entry is to keep its place.
        changed = [one.path for one in diff_trees(git, base.commit, tips[1])]
        paths = redacted_as_by(joined, other, side, base, changed)
        edits = redacted_as_by(tx.version, other, side, base, paths)
    if with_allowed_edits(joined, base, side, other, waivers):
        edits = {
            **edits,
            **with_allowed_edits(tx.version.edited(edits), base, side, other, waivers),
        }
    reason = "let go before a merge brought it back"
    commit_letting_go(tx, edits, reason, "take out again what was let go")
