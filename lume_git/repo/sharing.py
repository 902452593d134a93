"""What a session may see of the memory if other people can read it, as in a group chat."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.journal.entries import parse
from lume_git.repo import notes
from lume_git.repo.amended import corrected_items
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.files import Files
from lume_git.repo.repository import Repo
from lume_git.repo.state import State
from lume_git.text.markdown import front_matter

_PRIVACY = r"""\b(private|shared)["']?[ \t]*[:=][ \t"']*(\w*)"""


def is_shared_note(text: str, *, is_soul: bool) -> bool:
    """Sharing needs a well-formed `shared: true`. Any mention of privacy in the front matter hides
    the note, even a malformed one."""
    opening = re.match(r"(?s)\s*(---|\+\+\+)(.*?)(?:\n\1|\Z)", text)
    for key, value in re.findall(_PRIVACY, opening[2].lower() if opening else ""):
        if value not in (("true", "yes") if key == "shared" else ("false", "no")):
            return False
    return is_soul or re.search(r"(?im)^shared: *(true|yes)\s*$", parse(text).front) is not None


def shared_view(repo: Repo) -> Repo:
    """For reading: a memory that holds the shared notes, and nothing else."""
    view = Repo(repo.git, repo.config)
    view.files, view.state = _SharedFiles(repo, _shared_notes(repo)), _SharedState(repo.git)
    return view


def _shared_notes(repo: Repo) -> dict[str, str]:
    """The shared notes by path. Front matter and corrected lines are blanked, not removed, so that
    line numbers stay the same."""
    layout, corrections, found = repo.layout, Corrections(repo, Days(repo)), {}
    for path in notes.readable_paths(repo):
        if layout.kind_of(path) not in (None, "note"):
            continue
        with suppress(LumeError):  # What cannot be read is not known to be shared.
            text = notes.read_text(repo, path)
            if not is_shared_note(text, is_soul=layout.is_named_note(path, "SOUL.md")):
                continue
            lines = text.split("\n")
            hidden = set(range(len(front_matter(text).splitlines())))
            for correction in corrections.in_note(path):
                hidden.update(*corrected_items(lines, correction))
            found[path] = "\n".join("" if n in hidden else line for n, line in enumerate(lines))
    return found


class _SharedFiles(Files):
    def __init__(self, repo: Repo, texts: Mapping[str, str]) -> None:
        super().__init__(repo.git, repo.layout)
        self._texts = texts

    def read(self, path: str) -> str | None:
        return self._texts.get(path)

    def listing(self, folder: str, *, nested: bool = True) -> list[str]:
        if nested:
            return [path for path in self._texts if not folder or path.startswith(f"{folder}/")]
        return [path for path in self._texts if os.path.dirname(path) == folder]

    def unignored_markdown(self) -> list[str]:
        return list(self._texts)

    def from_git(self) -> list[str]:
        return []

    def signature(self, path: str) -> None:
        """Nothing is cached by it, since a correction changes a text without touching its file."""


class _SharedState(State):
    """A separate state folder, since the clone's own queue and search index hold private text."""

    def path(self, *parts: str) -> str:
        return super().path("cache", "shared", *parts)
