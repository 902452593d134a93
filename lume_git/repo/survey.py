"""What lume reads of a repo, and what it leaves out although that looks like memory."""

import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from lume_git.config import Config, LayoutName
from lume_git.git.process import Git
from lume_git.git.trees import list_tree, list_work_tree
from lume_git.journal.layouts import Layout
from lume_git.repo.detect import Found, dated_folders, detect_memories, is_code, is_source
from lume_git.repo.own_branch import FOLDER, code_checkout, has_own_branch
from lume_git.repo.policy import layout_of
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.text.encoding import decode
from lume_git.text.plurals import counted, first_few

_MEMORY_FOLDER = r"((?:.*/)?\.?(?i:memory|memories))/"
_FEWEST_FILES = 2
# What a host shows, and what a harness reads as instructions.
_NO_NOTE = r"(?i:readme|licen[sc]e|agents|claude|tools|heartbeat|boot|bootstrap)\.md|skills/.*"


class Unread(NamedTuple):
    path: str
    why: str
    fix: str

    def __str__(self) -> str:
        return f"{self.path} {self.why}; {self.fix}"


class Survey(NamedTuple):
    root: str
    layout: LayoutName
    journals: int
    notes: int
    others: list[Found]  # The repo's other memories, which `verify` audits and no hook guards.
    left_out: list[Unread]

    @property
    def read(self) -> str:
        files = f"{counted(self.journals, 'journal file')} and {counted(self.notes, 'note')}"
        return f"{files} of {_shown(self.root)}"

    @property
    def unguarded(self) -> list[Unread]:
        """`left_out`, and the other memories as one more."""
        if not self.others:
            return self.left_out
        roots = ", ".join(_shown(found.root) for found in self.others)
        why = "is another memory" if len(self.others) == 1 else "are other memories"
        fix = "`git lume verify` audits every memory, but to be guarded each needs its own repo"
        return [Unread(roots, why, fix), *self.left_out]

    def as_json(self) -> dict[str, object]:
        read = {key: getattr(self, key) for key in ("root", "layout", "journals", "notes")}
        return {
            "read": read,
            "other_memories": [found.root for found in self.others],
            "left_out": [item._asdict() for item in self.left_out],
        }


def survey_at(git: Git, commit: str | None, config: Config) -> Survey:
    tree, layout = list_tree(git, commit), layout_of(config)
    links = [path for path, blob in tree.items() if blob.mode == "120000"]
    repos = [path for path, blob in tree.items() if blob.mode == "160000"]
    more = [*_linked_folders(layout, links), *_inner_repos(layout, repos)]
    if git.top and commit == git.head():
        more += [*_ignored(git, layout), *_untracked(git, layout)]
    return _survey(config, list(tree), more, Version(git, layout, commit).text)


def survey_of(repo: Repo) -> Survey:
    paths, layout = _on_disk(repo.git), repo.layout
    inside = {p: os.path.join(repo.top, p) for p in paths if p.startswith(layout.under_root())}
    links = [path for path, file in inside.items() if os.path.islink(file)]
    # Git lists a folder only if it is another repo.
    repos = [path for path, file in inside.items() if os.path.isdir(file) and path not in links]
    more = [
        *_linked_folders(layout, links),
        *_inner_repos(layout, repos),
        *_ignored(repo.git, layout),
    ]
    if has_own_branch(repo.git) and (code := code_checkout(repo.git)).top:
        more += _beside_own_branch(layout, _on_disk(code))
    return _survey(repo.config, paths, more, lambda path: decode(repo.files.on_disk(path) or b""))


def _on_disk(git: Git) -> list[str]:
    """Without the files that were moved or deleted since the last commit."""
    deleted = set(git.fields("ls-files", "-z", "--deleted"))
    return [path.rstrip("/") for path in list_work_tree(git) if path not in deleted]


def other_memories(layout: Layout, paths: Iterable[str]) -> list[Found]:
    root = layout.under_root() or "."
    strays = (path for path in paths if layout.kind_of(path) in (None, "note"))
    # Dated files at the top of a repo are no memory once it has one in a folder.
    found = [one for one in detect_memories(strays) if one.root not in (root, ".")]
    # Notes inside this memory are its own, whatever their folder is called.
    apart = [
        one for one in found if not (one.layout == "notes" and layout.is_memory(f"{one.root}/a.md"))
    ]
    return sorted(apart, key=lambda one: one.root)


def _survey(
    config: Config, paths: list[str], more: list[Unread], read: Callable[[str], str | None]
) -> Survey:
    layout = layout_of(config)
    journals = sum(layout.is_append_only(path) and path.endswith(".md") for path in paths)
    others = other_memories(layout, paths)
    roots = tuple(f"{found.root}/" for found in others)
    own = [path for path in paths if not path.startswith(roots)]
    notes = [path for path in own if layout.is_editable(path)]
    unread = [path for path in own if not (layout.place(path) or layout.is_editable(path))]
    left_out = [
        *_folders(layout, unread),
        *_dated_notes(layout, notes),
        *more,
        *_linked_notes(layout, notes, set(unread), read),
    ]
    if not any(map(is_source, paths)):
        left_out += _other_markdown(layout, unread, left_out)
    return Survey(config.root, config.layout, journals, len(notes), others, left_out)


def _folders(layout: Layout, unread: list[str]) -> Iterator[Unread]:
    root = layout.under_root()
    outside = [path for path in unread if root and not path.startswith(f"{root}/")]
    named = (re.match(_MEMORY_FOLDER, path) for path in outside if path.endswith(".md"))
    folders = Counter(match[1] for match in named if match and "node_modules" not in match[1])
    dated = dated_folders(outside)
    for folder, count in sorted((folders | dated | _indexed(outside)).items()):
        if count >= _FEWEST_FILES:
            why = f"is not read, and its {count:,} files look like memory"
            audit = f"`git lume verify --root {shlex.quote(folder)}` audits it"
            home = layout.under_root(layout.shape.days) if folder in dated else root
            yield Unread(f"{folder}/", why, f"move its files into {home}/, or {audit}")


def _beside_own_branch(layout: Layout, paths: list[str]) -> Iterator[Unread]:
    """The other branch's notes, if it has no code, or has days and only a few scripts."""
    days, topics = (f"{FOLDER}/{layout.under_root(one)}" for one in (layout.shape.days, "topics"))
    dated = {} if is_code(paths) else dated_folders(paths)
    for folder, count in sorted(dated.items()):
        why = f"is not read ({counted(count, 'file')} named for a day)"
        yield Unread(f"{folder}/", why, f"to include them, move them into {days}/, and sync")
    if dated or not any(map(is_source, paths)):
        named = tuple(f"{folder}/" for folder in dated)
        notes = [path for path in _notes_among(paths) if not path.startswith(named)]
        yield from _named_as_unread(notes, topics)


def _other_markdown(layout: Layout, unread: list[str], named: list[Unread]) -> Iterator[Unread]:
    """For a repo with no code, where Markdown is likely to be somebody's notes."""
    known = [item.path for item in named if item.path.endswith("/")]
    known += [f"{folder}/" for folder in (layout.under_root(), *layout.shape.foreign)]
    outside = [path for path in _notes_among(unread) if not path.startswith(tuple(known))]
    return _named_as_unread(outside, layout.under_root("topics"))


def _notes_among(paths: list[str]) -> list[str]:
    markdown = (path for path in paths if path.endswith(".md") and "/." not in f"/{path}")
    return [path for path in markdown if not re.fullmatch(_NO_NOTE, path)]


def _named_as_unread(notes: list[str], topics: str) -> Iterator[Unread]:
    if places := sorted({"".join(path.partition("/")[:2]) for path in notes}):
        why = f"{'is' if len(places) == 1 else 'are'} not read ({counted(len(notes), 'note')})"
        yield Unread(
            first_few(places, 8), why, f"to include them, move them into {topics}/, and sync"
        )


def _indexed(paths: list[str]) -> Counter[str]:
    """The folders that hold a `MEMORY.md`, and how many Markdown files each has."""
    shown = [path for path in paths if path.endswith(".md") and "node_modules/" not in path]
    homes = {posixpath.dirname(path) for path in shown if path.endswith("/MEMORY.md")}
    return Counter(folder for folder in map(posixpath.dirname, shown) if folder in homes)


def _ignored(git: Git, layout: Layout) -> Iterator[Unread]:
    if paths := _outside_git(git, layout, "--ignored"):
        why = f"{'is' if len(paths) == 1 else 'are'} ignored by git, and so not guarded"
        yield Unread(
            first_few(paths, 3), why, "`git check-ignore -v PATH` shows the rule to remove"
        )


def _untracked(git: Git, layout: Layout) -> Iterator[Unread]:
    if paths := _outside_git(git, layout):
        why = f"{'is' if len(paths) == 1 else 'are'} in no commit yet"
        yield Unread(first_few(paths, 3), why, "only what is committed can be brought back")


def _outside_git(git: Git, layout: Layout, *options: str) -> list[str]:
    """The journals and notes on disk that git does not track."""
    listing = ("ls-files", "-z", "--others", "--exclude-standard", *options)
    paths = git.fields(*listing, "--", *layout.pathspecs)
    return [path for path in paths if layout.is_append_only(path) or layout.is_watched(path)]


def _inner_repos(layout: Layout, repos: list[str]) -> Iterator[Unread]:
    for path in repos:
        if layout.under_root() and layout.is_markdown_of_memory(f"{path}/note.md"):
            fix = f"`git lume -C {shlex.quote(path)} verify` audits it"
            yield Unread(f"{path}/", "is a git repo of its own, so it is not read", fix)


def _dated_notes(layout: Layout, notes: list[str]) -> Iterator[Unread]:
    plain = (path for path in notes if layout.kind_of(path) in (None, "note"))
    for folder, count in sorted(dated_folders(plain).items()):
        why = f"has {counted(count, 'file')} named for a day, read as notes and not as journals"
        example = layout.day_file(date(2026, 4, 11))
        yield Unread(
            f"{folder}/", why, f"to have every line guarded, give them paths like {example}"
        )


def _linked_folders(layout: Layout, links: list[str]) -> Iterator[Unread]:
    for path in links:
        is_file = "." in posixpath.basename(path)
        if not is_file and layout.is_markdown_of_memory(f"{path}/note.md"):
            yield Unread(path, "is a link, so it is not read", "put the real folder there")


def _linked_notes(
    layout: Layout, notes: list[str], unread: set[str], read: Callable[[str], str | None]
) -> Iterator[Unread]:
    for index in (path for path in notes if layout.is_named_note(path, "MEMORY.md")):
        targets = map(unquote, re.findall(r"\]\(<?([^()<>#\n]+\.md)[>#)]", read(index) or ""))
        paths = {posixpath.normpath(posixpath.join(posixpath.dirname(index), t)) for t in targets}
        if linked := sorted(paths & unread):
            why = f"links to notes that are not read ({first_few(linked, 3)})"
            yield Unread(index, why, f"move them into {_shown(layout.under_root() or '.')}")


def _shown(root: str) -> str:
    return "the repo's top" if root == "." else f"{root}/"
