"""The proposals log of a repo: reading it, and vetting a proposal against the notes."""

import os
import re
from collections.abc import Iterable

from lume_git.curate.backlog import Backlog, read_backlog
from lume_git.errors import Refused
from lume_git.journal.layouts import NOTE_FOLDERS, PROPOSALS_FILE
from lume_git.journal.note_edits import applied
from lume_git.journal.proposals import FROM_ENTRIES, Edit, Ledger, Proposal, line_count, read_ledger
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.files import not_text
from lume_git.repo.notes import memory_path, prompts_folder
from lume_git.repo.repository import Repo
from lume_git.text.visible import revealed


def proposals_path(repo: Repo) -> str:
    return repo.layout.under_root(PROPOSALS_FILE)


def load_ledger(repo: Repo) -> Ledger:
    return read_ledger(repo.read(proposals_path(repo)))


def load_backlog(repo: Repo, days: Days | None = None) -> Backlog:
    return read_backlog(load_ledger(repo), Corrections(repo, days or Days(repo)))


def edited_files(repo: Repo, edits: Iterable[Edit]) -> dict[str, tuple[str, str]]:
    """Each file of the work tree, before and after. Raises `Stale`."""
    files: dict[str, tuple[str, str]] = {}
    for edit in edits:
        if edit.path in files:
            before, text = files[edit.path]
        else:
            before = text = repo.read(edit.path)
        if "\0" in before:
            raise not_text(edit.path)
        files[edit.path] = before, applied(text, edit)
    return files


def obstacle(repo: Repo, proposal: Proposal) -> str | None:
    """Why the proposal could not be applied as things stand."""
    try:
        vet(repo, proposal)
    except Refused as error:
        return str(error)
    return None


def vet(repo: Repo, proposal: Proposal) -> dict[str, tuple[str, str]]:
    """Returns `edited_files`. Refuses a proposal that would overfill `MEMORY.md`, point to a
    missing file, or change a file that it may not."""
    memory = memory_path(repo)
    for edit in proposal.edits:
        if edit.path != memory and not _may_change(repo, edit.path):
            raise Refused(f"it would change {edit.path}, which no proposal may")
    files = edited_files(repo, proposal.edits)
    before, after = files.get(memory, ("", ""))
    limit = repo.config.limits["memory_lines"]
    if line_count(after) > max(limit, line_count(before)):
        raise Refused(f"{memory} would pass its limit of {limit:,} lines")
    old = {line for edit in proposal.edits for line in edit.old.split("\n")}
    for edit in proposal.edits:
        if any(revealed(line) != line for line in set(edit.new.split("\n")) - old):
            raise Refused("its words hold characters that cannot be seen")
    if proposal.kind in FROM_ENTRIES:
        for edit in proposal.edits:
            if broken := _broken_pointer(repo, edit, files):
                raise Refused(f"it points to {broken}, which does not exist")
    return files


def _may_change(repo: Repo, path: str) -> bool:
    """The log comes from any clone, so its paths are checked before they are used."""
    if path != os.path.normpath(path) or not path.isprintable() or path.startswith(("/", "..")):
        return False
    if os.path.islink(os.path.join(repo.top, path)):
        return False
    place = repo.layout.place(path)
    is_prompt = os.path.dirname(path) == prompts_folder(repo) and path.endswith(".md")
    return is_prompt or (place is not None and place.kind in ("note", "policy"))


def _broken_pointer(repo: Repo, edit: Edit, files: Iterable[str]) -> str | None:
    """The first link or path in the new text that leads nowhere. A bare path counts only if it is
    in one of the memory's folders."""
    from urllib.parse import unquote  # Too slow for `status` and `boot`.

    links = re.findall(r"\]\(<?([^)<>:#]+)(?:#[^)]*)?>?\)", edit.new)
    root = re.escape(repo.layout.under_root())
    bare = re.findall(
        rf"(?<![\w/.-])(?:{root}/)?(?:{'|'.join(NOTE_FOLDERS)})/\S+?\.md\b",
        re.sub(r"\[[^\]]*\]\([^)]*\)", "", edit.new),
    )
    for pointer in (*links, *bare):
        bases = (os.path.dirname(edit.path), "", repo.layout.under_root())
        paths = [os.path.normpath(os.path.join(base, unquote(pointer))) for base in bases]
        if not any(p in files or os.path.exists(os.path.join(repo.top, p)) for p in paths):
            return str(pointer)
    return None
