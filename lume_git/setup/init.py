"""`init`: writing the policy, and setting up this clone's branch, hooks and merge driver."""

import os
from typing import Literal, NamedTuple, get_args

from lume_git.config import POLICY_FILE, RUNGS, parse_config
from lume_git.errors import UsageError
from lume_git.git.process import Git, short_name
from lume_git.git.trees import list_tree
from lume_git.git.worktrees import is_checkout
from lume_git.journal.layouts import LOGS
from lume_git.journal.periods import Period
from lume_git.models.settings import CHOSEN_KEY
from lume_git.redaction.local_copies import apply_new_redactions
from lume_git.repo.branch import (
    GUARD_REFS_KEY,
    SUCCESSOR_KEY,
    default_branches,
    guards_refs,
    holds_policy,
    likeliest_branch,
    memory_branch,
    record_branch,
    tip_of,
)
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.repository import Repo, policy_of
from lume_git.repo.upgrade import upgrade_clone
from lume_git.setup import framework
from lume_git.setup.driver import install_driver
from lume_git.setup.hooks import (
    CLONE_HOOKS,
    REF_HOOK,
    SERVER_HOOK,
    install_hooks,
    remove_hooks,
)
from lume_git.setup.policy import Choices, first_policy, revised_policy
from lume_git.setup.workflow import WORKFLOW, installed_source, workflow_for
from lume_git.store.left_alone import filtered_paths, ignored_paths, why_filtered
from lume_git.store.recovery import recovered
from lume_git.store.transaction import PATIENCE, Transaction, transact
from lume_git.sync.scope import WHOLE_KEY, are_starter_files
from lume_git.text.encoding import decode
from lume_git.text.plurals import first_few

HookMode = Literal["native", "pre-commit", "none"]
HOOK_MODES: tuple[HookMode, ...] = get_args(HookMode)


class Options(NamedTuple):
    policy: Choices = Choices()
    hooks: HookMode | None = None
    summariser: str | None = None
    guard_refs: bool = False
    ci: str | None = None


class InitResult(NamedTuple):
    repo: Repo
    created: bool
    adopted: int  # Journal files that were there already.
    hooks: HookMode
    summariser: str
    notices: list[str]
    is_repeat: bool  # This clone had been set up before.
    is_synced: bool = False  # With the remote that `--remote` named.


def init(git: Git, options: Options) -> InitResult:
    _refuse_empty_clone(git)
    upgrade_clone(git)
    existing = policy_of(git)
    if existing is None:
        existing = _policy_on_related_branch(git)
    if existing:
        parse_config(existing)
        policy, adopted = revised_policy(decode(existing), options.policy), 0
    else:
        policy, adopted = first_policy(git, options.policy)
    repo = Repo(git, parse_config(policy.encode()))
    _refuse_unguardable(repo)
    listed = framework.lists_lume(repo.read(framework.FRAMEWORK_CONFIG))
    before = next((mode for mode in HOOK_MODES if mode == repo.setting("hooks")), None)
    mode: HookMode = options.hooks or before or ("pre-commit" if listed else "native")
    edits = {}
    is_committed = holds_policy(git, git.head()) or not repo.read(POLICY_FILE)
    if not existing or policy != decode(existing) or not is_committed:
        edits[POLICY_FILE] = policy
    if mode == "pre-commit" and not listed:
        if error := framework.too_old():
            raise error
        config = repo.read(framework.FRAMEWORK_CONFIG)
        edits[framework.FRAMEWORK_CONFIG] = framework.with_lume(config)
    if options.ci and repo.files.on_disk(WORKFLOW) is None:
        edits[WORKFLOW] = workflow_for(installed_source(git))

    def commit(tx: Transaction) -> None:
        tx.commit(edits, "update the set-up" if existing else "guard this memory")

    if not existing and not has_own_branch(git):
        _record_scope(git)
    if edits:
        transact(repo, commit)
    _record_branch(git, is_new=not existing, guard_refs=options.guard_refs)
    repo = Repo(git, repo.config)
    mode, notices = _set_up_hooks(repo, mode)
    install_driver(repo)
    recovered(repo)  # From this commit on, what a reset drops comes back.
    apply_new_redactions(repo, PATIENCE)  # Now, while a new clone has nothing to search.
    summariser, is_repeat = _summariser(repo, options), bool(existing and before)
    return InitResult(repo, not existing, adopted, mode, summariser, notices, is_repeat)


def init_server(git: Git) -> None:
    """A bare repo only needs to judge what it receives."""
    install_hooks(git, [SERVER_HOOK], ".")


def _refuse_empty_clone(git: Git) -> None:
    """Refuse a clone with nothing checked out, if its remote has a memory.

    That happens when the remote's HEAD names a branch that nobody has pushed. A memory started here
    would share no history with the remote's.
    """
    remote = git.settings.get(f"branch.{short_name(git.branch() or '')}.remote")
    if git.head() or has_own_branch(git) or remote is None:
        return
    folder = f"refs/remotes/{remote}/"
    published = git.text("for-each-ref", "--format=%(refname)", folder).split()
    if any(holds_policy(git, ref) for ref in published):
        names = first_few([ref.removeprefix(folder) for ref in published], 5)
        raise UsageError(
            f"{remote} has a memory, but this clone has no branch checked out",
            f"run `git switch --track {remote}/NAME` first; it has {names}",
        )


def _policy_on_related_branch(git: Git) -> bytes | None:
    """The memory's policy, for a checkout on a branch that began before the memory did."""
    branch = likeliest_branch(git)
    tip = tip_of(git, branch) if branch else None
    if tip is None or git.maybe("merge-base", "HEAD", tip) is None:
        return None
    return git.read(f"{tip}:{POLICY_FILE}")


def _refuse_unguardable(repo: Repo) -> None:
    layout, today = repo.layout, repo.today()
    root = layout.under_root()
    if root and is_checkout(os.path.join(repo.top, root)):
        raise UsageError(f"{root}/ is a git repo of its own", "run `git lume init` in there")
    journals = [layout.day_file(today), layout.shard(today, "session")]
    for rule in ignored_paths(repo, journals).values():
        raise UsageError(
            f"{rule} tells git to ignore the journals",
            "remove that line, or keep the memory in a repo of its own",
        )
    others = map(layout.under_root, (*LOGS, *repo.config.streams))
    summaries = (layout.summary_file(Period.containing(rung, today)) for rung in RUNGS)
    for path, name in filtered_paths(repo, [*journals, *others, *summaries]).items():
        raise UsageError(*why_filtered(path, name), path=path)


def _record_scope(git: Git) -> None:
    """Record whether the repo holds only the memory. That cannot be told later from this branch's
    history, which shows neither untracked files nor other branches."""
    untracked = git.fields("ls-files", "-z", "--others", "--exclude-standard", "--exclude=.*")
    whole = are_starter_files([*git.fields("ls-files", "-z"), *untracked])
    tips = git.text("rev-parse", "--branches", "--remotes").split()
    related = (tip for tip in tips if git.maybe("merge-base", "HEAD", tip))
    whole = whole and all(are_starter_files(list_tree(git, tip)) for tip in related)
    git.configure(WHOLE_KEY, str(whole).lower())


def _record_branch(git: Git, *, is_new: bool, guard_refs: bool) -> None:
    """A new memory, and `--guard-refs`, take the current branch. Otherwise it is looked up."""
    branch = git.branch() if is_new or guard_refs else None
    branch = branch or memory_branch(git)
    if branch:
        record_branch(git, branch)
    if guard_refs:
        git.configure(GUARD_REFS_KEY, "true")
    elif is_new and branch:
        default = next(filter(git.resolve, default_branches(git)), branch)
        if default != branch and git.maybe("merge-base", default, branch):
            git.configure(SUCCESSOR_KEY, default)


def _set_up_hooks(repo: Repo, mode: HookMode) -> tuple[HookMode, list[str]]:
    """Gives the mode that is then in force, and notices."""
    git, notices = repo.git, []
    if mode == "pre-commit" and not framework.is_active(git) and (error := framework.too_old()):
        mode = "native"
        notices.append(f"{error.cause}, so lume's own are used")
    if mode != "native":
        remove_hooks(git)
    if mode == "pre-commit":
        command = framework.activate(git)
        mode = "native" if command else mode
        if command and git.settings.get("core.hookspath"):
            notices.append("pre-commit installs no hooks under core.hooksPath, so lume's are used")
        elif command:
            notices.append(
                f"`{command}` failed, so lume's own hooks guard this clone; "
                "install the framework, then run `git lume init --hooks pre-commit`"
            )
    names = [*CLONE_HOOKS] if mode == "native" else []
    names += [REF_HOOK] if guards_refs(git) else []
    if names or mode == "pre-commit":
        install_hooks(git, names, repo.config.root)
    git.configure("lume.hooks", mode)
    return mode, notices


def _summariser(repo: Repo, options: Options) -> str:
    name = options.summariser or repo.setting("summariser") or "extractive"
    repo.git.configure("lume.summariser", name)
    if options.summariser:
        repo.git.configure(CHOSEN_KEY, "true")
    return name
