"""Taking redacted text out of the conversations."""

import time
from collections.abc import Collection, Iterable, Iterator
from math import inf

from lume_git.errors import UsageError
from lume_git.journal.days import DayEntry
from lume_git.journal.redaction import NOTE, blanked, found_by_any, scrubbed
from lume_git.repo.arrived_redactions import arrived, note_progress
from lume_git.repo.conversations import (
    Conversation,
    Turn,
    changing,
    conversation_at,
    conversations,
    drop_index,
    read_turns,
    write_turns,
)
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo

_TURNS = "redacted-turns.json"  # Their keys. It outlives the conversations, for a later import.


def holding(repo: Repo, needles: Collection[str]) -> list[Conversation]:
    return [
        one
        for one in conversations(repo)
        if any(_scrubbed(turn, needles) != turn for turn in read_turns(repo, one))
    ]


def scrub_conversations(repo: Repo, needles: Collection[str]) -> list[str]:
    """Says which files were changed."""
    changed = [_scrub(repo, one, needles) for one in holding(repo, needles)]
    return list(dict.fromkeys([*changed, *blank_behind_entries(repo)]))


def scrub_arrived(repo: Repo, seconds: float = inf) -> list[str]:
    """Goes on with other clones' redactions, newest day first. Says which files were changed."""
    waiting, deadline, changed = arrived(repo), time.monotonic() + seconds, list[str]()
    if not waiting.redactions:
        return []
    by_name = {f"{one.day} {one.name}": one for one in conversations(repo)}
    for name in sorted(by_name, reverse=True):
        if waiting.reached and name >= waiting.reached:
            continue
        needles: set[str] = set()
        for turn in read_turns(repo, by_name[name]):
            if time.monotonic() > deadline:
                return changed
            for text in (turn.user, turn.agent, *turn.files):
                needles |= found_by_any(waiting.redactions, text)
        if needles:
            changed.append(_scrub(repo, by_name[name], needles))
        note_progress(repo, waiting, name)
    note_progress(repo, waiting, None)
    return changed


def _scrub(repo: Repo, conversation: Conversation, needles: Collection[str]) -> str:
    with changing(repo):
        turns = read_turns(repo, conversation)
        write_turns(repo, conversation, (_scrubbed(turn, needles) for turn in turns))
    drop_index(repo)
    return repo.state.path(conversation.name)


def blank_behind_entries(repo: Repo) -> list[str]:
    """Blank the turns that redacted entries tell of. Says which files were changed."""
    days = Days(repo.for_reading())
    entries = {day: days.entries(day) for day in {one.day for one in conversations(repo)}}
    changed = [one for one in conversations(repo) if blank_redacted(repo, one, entries[one.day])]
    if changed:
        drop_index(repo)
    return [repo.state.path(one.name) for one in changed]


def redact_turn(repo: Repo, address: str, *, dry_run: bool) -> str:
    """Blank the turn or the whole conversation at `address`. Says which file holds it."""
    found = conversation_at(repo, address)
    turns = read_turns(repo, found) if found else ()
    keys = [turn.key for turn in turns if found and found.address_of(turn).startswith(address)]
    if not (found and keys):
        raise UsageError(
            "that names no turn of a conversation", "`git lume search` gives their ids"
        )
    if not dry_run:
        repo.state.save(_TURNS, [*_redacted_turns(repo), *keys], durable=True)
        blank_redacted(repo, found, [])
        drop_index(repo)
    return repo.state.path(found.name)


def blank_redacted(repo: Repo, conversation: Conversation, entries: Iterable[DayEntry]) -> bool:
    """Blank the turns that were redacted, and those that a redacted entry tells of.

    `entries` are those of its day. Says whether any had words left.
    """
    ends = {one.entry.marker["through"]: _is_blank(one) for one in entries if _has_end(one)}
    named = set(_redacted_turns(repo))
    if not (named or any(ends.values())):
        return False
    with changing(repo):
        keys = set(_to_blank(read_turns(repo, conversation), named, ends))
        if keys:
            turns = read_turns(repo, conversation)
            write_turns(repo, conversation, (_blank(t) if t.key in keys else t for t in turns))
    return bool(keys)


def _to_blank(turns: Iterable[Turn], named: set[str], ends: dict[str, bool]) -> Iterator[str]:
    """`ends` has the last mark of each entry's stretch, and whether that entry is blank."""
    stretch = []
    for turn in turns:
        if turn != _blank(turn):
            stretch.append(turn.key)
            yield from named & {turn.key}
        if turn.through in ends:
            yield from stretch if ends[turn.through] else ()
            stretch = []


def _redacted_turns(repo: Repo) -> list[str]:
    return repo.state.read(_TURNS, list[str]) or []


def _has_end(item: DayEntry) -> bool:
    return "through" in item.entry.marker


def _is_blank(item: DayEntry) -> bool:
    return item.entry.content == blanked(item.entry).content


def _blank(turn: Turn) -> Turn:
    return turn._replace(user=turn.user and NOTE, agent=turn.agent and NOTE, files=())


def _scrubbed(turn: Turn, needles: Collection[str]) -> Turn:
    user, agent, *files = (scrubbed(text, needles) for text in (turn.user, turn.agent, *turn.files))
    return turn._replace(user=user, agent=agent, files=tuple(files))
