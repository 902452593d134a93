"""Putting lume's hooks back when another tool, an upgrade or a move has switched them off."""

from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.git.hooks import hooks_dir
from lume_git.repo.branch import guards_refs
from lume_git.repo.own_branch import code_checkout, has_own_branch
from lume_git.repo.repository import Repo
from lume_git.setup.driver import install_driver
from lume_git.setup.folder_settings import folder_hooks, set_folder_apart
from lume_git.setup.hooks import (
    CLONE_HOOKS,
    REF_HOOK,
    install_hooks,
    is_displaced,
    is_installed,
    misses_stashes,
    recorded_python,
    unshielded_stages,
)
from lume_git.setup.launch import has_lume
from lume_git.store.shield import clear_marks


def keep_hooks_on(repo: Repo) -> None:
    """It never fails: `doctor` names what could not be mended."""
    git = repo.git
    with suppress(LumeError, OSError):
        if has_own_branch(git):
            is_off = hooks_dir(git) != folder_hooks(git)
            if is_off:
                set_folder_apart(git)
            code = code_checkout(git)
            is_off = is_off or is_displaced(code) or not is_installed(code, "pre-push")
        else:
            is_off = is_displaced(git)
        if repo.setting("hooks") == "native" and (is_off or _has_lost_python(repo)):
            names = [*CLONE_HOOKS, REF_HOOK] if guards_refs(git) else CLONE_HOOKS
            install_hooks(git, names, repo.config.root)
            install_driver(repo)
        elif repo.setting("hooks") in ("native", "pre-commit") and _is_exposed(repo):
            install_hooks(git, [], repo.config.root)
            install_driver(repo)
        clear_marks(git)


def _is_exposed(repo: Repo) -> bool:
    return misses_stashes(repo.git) or bool(unshielded_stages(repo.git))


def _has_lost_python(repo: Repo) -> bool:
    python = recorded_python(repo.git)
    return python is not None and not has_lume(python)
