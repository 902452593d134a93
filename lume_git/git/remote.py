"""Talking to a remote, within a time limit and without ever prompting."""

import os
import re
import subprocess
from typing import NamedTuple, cast

from lume_git.children import Finished, finish
from lume_git.errors import Refused, RemoteError, UsageError
from lume_git.git.process import LOCATING, Git, reason, short_name
from lume_git.git.worktrees import main_folder
from lume_git.text.secrets import mask_secrets

_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# The porcelain statuses of a ref that has moved, or that another push has locked.
_REF_IS_BUSY = (
    rb"\[rejected\]|failed to update ref|cannot lock ref|incorrect old value|already exists"
)
_FETCH_ATTEMPTS = 3  # Another git may be moving the tracking ref.


class Upstream(NamedTuple):
    remote: str
    ref: str  # On the remote: refs/heads/…

    @property
    def name(self) -> str:
        return f"{self.remote}/{short_name(self.ref)}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}"


def upstream_of(git: Git, branch: str) -> Upstream | None:
    """Where git would push the branch; else the same name on `origin` or on the only remote."""
    remotes, name = git.text("remote").split(), short_name(branch)
    key, settings = f"branch.{name}", git.settings
    tracked = settings.get(f"{key}.remote")
    remote = settings.get(f"{key}.pushremote") or settings.get("remote.pushdefault") or tracked
    if remote and remote in remotes:
        return Upstream(
            remote, settings.get(f"{key}.merge", branch) if remote == tracked else branch
        )
    if len(remotes) > 1 and "origin" not in remotes:
        fix = f"choose one with `git config {key}.pushRemote REMOTE`"
        raise UsageError("there are several remotes", fix)
    return Upstream("origin" if "origin" in remotes else remotes[0], branch) if remotes else None


def set_upstream(git: Git, branch: str, upstream: Upstream) -> None:
    key = f"branch.{short_name(branch)}"
    values = {"remote": upstream.remote, "merge": upstream.ref}
    if git.settings.get("remote.pushdefault", upstream.remote) != upstream.remote:
        values["pushremote"] = upstream.remote
    for name, value in values.items():
        if git.settings.get(f"{key}.{name}") != value:
            git.configure(f"{key}.{name}", value)


def fetch(git: Git, upstream: Upstream, seconds: float) -> str | None:
    """The remote branch's tip; None if it has no such branch yet.

    For a pattern, the tracking refs of the branches that have been deleted go too.
    """
    quiet = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
    refspec = f"+{upstream.ref}:{upstream.tracking}"
    pruning = ["--prune"] if "*" in upstream.ref else []
    for _ in range(_FETCH_ATTEMPTS):
        done = _call(git, seconds, "fetch", *quiet, *pruning, "--", upstream.remote, refspec)
        if done.status == 0:
            return git.resolve(upstream.tracking)
        if done.status is None:
            break
        tip = _tips(git, upstream.remote, seconds).get(upstream.ref)
        if tip is None:
            return None
        if len(tip) != len(git.zero):
            cause = f"{upstream.remote} names its objects by another hash than this repo"
            raise UsageError(cause, "clone it")
    raise _unreachable(upstream.remote, done, seconds)


def push(git: Git, upstream: Upstream, commit: str, old: str | None, seconds: float) -> bool:
    """False if somebody else has moved the branch from `old` first. The caller runs the hooks."""
    options = ("--porcelain", "--no-verify", "--no-follow-tags", "--", upstream.remote)
    done = _call(git, seconds, "push", *options, f"{commit}:{upstream.ref}")
    if done.status == 0:
        return True
    status = re.search(rb"(?m)^!\t.*\t(.*)", done.output)
    if status is None:
        raise _unreachable(upstream.remote, done, seconds)
    if re.search(_REF_IS_BUSY, status[1]):
        return False
    if _tips(git, upstream.remote, seconds).get(upstream.ref) != old:
        return False
    said = mask_secrets(reason(done.errors + done.output))
    raise Refused(
        f"{upstream.remote} refused the push: {said}", "mend what it names, and sync again"
    )


def branches(git: Git, url: str, seconds: float) -> list[str]:
    """A remote's branches, its default one first."""
    tips = _tips(git, url, seconds)
    heads = (ref for ref in tips if ref.startswith("refs/heads/"))
    return sorted(heads, key=lambda ref: tips.get("HEAD") != f"ref: {ref}")


def other_push_tips(git: Git, upstream: Upstream, seconds: float) -> list[str | None]:
    """The branch's tip at each of the remote's push URLs that is not also its fetch URL."""
    urls = git.text("remote", "get-url", "--push", "--all", "--", upstream.remote).splitlines()
    others = set(urls) - {git.text("remote", "get-url", "--", upstream.remote)}
    return [_tips(git, url, seconds).get(upstream.ref) for url in sorted(others)]


def _tips(git: Git, url: str, seconds: float) -> dict[str, str]:
    """A remote's refs and their commits. `HEAD` has `ref: NAME` instead, where it is known."""
    done = _call(git, seconds, "ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*")
    if done.status != 0:
        raise _unreachable(url, done, seconds)
    rows = (line.partition("\t") for line in reversed(os.fsdecode(done.output).splitlines()))
    return dict(sorted({ref: target for target, _, ref in rows}.items()))


def _call(git: Git, seconds: float, *args: str) -> Finished:
    from git.cmd import Git as Runner  # Too slow for `status` and `boot`.

    # GitPython puts this process's variables back, and some may name another repo.
    cleared = [word for name in LOCATING if name != "GIT_DIR" for word in ("-u", name)]
    # It starts in the main work tree, since that is what a relative URL is relative to.
    running = Runner(main_folder(git)).execute(
        ["env", *cleared, "git", *args],
        as_process=True,
        env={**git.env, **_NEVER_ASK, "GIT_DIR": git.dir, "LUME_IN_HOOK": "1"},
        start_new_session=True,
    )
    return finish(cast("subprocess.Popen[bytes]", running.proc), seconds)


def _unreachable(remote: str, done: Finished, seconds: float) -> RemoteError:
    said = [reason(done.errors)]
    if done.status is None:
        said.insert(0, f"no answer within {seconds:g} s")
    return RemoteError(mask_secrets(f"cannot reach {remote} ({': '.join(filter(None, said))})"))
