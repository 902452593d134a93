"""Telling a history that was rewritten, as by a purge, from one that was only cut back.

A rewritten commit keeps its author and time. Two clones' commits can share those by chance.
"""

import re
from itertools import product
from typing import NamedTuple

from lume_git.git.trees import Blob, Commit, diff_trees, namesakes
from lume_git.journal.entries import parse
from lume_git.journal.facts import FACTS_FILE
from lume_git.journal.formatting import line_key
from lume_git.journal.holdings import begins_one_of
from lume_git.journal.layouts import PROPOSALS_FILE
from lume_git.repo.redactions import accepted_tips
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.text.markdown import has_words


class _Additions(NamedTuple):
    """What a commit adds, less what clones write alike: titles, summaries and moved lines."""

    commit: Commit
    lines: set[str]
    paths: set[str]  # Of the journals and notes that it changes.


def is_rewritten(repo: Repo, old: str, new: str, *, surely: bool = False) -> bool:
    """Whether the tip `new` may have some commit of `old` in another form.

    With `surely`, a line that two such commits have in common is not enough.
    """
    for groups in namesakes(repo.git, old, new):
        olds, news = ([_additions(repo, commit) for commit in group] for group in groups)
        pairs = list(product(olds, news))
        if any(one.commit.differences == other.commit.differences for one, other in pairs):
            return True  # Only its message has changed.
        if not _brings_back(olds, news) and any(_are_alike(*pair, surely) for pair in pairs):
            return True
    return False


def is_replaced(repo: Repo, old: str, new: str) -> bool:
    return repo.git.maybe("merge-base", old, new) is None or is_rewritten(repo, old, new)


def purged_commit(repo: Repo, old: str, new: str) -> str | None:
    """The last commit of `old` that the remote had, if `new` stands on what has replaced it.

    Whoever starts a new history here has replaced all of `old`.
    """
    git, tracked = repo.git, f"{repo.branch_name}@{{upstream}}"
    published = git.maybe("merge-base", "--fork-point", tracked, old)
    published = published or git.maybe("merge-base", old, *accepted_tips(git))
    theirs = published and git.maybe("merge-base", tracked, new)
    if published and theirs and is_replaced(repo, published, theirs):
        return published
    is_begun_here = git.text("rev-list", "--max-parents=0", new, "--not", old, "--remotes")
    return old if is_begun_here and not git.maybe("merge-base", old, new) else None


def lines_beyond(version: Version, other: Version, unit: str) -> set[str]:
    """The keys of the lines of `unit` that `version` has and `other` lacks."""
    before, after = ({*map(line_key, one.holdings(unit).lines)} for one in (version, other))
    return set(filter(has_words, before - after))


def brings_purged_lines(repo: Repo, published: str, ours: str, theirs: str) -> bool:
    """Whether a rebase onto `theirs` has carried along lines that it dropped of `published`."""
    git, layout = repo.git, repo.layout
    fork = git.maybe("merge-base", ours, theirs)
    if fork is None or not is_replaced(repo, published, fork):
        return False
    old, base, new, own = (Version(git, layout, one) for one in (published, fork, theirs, ours))
    paths = (change.path for change in diff_trees(git, fork, ours) if change.new)
    for unit in filter(None, {layout.unit_of(p) for p in paths if _holds_own_words(repo, p)}):
        added = sorted(lines_beyond(own, new, unit))
        # What `base` has was never purged, even if it has been let go since.
        purged = lines_beyond(old, base, unit) & lines_beyond(old, new, unit)
        if any(begins_one_of(line, added) for line in purged):
            return True
    return False


def _brings_back(olds: list[_Additions], news: list[_Additions]) -> bool:
    """Whether `news` are another clone's commits that restore dropped text."""
    known = {line for one in olds for line in one.lines}
    lines = (line for one in news for line in one.lines - known)
    return any(line.startswith("<!-- lume restored=") for line in lines)


def _are_alike(old: _Additions, new: _Additions, surely: bool) -> bool:
    shares_a_line = bool(old.lines & new.lines)
    if shares_a_line and not surely:
        return True
    # Any one of the three can be chance, and a purge can do away with any one.
    has_same_parent = old.commit.parents == new.commit.parents
    shares_a_file = has_same_parent and bool(old.lines and old.paths & new.paths)
    return shares_a_line + shares_a_file + (old.commit.subject == new.commit.subject) >= 2


def _additions(repo: Repo, commit: Commit) -> _Additions:
    every = commit.differences[commit.parents[0]] if len(commit.parents) == 1 else []
    changes = [one for one in every if _holds_own_words(repo, one.path)]
    known = {row for one in changes for row in _rows(repo, one.path, one.old)}
    added = {row for one in changes for row in _rows(repo, one.path, one.new)} - known
    lines = {row for row in added if has_words(row) and row[0] != "#"}
    return _Additions(commit, lines, {one.path for one in changes})


def _holds_own_words(repo: Repo, path: str) -> bool:
    place = repo.layout.place(path)
    kinds, logs = ("shard", "day", "stream", "note"), (FACTS_FILE, PROPOSALS_FILE)
    return place is not None and (place.kind in kinds or place.unit in logs)


def _rows(repo: Repo, path: str, blob: Blob | None) -> set[str]:
    """A file's lines, less a checkpoint. A record counts by its id, which a purge leaves alone."""
    text = Version(repo.git, repo.layout, None, {path: blob}).text(path) or ""
    if path.endswith(".jsonl"):
        return set(re.findall(r'"id": ?"([^"]+)"', text))
    return set(text.replace(parse(text).checkpoint, "").split("\n"))
