"""`init --remote`: publishing a memory, or joining one."""

from lume_git.errors import Refused, UsageError
from lume_git.git.process import Git, short_name
from lume_git.git.remote import Upstream, branches, fetch, set_upstream
from lume_git.harnesses.known import is_agent
from lume_git.repo.branch import memory_branch
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.policy import policy_at
from lume_git.repo.published import allow_first_push
from lume_git.repo.repository import Repo
from lume_git.setup.init import InitResult, Options, init
from lume_git.setup.own_branch import remote_for
from lume_git.store.transaction import transact
from lume_git.sync.integrate import integrate
from lume_git.sync.join import take_policy
from lume_git.sync.request import SECONDS, SyncRequest
from lume_git.sync.run import sync
from lume_git.sync.scope import WHOLE_KEY, has_other_files
from lume_git.sync.settle import Overruling


def init_with_remote(git: Git, options: Options, url: str) -> InitResult:
    if has_own_branch(git):
        return _with_own_branch(git, options, url)
    if git.settings.get("remote.origin.url", url) != url:
        raise UsageError("`origin` is another repo", "to move, run `git remote set-url origin URL`")
    known, branch = branches(git, url, SECONDS), memory_branch(git) or ""
    if "remote.origin.url" not in git.settings:
        git.configure("remote.origin.url", url)
        git.configure("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    upstream = Upstream("origin", branch if branch in known or not known else known[0])
    joining = git.resolve(upstream.tracking) is None
    theirs = fetch(git, upstream, SECONDS) if joining else None
    if theirs and branch == git.branch():
        _join(git, upstream, theirs)
    done = init(git, options)
    _follow(done.repo, upstream, is_there=upstream.ref in known)
    try:
        return _synced(done, rejoin=joining)
    finally:  # Only now, so that the sync above could join the two histories.
        if theirs and has_other_files(done.repo, theirs):
            git.configure(WHOLE_KEY, "false")


def _with_own_branch(git: Git, options: Options, url: str) -> InitResult:
    known = branches(git, url, SECONDS)
    done = init(git, options)
    upstream = Upstream(remote_for(git, url), done.repo.branch or "")
    # So that no later `remote.pushDefault` sends a private memory to the code's remote.
    git.configure(f"branch.{short_name(upstream.ref)}.pushRemote", upstream.remote)
    _follow(done.repo, upstream, is_there=upstream.ref in known)
    return _synced(done, rejoin=False)


def _synced(done: InitResult, *, rejoin: bool) -> InitResult:
    result = sync(done.repo, SyncRequest(by_person=not is_agent(), rejoin=rejoin))
    is_synced = result.ok and not result.skipped
    return done._replace(notices=[*done.notices, *result.notices], is_synced=is_synced)


def _follow(repo: Repo, upstream: Upstream, *, is_there: bool) -> None:
    """A person has named this remote, so the sync that follows may make the branch there."""
    set_upstream(repo.git, repo.branch or "", upstream)
    if not is_there:
        allow_first_push(repo.git)


def _join(git: Git, upstream: Upstream, theirs: str) -> None:
    """Take the remote's policy, or in an empty repo its whole history."""
    config = policy_at(git, theirs)
    if config is None:
        return
    repo, mine = Repo(git, config), policy_at(git, git.head())
    if git.head() is None:
        git.run("symbolic-ref", "HEAD", upstream.ref)
        if obstacles := transact(repo, lambda tx: integrate(tx, theirs, Overruling())).in_the_way:
            raise Refused(
                f"the remote has {obstacles[0]} too", "commit yours first, or move it away"
            )
        return
    if mine and (mine.layout, mine.root) != (config.layout, config.root):
        raise UsageError(
            f"the remote keeps a {config.layout} memory in {config.root}/ and this repo does not",
            "clone the remote instead",
        )
    if not (mine and git.maybe("merge-base", "HEAD", theirs)):
        take_policy(repo, theirs)
