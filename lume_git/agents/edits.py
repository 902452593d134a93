"""Judging what an agent is about to do to files, before any of it is on the disk."""

import os
from collections.abc import Iterator, Mapping

from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.rules import judge
from lume_git.journal.entries import parse
from lume_git.journal.layouts import shard_name
from lume_git.journal.review import is_review
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version

_ABOUT_ENTRIES = ("append-only", "shard", "delimiter")


def objections(
    repo: Repo, edits: Mapping[str, str | None], session: str, how_to_write: str
) -> list[str]:
    """Why `edits` may not be made, each with what to do instead; None removes a file.

    The rules compare them with the work tree, not with HEAD: so uncommitted text is guarded too,
    and a fault that was there already is not blamed on this edit.
    """
    if reserved := [why for path in edits for why in _reserved(repo, path, session, how_to_write)]:
        return reserved
    head = repo.git.head()
    policy = policy_at(repo.git, head) or repo.config
    committed = Version(repo.git, layout_of(policy), head)
    before = committed.edited(repo.files.texts_on_disk(edits))
    return [
        _explained(finding, how_to_write)
        for finding in judge(Change.of_edits(policy, before, edits, repo.now()))
        if finding.is_open_error
    ]


def _reserved(repo: Repo, path: str, session: str, how: str) -> Iterator[str]:
    """Files that are not this agent's to edit, whatever the edit."""
    place, config = repo.layout.place(path), repo.config
    if place is None:
        return
    if place.kind == "log" and place.unit == "facts.jsonl":
        yield f"{path} is never edited by hand; use `git lume fact add`, `supersede` or `retract`"
    elif place.kind == "log":
        yield f"{path} records a person's decisions and only lume writes it; instead, {how}"
    elif place.kind == "review" and is_review(repo.read(path)):
        yield f"{path} is where a person decides on proposals, so leave it to them; or {how}"
    elif place.kind == "shard" and _is_anothers(repo, path, session):
        yield f"{path} is another session's shard; to add an entry, {how}"
    elif (
        repo.layout.is_named_note(path, "MEMORY.md")
        and config.needs_approval
        and config.rules["memory"] != "off"
    ):
        yield (
            f"{path} changes only with a person's approval; instead, {how}, "
            "and `git lume propose` will put it before them"
        )


def _is_anothers(repo: Repo, path: str, session: str) -> bool:
    """Whether a shard belongs to another session. In an adopted memory shards may have any name, so
    the markers in it decide."""
    if os.path.basename(path)[:-3] in (session, shard_name(session)):
        return False
    if repo.config.rules["shard"] == "error":
        return True
    marked = (entry.marker.get("session") for entry in parse(repo.read(path)).entries)
    return any(other not in (None, session) for other in marked)


def _explained(finding: Finding, how_to_write: str) -> str:
    fix = finding.fix
    if finding.rule in _ABOUT_ENTRIES:
        fix = f"leave the file as it is; to add an entry or correct one, {how_to_write}"
    elif finding.wipe:
        fix = "change only the lines that are wrong"
    return f"{finding}; {fix}"
