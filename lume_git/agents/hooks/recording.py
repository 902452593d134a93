"""At a compaction, a turn's end and a session's end: so that nothing goes unwritten."""

import json
import os
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from lume_git.agents.hooks.event import Event
from lume_git.errors import LumeError
from lume_git.git.trees import dirty_paths
from lume_git.journal.instants import timestamp
from lume_git.journal.layouts import shard_name
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import kept_transcript, writers
from lume_git.repo.version import branch_version
from lume_git.shipped import shipped
from lume_git.store.displaced import append_bytes
from lume_git.store.pending import commit_all_pending
from lume_git.store.side_branches import copy_side_entries
from lume_git.store.transaction import transact
from lume_git.store.write import write
from lume_git.text.private import PrivateText, fit_to_keep

LONG_SESSION = 20  # Messages and tool calls of the agent's.
_LOOK_BACK = 7
_PATIENCE = 3.0


def save_checkpoint(event: Event) -> None:
    """Keep a compaction's summary with the conversation that it retells. It is never committed."""
    summary = event.harness.checkpoint(event.fields)
    if text := summary.strip() and _kept(event, summary):
        from lume_git.capture.keeping import Keeper  # Too slow for the end of each turn.

        Keeper(event.repo).keep_checkpoint(event.as_session(), text)


def _kept(event: Event, text: str) -> str:
    """A model's account of the conversation, without private, secret or redacted text."""
    redactor = branch_version(event.repo).redactor()
    return redactor.copied(fit_to_keep(_private_so_far(event).removed_from(text)))


def _private_so_far(event: Event) -> PrivateText:
    """The text marked `<private>` so far, which a summary or reply may repeat without the tags."""
    private = PrivateText()
    for prompt in event.fields.get("private_prompts") or ():
        private.removed_from(str(prompt))
    if event.harness.keeps_transcripts:
        with suppress(OSError):
            for message in event.harness.messages(event.text("transcript_path")):
                private.removed_from(message.text)
    return private


def flushed(event: Event) -> str:
    """The text that OpenClaw's flush is to append. A flush is never refused."""
    repo, given = event.repo, event.fields["tool_input"]
    text, file = str(given["content"]), os.path.realpath(given["path"])
    if repo.layout.kind_of(os.path.relpath(file, repo.top)) != "day":
        # In this layout that file is no journal, and would never be committed.
        if kept := _kept(event, text):
            write(repo, "Saved before compaction", kept, session=event.session)
        return text
    if (kept := _kept(event, text)) != text.strip():
        text = f"\n{kept}\n"
    if text.lstrip().startswith(("# ", "## ")):
        return text
    # Without a heading it would become part of the entry before it.
    return f"\n## {repo.now():%H:%M} — Saved before compaction\n\n{text}"


def end_turn(event: Event) -> None:
    repo = event.repo
    if not event.harness.keeps_transcripts and event.is_captured:
        _keep_exchange(event)
    copy_side_entries(repo)  # Its worktree may be thrown away next.
    home = repo.home() if event.harness.leaves_uncommitted else None
    if home and any(map(home.layout.is_append_only, dirty_paths(home.git, home.layout.pathspecs))):
        with suppress(LumeError):  # The next sync tries again, and says what is in the way.
            transact(home, commit_all_pending, patience=_PATIENCE)


def reminder(event: Event) -> str | None:
    """The reminder for a long session that has written nothing. It is given only once."""
    repo, transcript = event.repo, event.text("transcript_path")
    settled = f"reminded/{shard_name(event.session)}.json"
    if event.fields.get("stop_hook_active") or repo.state.has(settled):
        return None
    if not os.path.isfile(transcript):
        return None
    turns = (one for one in event.harness.messages(transcript) if one.role == "assistant")
    if next(islice(turns, LONG_SESSION - 1, None), None) is None:
        return None
    repo.state.save(settled, {"at": timestamp(repo.now())})
    if any(_has_written(each.repo, event.session) for each in event.for_each):
        return None
    return shipped("prompts/agent-reminder.md").strip()


def _has_written(repo: Repo, session: str) -> bool:
    days = Days(repo.for_reading())
    recent = (repo.today() - timedelta(days=n) for n in range(_LOOK_BACK))
    return any(session in writers(days, day) for day in recent)


def _keep_exchange(event: Event) -> None:
    repo = event.repo
    name = kept_transcript(repo.today(), event.session)
    if not repo.state.has(name):
        repo.state.write(name, b"", mode=0o600)
    said = {"user": event.text("prompt"), "assistant": event.text("last_assistant_message")}
    private, at = _private_so_far(event), timestamp(repo.now())
    rows = (
        json.dumps({"at": at, "role": role, "text": fit_to_keep(private.removed_from(text))}) + "\n"
        for role, text in said.items()
    )
    append_bytes(repo.state.path(name), "".join(rows).encode())
