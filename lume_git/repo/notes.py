"""The Markdown that is neither journal nor summary: identity, topics, cards and the rest."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.layouts import CONFLICT_SUFFIX, NOTES, REVIEW_FILE
from lume_git.repo.files import not_text
from lume_git.repo.repository import OWN_PLACE, Repo
from lume_git.text.encoding import readable
from lume_git.text.markdown import front_matter, one_line, outside_fences, slug

_ENDED = ("done", "archived", "closed", "finished", "completed", "cancelled", "abandoned")


class NoteSection(NamedTuple):
    """A note from one heading, of any level, to the next."""

    address: str  # `path#heading`, which outlives edits to the rest of the file.
    title: str
    text: str
    line: int


class Card(NamedTuple):
    name: str
    path: str
    status: str

    @property
    def is_active(self) -> bool:
        return not self.status.lower().startswith(_ENDED)


def read_text(repo: Repo, path: str) -> str:
    """A file, fit to be shown. Refused, by name, if it is not text."""
    text = repo.read(path)
    if "\0" in text:
        raise not_text(path)
    return readable(text).replace("\r\n", "\n").removeprefix("\ufeff")


def without_front_matter(text: str) -> str:
    return text[len(front_matter(text)) :].strip()


def chapters(text: str) -> list[NoteSection]:
    """Each `##` section, with the deeper ones under it and without trailing blank lines."""
    found: list[NoteSection] = []
    is_open = False
    for section in sections("", text.replace("\r\n", "\n")):
        if section.text.startswith(("# ", "## ")):
            is_open = section.text.startswith("## ")
            if is_open:
                found.append(section)
        elif is_open:
            found[-1] = found[-1]._replace(text=found[-1].text + section.text)
    return [section._replace(text=section.text.rstrip()) for section in found]


def sections(path: str, text: str) -> list[NoteSection]:
    starts = sorted({0, *outside_fences(r"(?m)^#{1,6} ", text)})
    found, line = [], 1
    seen: Counter[str] = Counter()
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        part = text[start:end]
        heading = re.match(r"#{1,6} (.*)", part)
        title = heading[1].strip() if heading else ""
        name = slug(title)[:60] or "top"
        seen[name] += 1
        name += f"~{seen[name]}" if seen[name] > 1 else ""
        if part.strip():
            found.append(NoteSection(f"{path}#{name}", title, part, line))
        line += part.count("\n")
    return found


def stem_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".md")


def in_folder(repo: Repo, folder: str, *, nested: bool = True) -> list[str]:
    """The notes in a folder under the root, by name."""
    paths = repo.files.listing(repo.layout.under_root(folder), nested=nested)
    return sorted(path for path in paths if is_markdown(path) and _is_shown(repo, path))


def prompts_folder(repo: Repo) -> str:
    """Where a repo keeps its own instructions for models."""
    return repo.layout.under_root("journaling-system")


def folder_of_copies(place: str) -> str:
    """The folder, under the root, for that place's copies of Claude Code's auto-memory."""
    if place == OWN_PLACE:
        return "topics/claude-code"
    return f"topics/claude-code/{place[1:]}" if place[0] == "_" else f"projects/{place}/claude-code"


def place_of_copy(repo: Repo, path: str) -> str | None:
    """The place of a note that was copied from Claude Code's auto-memory; None for any other."""
    match path.removeprefix(f"{repo.layout.under_root()}/").split("/"):
        case "projects", project, "claude-code", _, *_:
            return slug(project)
        case "topics", "claude-code", folder, _, *_:
            return f"_{folder}"
        case "topics", "claude-code", _:
            return OWN_PLACE
    return None


def _is_shown(repo: Repo, path: str) -> bool:
    return repo.places is None or repo.shows(place_of_copy(repo, path))


def topic_files(repo: Repo) -> dict[str, str]:
    """Paths by name: the notes in `topics/`, and those in the root that `MEMORY.md` mentions."""
    layout, memory = repo.layout, ""
    with suppress(LumeError):  # Search and doctor name a file that cannot be read.
        memory = repo.read(memory_path(repo))
    beside = [
        path
        for path in repo.files.listing(layout.under_root(), nested=False)
        if layout.kind_of(path) == "note" and not layout.is_named_note(path)
    ]
    pointed_to = [path for path in beside if os.path.basename(path) in memory]
    return {stem_of(path): path for path in (*sorted(pointed_to), *in_folder(repo, "topics"))}


def is_markdown(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith(".md") and name[0] != "." and CONFLICT_SUFFIX not in name


def memory_path(repo: Repo) -> str:
    """Where `MEMORY.md` is or would be. If it is a link, the path of its target."""
    path = repo.find_note("MEMORY.md") or "MEMORY.md"
    return os.path.relpath(os.path.realpath(repo.files.absolute(path)), os.path.realpath(repo.top))


def named_notes(repo: Repo) -> list[str]:
    """The paths of `MEMORY.md`, `SOUL.md` and the other notes that are known by name."""
    return [path for name in NOTES for path in repo.notes_named(name)]


def project_of(repo: Repo, path: str) -> str | None:
    """The project of a card or of a note in a project's folder; None for any other path."""
    folder = f"{repo.layout.under_root('projects')}/"
    if not path.startswith(folder):
        return None
    return path.removeprefix(folder).partition("/")[0].removesuffix(".md")


def cards(repo: Repo) -> list[Card]:
    """Each project's card, with the `status` of its front matter or of a line that begins so."""
    found = []
    for path in in_folder(repo, "projects", nested=False):
        try:
            text = read_text(repo, path)
        except LumeError:
            continue  # Search and doctor name it.
        stated = re.search(r"(?im)^[-*#> ]*status[*]*(?::[* ]*|\n+)(\S.*)", text)
        status = one_line(stated[1]).strip("\"'") if stated else ""
        if stem_of(path).lower() != "readme":
            found.append(Card(stem_of(path), path, status))
    return found


def readable_paths(repo: Repo, without: Iterable[str] = ()) -> set[str]:
    """All the Markdown that is memory: what lies under the root, and the named notes.

    Where the root is the whole repo, git's ignore rules keep out what a build left there.
    """
    root = repo.layout.under_root()
    if root:
        paths = set(repo.files.listing(root))
    else:
        paths = set(repo.files.unignored_markdown())
        paths.update(filter(repo.layout.place, repo.files.from_git()))
    review = repo.layout.under_root(REVIEW_FILE)
    with suppress(LumeError):  # Search and doctor name a file that cannot be read.
        if review in paths and _is_review(repo.read(review)):
            paths.remove(review)
    paths.difference_update(without)
    backups = repo.layout.under_root("logseq") + "/"  # Logseq's older copies of every page.
    own = {path for path in paths if is_markdown(path) and not path.startswith(backups)}
    return own.union(named_notes(repo))


def _is_review(text: str) -> bool:
    from lume_git.journal.review import is_review  # Too slow before each tool.

    return is_review(text)
