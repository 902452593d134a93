"""Undoing `init` in one clone. The memory's text, its branch and the local state stay."""

import os
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.git.process import Git
from lume_git.models.settings import CHOSEN_KEY
from lume_git.repo.branch import ACKNOWLEDGED, BRANCH_KEY, GUARD_REFS_KEY, SUCCESSOR_KEY
from lume_git.repo.own_branch import OWN_BRANCH_KEY, code_checkout, has_own_branch, remove_folder
from lume_git.repo.repository import Repo
from lume_git.repo.team import PUSH_KEY
from lume_git.repo.upgrade import upgrade_clone
from lume_git.setup.driver import remove_driver
from lume_git.setup.folder_settings import forget_folder
from lume_git.setup.hooks import remove_hooks
from lume_git.store.pending import commit_all_pending
from lume_git.store.transaction import transact
from lume_git.sync.scope import WHOLE_KEY

_KEYS = ("lume.hooks", BRANCH_KEY, GUARD_REFS_KEY, SUCCESSOR_KEY, WHOLE_KEY, OWN_BRANCH_KEY)


def empty_folder(repo: Repo) -> list[str]:
    """Commit what `.lume/` holds beyond its branch. Gives the files that would still be lost."""
    with suppress(LumeError):  # Whatever was not committed is in the list.
        transact(repo, lambda tx: commit_all_pending(tx, notes=True))
    rows = repo.git.fields("status", "-z", "--porcelain", "--no-renames", "-uall", "--ignored")
    return [os.path.join(repo.top, row[3:]) for row in rows if not row.endswith(".DS_Store")]


def uninstall(git: Git) -> list[str]:
    """Says which hooks were removed. For `.lume/`, call `empty_folder` first."""
    upgrade_clone(git)
    remove_driver(git)
    git.attempt("update-ref", "-d", ACKNOWLEDGED)
    removed = remove_hooks(git)
    if has_own_branch(git):
        folder, git = git, code_checkout(git)
        os.chdir(git.cwd)  # We may stand in the folder.
        remove_folder(folder)
        forget_folder(git)
    if git.settings.get("lume.summariser") == "extractive" and not git.enabled(CHOSEN_KEY):
        git.configure("lume.summariser", None)
    for key in (*_KEYS, PUSH_KEY):
        git.configure(key, None)
    return removed
