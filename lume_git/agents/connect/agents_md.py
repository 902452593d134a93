"""The habits in `AGENTS.md`, for any agent that reads it. It is committed, so it names no path."""

import os
import shlex

from lume_git.agents.connect import files, memory_side
from lume_git.agents.connect.request import (
    ConnectRequest,
    ConnectResult,
    is_own_project,
    project_folder,
    project_git,
)
from lume_git.agents.habits import lesson
from lume_git.repo.now import now_for_anybody
from lume_git.repo.projects import project_at
from lume_git.repo.repository import Repo
from lume_git.repo.team import is_teams


def connect(repo: Repo, request: ConnectRequest) -> ConnectResult:
    file, now = _file(), now_for_anybody(repo, project_at(repo))
    files.with_block(file, "")  # A file that is in disorder is refused before anything changes.
    notices = memory_side.create_now(repo)
    if is_own_project(repo):
        text = lesson(memory_side.from_checkout(repo, now), in_team=is_teams(repo))
    elif memory_side.name_for_this_project(repo):
        text = lesson(f"{now} (in the folder that `git config lume.repo` names)")
        notices += ("in another clone, `git config lume.repo PATH` says where the memory is",)
    elif project_git():  # It has a memory of its own, which a plain `git lume` would find.
        text = lesson(f"$LUME_REPO/{now}", 'git lume -C "${LUME_REPO:?}"')
        notices += (f"start the agent with LUME_REPO={shlex.quote(repo.top)}",)
    else:
        text = lesson(os.path.join(repo.top, now), f"git lume -C {shlex.quote(repo.top)}")
        notices += ("this folder is in no git repo, so the file holds the memory's path",)
    memory_side.note_project(repo, project_folder())
    return ConnectResult(file, files.put_file(file, files.with_block(file, text)), notices)


def disconnect(directory: str | None, request: ConnectRequest) -> ConnectResult:
    return ConnectResult(_file(), files.put_file(_file(), files.with_block(_file(), "")))


def _file() -> str:
    return os.path.join(project_folder(), "AGENTS.md")
