"""Copying what a harness saves in a memory of its own, such as Claude Code's auto-memory.

A copy follows its original only while nobody else has changed it. So a person's edit, or another
machine's note of the same name, is never overwritten.
"""

import os
from collections.abc import Iterable
from datetime import date, datetime
from glob import escape, glob
from typing import NamedTuple

from lume_git.capture.folders import project_of, why_not_ours
from lume_git.errors import LumeError, Refused
from lume_git.git.worktrees import is_inside
from lume_git.harnesses.interface import Harness, OwnNotes
from lume_git.harnesses.served import HARNESSES
from lume_git.journal.redaction import NOTE
from lume_git.repo.connections import connections
from lume_git.repo.disk import read_bytes
from lume_git.repo.notes import folder_of_copies
from lume_git.repo.places import place_at
from lume_git.repo.repository import Repo
from lume_git.repo.team import teams_memory_at
from lume_git.store.transaction import Transaction, transact
from lume_git.store.write import MAX_ENTRY
from lume_git.text.encoding import decode, digest, is_text
from lume_git.text.private import fit_to_keep

_FILE = "own-notes.json"


class NoteChange(NamedTuple):
    source: str
    path: str  # Where a first copy goes.
    text: str | None  # None if the harness has dropped the note, or if there is a fault.
    fault: str = ""  # Why it cannot be copied.


class KeptNotes(NamedTuple):
    changed: int
    notices: list[str]


class _Copy(NamedTuple):
    path: str
    of: str  # The hash of the original, as it was then.
    written: str  # The hash of the copy,
    lines: tuple[str, ...] = ()  # and those of its lines.

    def is_intact(self, text: str) -> bool:
        """Whether `text` is the copy as it was written, but for redactions."""
        lines = text.split("\n")
        if len(lines) != len(self.lines):
            return digest(text) == self.written
        pairs = zip(lines, self.lines, strict=True)
        return all(NOTE in line or digest(line) == written for line, written in pairs)


def keep_connected_notes(repo: Repo, folders: Iterable[str]) -> list[str]:
    """Copy the notes of the projects that are connected with `--capture`. Returns notices.

    `folders` are where sessions ran. A team's connection there captures into the personal memory.
    """
    teams = filter(None, (teams_memory_at(one, repo) for one in set(folders) if one))
    connected = [one for memory in (repo, *teams) for one in connections(memory)]
    notices = []
    for name, harness in HARNESSES.items():
        capturing = [one for one in connected if one.harness == name and one.capture]
        if not (capturing and harness.own_notes):
            continue
        found = [n for n in harness.own_notes() if any(one.covers(n.folder) for one in capturing)]
        notices += keep_notes(repo, harness, note_changes(repo, found)).notices
    return notices


def note_changes(repo: Repo, found: Iterable[OwnNotes], since: date = date.min) -> list[NoteChange]:
    """What has changed since it was last copied."""
    copies, changes = _copies(repo), []
    for notes in found:
        if why_not_ours(repo, notes.folder) or _is_in_memory(repo, notes.path):
            continue
        folder, sources = _folder_for(repo, notes), _originals(notes)
        for source in sources:
            saved = datetime.fromtimestamp(os.path.getmtime(source), repo.calendar.zone)
            if saved.date() < since:
                continue
            path = f"{folder}/{os.path.relpath(source, notes.path)}"
            try:
                text = _text_to_keep(source)
            except Refused as error:
                changes.append(NoteChange(source, path, None, f"{source} was not copied: {error}"))
                continue
            if source in copies:
                is_new = copies[source].of != digest(text)
            else:
                is_new = bool(text) and repo.read(path) != text
            if is_new:
                changes.append(NoteChange(source, path, text or None))
        if sources:  # If every note has gone, that is an accident, so the copies stay.
            gone = (s for s in copies if s.startswith(f"{notes.path}/") and not os.path.exists(s))
            changes += [NoteChange(source, copies[source].path, None) for source in gone]
    return changes


def keep_notes(repo: Repo, harness: Harness, changes: list[NoteChange]) -> KeptNotes:
    if not changes:
        return KeptNotes(0, [])
    home = repo.home()
    if home is None:
        return KeptNotes(0, [f"{harness.title}'s notes wait for a checkout of {repo.branch_name}"])
    try:
        return transact(home, lambda tx: _commit(tx, harness, changes))
    except LumeError as error:
        return KeptNotes(0, [f"{harness.title}'s notes were not copied: {error}"])


def _commit(tx: Transaction, harness: Harness, changes: list[NoteChange]) -> KeptNotes:
    copies, notices, redactor = _copies(tx.repo), [], tx.version.redactor()
    edits: dict[str, str | None] = {}
    for source, first_path, original, fault in changes:
        if fault:
            notices.append(fault)
            continue
        last = copies.pop(source, None)
        path = last.path if last else first_path
        if not tx.version.has(path):  # Its name may hold redacted text, and have been changed.
            path = redactor.copied_name(path)
        present = edits.get(path) or tx.read(path)
        is_untouched = present is None or (last is not None and last.is_intact(present))
        if original is None:
            if present and is_untouched:
                edits[path] = None
            continue
        text = redactor.copied(original)
        if not is_untouched and present != text:
            beside = digest(tx.repo.clone_id, text, present or "")[:6]
            path = f"{redactor.copied_name(first_path).removesuffix('.md')}-{beside}.md"
        if errors := tx.errors({path: text}):
            notices.append(f"{source} was not copied: {errors[0]}")
            if last:
                copies[source] = last
        else:
            lines = tuple(map(digest, text.split("\n")))
            edits[path], copies[source] = text, _Copy(path, digest(original), digest(text), lines)
    tx.commit(edits, f"keep {harness.title}'s notes")
    tx.repo.state.save(_FILE, copies)
    return KeptNotes(len(edits), notices)


def _is_in_memory(repo: Repo, folder: str) -> bool:
    """Whether the harness has been told to save straight into the memory."""
    return is_inside(os.path.realpath(folder), os.path.realpath(repo.root_folder))


def _copies(repo: Repo) -> dict[str, _Copy]:
    """The record of each copy, by the path of its original."""
    return repo.state.read(_FILE, dict[str, _Copy]) or {}


def _originals(notes: OwnNotes) -> list[str]:
    files = glob(os.path.join(escape(notes.path), "**", "*.md"), recursive=True)
    return sorted(file for file in files if os.path.isfile(file) and not os.path.islink(file))


def _text_to_keep(source: str) -> str:
    if not os.access(source, os.R_OK):
        raise Refused("it cannot be read", "change its permissions")
    if os.path.getsize(source) > MAX_ENTRY:
        raise Refused("it is over 1 MB", "split it")
    text = decode(read_bytes(source) or b"")
    if not is_text(text):
        raise Refused("it is not UTF-8", "save it as UTF-8")
    text = fit_to_keep(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    return f"{text}\n" if text else ""


def _folder_for(repo: Repo, notes: OwnNotes) -> str:
    place = place_at(repo, project_of(repo, notes.folder), notes.folder)
    return repo.layout.under_root(folder_of_copies(place))
