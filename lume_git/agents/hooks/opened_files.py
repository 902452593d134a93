"""When a tool first reads or edits a file: what the memory holds about that file.

Most files have nothing, and that must be found out quickly, so little is imported here.
"""

import os
import re
from contextlib import suppress

from lume_git.agents.hooks.event import Event
from lume_git.agents.hooks.tool_use import absolute
from lume_git.errors import LumeError
from lume_git.git.worktrees import enclosing_checkout, own_path
from lume_git.repo.code_history import content_ids, moves_in_a_hurry
from lume_git.repo.file_days import days_with, has_facts_with, keys_for
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.team import PERSONAL, TEAM
from lume_git.text.encoding import digest
from lume_git.text.file_names import file_names

TOLD = "told-files"
_MOST_BRIEFED = 5  # In one answer, which a harness cuts at 10,000 characters.
_MOST_FILES = 50


def files_read(event: Event) -> list[str]:
    """A shell command counts as reading each file that it names. Codex has no other way to read."""
    given = event.fields["tool_input"]
    if path := given.get("file_path") or given.get("notebook_path"):
        return [absolute(event, path)]
    command = str(given.get("command") or "")
    folders = ["", *re.findall(r"""\bcd +["']?([^\s;&"']+)""", command)]
    names = dict.fromkeys([*file_names(command), *re.split(r"[\s;&|<>()]+", command)])
    paths = (absolute(event, os.path.join(folder, name)) for folder in folders for name in names)
    return list(filter(os.path.isfile, paths))


def briefings(event: Event, files: list[str]) -> str:
    """Each file is briefed once to a session, and once to each of its subagents."""
    repo, found = event.repo.for_reading(), list[str]()
    if is_shared_session(repo, event.text("session_id")):
        return ""
    memories = [repo]
    if event.personal:
        memories = [repo.labelled(TEAM), event.personal.for_reading().labelled(PERSONAL)]
    for (top, real), file in _in_checkouts(list(dict.fromkeys(files))[:_MOST_FILES]).items():
        told = f"{TOLD}/{digest(event.session, event.text('agent_id'), top, real)[:24]}"
        if repo.state.has(told) or len(found) == _MOST_BRIEFED:
            continue
        with suppress(LumeError):  # Nothing is known of a repo that git will not open.
            knowing = [memory for memory in memories if _may_be_known(memory, top, file)]
            text = _briefing(knowing, file) if knowing else ""
            if text and _is_first_to_note(repo, told):
                found.append(text)
    return "\n\n".join(found)


def _in_checkouts(files: list[str]) -> dict[tuple[str, str], str]:
    """Each file's name, by its checkout and its real path. A link may lead to another checkout."""
    found = {}
    for file in files:
        real = os.path.realpath(file)
        for name in dict.fromkeys((real, own_path(file))):
            if top := enclosing_checkout(os.path.dirname(name)):
                found[top, real] = name
    return found


def _may_be_known(repo: Repo, top: str, file: str) -> bool:
    moved, keys = moves_in_a_hurry(top, repo.state), set(content_ids(file))
    for name in {file, os.path.realpath(file)}:
        keys |= keys_for(top, os.path.relpath(name, top), moved, ())
    return bool(days_with(repo, keys)) or has_facts_with(repo, keys)


def _briefing(memories: list[Repo], file: str) -> str:
    from lume_git.actions.file_briefing import brief_on_file  # Too slow for each file.

    texts = (brief_on_file(memory, file, 1 / len(memories)) for memory in memories)
    return "\n".join(filter(None, texts))


def _is_first_to_note(repo: Repo, name: str) -> bool:
    """Create a marker file atomically, since the hooks of parallel tools run at the same time."""
    try:
        repo.state.make_folder(repo.state.path(TOLD))
        open(repo.state.path(name), "x").close()
    except OSError as error:  # On a full disk, it is better said twice than never.
        return not isinstance(error, FileExistsError)
    return True
