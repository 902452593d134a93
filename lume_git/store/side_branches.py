"""Entries that this clone's user wrote by hand on another branch than the memory's.

They travel with their branch. lume keeps a copy, which every checkout reads, and which goes to the
memory's branch once no other holds the entry. Sending it any sooner would make a merge conflict.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.git.process import Git
from lume_git.git.reflog import moves_of
from lume_git.git.trees import dirty_paths
from lume_git.git.worktrees import checkouts
from lume_git.guard.findings import heading_of
from lume_git.journal.compose import rewritten
from lume_git.journal.entries import Document, Entry, Files, parse
from lume_git.journal.layouts import Place
from lume_git.journal.match import successors
from lume_git.journal.merge import merge
from lume_git.journal.place import append
from lume_git.journal.withheld import Withheld, passwords_in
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
    orphans = []
    for item in queued(repo, SIDE_COPIES):
        place = repo.layout.place(item.path)
        if place and memory.holdings(place.unit).holds_reformatted(item.entry):
            dequeue(repo, item)
        elif place and not _is_held_elsewhere(repo, item, place, memory):
            orphans.append(item)
    passwords = passwords_in(line for item in orphans for line in item.entry.lines)
    orphans = [_without_passwords(repo, item, passwords) for item in orphans]
    for path in dict.fromkeys(item.path for item in orphans):
        for entry in _joined(repo, path, [item for item in orphans if item.path == path]):
            enqueue(repo, path, entry)
            if not is_shared_session(repo):
                tell(f'brought back an entry of a branch that is gone: "{heading_of(entry)}"')
    for item in orphans:
        dequeue(repo, item)


def _joined(repo: Repo, path: str, copies: Sequence[Queued]) -> Sequence[Entry]:
    """Each branch has copies of its own, so those of several are merged as sides are."""
    files: Files = {}
    for branch in dict.fromkeys(copy.branch for copy in copies):
        others = [copy.entry for copy in copies if copy.branch != branch]
        own = (copy.entry for copy in copies if copy.branch == branch)
        text = append("", (one for one in own if not any(_continues(x, one) for x in others)))
        files = merge({}, files, {path: parse(text)}, whole=repo.config.append_only == "entries")
    return files.get(path, Document()).entries


def _continues(longer: Entry, entry: Entry) -> bool:
    rest = longer.content.removeprefix(entry.content)
    return rest not in ("", longer.content) and not rest[0].isalnum()


def _without_passwords(repo: Repo, item: Queued, passwords: Collection[str]) -> Queued:
    """Such a line may be why its branch was given up."""
    held = Withheld.of(item.entry.lines, item.entry.lines, passwords).doubtful
    hold_doubtful_lines(repo, item.path, held)
    return item._replace(entry=rewritten(item.entry, dict.fromkeys(held)))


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
    found: dict[str, dict[str, Document]] = {}  # By unit and path.
    for path in sorted(paths):
        place = layout.place(path)
        if place is None or place.kind not in ("shard", "day", "stream"):
            continue
        known = (memory.holdings(place.unit), fork.holdings(place.unit))
        entries = gate.entries(place.unit, place.parse(read(path) or "").entries)
        if new := [e for e in entries if not (e.is_title or any(one.holds(e) for one in known))]:
            found.setdefault(place.unit, {})[path] = Document(entries=tuple(new))
    if found:
        keep_side_copies(repo, list(_changed_copies(repo, _mark_of(git, branch), found)))


def _mark_of(git: Git, branch: str) -> str:
    """A deleted branch's name may be used again. Each worktree has a HEAD of its own, which
    begins anew at each checkout."""
    moves = list(moves_of(git, branch))
    switches = sum(move.is_checkout for move in moves)
    name = os.path.relpath(git.dir, git.common_dir) if branch == "HEAD" else branch
    return digest(name, str(switches), *(moves[-1] if moves else ()))


def _changed_copies(repo: Repo, branch: str, found: Mapping[str, Files]) -> Iterator[Queued]:
    """An edited entry has the name of its earlier copy, and so replaces that."""
    copies = {item.entry: item for item in queued(repo, SIDE_COPIES) if item.branch == branch}
    for unit, files in found.items():
        old = (item for item in copies.values() if repo.layout.unit_of(item.path) == unit)
        earlier = successors({min(files): Document(entries=tuple(x.entry for x in old))}, files)
        copy_of = {new: copies[entry] for entry, new in earlier.items()}
        for path, entry in ((path, e) for path, file in files.items() for e in file.entries):
            # With the count, since an edited copy still has the name that its first text gave it.
            name = f"{SIDE_COPIES}/{digest(branch, path, entry.text, str(len(copies)))}.json"
            copy = copy_of.get(entry)
            if copy is None or (copy.path, copy.entry.text) != (path, entry.text):
                yield Queued(copy.name if copy else name, path, entry, branch=branch)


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
