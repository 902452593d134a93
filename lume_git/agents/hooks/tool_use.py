"""Before a tool edits files: what it would leave in them, and whether it may."""

import os
from collections.abc import Iterator

from lume_git.agents.hooks.event import Event
from lume_git.errors import Refused
from lume_git.git.process import Git
from lume_git.git.worktrees import enclosing_checkout, is_checkout_of
from lume_git.harnesses.interface import FileEdit
from lume_git.repo.disk import read_bytes
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo, repo_of
from lume_git.text.encoding import decode

_HOW_TO_WRITE = "run `git lume write TITLE -m TEXT`"


def edits_of(event: Event) -> list[FileEdit]:
    """With absolute paths."""
    return [
        edit._replace(path=absolute(event, edit.path), moved_to=absolute(event, edit.moved_to))
        for edit in event.harness.edits(event.fields)
    ]


def denial(event: Event) -> str | None:
    """The reason to refuse, in words for the agent."""
    edits = edits_of(event)
    files = (file for edit in edits for file in (edit.path, edit.moved_to) if file)
    checkouts = {repo.top: repo for repo in (_checkout_holding(event.repo, f) for f in files)}
    found = [why for repo in checkouts.values() for why in _objections(repo, edits, event.session)]
    if not found:
        return None
    return "\n".join(["lume refused this edit, and the file is unchanged.", *found])


def _objections(repo: Repo, edits: list[FileEdit], session: str) -> Iterator[str]:
    texts: dict[str, str | None] = {}  # What the memory's files would hold; None if removed.
    unfitting = []
    for edit in edits:
        path, target = _in_memory(repo, edit.path), _in_memory(repo, edit.moved_to or edit.path)
        if not (path or target):
            continue
        try:
            old = _text(repo, edit.path, texts)
        except Refused as error:  # It cannot be read, so it cannot be shown to lose nothing.
            if repo.layout.is_append_only(path):
                yield f"{error}; to add an entry, {_HOW_TO_WRITE}"
            continue
        new = edit.change(old) if edit.change else None
        if edit.change and new is None:
            new = old
            unfitting.append(path)
        if path:
            texts[path] = None
        if target:
            texts[target] = new
    if not texts:
        return
    # Too slow for each edit of a file outside the memory.
    from lume_git.agents.edits import objections

    found = objections(repo, texts, session, _HOW_TO_WRITE)
    yield from found
    if not found:  # Tools also match text that is only similar, and we cannot tell which.
        for path in filter(repo.layout.is_append_only, unfitting):
            yield f"{path} does not hold the old text exactly; to add an entry, {_HOW_TO_WRITE}"


def absolute(event: Event, path: str) -> str:
    if not path:
        return ""
    folder = event.text("workspace_cwd") or event.text("cwd")
    return os.path.join(folder, os.path.expanduser(path))


def _in_memory(repo: Repo, file: str) -> str:
    """Its path in the repo; empty if it is no part of the memory."""
    path = os.path.relpath(os.path.realpath(file), repo.top)
    return path if not path.startswith("../") and repo.layout.place(path) else ""


def _text(repo: Repo, file: str, edited: dict[str, str | None]) -> str:
    path = _in_memory(repo, file)
    if path in edited:
        return edited[path] or ""
    return repo.read(path) if path else decode(read_bytes(file) or b"")


def _checkout_holding(repo: Repo, file: str) -> Repo:
    """An agent can reach the journals of every checkout of the clone, not only its own."""
    folder = enclosing_checkout(file)
    if folder in (None, repo.top) or has_own_branch(repo.git):
        return repo
    return repo_of(Git(folder)) if folder and is_checkout_of(repo.git, folder) else repo
