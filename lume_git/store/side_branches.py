"""Entries that this clone's user wrote by hand on another branch than the memory's.

They travel with their branch. lume keeps a copy, which every checkout reads, and which goes to the
memory's branch once no other holds the entry. Sending it any sooner would make a merge conflict.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.git.trees import dirty_paths
from lume_git.git.worktrees import checkouts
from lume_git.guard.findings import heading_of
from lume_git.journal.compose import rewritten
from lume_git.journal.copies import with_entries
from lume_git.journal.entries import Document, Entry, parse_file
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import Place
from lume_git.news import tell
from lume_git.repo.branch import tip_of
from lume_git.repo.disk import read_bytes
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.people import author_address
from lume_git.repo.queue import SIDE_COPIES, Queued, dequeue, enqueue, keep_side_copies, queued
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.version import Version
from lume_git.store.quarantine import hold_doubtful_lines
from lume_git.text.encoding import decode, digest


def copy_side_entries(repo: Repo) -> None:
    """Copy this checkout's entries, committed or not. It never fails."""
    if repo.is_on_branch():
        return
    with suppress(LumeError, OSError):
        dirty = dirty_paths(repo.git, repo.layout.pathspecs)
        _copy(repo, repo.git.branch() or "HEAD", dirty, repo.read)


def copy_entries_of_branches(repo: Repo) -> None:
    """Copy the entries that are committed on the clone's other branches."""
    git = repo.git
    if has_own_branch(git) or repo.branch is None or git.resolve(repo.branch) is None:
        return
    unmerged = ("--format=%(refname)", f"--no-merged={repo.branch}", "refs/heads")
    for branch in set(git.text("for-each-ref", *unmerged).split()) - {git.branch()}:
        _copy(repo, branch, (), Version(git, repo.layout, git.resolve(branch)).text)


def queue_orphans(repo: Repo, memory: Version) -> None:
    """Forget the copies that `memory` has by now, and queue those that nothing else holds."""
    orphans: dict[tuple[str, str], list[Queued]] = {}
    for item in queued(repo, SIDE_COPIES):
        place = repo.layout.place(item.path)
        if place and memory.holdings(place.unit).holds_reformatted(item.entry):
            dequeue(repo, item)
        elif place and not _is_held_elsewhere(repo, item, place, memory):
            orphans.setdefault((item.path, item.slot), []).append(item)
    for (path, _), items in orphans.items():
        for entry in _joined(repo, path, [_without_passwords(repo, item) for item in items]):
            enqueue(repo, path, entry)
            if not is_shared_session(repo):
                tell(f'brought back an entry of a branch that is gone: "{heading_of(entry)}"')
        for item in items:
            dequeue(repo, item)


def _joined(repo: Repo, path: str, copies: Sequence[Entry]) -> Sequence[Entry]:
    """Each branch has a copy of its own, and the entry may have been edited on one of them."""
    text = ""
    for copy in copies:
        longer = Document(entries=tuple(x for x in copies if len(x.content) > len(copy.content)))
        if not Holdings([longer]).holds_reformatted(copy):
            text = with_entries(path, text, [copy], repo.config.append_only)
    return parse_file(path, text).entries


def _without_passwords(repo: Repo, item: Queued) -> Entry:
    """Such a line may be why its branch was given up."""
    held = hold_doubtful_lines(repo, item.path, item.entry.lines, item.entry.lines)
    return rewritten(item.entry, dict.fromkeys(held))


def _copy(
    repo: Repo, branch: str, dirty: Collection[str], read: Callable[[str], str | None]
) -> None:
    git, layout = repo.git, repo.layout
    tip = tip_of(git, repo.branch) if repo.branch else None
    if tip is None or git.resolve(branch) is None:
        return
    # Only the user's own commits: a pull request that they look at is not theirs to publish.
    mine = ("--fixed-strings", f"--author={author_address(git)}", f"{tip}..{branch}")
    names = ("--format=", "--name-only", "-z", "--no-renames", "--no-show-signature")
    paths = {*dirty, *git.fields("log", *names, *mine, "--", *layout.pathspecs)}
    if not paths:
        return
    memory = Version(git, layout, tip)
    fork = Version(git, layout, git.maybe("merge-base", branch, tip))
    gate = memory.gate(fork)
    counts: Counter[tuple[str, str]] = Counter()
    copies: dict[tuple[str, ...], tuple[str, Entry]] = {}
    for path in sorted(paths):
        place = layout.place(path)
        if place is None or place.kind not in ("shard", "day", "stream"):
            continue
        known = (memory.holdings(place.unit), fork.holdings(place.unit))
        for entry in gate.entries(place.unit, place.parse(read(path) or "").entries):
            if not entry.is_title and not any(held.holds(entry) for held in known):
                # By heading and not by text, so that an edited entry replaces its earlier copy.
                counts[place.unit, entry.anchor] += 1
                number = str(counts[place.unit, entry.anchor])
                copies[place.unit, entry.anchor, number] = path, entry
    keep_side_copies(repo, branch, copies)


def _is_held_elsewhere(repo: Repo, item: Queued, place: Place, memory: Version) -> bool:
    """Whether a branch or a work tree has an entry under that heading, which `memory` lacks."""
    known = memory.holdings(place.unit)
    return any(
        digest(entry.anchor) == item.anchor and not known.holds(entry)
        for text in set(_versions(repo, item.path))
        for entry in place.parse(decode(text)).entries
    )


def _versions(repo: Repo, path: str) -> Iterator[bytes]:
    git = repo.git
    for ref in git.text(
        "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"
    ).split():
        yield git.read(f"{ref}:{path}") or b""
    for folder in checkouts(git):
        yield read_bytes(os.path.join(folder, path)) or b""
