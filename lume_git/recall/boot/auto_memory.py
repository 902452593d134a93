"""The index of Claude Code's notes on a project, for a machine where Claude Code lacks them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.recall.boot.budget import Offer
from lume_git.recall.boot.viewpoint import Viewpoint
from lume_git.repo import notes
from lume_git.repo.disk import read_bytes
from lume_git.repo.places import place_at
from lume_git.repo.projects import clones_of
from lume_git.repo.repository import OWN_PLACE, Repo
from lume_git.text.encoding import decode
from lume_git.text.private import fit_to_keep

_INDEX = r"MEMORY(?:-[0-9a-f]{6})?\.md"  # Another machine's lies beside the first.
_LINK = r"\]\((?:\./)?([^)#]+\.md)"


def auto_memory(repo: Repo, view: Viewpoint) -> list[Offer]:
    """Claude Code shows its agent the index of the notes that it has, so those are left out."""
    if view.project:
        places, clones = sorted(view.names), clones_of(repo, view.project)
    else:
        places = [place_at(repo, None, os.getcwd())]
        clones = [repo.git.common_dir if OWN_PLACE in places else os.getcwd()]
    offers = []
    for folder in map(notes.folder_of_copies, places):
        if paths := notes.in_folder(repo, folder, nested=bool(view.project)):
            from lume_git.harnesses.claude_code import notes_folder  # Too slow for each `boot`.

            top = repo.layout.under_root(folder)
            here = [notes_folder(clone.removesuffix("/.git")) for clone in clones]
            if lines := list(_lacking(repo, view, top, paths, here)):
                title = f"Claude Code's notes from elsewhere: `git lume show {top}/FILE`"
                index = next((path for path in paths if path.endswith("/MEMORY.md")), paths[0])
                offers.append(Offer("project", title, lines.copy, address=index, noun="lines"))
    return offers


def _lacking(
    repo: Repo, view: Viewpoint, top: str, paths: Iterable[str], here: Collection[str]
) -> Iterator[str]:
    def is_here(name: str) -> bool:
        return any(os.path.exists(os.path.join(folder, name)) for folder in here)

    own = (decode(read_bytes(os.path.join(folder, "MEMORY.md")) or b"") for folder in here)
    known = {line.strip() for text in own for line in fit_to_keep(text).splitlines()}
    names, listed = [path.removeprefix(f"{top}/") for path in paths], set()
    for path in (f"{top}/{name}" for name in names if re.fullmatch(_INDEX, name)):
        with suppress(LumeError):  # Search and doctor name a note that cannot be read.
            for line in view.note(path, notes.read_text(repo, path)).splitlines():
                links = re.findall(_LINK, line)
                listed.update(links)
                is_known = line.strip() in known or (links and all(map(is_here, links)))
                if line.strip() and not (is_known or line.startswith("#")):
                    known.add(line.strip())
                    yield f"{line}\n"
    for name in names:
        original = re.sub(r"-[0-9a-f]{6}\.md$", ".md", name)
        if not (re.fullmatch(_INDEX, name) or name in listed or is_here(original)):
            yield f"- {name}\n"
