"""`git-lume hook NAME`: what the shims, the merge driver and the pre-commit framework call."""

import os
import sys
from collections.abc import Sequence

from lume_git.cli.findings import findings_report
from lume_git.cli.report import Report
from lume_git.config import RULES, Rule
from lume_git.errors import UsageError
from lume_git.git.here import git_here
from lume_git.git.process import Git
from lume_git.git.staging import ask_staged
from lume_git.guard.findings import Finding


def run_hook(argv: Sequence[str]) -> Report:
    name, *args = argv or [""]
    if name == "before-session":
        from lume_git.actions.jobs import before_session  # Too slow for each commit.

        return Report(None, notices=before_session())
    if name == "after-session":
        from lume_git.actions.jobs import after_session  # Too slow for each commit.

        return Report(None, notices=after_session("".join(args)))
    git = git_here()  # Never LUME_REPO: a hook judges the repo that called it.
    if name == "merge-driver":
        from lume_git.sync.driver import merge_in_place  # Too slow for each commit.

        return Report(None, status=0 if merge_in_place(git, *args) else 1)
    if name in ("shield", "shield-from-within", "before-stash", "stashed", "unstashed", "upkeep"):
        from lume_git.cli.stash_hooks import run_stash_hook  # Too slow for each commit.

        return Report(None, status=run_stash_hook(git, name, args))
    findings = [finding for finding in _findings(git, name, args) if finding.state == "open"]
    return findings_report(findings, any(finding.is_open_error for finding in findings))


def _findings(git: Git, name: str, args: Sequence[str]) -> list[Finding]:
    in_commit = "GIT_INDEX_FILE" in os.environ and "PRE_COMMIT_REMOTE_NAME" not in os.environ
    if name in ("pre-commit", "pre-merge-commit") or (name == "check" and in_commit):
        asked = ask_staged(git)
        from lume_git.guard.staged import NoPolicy, check_staged  # It loads while git compares.

        try:
            return check_staged(git, _rules(args), asked)
        except NoPolicy:
            return []
    from lume_git.guard import ref_updates  # Too slow for each commit.

    if name in ("check", "verify"):
        return [] if in_commit else _for_framework(git, _rules(args))
    updates = [line.split(" ") for line in sys.stdin.read().splitlines() if line]
    if name == "pre-push":
        return ref_updates.check_push(
            git, args[0], [(old, new, ref) for _, new, ref, old in updates]
        )
    if name == "pre-receive":
        return ref_updates.check_received(git, [(old, new, ref) for old, new, ref in updates])
    if name == "reference-transaction":
        return ref_updates.check_memory_branch(git, [(old, new, ref) for old, new, ref in updates])
    raise UsageError(f"there is no hook {name!r}", "run `git lume init` to renew the hooks")


def _for_framework(git: Git, rules: Sequence[Rule]) -> list[Finding]:
    """A push, `--from-ref … --to-ref …`, or else a run by hand such as `--all-files`."""
    from lume_git.actions.verify import (  # Too slow for each commit.
        check_as_it_stands,
        verify_range,
    )
    from lume_git.guard.ref_updates import check_push

    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if remote := os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        new = new or git.resolve(os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD"))
        ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/")
        found = check_push(git, remote, [(old or git.zero, new or git.zero, ref)])
    elif old and new:
        found = verify_range(git, f"{old}..{new}").failures()
    else:
        found = check_as_it_stands(git)
    return [finding for finding in found if finding.rule in rules]


def _rules(names: Sequence[str]) -> Sequence[Rule]:
    if unknown := [name for name in names if name not in RULES]:
        raise UsageError(f"there is no rule {unknown[0]!r}", f"the rules are {', '.join(RULES)}")
    return [rule for rule in RULES if rule in names or not names]
