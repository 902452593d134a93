"""Recognising the memories among a repo's paths, and the folders that only look like one."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from glob import glob
from typing import NamedTuple

from lume_git.config import LayoutName
from lume_git.git.process import Git
from lume_git.git.trees import list_work_tree
from lume_git.journal.layouts import NOTES
from lume_git.journal.shapes import SHAPES

_DAY = r"\d{4}-\d\d-\d\d[^/]*\.md"
_FOLDER = r"((?:.*/)?\.?(?i:memory|memories))"
_FLAT = rf"(?:(?:daily|day|archive|shards)/(?:.*/)?)?{_DAY}"
_BY_YEAR = rf"[12]\d{{3}}(?:-\d\d)?/(?:(?:.*/)?{_DAY}|\d\d/\d\d\.md)"
# The first group is the root. A path counts for the first row that it matches.
_SIGNS: tuple[tuple[LayoutName, str], ...] = (
    ("lume", r"(?:(.*)/)?(?:dai|week|month)ly-journals/.*\.md"),
    ("workspace", rf"{_FOLDER}/{_FLAT}"),
    ("calendar", rf"{_FOLDER}/{_BY_YEAR}"),
    ("logseq", r"(?:(.*)/)?journals/\d{4}_\d\d_\d\d\.md"),
    ("workspace", rf"()(?:(?:daily|day)/(?:.*/)?)?{_DAY}"),
    ("calendar", r"()[12]\d{3}/\d\d/\d{4}-\d\d-\d\d\.md"),
    ("hermes", r"((?:\.?hermes/(?:profiles/[^/]+/)?)?memories)/(?:MEMORY|USER)\.md"),
    ("notes", r"((?:.*/)?(?:memory[-_]bank|\.serena/memories))/[^/]+\.md"),
    ("notes", rf"(?=.*/.*/){_FOLDER}/MEMORY\.md"),
)
# A tool's mark at the top of a repo, all of whose Markdown is then its memory.
_MARKS: tuple[tuple[LayoutName, str], ...] = (
    ("letta", r"\.letta/.*|system/(?:persona|human)(?:/.*)?\.md"),
    ("obsidian", r"\.obsidian/.*"),
)
_SOURCE = (
    r".*\.(?:[ch](?:pp|xx|c|h)?|cs|cu|dart|exs?|go|hs|java|[cm]?[jt]sx?|kt|lua|mm?|ml|php|pyi?|rb|rs"
    r"|[sS]|scala|s?v|swift|zig)"
)
_PROSE = r"\.(md|txt|toml|jsonl)($|\.lume-conflict-)"
_PICTURE = r"(?i)\.(png|jpe?g|gif|svg|webp|pdf)$"
_NEVER = r"(?:^|/)(?:node_modules|fixtures|testdata|logseq/(?:bak|version-files|\.recycle))/"
_NAMED = frozenset(name.lower() for name in (*NOTES, "README.md"))


class Found(NamedTuple):
    layout: LayoutName
    root: str


def paths_to_detect(git: Git) -> list[str]:
    return [*list_work_tree(git), *marks_on_disk(git)]


def marks_on_disk(git: Git) -> list[str]:
    """The folders that mark a tool's memory, which git is often told to ignore."""
    patterns = (".letta/", ".obsidian/", "*/.obsidian/")
    return [path for pattern in patterns for path in glob(pattern, root_dir=git.cwd)]


def detect_layout(paths: Iterable[str]) -> Found | None:
    paths = list(paths)
    return next(iter(detect_memories(paths)), None) or _vault_in_a_folder(paths)


def layout_in(paths: list[str], root: str) -> LayoutName | None:
    """The layout of a folder that the user has named as their memory."""
    prefix = "" if root == "." else f"{root}/"
    inner = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
    layouts = [found.layout for found in detect_memories(paths) if found.root == root]
    # Whatever the folder is called, read it as if it were called `memory`.
    for found in detect_memories([*inner, *(f"memory/{path}" for path in inner)]):
        if found.root in (".", "memory"):
            layouts.append(found.layout)
    if prefix and any(path.endswith(".md") and path != "README.md" for path in inner):
        layouts.append("notes")
    return next(iter(layouts), None)


def detect_memories(paths: Iterable[str]) -> list[Found]:
    """One result for each root. The one most likely to be the repo's own memory comes first.

    Dated files elsewhere (a blog's posts, a changelog folder) are not taken for memory.
    """
    paths = list(paths)
    votes: Counter[Found] = Counter()
    for path in paths:
        if path.endswith(".md") and not re.search(_NEVER, path):
            for layout, pattern in _SIGNS:
                if match := re.fullmatch(pattern, path):
                    votes[Found(layout, match[1] or ".")] += 1
                    break
    for found in list(votes):
        if _count_sources(paths, found.root) >= votes[found]:
            del votes[found]
    if notes := _notes_at_top(paths):
        votes[Found("notes", ".")] = notes
    if marked := _marked_top(paths, votes):
        votes[marked] = len(paths)

    def rank(found: Found) -> tuple[bool, bool, int, Found]:
        is_loose = found.root == "." and found.layout in ("lume", "workspace", "calendar")
        return SHAPES[found.layout].has_journal, not is_loose, votes[found], found

    at_top = [found for found in votes if found.root == "."]
    for found in sorted(at_top, key=lambda found: (votes[found], found))[:-1]:
        del votes[found]  # Only the layout with the most votes can have the top.
    by_root: dict[str, Found] = {}
    for found in sorted(votes, key=rank, reverse=True):
        by_root.setdefault(found.root, found)
    return list(by_root.values())


def is_workspace(paths: list[str]) -> bool:
    """An OpenClaw workspace has these two files even before its first day file."""
    return "SOUL.md" in paths and "AGENTS.md" in paths


def has_undated_memory(paths: list[str]) -> bool:
    """Whether a memory has begun here, though it has no day yet by which to tell its layout."""
    notes = [path for path in paths if re.fullmatch(r"memory/(?!README).*\.md", path)]
    if notes and not _count_sources(paths, "memory"):
        return True
    return "MEMORY.md" in paths or is_workspace(paths)


def _marked_top(paths: list[str], others: Iterable[Found]) -> Found | None:
    """The memory at the top of the repo, if a tool has left its mark there.

    The mark does not count in a repo of code, or beside lume's or Logseq's day files.
    """
    if is_code(paths) or {Found("lume", "."), Found("logseq", ".")}.intersection(others):
        return None
    marked = (name for name, mark in _MARKS if any(re.fullmatch(mark, path) for path in paths))
    has_notes = any(path.endswith(".md") for path in _visible(paths))
    return next((Found(name, ".") for name in marked if has_notes), None)


def _vault_in_a_folder(paths: list[str]) -> Found | None:
    """The one Obsidian vault of a repo that holds nothing else but prose and pictures."""
    roots = {path.partition("/.obsidian/")[0] for path in paths if "/.obsidian/" in path}
    if len(roots) != 1:
        return None
    root = roots.pop()
    inner = [path.removeprefix(f"{root}/") for path in paths if path.startswith(f"{root}/")]
    outer = [path for path in paths if not path.startswith(f"{root}/")]
    is_beside_code = has_more_than_prose(path for path in outer if not re.search(_PICTURE, path))
    if is_beside_code or has_undated_memory(outer) or not _marked_top(inner, ()):
        return None
    return Found("obsidian", root)


def has_more_than_prose(paths: Iterable[str]) -> bool:
    """Whether some file is no text, log or hidden setting. A new memory then stays apart."""
    names = (posixpath.basename(path) for path in paths if not path.startswith("."))
    return any("." in name[1:] and not re.search(_PROSE, name) for name in names)


def is_source(path: str) -> bool:
    """Whether the file is code. The scripts of an agent's skills are not."""
    return re.fullmatch(_SOURCE, path) is not None and not path.startswith("skills/")


def is_code(paths: Iterable[str]) -> bool:
    """Whether they are a repo of code, rather than notes with a few scripts."""
    shown = _visible(paths)
    return sum(map(is_source, shown)) * 4 > sum(path.endswith(".md") for path in shown)


def _visible(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if "/." not in f"/{path}"]


def _count_sources(paths: list[str], folder: str) -> int:
    """The source files in a folder. If they are as many as its day files, it is no memory."""
    inside = (path for path in paths if path.startswith(f"{folder}/"))
    return sum(re.fullmatch(_SOURCE, path) is not None for path in inside)


def dated_folders(paths: Iterable[str]) -> Counter[str]:
    """The folders of files that are named for a day and nothing else, and how many each has."""
    years = r"(?:/[12]\d{3}(?:[-/]\d\d[^/]*)?)?"
    dated = re.compile(rf"(.+?){years}/[12]\d{{3}}[-_./]?[01]\d[-_./]?[0-3]\d\.(?:md|markdown)")
    matches = (dated.fullmatch(path) for path in paths if not re.search(_NEVER, path))
    return Counter(match[1] for match in matches if match)


def _notes_at_top(paths: list[str]) -> int:
    """How many notes stand beside a `MEMORY.md` at the top, in a repo that holds little else."""
    shown = _visible(paths)
    at_top = [path for path in shown if path.endswith(".md") and "/" not in path]
    # A workspace's own files, such as TOOLS.md, are named in capitals.
    notes = [path for path in at_top if path.lower() not in _NAMED and not path[:-3].isupper()]
    undated = [path for path in notes if not re.fullmatch(_DAY, path)]
    is_mostly_markdown = sum(path.endswith(".md") for path in shown) * 4 >= len(shown) * 3
    has_folder = any(path.startswith("memory/") for path in shown)
    return len(undated) if "MEMORY.md" in at_top and is_mostly_markdown and not has_folder else 0
