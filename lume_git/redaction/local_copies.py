"""Taking redacted text out of what a clone keeps to itself."""

import os
import re
import shutil
from collections.abc import Collection, Sequence
from glob import escape, glob

from lume_git.journal.redaction import Redaction, found_by_any, line_mark, scrubbed
from lume_git.redaction.conversations import blank_behind_entries, scrub_arrived
from lume_git.repo.arrived_redactions import note_arrival
from lume_git.repo.disk import read_bytes, remove_file, write_atomically
from lume_git.repo.locks import lock
from lume_git.repo.queue import QUEUE, SIDE_COPIES
from lume_git.repo.repository import Repo
from lume_git.repo.version import branch_version
from lume_git.store.displaced import outdated_text, sweep
from lume_git.text.encoding import decode, digest, encode

_APPLIED = "redactions-applied.json"
_FOLDERS = ("held", QUEUE, SIDE_COPIES, "logs", "transcripts")
_STEP = 2.0  # Seconds that one sync spends on the conversations. A close does the rest.


def apply_new_redactions(repo: Repo, patience: float) -> list[str]:
    """Apply to the local state the redactions that have arrived since the last time."""
    redactions = _on_the_branch(repo)
    applied = repo.state.read(_APPLIED, list[str]) or []
    new = [redaction for name, redaction in redactions.items() if name not in applied]
    if not new:
        return scrub_arrived(repo, _STEP)

    note_arrival(repo, new)
    changed = dict.fromkeys([*blank_behind_entries(repo), *scrub_arrived(repo, _STEP)])
    with lock(repo, "store", patience):
        return [*changed, *scrub_local_state(repo, new)]


def scrub_local_state(
    repo: Repo, redactions: Sequence[Redaction], needles: Collection[str] = ()
) -> list[str]:
    """Delete the caches and scrub the rest. Says which files, other than logs, changed.

    `needles` are the redacted texts, where they are known. Call it under the lock.
    """

    def needles_in(folder: str, text: str) -> set[str]:
        found = set(needles) or found_by_any(redactions, text)
        if folder in ("held", "kept"):  # Whole files, so an entry's short lines are there too.
            marks = {mark for redaction in redactions for mark in redaction.lines}
            found.update(line for line in re.split(r"\r?\n", text) if line_mark(line) in marks)
        return found

    sweep(repo)  # Or a late append to a kept file would go with it.
    changed = []
    for top in (repo.state.dir, *repo.state.linked_dirs()):
        shutil.rmtree(os.path.join(top, "cache"), ignore_errors=True)
        for file, text in outdated_text(repo, os.path.join(top, "kept")):
            if scrubbed(text, needles_in("kept", text)) != text:
                remove_file(file)
                remove_file(f"{file}.json")
        for folder in _FOLDERS:
            files = glob(os.path.join(escape(top), folder, "**"), recursive=True)
            for file in filter(os.path.isfile, files):
                text = decode(read_bytes(file) or b"")
                clean = scrubbed(text, needles_in(folder, text))
                if clean != text:
                    write_atomically(file, encode(clean), mode=0o600)
                    changed += [file] if folder != "logs" else []
    repo.state.cache(_APPLIED, list(_on_the_branch(repo)))
    return changed


def _on_the_branch(repo: Repo) -> dict[str, Redaction]:
    waivers = branch_version(repo).waivers
    return {digest(waiver.as_line()): waiver.redaction for waiver in waivers if waiver.redaction}
