"""The rules for long-term memory: `facts`, `memory` and `notes`."""

from collections.abc import Iterator
from contextlib import suppress

from lume_git.config import POLICY_FILE
from lume_git.git.objects import TooLarge
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.new_text import ChangedFile
from lume_git.repo.policy import layout_of


def facts(file: ChangedFile) -> Iterator[Finding]:
    if (file.place.kind, file.place.unit) != ("log", "facts.jsonl"):
        return
    from lume_git.journal.facts import fault_in  # Too slow for each commit.
    from lume_git.journal.jsonl import json_lines

    first = file.line_at(file.start)
    for number, record in json_lines(file.text[file.start :]):
        if fault := fault_in(record):
            entry = file.document.entries[first + number - 2]
            if file.is_new_entry(entry, "facts"):
                fix = "take the line out, and use `git lume fact add`, `supersede` or `retract`"
                yield file.finding(
                    "facts", "no-fact", entry, f"this is no fact record: {fault}", fix
                )


def memory(change: Change) -> Iterator[Finding]:
    layout = layout_of(change.config)
    paths = {
        path
        for edge in change.edges
        for path in edge.paths
        if layout.is_named_note(path, "MEMORY.md")
        # Approvers guard their own place in the policy, or anybody could first remove them.
        or (path == POLICY_FILE and change.config.approvers)
    }
    if not paths:
        return
    from lume_git.guard.approval import memory_findings  # Too slow for each commit.

    for path in sorted(paths):
        yield from memory_findings(change, path)


def notes(change: Change) -> Iterator[Finding]:
    reported = set()
    for edge in change.edges:
        for path in filter(edge.before.layout.is_watched, edge.paths):
            with suppress(TooLarge):  # The rule `encoding` reports that.
                old = edge.before.text(path)
                if not old or path in reported or old in (change.after.text(path) or ""):
                    continue
                from lume_git.guard.wipes import wipe_findings  # Too slow for each commit.

                for finding in wipe_findings(change, edge, path):
                    reported.add(path)
                    yield finding
