"""Whether this clone is guarded."""

import os
from collections.abc import Iterator
from typing import Literal

from lume_git.git.hooks import OWN_FOLDER, has_framework_config, owner
from lume_git.health.problem import Figure, Problem
from lume_git.repo.branch import guards_refs, recorded_branch
from lume_git.repo.days import Days
from lume_git.repo.failures import failures
from lume_git.repo.own_branch import code_checkout, has_own_branch
from lume_git.repo.repository import Repo
from lume_git.setup import framework
from lume_git.setup.hooks import (
    CLONE_HOOKS,
    REF_HOOK,
    is_installed,
    misses_stashes,
    recorded_python,
    unshielded_stages,
)
from lume_git.setup.launch import has_lume

_INIT = "run `git lume init`"
_SWITCH_ON = "run `git lume init --hooks native`"


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    state = _state(repo)
    yield Figure("hooks", state, f"Hooks: {state}")


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    state, python = _state(repo), recorded_python(repo.git)
    if state == "missing":
        can_install = not repo.git.settings.get("core.hookspath")  # Or else pre-commit refuses.
        is_frameworks = (
            repo.setting("hooks") == "pre-commit" and can_install and _lists(repo, "lume-check")
        )
        fix = f"run `{framework.INSTALL}`" if is_frameworks else _INIT
        yield Problem("hooks", "this clone's hooks are missing, so nothing guards it", fix)
    elif state == "shadowed":
        yield Problem("hooks", "lume's hooks are shadowed by core.hooksPath or another tool", _INIT)
    elif python and not has_lume(python):
        yield Problem("hooks", f"the hooks call {python}, which is gone or lacks lume", _INIT)

    stages = unshielded_stages(repo.git)
    if has_framework_config(repo.git) and misses_stashes(repo.git):
        stages.append("a run by hand")
    if stages:
        message = (
            f"the pre-commit framework stashes unstaged changes at {', '.join(stages)}, "
            "which can destroy what an agent appends just then"
        )
        yield Problem("stash", message, _SWITCH_ON if state == "none" else _INIT)
    for failure in failures(repo, "stash").values():
        message = f"at {failure.at}, the memory stayed in the framework's stash: {failure.cause}"
        yield Problem("stash", message, "mend that; its next stash then clears this")


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    from lume_git.setup.driver import DRIVER_KEY  # Too slow for `status` and `boot`.

    state = _state(repo)
    if state == "none":
        yield Problem("hooks", "hooks are switched off here", _SWITCH_ON, "note")
    branch = recorded_branch(repo.git) if guards_refs(repo.git) else None
    if branch and not is_installed(repo.git, REF_HOOK):
        yield Problem("hooks", "the hook that guards the branch is missing", _INIT)
    if branch and not repo.git.resolve(branch):
        fix = "run `git lume init --guard-refs`"
        yield Problem("hooks", f"the guarded branch, {branch}, is gone", fix)
    is_guarded_apart = has_own_branch(repo.git) and state == "native"
    if is_guarded_apart and not is_installed(code_checkout(repo.git), "pre-push"):
        yield Problem("hooks", "no hook keeps `git push --all` from publishing the memory", _INIT)
    if state == "pre-commit" and not framework.is_active(repo.git, "pre-push"):
        yield Problem("hooks", "no hook checks a push", f"run `{framework.INSTALL}`")
    if state == "pre-commit" and not _lists(repo, "lume-verify"):
        fix = f"add the hook `lume-verify` to {framework.FRAMEWORK_CONFIG}, or {_SWITCH_ON}"
        yield Problem("hooks", "the pre-commit framework runs no check of lume's at a push", fix)
    if DRIVER_KEY not in repo.git.settings:
        yield Problem("driver", "plain `git pull` would merge journals line by line", _INIT)


def _state(repo: Repo) -> Literal["native", "pre-commit", "none", "missing", "shadowed"]:
    """`none` is by the user's choice."""
    git = repo.git
    if all(is_installed(git, name) for name in CLONE_HOOKS):
        return "native"
    if repo.setting("hooks") == "none":
        return "none"
    if framework.is_active(git) and _lists(repo, "lume-check"):
        return "pre-commit"
    in_place = owner(os.path.join(git.common_dir, "hooks", "pre-commit")) == "lume"
    redirected = git.settings.get("core.hookspath") and (
        in_place or os.path.isdir(git.common_dir + OWN_FOLDER)
    )
    return "shadowed" if redirected else "missing"


def _lists(repo: Repo, hook: str) -> bool:
    return framework.lists_lume(repo.read(framework.FRAMEWORK_CONFIG), hook)
