"""Installing lume's shims beside whatever hooks a repo already has, and taking them away."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.hooks import (
    CHAINED_SUFFIX,
    FORMER_PATH_KEY,
    OWN_FOLDER,
    hook_files,
    hooks_dir,
    owner,
    users_hooks_dir,
)
from lume_git.git.process import Git
from lume_git.repo.disk import remove_file, write_atomically
from lume_git.repo.own_branch import code_checkout, has_own_branch
from lume_git.repo.state import State
from lume_git.setup.launch import START
from lume_git.shipped import shipped

CLONE_HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
REF_HOOK = "reference-transaction"
SERVER_HOOK = "pre-receive"
_SCRIPTS = {name: name for name in (*CLONE_HOOKS, REF_HOOK)} | {SERVER_HOOK: "pre-push"}
# Forwarded even if absent today, so that one added to the user's folder later runs too.
_USUAL = ("prepare-commit-msg", "commit-msg", "post-commit", "post-checkout", "post-merge")
_FORMER_SCOPE_KEY = "lume.formerhookspathwaslocal"
_INCLUDED = "lume/hooks.config"  # Relative to the clone's config, which includes it.


def install_hooks(git: Git, names: Sequence[str], root: str) -> None:
    if not has_own_branch(git):
        _stand_in_if_redirected(git, root)
    elif "pre-push" in names:  # `git push --all` in the code's checkout sends this branch too.
        code = code_checkout(git)
        _stand_in_if_redirected(code, root)
        _install(code, ["pre-push"], root)
    _install(git, names, root)


def _install(git: Git, names: Sequence[str], root: str) -> None:
    for name in names:
        ours = [path for path, whose in hook_files(git, name) if whose == "lume"]
        path = ours[0] if ours else os.path.join(hooks_dir(git), name)
        if not ours and os.path.lexists(path) and not _is_shim(path):
            _chain(path)
        _write_shim(git, path, name, _SCRIPTS[name], root)


def remove_hooks(git: Git) -> list[str]:
    """Put back what was there. Says which hooks were removed."""
    removed = [name for name in _SCRIPTS if is_installed(git, name)]
    _give_back_hooks_path(git)
    git.attempt("config", "--local", "--fixed-value", "--unset-all", "include.path", _INCLUDED)
    git.forget_settings()
    remove_file(os.path.join(git.common_dir, _INCLUDED))
    folders = [_own_folder(git), os.path.join(git.common_dir, "hooks")]
    for folder in [*folders, hooks_dir(git)] if has_own_branch(git) else folders:
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            path = os.path.join(folder, name)
            if _is_shim(path):
                remove_file(path)
                chained = os.path.join(folder + CHAINED_SUFFIX, name.removesuffix(".legacy"))
                if name.endswith(".legacy") and owner(chained) == "framework":
                    remove_file(chained)  # The framework has since installed itself afresh.
                elif os.path.lexists(chained):
                    os.rename(chained, path)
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


def is_displaced(git: Git) -> bool:
    """Whether `core.hooksPath` has come to lead past lume's shims, or they past a user's hook."""
    if not git.settings.get("core.hookspath"):
        return False
    own = _own_folder(git)
    if hooks_dir(git) != own or FORMER_PATH_KEY in git.settings:  # The latter would not last.
        return True
    return not all(os.path.exists(f"{own}/{name}") for name in _forwarded(git))


def _stand_in_if_redirected(git: Git, root: str) -> None:
    """Point git at a folder of ours, in which every hook calls on to the user's.

    Theirs is tracked, shared or another tool's, so it is left alone. So is their setting: ours is
    in a file that the config includes further down, and still wins when husky sets theirs again.
    """
    if not (git.settings.get("core.hookspath") or os.path.islink(hooks_dir(git))):
        return
    own = _own_folder(git)
    _give_back_hooks_path(git)
    for name in _forwarded(git):
        if name not in _SCRIPTS or not os.path.exists(os.path.join(own, name)):
            _write_shim(git, os.path.join(own, name), name, "forward", root)
    git.configure("core.hooksPath", own, file=os.path.join(git.common_dir, _INCLUDED))
    State(git).share(os.path.join(git.common_dir, _INCLUDED))
    if _INCLUDED not in git.values("include.path"):
        git.run("config", "--local", "--add", "include.path", _INCLUDED)
        git.forget_settings()


def _give_back_hooks_path(git: Git) -> None:
    """Release 0.1.0 overwrote `core.hooksPath`, and kept the user's value under another key."""
    former = git.settings.get(FORMER_PATH_KEY)
    if not former:
        return
    if (git.maybe("config", "--local", "core.hooksPath") or "").endswith(OWN_FOLDER):
        git.configure("core.hooksPath", former if git.enabled(_FORMER_SCOPE_KEY) else None)
    git.configure(FORMER_PATH_KEY, None)
    git.configure(_FORMER_SCOPE_KEY, None)


def _forwarded(git: Git) -> set[str]:
    folder = users_hooks_dir(git)
    present = os.listdir(folder) if os.path.isdir(folder) else []
    return {*_USUAL, *(name for name in present if re.fullmatch(r"[a-z]+[a-z-]+", name))}


def _chain(path: str) -> None:
    """Move a hook to a folder beside its own, with links to its old neighbours. Many hooks go by
    their own name, or look for files relative to themselves."""
    folder, name = os.path.split(path)
    beside = folder + CHAINED_SUFFIX
    os.makedirs(beside, exist_ok=True)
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
