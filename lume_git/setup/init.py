"""`init` and `uninstall`. Everything is checked before anything is changed."""

import os
from typing import NamedTuple

from lume_git.config import POLICY_FILE, parse_config
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.guard.moves import BRANCH_KEY
from lume_git.journal.markers import decode
from lume_git.repo.opened import Repo
from lume_git.repo.state import read_bytes
from lume_git.setup import framework
from lume_git.setup.driver import install_driver, remove_driver
from lume_git.setup.hooks import (
    CLONE_HOOKS,
    REF_HOOK,
    SERVER_HOOK,
    install_hooks,
    remove_hooks,
)
from lume_git.setup.policy import Choices, first_policy, revised_policy
from lume_git.shipped import shipped
from lume_git.store.draft import identity
from lume_git.store.transaction import Transaction, transact

WORKFLOW = ".github/workflows/lume.yml"
HOOK_MODES = ("native", "pre-commit", "none")


class Options(NamedTuple):
    policy: Choices = Choices()
    hooks: str | None = None
    summariser: str | None = None
    guard_refs: bool = False
    ci: str | None = None


class Initialised(NamedTuple):
    repo: Repo
    created: bool
    adopted: int  # Journal files that were there already.
    hooks: str
    summariser: str
    notices: list[str]


def init(git: Git, options: Options) -> Initialised:
    existing = read_bytes(os.path.join(git.cwd, POLICY_FILE)) or git.read(f"HEAD:{POLICY_FILE}")
    if existing:
        parse_config(existing)
        policy, adopted = revised_policy(decode(existing), options.policy), 0
    else:
        policy, adopted = first_policy(git, options.policy)
    repo = Repo(git, parse_config(policy.encode()))
    _refuse_unguardable(repo)
    listed = framework.lists_lume(repo.read(framework.FRAMEWORK_CONFIG))
    mode = options.hooks or repo.setting("hooks") or ("pre-commit" if listed else "native")
    edits = {}
    if policy != repo.read(POLICY_FILE) or git.read(f"HEAD:{POLICY_FILE}") is None:
        edits[POLICY_FILE] = policy
    if mode == "pre-commit" and not listed:
        config = repo.read(framework.FRAMEWORK_CONFIG)
        edits[framework.FRAMEWORK_CONFIG] = framework.with_lume(config)
    if options.ci and repo.read_bytes(WORKFLOW) is None:
        edits[WORKFLOW] = shipped("hooks/workflow.yml")

    def commit(tx: Transaction) -> None:
        tx.commit(edits, "update the set-up" if existing else "guard this memory")

    if edits:
        identity(git)
        transact(repo, commit)
    notices = _set_up_hooks(repo, mode, guard_refs=options.guard_refs)
    install_driver(repo)
    return Initialised(repo, not existing, adopted, mode, _summariser(repo, options), notices)


def init_server(git: Git) -> None:
    """A bare repo only needs to judge what it receives."""
    install_hooks(git, [SERVER_HOOK], ".")


def uninstall(git: Git) -> list[str]:
    remove_driver(git)
    for key in ("lume.hooks", BRANCH_KEY):
        git.configure(key, None)
    return remove_hooks(git)


def _refuse_unguardable(repo: Repo) -> None:
    sample = repo.layout.day_file(repo.today())
    if rule := repo.git.maybe("check-ignore", "--no-index", "-v", "--", sample):
        source, line, pattern = rule.partition("\t")[0].rsplit(":", 2)
        if not pattern.startswith("!"):
            raise UsageError(
                f"{source}:{line} tells git to ignore the journals; remove that line, "
                "or keep the memory in a repo of its own"
            )
    filter_name = repo.git.fields("check-attr", "-z", "filter", "--", sample)[2]
    if filter_name not in ("unspecified", "unset"):
        raise UsageError(
            f"the journals pass through the git filter {filter_name!r}, so the rules cannot read "
            "their commits; exempt them in .gitattributes, or use a private repo"
        )


def _set_up_hooks(repo: Repo, mode: str, *, guard_refs: bool) -> list[str]:
    git, notices = repo.git, []
    if mode != "native":
        remove_hooks(git)
    if mode == "pre-commit":
        notices.append(framework.STASH_WARNING)
        if command := framework.activate(git):
            notices.append(f"nothing guards this clone until you run `{command}`")
    if guard_refs:
        git.configure(BRANCH_KEY, git.branch())
    names = [*CLONE_HOOKS] if mode == "native" else []
    names += [REF_HOOK] if git.settings.get(BRANCH_KEY) else []
    if names:
        install_hooks(git, names, repo.config.root)
    git.configure("lume.hooks", mode)
    return notices


def _summariser(repo: Repo, options: Options) -> str:
    has_key = any(map(os.environ.get, ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")))
    name = options.summariser or repo.setting("summariser")
    name = name or ("anthropic" if has_key else "extractive")
    repo.git.configure("lume.summariser", name)
    if options.summariser:
        repo.git.configure("lume.summariserChosen", "true")
    return name
