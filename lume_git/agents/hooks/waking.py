"""When a session starts: a short sync, then the boot context.

Claude Code takes it in parts, and runs the hooks for all parts at once. Whichever comes first does
the work and leaves the others their parts, so that all of them are cut from one and the same text.
"""

import os
import shlex
import threading
import time
from contextlib import suppress

from lume_git.agents.habits import habits
from lume_git.agents.hooks.background import start_lume
from lume_git.agents.hooks.event import Event
from lume_git.agents.hooks.parts import ROOM, in_parts
from lume_git.agents.hooks.resuming import note_told, untold
from lume_git.errors import Blocked
from lume_git.recall.boot.budget import Section, utf16_length
from lume_git.repo.days import with_catalogue
from lume_git.repo.disk import read_bytes
from lume_git.repo.locks import lock
from lume_git.repo.now import now_path
from lume_git.repo.projects import project_at
from lume_git.repo.repository import Repo, open_repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.team import is_teams
from lume_git.setup.launch import lume_command
from lume_git.sync.record import LAST_SYNC
from lume_git.text.encoding import digest

SYNC_SECONDS = 4.0  # From the hook's start, so that sessions that queue do not add theirs up.
_STILL_SYNCING = (
    "the sync is still running, so what other machines wrote may be missing here; "
    "`git lume search` finds it once it has arrived"
)
_UNJOINED = (
    "this repo holds a team's memory that your user has not joined, so it is not shown here and "
    "what you write goes to their personal one; they can join it with `git lume init`"
)
_PATIENCE = 40.0
_FOLDER = "cache/waking"
_FRESH_FOR = 60.0
_OPENING, _LAUNCHER = "Your memory, kept by lume.", "bin/git-lume"
_FOR_A_SUBAGENT = 3_990  # Characters. With the line breaks between its parts, at most 4,000.


def wake(event: Event) -> str:
    """The whole context, for a harness that takes it in one piece."""
    sections = _sections(event, _sync(event, time.time()), None)
    news = untold(event, sections)
    note_told(event, sections)
    return "\n\n".join([_OPENING, *(section.text for section in news)])


def wake_in_parts(event: Event, part: int) -> str:
    """Part number `part`, from 1; empty if the context needs fewer."""
    repo, started = event.repo, time.time()
    if part == 1:
        _put_lume_on_path(repo)
    key = digest(event.text("session_id"), event.text("source"))
    names = [f"{key}-{number}" for number in range(1, event.harness.parts + 1)]
    try:
        with lock(repo, "waking", _PATIENCE):
            _drop_uncollected(repo)
            mine = repo.state.path(_FOLDER, names[part - 1])
            if not os.path.exists(mine):
                for name, text in zip(names, _parts(event, _sync(event, started)), strict=True):
                    repo.state.write(f"{_FOLDER}/{name}", text.encode())
            text = (read_bytes(mine) or b"").decode()
            repo.state.remove(_FOLDER, names[part - 1])
            return text
    except (Blocked, OSError):  # A stuck hook or a full disk is no reason to wake with nothing.
        # Each hook now builds the context itself, and must ignore what the others noted as told.
        afresh = event._replace(fields={**event.fields, "source": "startup"})
        return _parts(afresh, [])[part - 1]


def wake_subagent(event: Event) -> str:
    """Its parent has synced, and gives it its task, so it gets only the rules and the habits."""
    # Too slow for five of the six hooks.
    from lume_git.actions.memories import Memories
    from lume_git.recall.boot.standing import standing_rules

    repo, session = with_catalogue(event.repo.for_reading()), event.text("session_id")
    is_put_on_path = event.harness.name == "claude-code" and repo.state.has(_LAUNCHER)
    opening = f"{_OPENING}\n\n{_habits(repo, None, is_put_on_path=is_put_on_path).text}"
    room, sections = _FOR_A_SUBAGENT - utf16_length(opening), list[Section]()
    if is_shared_session(repo, session):
        sections = standing_rules(repo, project_at(repo), room, shared=True)
    else:
        opened = Memories(repo).to_read()
        while opened:  # The personal memory first, so that the team's gets the room that is left.
            memory, here, _ = opened.pop()
            rules = standing_rules(memory, here, room // (len(opened) + 1), shared=False)
            room -= sum(utf16_length(section.text) + 2 for section in rules)
            sections = [*rules, *sections]
    return "\n\n".join([opening, *(section.text for section in sections)])


def _sync(event: Event, started: float) -> list[str]:
    """Start a sync, and wait briefly. Returns a warning if it is still running.

    The sync is a process of its own, which outlives the hook. So no remote, lock or git hook keeps
    the agent waiting, and no merge is cut short. If it fails, boot reports that.
    """
    waiters = []
    for repo in (one.repo for one in event.for_each):
        with suppress(OSError):
            if os.path.getmtime(repo.state.path(LAST_SYNC)) > started:
                continue  # A session that started with this one has just done it.
        child = start_lume(repo, "hook", "before-session")
        waiters.append(threading.Thread(target=child.wait, daemon=True))
        waiters[-1].start()
    for waiter in waiters:
        waiter.join(started + SYNC_SECONDS - time.time())
    return [_STILL_SYNCING] if any(waiter.is_alive() for waiter in waiters) else []


def _parts(event: Event, about_sync: list[str]) -> list[str]:
    count = event.harness.parts
    most = count * ROOM
    sections = _sections(event, about_sync, most)
    # Parts are seldom full, so the context may have to shrink to fit in them.
    while len(parts := in_parts(untold(event, sections))) > count:
        most = int(min(most, sum(utf16_length(section.text) for section in sections)) * 0.9)
        sections = _sections(event, about_sync, most)
    note_told(event, sections)
    return parts + [""] * (count - len(parts))


def _sections(event: Event, about_sync: list[str], max_chars: int | None) -> list[Section]:
    from lume_git.actions.boot import boot  # Too slow for five of the six hooks.
    from lume_git.agents.hooks.cut_notes import cut_parts
    from lume_git.recall.boot.context import BootRequest

    repo = with_catalogue(open_repo(event.repo.top).for_reading())  # A sync may change the policy.
    project, shared = project_at(repo), is_shared_session(repo, event.text("session_id"))
    shown = event.harness.injects(event.fields)
    injected = {os.path.relpath(name, repo.top): cut for name, cut in shown.items()}
    request = BootRequest(max_chars=max_chars, project=project, shared=shared, injected=[*injected])
    warnings = [*about_sync, _UNJOINED] if event.is_unjoined else about_sync
    sections = boot(repo, request, warnings).sections
    if not shared:
        sections = [*cut_parts(repo, injected), *sections]
    if "AGENTS.md" in shown:  # It holds the habits.
        return sections
    now = os.path.join(repo.top, now_path(repo, project))
    return [_habits(repo, now, is_put_on_path="CLAUDE_ENV_FILE" in os.environ), *sections]


def _habits(repo: Repo, now: str | None, *, is_put_on_path: bool) -> Section:
    is_found = is_put_on_path or _is_on_path()
    lume = "git lume" if is_found else shlex.join(lume_command())
    lines = habits(now, lume, in_team=is_teams(repo))
    return Section("habits", "How to use this memory", (lines,))


def _is_on_path() -> bool:
    return any(os.access(f"{folder}/git-lume", os.X_OK) for folder in os.get_exec_path())


def _drop_uncollected(repo: Repo) -> None:
    for name in repo.state.names(_FOLDER):
        if time.time() - os.path.getmtime(repo.state.path(_FOLDER, name)) > _FRESH_FOR:
            repo.state.remove(_FOLDER, name)


def _put_lume_on_path(repo: Repo) -> None:
    """For an installation in a virtual environment: only `git-lume` is added, not its Python."""
    exports = os.environ.get("CLAUDE_ENV_FILE")
    if not exports or _is_on_path():
        return
    script = f'#!/bin/sh\nexec {shlex.join(lume_command())} "$@"\n'
    with suppress(OSError), open(exports, "a", encoding="utf-8") as file:
        repo.state.write(_LAUNCHER, os.fsencode(script), mode=0o777)
        file.write(f'export PATH="$PATH":{shlex.quote(repo.state.path("bin"))}\n')
