"""What connecting changes on lume's side, whichever the harness is."""

import os
from contextlib import suppress

from lume_git.agents.connect.files import load_json, save_json
from lume_git.agents.connect.request import ConnectResult, project_folder, project_git
from lume_git.capture.consent import what_is_kept
from lume_git.errors import Blocked, LumeError
from lume_git.git.process import config_without_repo
from lume_git.git.worktrees import home_folder
from lume_git.harnesses.served import HARNESSES
from lume_git.repo.connections import (
    Connection,
    add_connection,
    connections,
    remove_connection,
)
from lume_git.repo.now import common_now
from lume_git.repo.opt_out import opted_out_by, set_opt_out
from lume_git.repo.own_branch import FOLDER, has_own_branch
from lume_git.repo.repository import Repo, has_memory, open_repo
from lume_git.repo.team import code_folder, is_teams, personal_beside
from lume_git.shipped import shipped
from lume_git.store.transaction import transact

NAMED_IN = "named-in.json"


def register(repo: Repo, new: Connection, result: ConnectResult) -> ConnectResult:
    """Record a connection whose files are in place, and add to `result` what a person must know."""
    harness, notices = HARNESSES[new.harness], [*create_now(repo), *result.notices]
    old = add_connection(repo, new, has_new_hooks=result.changed)
    changed = result.changed or old is None or old.capture != new.capture
    here = _folder_to_opt_out()
    if new.folder and opted_out_by(here) == here:
        set_opt_out(here, False)
        notices.append("this project had opted out, and now takes part again")
        changed = True
    if new.folder and (above := opted_out_by(here)):
        notices.append(f"{above} has opted out, so no hook acts here until you connect there")
    if new.capture:
        notices += what_is_kept(personal_beside(repo) or repo, harness)
    elif any(one.capture and not one.folder for one in connections(repo, new.harness)):
        notices.append("the connection made with --user still captures this project; see --opt-out")
    elif old and old.capture:
        notices.append("capture is now off; add --capture to keep it on")
    if harness.how_to_enable:
        notices.append(harness.how_to_enable)
    return ConnectResult(result.path, changed, tuple(notices))


def opt_out() -> ConnectResult:
    """No harness's hooks act where we stand, and `import` passes it over."""
    folder = _folder_to_opt_out()
    was_out = opted_out_by(folder) == folder
    set_opt_out(folder, True)
    is_home = folder == home_folder()
    notices = ("the repos below your home folder still take part",) if is_home else ()
    return ConnectResult(folder, not was_out, notices)


def _folder_to_opt_out() -> str:
    """The current repo, or the current folder if that repo is the home folder's (for dotfiles)."""
    top = project_folder()
    return os.getcwd() if top == home_folder() else top


def create_now(repo: Repo) -> tuple[str, ...]:
    """Create the common `NOW.md`. Not in a team's memory, where each agent starts its own."""
    if is_teams(repo) or repo.for_reading().find_note("NOW.md"):
        return ()
    path, text = common_now(repo, None), shipped("prompts/agent-now.md")
    try:
        transact(
            repo.home() or repo, lambda tx: tx.read(path) or tx.commit({path: text}, "start NOW.md")
        )
    except Blocked as why:
        return (f"{path} was not created: {why}",)
    return (f"created {from_checkout(repo, path)}, for the agent to keep current",)


def from_checkout(repo: Repo, path: str) -> str:
    """Turn a path in the memory into a path from the top of the repo that holds it."""
    return f"{FOLDER}/{path}" if has_own_branch(repo.git) else path


def name_for_every_project(repo: Repo, harness: str) -> tuple[str, ...]:
    """Make `repo` the personal memory. The former one loses its `--user` connections."""
    before = users_memory()
    repo.git.run("config", "--global", "--replace-all", "lume.repo", repo.top)
    if before in (None, repo.top):
        return ()
    notices = [f"lume.repo was {before}, and is now {repo.top}"]
    if former := other_memory(repo, before):
        for one in connections(former):
            if not one.folder and remove_connection(former, one) and one.harness != harness:
                again = f"git lume connect {one.harness} --user"
                notices.append(f"{HARNESSES[one.harness].title} used the former; run `{again}`")
    return tuple(notices)


def keep_beside(repo: Repo, former: Repo) -> tuple[str, ...]:
    """When a project gets a team's memory, keep its former memory as the personal one there."""
    if not is_teams(repo) or is_teams(former) or repo.setting("repo"):
        return ()
    repo.git.configure("lume.repo", former.top)
    note_project(former, code_folder(repo))
    return (f"{former.top} is still read here, as your personal memory",)


def other_memory(repo: Repo, path: str | None) -> Repo | None:
    """The memory at `path`, unless it is gone or is this clone by another name."""
    other = memory_if_any(path) if path else None
    return other if other and other.git.common_dir != repo.git.common_dir else None


def name_for_this_project(repo: Repo) -> bool:
    """Let a plain `git lume` find the memory from here. False if git's config cannot do that."""
    git = project_git()
    if git is None or git.top is None:
        return users_memory() == repo.top
    if has_memory(git):
        return False
    if git.maybe("config", "--type=path", "lume.repo") != repo.top:
        git.configure("lume.repo", repo.top)
    note_project(repo, git.top)
    return True


def note_project(repo: Repo, folder: str) -> None:
    """Record that a project's git config or `AGENTS.md` names the memory, for `uninstall`."""
    repo.state.save(NAMED_IN, sorted({*noted_projects(repo), folder}))


def noted_projects(repo: Repo) -> list[str]:
    return repo.state.read(NAMED_IN, list[str]) or []


def users_memory() -> str | None:
    return config_without_repo("--global", "--type=path", "lume.repo")


def forget_users_memory(repo: Repo | None) -> None:
    """Unset the global `lume.repo`, unless it names a memory other than `repo`."""
    if repo is None or not other_memory(repo, users_memory()):
        config_without_repo("--global", "--unset-all", "lume.repo")


def memory_if_any(directory: str | None) -> Repo | None:
    """A connection can be removed even if its memory is gone."""
    with suppress(LumeError):
        return open_repo(directory)
    return None


def note_user_of(shared: str, memory: str, *, is_using: bool) -> list[str]:
    """Add `memory` to the users of the file `shared`, or remove it. Returns all its users."""
    file = os.path.join(os.path.dirname(shared), "lume-memories.json")
    listed = load_json(file).get("memories", [])
    memories = [top for top in listed if top != memory and os.path.isdir(top)]
    if is_using:
        memories = sorted([*memories, memory])
    save_json(file, {"memories": memories} if memories else {})
    return memories
