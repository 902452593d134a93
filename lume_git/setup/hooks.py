"""Installing lume's shims beside whatever hooks a repo already has, and taking them away."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.busy import COMMITTING
from lume_git.git.hooks import (
    CHAINED_SUFFIX,
    HOOKS_CONFIG,
    OWN_FOLDER,
    STASH_FILTER,
    configure_hooks,
    configured_hooks,
    has_framework_config,
    hook_files,
    hooks_dir,
    owner,
    shield_name,
    users_hooks_dir,
)
from lume_git.git.process import Git
from lume_git.repo.disk import read_bytes, remove_file, write_atomically
from lume_git.repo.own_branch import code_checkout, has_own_branch
from lume_git.repo.state import State
from lume_git.setup.launch import START, lume_command
from lume_git.shipped import shipped

CLONE_HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
REF_HOOK = "reference-transaction"
SERVER_HOOK = "pre-receive"
_INDEX_HOOK = "post-index-change"
_SCRIPTS = {name: name for name in (*CLONE_HOOKS, REF_HOOK, _INDEX_HOOK)}
_SCRIPTS[SERVER_HOOK] = "pre-push"
# Forwarded even if absent today, so that one added to the user's folder later runs too.
_USUAL = ("prepare-commit-msg", "commit-msg", "post-commit", "post-checkout", "post-merge")
# The hooks at which the framework can run. It stashes at every one.
_STAGES = (*CLONE_HOOKS, *_USUAL, "post-rewrite", "pre-rebase")
_CONFIGURED = "lume/run-configured"  # Under git's common directory.


def install_hooks(git: Git, names: Sequence[str], root: str) -> None:
    """Install the shims `names`, and shield the memory at each stage where the framework runs."""
    if not has_own_branch(git):
        _stand_in_if_redirected(git, root)
    elif "pre-push" in names:  # `git push --all` in the code's checkout sends this branch too.
        code = code_checkout(git)
        _stand_in_if_redirected(code, root)
        _install(code, ["pre-push"], root)
    _install(git, names, root)
    if git.top and not has_own_branch(git):
        _install(git, [_INDEX_HOOK], root)
    for stage in unshielded_stages(git):
        _shield(git, stage, root)
    if has_framework_config(git) and not has_own_branch(git):
        for stage in _STAGES:  # If prek is installed later, git would run it before any shim.
            _run_instead_of(git, stage, f"prek-managed-{stage}", root)


def _install(git: Git, names: Sequence[str], root: str) -> None:
    for name in names:
        _put_in_front(git, name, _SCRIPTS[name], root)


def _put_in_front(git: Git, name: str, script: str, root: str) -> None:
    path = os.path.join(hooks_dir(git), name)
    if owner(path) == "framework" and _is_shim(f"{path}.legacy"):
        _unchain(f"{path}.legacy")
    if os.path.lexists(path) and not _is_shim(path):
        _chain(path)
    _write_shim(git, path, name, script, root)


def remove_hooks(git: Git) -> list[str]:
    """Put back what was there. Says which hooks were removed."""
    removed = [name for name in _SCRIPTS if is_installed(git, name)]
    git.attempt("config", "--local", "--fixed-value", "--unset-all", "include.path", HOOKS_CONFIG)
    git.forget_settings()
    for file in (HOOKS_CONFIG, _CONFIGURED):
        remove_file(os.path.join(git.common_dir, file))
    remove_file(os.path.join(git.dir, COMMITTING))
    folders = [_own_folder(git), os.path.join(git.common_dir, "hooks")]
    for folder in [*folders, hooks_dir(git)] if has_own_branch(git) else folders:
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            path = os.path.join(folder, name)
            if _is_shim(path):
                _unchain(path)
    beside = os.path.join(git.common_dir, "hooks" + CHAINED_SUFFIX)
    with suppress(OSError):
        for name in os.listdir(beside):
            path = os.path.join(beside, name)
            if _is_sibling_link(path):
                remove_file(path)
        os.rmdir(beside)
    return removed


def is_installed(git: Git, name: str) -> bool:
    """Whether git would reach lume's shim for this hook."""
    for path, whose in hook_files(git, name):
        if whose == "lume":
            with open(path, errors="replace") as file:
                return shipped("hooks/forward.sh") != file.read().rpartition("\n\n")[2]
    return False


def recorded_python(git: Git) -> str | None:
    """The interpreter that the pre-commit shim will try first."""
    for path, whose in hook_files(git, "pre-commit"):
        if whose == "lume":
            with open(path, errors="replace") as file:
                found = re.search(r"(?m)^python=(.*)", file.read())
            return shlex.split(found[1])[0] if found else None
    return None


def unshielded_stages(git: Git) -> list[str]:
    """The hooks at which the framework's stash would reach the memory's files."""
    if has_own_branch(git):
        return []
    return [stage for stage in _STAGES if _is_exposed(git, stage) or _exposed_settings(git, stage)]


def misses_stashes(git: Git) -> bool:
    """Whether nothing would tell lume of the stash of a framework that is run by hand."""
    return not has_own_branch(git) and not is_installed(git, _INDEX_HOOK)


def listen_for_end_of_stash(git: Git) -> None:
    """Only once there has been such a stash, since any filter costs each write a call of git."""
    key = f"filter.{STASH_FILTER}.smudge"
    command = shlex.join(lume_command("hook", "unstashed")).replace("%", "%%")
    if git.settings.get(key) != command:
        State(git).share(configure_hooks(git, {key: command}))


def _is_exposed(git: Git, stage: str) -> bool:
    """Whether the framework has a hook file at this stage that no shielding shim runs."""
    files = list(hook_files(git, stage))
    if all(whose != "framework" for _, whose in files):
        return False
    return b"shielded" not in (read_bytes(files[0][0]) or b"")


def _exposed_settings(git: Git, stage: str) -> list[str]:
    found = configured_hooks(git, stage)
    return [hook.name for hook in found if hook.is_framework and not hook.is_shielded]


def _shield(git: Git, stage: str, root: str) -> None:
    if _is_exposed(git, stage):
        _put_in_front(git, stage, _SCRIPTS[stage] if is_installed(git, stage) else "forward", root)
    for hook in _exposed_settings(git, stage):
        _run_instead_of(git, stage, hook, root)


def _run_instead_of(git: Git, stage: str, hook: str, root: str) -> None:
    """Disable `hook` in git's config, and add a hook that runs it shielded if it exists."""
    _write_shim(git, os.path.join(git.common_dir, _CONFIGURED), stage, "configured", root)
    ours, script = shield_name(stage, hook), f"$(git rev-parse --git-common-dir)/{_CONFIGURED}"
    settings = {
        f"hook.{ours}.command": f'"{script}" {shlex.join([stage, hook])}',
        f"hook.{ours}.event": stage,
        f"hook.{hook}.enabled": "false",
    }
    State(git).share(configure_hooks(git, settings))


def is_displaced(git: Git) -> bool:
    """Whether `core.hooksPath` bypasses lume's shims, or the shims miss a hook of the user's."""
    if not git.settings.get("core.hookspath"):
        return False
    own = _own_folder(git)
    if hooks_dir(git) != own:
        return True
    return not all(os.path.exists(f"{own}/{name}") for name in _forwarded(git))


def _stand_in_if_redirected(git: Git, root: str) -> None:
    """If the user has a hooks folder of their own, point git at lume's, whose hooks call theirs.

    Their folder is left alone, since it may be tracked, shared or another tool's. Their setting is
    left too. Ours is in a file that the config includes later, so it still wins when husky sets
    theirs again.
    """
    if not (git.settings.get("core.hookspath") or os.path.islink(hooks_dir(git))):
        return
    own = _own_folder(git)
    for name in _forwarded(git):
        if name not in _SCRIPTS or not os.path.exists(os.path.join(own, name)):
            _write_shim(git, os.path.join(own, name), name, "forward", root)
    State(git).share(configure_hooks(git, {"core.hooksPath": own}))


def _forwarded(git: Git) -> set[str]:
    folder = users_hooks_dir(git)
    present = os.listdir(folder) if os.path.isdir(folder) else []
    return {*_USUAL, *(name for name in present if re.fullmatch(r"[a-z]+[a-z-]+", name))}


def _chain(path: str) -> None:
    """Move a user's hook to a sibling folder, with links to the files that were beside it. Many
    hooks depend on their own name, or on files relative to themselves."""
    folder, name = os.path.split(path)
    beside = folder + CHAINED_SUFFIX
    os.makedirs(beside, exist_ok=True)
    if os.path.lexists(f"{path}.legacy") and owner(path) == "framework":
        # The hook that it had displaced goes along, or its next `install` would overwrite that.
        os.replace(f"{path}.legacy", os.path.join(beside, f"{name}.legacy"))
    for other in set(os.listdir(folder)) - {*os.listdir(beside), *_SCRIPTS}:
        os.symlink(f"../hooks/{other}", os.path.join(beside, other))
    chained = os.path.join(beside, name)
    if os.path.lexists(chained):
        with open(path, "rb") as new, open(chained, "rb") as old:
            if new.read() != old.read() and not owner(path) == owner(chained) == "framework":
                raise UsageError(
                    f"both {path} and {chained} are hooks of yours", "keep one of them"
                )
    os.replace(path, chained)


def _unchain(shim: str) -> None:
    """Remove a shim, and put back the hook that it stood in front of."""
    folder, name = os.path.split(shim.removesuffix(".legacy"))
    chained = os.path.join(folder + CHAINED_SUFFIX, name)
    remove_file(shim)
    if shim.endswith(".legacy") and owner(chained) == "framework":
        remove_file(chained)  # The framework has since installed itself afresh.
    elif os.path.lexists(chained):
        os.rename(chained, shim)
    if _is_sibling_link(f"{chained}.legacy"):
        remove_file(f"{chained}.legacy")
    elif os.path.lexists(f"{chained}.legacy"):
        os.rename(f"{chained}.legacy", os.path.join(folder, f"{name}.legacy"))


def _is_sibling_link(path: str) -> bool:
    return os.path.islink(path) and os.readlink(path) == f"../hooks/{os.path.basename(path)}"


def _write_shim(git: Git, path: str, name: str, script: str, root: str) -> None:
    if os.path.dirname(path).endswith(OWN_FOLDER):
        chained = shipped("hooks/find-chained.sh").rstrip()
    else:
        chained = f'chained="${{0%/*}}{CHAINED_SUFFIX}/{name}"'
    values = {
        "HOOK": name,
        "PYTHON": shlex.quote(sys.executable),
        "ROOT": shlex.quote(root),
        "CHAINED": chained,
        "STAGES": " ".join(_STAGES),
        "START": shlex.quote(START),
    }
    head = re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], shipped("hooks/head.sh"))
    state = State(git)
    state.make_folder(os.path.dirname(path))
    write_atomically(path, os.fsencode(head + shipped(f"hooks/{script}.sh")), mode=0o777)
    state.share(path)


def _is_shim(path: str) -> bool:
    """Whether lume wrote it, even if it has lost its execute bit."""
    return owner(path, runnable=False) == "lume"


def _own_folder(git: Git) -> str:
    return git.common_dir + OWN_FOLDER
