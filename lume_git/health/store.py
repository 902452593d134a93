"""Open shards, and text that is waiting: queued, held or uncommitted."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from lume_git.config import POLICY_FILE
from lume_git.git.busy import lock_files, operation_in_progress
from lume_git.git.process import short_name
from lume_git.git.trees import dirty_paths
from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.policy import policy_at
from lume_git.repo.queue import QUEUE
from lume_git.repo.repository import Repo
from lume_git.store.quarantine import LOOKALIKE, LOST, quarantined_files
from lume_git.text.plurals import counted

_STALE_AFTER = 60


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    today, config = repo.today(), repo.config
    yield Figure("root", config.root, f"Memory: {config.root}/, in the {config.layout} layout")
    yield Figure("layout", config.layout)
    branch = repo.branch_name
    where = f", in {repo.top}" if has_own_branch(repo.git) else ""
    if not repo.is_on_branch():
        where = f"; this checkout is on {short_name(repo.git.branch() or 'a detached HEAD')}"
    yield Figure("branch", branch, f"Branch: {branch}{where}")
    count = len(days.entries(today))
    yield Figure("today", str(today), f"Today: {today}, {counted(count, 'entry', 'entries')}")
    shards = days.shards()
    listed = ", ".join(f"{len(paths)} on {day}" for day, paths in list(shards.items())[-5:])
    more = f", and more on {len(shards) - 5} earlier days" if len(shards) > 5 else ""
    every = [path for paths in shards.values() for path in paths]
    yield Figure("shards", every, f"Open shards: {listed or 'none'}{more}")
    yield Figure("queued", len(repo.state.names(QUEUE)))
    yield Figure("held", quarantined_files(repo))


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    locks, operation = lock_files(repo.git), operation_in_progress(repo.git)
    if waiting := len(repo.state.names(QUEUE)):
        cause = f" while {locks[0]} exists" if locks else ""
        message = f"{counted(waiting, 'saved entry waits', 'saved entries wait')} to be committed"
        if repo.home():
            fix = "`git lume sync` commits them, or says why not"
            yield Problem("queued", message + cause, fix)
        else:
            fix = f"the first lume command on {repo.branch_name} does that"
            yield Problem("queued", message, fix, "note")
    for lock in locks:
        with suppress(FileNotFoundError):
            if time.time() - os.stat(lock).st_mtime > _STALE_AFTER:
                yield Problem(
                    "lock", f"{lock} blocks every commit", "if no git is running, delete it"
                )
    if operation:
        fix = "`git lume sync` settles its journals; finish or abort the rest"
        fix = fix if operation == "merge" else "finish or abort it"
        yield Problem("interrupted", f"git has stopped in the middle of a {operation}", fix)
    committed = policy_at(repo.git, repo.git.head())
    if committed and committed != repo.config:
        message = f"{POLICY_FILE} has changes that bind no write until they are committed"
        yield Problem("policy", message, "commit or undo them", "note")
    for file in quarantined_files(repo):
        if (name := os.path.basename(file)).startswith(LOST):
            from lume_git.guard.findings import how_to_decide  # Too slow for `status` and `boot`.

            message = f"a lost line that may hold a password waits in {file}"
            yield Problem("held", message, f"its owner decides: {how_to_decide(name[len(LOST) :])}")
        elif name.startswith(LOOKALIKE):
            fix = "its owner decides what of it to write again, and then deletes the file"
            yield Problem("held", f"text that may repeat a redacted entry is in {file}", fix)
        else:
            fix = "save what you want of it with `git lume write`, then delete the file"
            yield Problem("held", f"text that could not be committed is in {file}", fix)


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    from lume_git.guard.worktree import check_work  # Too slow for `status` and `boot`.

    if repo.git.branch() is None and not operation_in_progress(repo.git):
        message = "HEAD is detached, so what is written here by hand is not committed"
        yield Problem("detached", message, "switch to a branch")
    # A wipe that only warns counts too, since `sync` would commit it.
    faults = [finding for finding in check_work(repo) if finding.needs_settling]
    for finding in faults:
        if not (finding.losses or finding.wipe):  # Every boot names those.
            yield Problem("uncommitted", str(finding), finding.fix)
    dirty = filter(repo.layout.place, dirty_paths(repo.git, repo.layout.pathspecs))
    for path in sorted(set(dirty).difference(finding.path for finding in faults)):
        yield Problem("uncommitted", f"{path} has uncommitted text", "run `git lume sync`")
