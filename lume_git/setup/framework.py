"""Running lume's checks through the pre-commit framework instead of native hooks."""

import os
import re
import subprocess
import sys
from contextlib import suppress

from lume_git.errors import UsageError
from lume_git.git.hooks import PREK_MARK, configured_hooks, hook_files
from lume_git.git.process import Git
from lume_git.repo.disk import read_bytes, write_atomically
from lume_git.setup.hooks import CLONE_HOOKS
from lume_git.text.encoding import decode, encode

FRAMEWORK_CONFIG = ".pre-commit-config.yaml"
_TYPES = [word for name in CLONE_HOOKS for word in ("-t", name)]
INSTALL = f"pre-commit install {' '.join(_TYPES)}"
_HOOKS = """\
- repo: local
  hooks:
    - id: lume-check
      name: 'lume: every rule'
      entry: git-lume hook check
      language: system
      always_run: true
      pass_filenames: false
      stages: [pre-commit, pre-merge-commit, manual]
    - id: lume-verify
      name: 'lume: the commits being pushed'
      entry: git-lume hook verify
      language: system
      always_run: true
      pass_filenames: false
      stages: [pre-push, pre-commit, manual]
"""


def lists_lume(config: str, hook: str = "lume-check") -> bool:
    return re.search(rf"(?m)^[^#\n]*\bid: *['\"]?{hook}\b", config) is not None


def with_lume(config: str) -> str:
    """The framework's config with lume's hooks first. Edited as text, so comments stay."""
    if lists_lume(config):
        return config
    config = config if config.strip() else "repos:\n"
    opening = re.search(r"(?m)^repos:[ \t]*(\[ *\])?[ \t]*(#.*)?(?:\r?\n|\Z)", config)
    if opening is None and (in_brackets := re.search(r"(?m)^repos:\s*\[", config)):
        import yaml  # Too slow for `status`.

        [item] = yaml.safe_load(_HOOKS)
        line = yaml.safe_dump(item, default_flow_style=True, sort_keys=False, width=10_000).strip()
        return f"{config[: in_brackets.end()]}{line}, {config[in_brackets.end() :]}"
    if opening is None:
        raise UsageError(
            f"{FRAMEWORK_CONFIG} has no `repos:` at the start of a line", "give it one"
        )
    rest = config[opening.end() :]
    first = re.match(r"(?:[ \t]*(?:#.*)?\r?\n)*( *)-", rest)
    indent = first[1] if first else "  "
    block = "".join(f"{indent}{line}\n" for line in _HOOKS.splitlines())
    head = f"repos: {opening[2] or ''}".rstrip()
    return f"{config[: opening.start()]}{head}\n{block}{rest}"


def add_to_code(git: Git) -> list[str]:
    """List lume's hooks in a code repo, whose commits are its owner's to make. Gives notices."""
    path = os.path.join(git.cwd, FRAMEWORK_CONFIG)
    config = decode(read_bytes(path) or b"")
    if lists_lume(config):
        return []
    if error := too_old():
        raise error
    write_atomically(path, encode(with_lume(config)))
    return [f"{FRAMEWORK_CONFIG} now lists lume's hooks; commit it with your code"]


def too_old() -> UsageError | None:
    """Before 3.2, pre-commit knows other names for the stages, and would refuse every commit."""
    import shutil  # Too slow for `status` and `boot`.

    if program := shutil.which("pre-commit"):
        said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        version = tuple(map(int, re.findall(r"\d+", said)[:2]))
        if version and version < (3, 2):
            fix = "upgrade it, or leave out --hooks for lume's own hooks, which work beside it"
            return UsageError(f"{said.strip()} is too old for lume's hooks, which need 3.2", fix)
    return None


def is_active(git: Git, hook: str = "pre-commit") -> bool:
    in_file = any(whose == "framework" for _, whose in hook_files(git, hook))
    return in_file or any(one.is_framework for one in configured_hooks(git, hook))


def activate(git: Git) -> str | None:
    """Have the framework install its hooks. If that fails, returns the command for the user."""
    import shutil  # Too slow for `status` and `boot`.

    if _has_preks_hooks(git):  # Beside pre-commit's, they would run twice or refuse every commit.
        name, command = "prek", ["prek"]
    elif program := shutil.which("pre-commit") or shutil.which("prek"):
        name, command = "pre-commit", [program]
    else:
        name, command = "pre-commit", [sys.executable, "-E", "-P", "-m", "pre_commit"]
    with suppress(FileNotFoundError):
        done = subprocess.run([*command, "install", *_TYPES], cwd=git.cwd, capture_output=True)
        git.forget_settings()  # With a newer git, prek's hooks may be settings.
        if done.returncode == 0:
            return None
    return f"{name} install {' '.join(_TYPES)}"


def _has_preks_hooks(git: Git) -> bool:
    files = (path for name in CLONE_HOOKS for path, _ in hook_files(git, name))
    settings = (hook.name for name in CLONE_HOOKS for hook in configured_hooks(git, name))
    in_file = any(PREK_MARK in decode(read_bytes(path) or b"") for path in files)
    return in_file or any("prek" in name for name in settings)
