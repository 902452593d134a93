"""What trees, the index and commits hold, and how they differ."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lume_git.git.process import Git

FILE_MODES = ("100644", "100755")

_STATUS = ("status", "--porcelain", "-z", "-uall", "--no-renames")


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode in FILE_MODES


class Difference(NamedTuple):
    path: str
    old: Blob | None
    new: Blob | None


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    timestamp: int
    author: str
    subject: str
    differences: dict[str | None, list[Difference]]  # By parent; None for a first commit.


def empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")


def list_tree(git: Git, tree: str | None, folder: str = "") -> dict[str, Blob]:
    if tree is None:
        return {}
    rows = git.fields("ls-tree", "-rz", "--full-tree", tree, "--", f":(literal){folder or '.'}")
    split = (row.partition("\t") for row in rows)
    return {path: Blob(*info.split()[::2]) for info, _, path in split}


def list_index(git: Git, file: str) -> dict[str, Blob]:
    rows = git.fields("ls-files", "-z", "--stage", env={"GIT_INDEX_FILE": file})
    split = (row.partition("\t") for row in rows)
    return {path: Blob(*info.split()[:2]) for info, _, path in split}


def list_work_tree(git: Git, *pathspecs: str) -> list[str]:
    """The paths that git tracks or would add."""
    return git.fields("ls-files", "-z", "-co", "--exclude-standard", "--", *pathspecs)


def diff_trees(
    git: Git, old: str | None, new: str, pathspecs: Iterable[str] = ()
) -> list[Difference]:
    return ask_diff_trees(git, old, new, pathspecs)()


def ask_diff_trees(
    git: Git, old: str | None, new: str, pathspecs: Iterable[str]
) -> Callable[[], list[Difference]]:
    if old == new:
        return list
    trees = (old or empty_tree(git), new)
    fields = git.ask("diff-tree", "-r", "-z", "--no-renames", *trees, "--", *pathspecs)
    return lambda: _differences(fields())


def diff_index(git: Git, old: str | None) -> list[Difference]:
    """What is staged. Paths with an unsettled conflict are left out."""
    return ask_diff_index(git, old)()


def ask_diff_index(git: Git, old: str | None) -> Callable[[], list[Difference]]:
    fields = git.ask(
        *("diff-index", "--cached", "-z", "--no-renames", "--diff-filter=u"),
        *("--ita-invisible-in-index", old or empty_tree(git), "--"),
        env=git.staging_env,
    )
    return lambda: _differences(fields())


def dirty_paths(git: Git, pathspecs: Iterable[str] = ()) -> dict[str, str]:
    """Each staged, changed or untracked path, with git's two-letter status."""
    return {row[3:]: row[:2] for row in git.fields(*_STATUS, "--", *pathspecs)}


def ask_dirty_and_ignored(
    git: Git, pathspecs: Iterable[str]
) -> Callable[[], tuple[set[str], set[str]]]:
    """The `dirty_paths`, and the untracked ones that git ignores. A folder ends in a slash."""
    # Git's threads would take the processor from the command that it works beside.
    command = ("-c", "core.preloadIndex=false", *_STATUS, "--ignored=matching")
    rows = git.ask(*command, "--", *pathspecs)

    def answer() -> tuple[set[str], set[str]]:
        dirty = {row[3:] for row in rows() if not row.startswith("!!")}
        return dirty, {row[3:] for row in rows() if row.startswith("!!")}

    return answer


def is_conflicted(status: str) -> bool:
    """Whether a status from `dirty_paths` is that of an unsettled conflict."""
    return "U" in status or status in ("AA", "DD")


def walk(git: Git, revisions: Sequence[str]) -> Iterator[Commit]:
    """Commits, parents first, each compared with every parent.

    The output is raw ids, so no attribute, diff driver or `log.*` setting can hide a change.
    """
    fields = git.stream(
        *("log", "--reverse", "--topo-order", "--root", "--raw", "-z", "--no-abbrev"),
        *("--no-renames", "--no-relative", "--no-show-signature", "--diff-merges=separate"),
        *("--encoding=UTF-8", "--format=%H %ct %P%n%an <%ae>%n%s", *revisions, "--"),
    )
    header = ""
    sections: list[list[Difference]] = []
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith(":"):
            sections[-1].append(_difference(field, next(fields)))
        elif field == header:
            sections.append([])
        else:
            if header:
                yield _commit(git, header, sections)
            header, sections = field, [[]]
    if header:
        yield _commit(git, header, sections)


def commits_beyond(git: Git, tip: str, others: Sequence[str]) -> Iterator[Commit]:
    """Like `walk`, for the commits that `tip` has and none of `others` has.

    Git's own `OTHER..TIP` also lists shared commits where clocks have run backwards.
    """
    forks = (git.maybe("merge-base", "--all", tip, *others) or "").split() if others else []
    found: set[str] = set()
    for commit in walk(git, [tip, "--not", *forks]):
        may_be_shared = found.isdisjoint(commit.parents)
        if not (may_be_shared and any(git.is_ancestor(commit.id, fork) for fork in forks)):
            found.add(commit.id)
            yield commit


def namesakes(git: Git, old: str, new: str) -> list[tuple[list[Commit], list[Commit]]]:
    """Match the commits that only `old` has with those that only `new` has, by author and time.

    A commit that is amended or written anew keeps its author and time.
    """
    olds, news = _by_author_and_time(git, old, new), _by_author_and_time(git, new, old)
    return [(olds[made], news[made]) for made in olds if made in news]


def _by_author_and_time(git: Git, tip: str, other: str) -> dict[bytes, list[Commit]]:
    found: dict[bytes, list[Commit]] = {}
    for commit in commits_beyond(git, tip, [other]):
        headers = (git.read(commit.id) or b"").split(b"\n")
        author = next(line for line in headers if line.startswith(b"author "))
        found.setdefault(author, []).append(commit)
    return found


def joined(lines: Iterable[str]) -> bytes:
    """Input for a command that was given `-z`."""
    return b"".join(os.fsencode(line) + b"\0" for line in lines)


def _commit(git: Git, header: str, sections: list[list[Difference]]) -> Commit:
    ids, author, subject = header.split("\n", 2)
    name, timestamp, *parents = ids.rstrip().split(" ")
    if len(sections) < len(parents):  # Git skips a parent with no changes, and does not say which.
        sections = [diff_trees(git, parent, name) for parent in parents]
    keys: list[str | None] = [*parents] or [None]
    differences = dict(zip(keys, sections, strict=True))
    return Commit(name, tuple(parents), int(timestamp or 0), author, subject, differences)


def _differences(fields: list[str]) -> list[Difference]:
    return list(map(_difference, fields[::2], fields[1::2]))


def _difference(info: str, path: str) -> Difference:
    old_mode, new_mode, old, new, _ = info[1:].split()
    return Difference(
        path,
        Blob(old_mode, old) if old_mode != "000000" else None,
        Blob(new_mode, new) if new_mode != "000000" else None,
    )


def ancestry(git: Git, tip: str) -> list[list[str]]:
    """Each commit's id and then its parents', in the order of `walk`."""
    listing = git.text("rev-list", "--reverse", "--topo-order", "--parents", tip, "--")
    return [row.split() for row in listing.splitlines()]
