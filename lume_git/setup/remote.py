"""`init --remote`: publishing a memory, or joining one."""

import os

from lume_git.config import POLICY_FILE
from lume_git.errors import Refused, UsageError
from lume_git.git.process import Git
from lume_git.git.remote import Upstream, branches, fetch, set_upstream
from lume_git.guard.change import Change
from lume_git.guard.in_force import policy_at
from lume_git.guard.rules import judge
from lume_git.journal.markers import decode
from lume_git.journal.waivers import WAIVERS_FILE
from lume_git.repo.opened import Repo
from lume_git.setup.init import Initialised, Options, init
from lume_git.store.allow import waiver
from lume_git.store.draft import identity
from lume_git.store.transaction import Transaction, transact
from lume_git.sync.integrate import integrate
from lume_git.sync.run import SECONDS, sync


def init_with_remote(git: Git, options: Options, url: str) -> Initialised:
    identity(git)
    url = os.path.abspath(url) if os.path.exists(url) else url
    if git.settings.get("remote.origin.url", url) != url:
        raise UsageError("`origin` is another repo; to move, run `git remote set-url origin URL`")
    known, branch = branches(git, url, SECONDS), git.branch() or ""
    if "remote.origin.url" not in git.settings:
        git.configure("remote.origin.url", url)
        git.configure("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    upstream = Upstream("origin", branch if branch in known or not known else known[0])
    joining = git.resolve(upstream.tracking) is None
    if joining and (theirs := fetch(git, upstream, SECONDS)):
        _join(git, upstream, theirs)
    set_upstream(git, upstream)
    done = init(git, options)
    outcome = sync(done.repo, rejoin=joining)
    return done._replace(notices=[*done.notices, *outcome.notices])


def _join(git: Git, upstream: Upstream, theirs: str) -> None:
    """The remote's policy is the one that the other clones live by, so this one takes it."""
    config = policy_at(git, theirs)
    if config is None:
        return
    repo, mine = Repo(git, config), policy_at(git, git.head())
    if git.head() is None:
        git.run("symbolic-ref", "HEAD", upstream.ref)
        if obstacles := transact(repo, lambda tx: integrate(tx, theirs)).in_the_way:
            raise Refused(f"the remote has {obstacles[0]} too; commit yours first, or move it away")
        return
    if mine and (mine.layout, mine.root) != (config.layout, config.root):
        raise UsageError(
            f"the remote keeps a {config.layout} memory in {config.root}/ and this repo does not; "
            "clone the remote instead"
        )

    def adopt(tx: Transaction) -> None:
        edits = {POLICY_FILE: decode(git.read(f"{theirs}:{POLICY_FILE}") or b"")}
        if findings := judge(Change.of_edits(tx.policy, tx.version, edits, repo.now())):
            log = repo.layout.under_root(WAIVERS_FILE)
            edits[log] = tx.appended(log, [waiver(repo, findings, "joined a remote's memory")])
        tx.commit(edits, "take the remote's policy")

    if not (mine and git.maybe("merge-base", "HEAD", theirs)):
        transact(repo, adopt)
