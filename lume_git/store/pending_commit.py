"""A commit in the making, in a private index and folder. Nothing shared changes until it lands."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from lume_git.errors import Blocked, LumeError, Refused
from lume_git.git.hooks import run_hooks, user_hooks
from lume_git.git.process import NO_HOOKS, Git, reason
from lume_git.git.trees import Blob, joined
from lume_git.guard.signatures import is_signed
from lume_git.repo import clock
from lume_git.repo.people import stand_in
from lume_git.repo.repository import Repo
from lume_git.text.encoding import encode

_PLAIN_INDEX = (
    *NO_HOOKS,
    *("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"),
    *("-c", "core.safecrlf=false", "-c", "core.sparseCheckout=false"),
)


class Vetoed(Blocked):
    """A hook of the user's, or a git setting for a path, refused the commit."""


def stops_every_commit(error: LumeError | None) -> bool:
    """Whether git would refuse the next commit for the same reason, whatever it held."""
    return isinstance(error, Blocked) and not isinstance(error, Vetoed)


class PendingCommit:
    def __init__(self, repo: Repo, start: str | None) -> None:
        self._repo, self._git = repo, repo.git
        # A name of its own: the git of a killed process may still be writing to an older draft.
        self.dir = repo.state.path("drafts", os.urandom(6).hex())
        self.files = os.path.join(self.dir, "files")
        repo.state.make_folder(self.files)
        self._index = {"GIT_INDEX_FILE": os.path.join(self.dir, "index")}
        self._env = {**self._index, "GIT_DIR": self._git.dir, "GIT_WORK_TREE": self.files}
        # Git fills the index beside this process, until the draft is first used.
        self.wait = self._git.ask(*_PLAIN_INDEX, "read-tree", start or "--empty", env=self._env)

    def write(self, edits: Mapping[str, str | None]) -> None:
        """Stage exactly these texts, through git's own end-of-line rules. None removes a file."""
        for path, text in edits.items():
            if text is not None:
                file = os.path.join(self.files, path)
                os.makedirs(os.path.dirname(file), exist_ok=True)
                try:
                    mode = os.stat(os.path.join(self._repo.top, path)).st_mode & 0o777 | 0o200
                except OSError:
                    mode = 0o666
                with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as out:
                    out.write(encode(text))
        paths = sorted(edits)  # A file must go before a folder of its name can come.
        self._run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", lines=paths)

    def set(self, blobs: Mapping[str, Blob | None]) -> None:
        self._run("update-index", "-z", "--index-info", lines=index_info(self._git, blobs))

    def take(self, paths: Iterable[str]) -> None:
        """Stage files as the work tree has them."""
        self.wait()
        stage_from_work_tree(self._git, paths, self._index["GIT_INDEX_FILE"])

    def check_out(self, paths: Iterable[str]) -> None:
        """Put staged files into `files`, ready to land."""
        self._run("checkout-index", "--force", "-z", "--stdin", lines=paths)

    def tree(self) -> str:
        # All its blobs came from git, so git need not look for each of a folder's thousands again.
        return self._run("write-tree", "--missing-ok").decode().strip()

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        *,
        approvers: tuple[str, ...] = (),
        at: datetime | None = None,
    ) -> str:
        """Run the user's hooks and make the commit, signed if git's config says so.

        Given `approvers`, it must be signed by one of them.
        """
        git = self._git
        self._hook("pre-merge-commit" if len(parents) > 1 else "pre-commit")
        words = encode(f"{self._repo.setting('commitPrefix') or 'lume:'} {message}\n")
        if user_hooks(git, "prepare-commit-msg") or user_hooks(git, "commit-msg"):
            file = os.path.join(self.dir, "message")
            with open(file, "wb") as out:
                out.write(words)
            self._hook("prepare-commit-msg", file, "message")
            self._hook("commit-msg", file)
            with open(file, "rb") as back:
                words = back.read()
        options = [word for parent in parents for word in ("-p", parent)]
        options += ["-S"] if approvers or git.enabled("commit.gpgsign") else []
        set_time = at or clock.set_time()
        dated = ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE")
        env = dict.fromkeys(dated, f"{set_time:%Y-%m-%d %H:%M:%S %z}") if set_time else {}
        done = git.attempt("commit-tree", *options, tree, stdin=words, env=env)
        if done.returncode and (names := stand_in(git)):
            done = git.attempt("commit-tree", *options, tree, stdin=words, env=env | names)
        if done.returncode:
            fix = "check `gpg.format` and `user.signingkey`" if "-S" in options else ""
            raise Blocked(f"git could not make the commit: {reason(done.stderr)}", fix)
        commit = done.stdout.decode().strip()
        if approvers and not is_signed(git, commit, approvers):
            raise Refused(
                "git signs with a key that is not among the approvers",
                "set `gpg.format` to ssh and `user.signingkey` to an approver's key",
            )
        return commit

    def _hook(self, name: str, *args: str) -> None:
        if complaint := run_hooks(self._git, name, *args, env=self._index):
            fix = "mend what it names"
            if name == "commit-msg":
                fix += ", or set `lume.commitPrefix` in git's config"
            raise Vetoed(complaint, fix)

    def _run(self, *args: str, lines: Iterable[str] = ()) -> bytes:
        self.wait()
        return self._git.run(*_PLAIN_INDEX, *args, stdin=joined(lines), env=self._env)


def stage_from_work_tree(git: Git, paths: Iterable[str], index: str) -> None:
    def is_there(path: str) -> bool:
        absolute = os.path.join(git.cwd, path)
        folder = os.path.dirname(absolute)
        return os.path.lexists(absolute) and os.path.realpath(folder) == folder

    groups: dict[bool, list[str]] = {False: [], True: []}
    for path in sorted(paths):
        groups[is_there(path)].append(path)
    for present, group in groups.items():
        how = ("--add", "--remove", "--replace") if present else ("--force-remove",)
        command = (*NO_HOOKS, "-c", "core.safecrlf=false", "update-index", *how, "-z", "--stdin")
        if group:
            git.run(*command, stdin=joined(group), env={"GIT_INDEX_FILE": index})


def index_info(git: Git, blobs: Mapping[str, Blob | None]) -> list[str]:
    """Input for `update-index --index-info`; removals first, so a file can replace a folder."""
    gone = [f"0 {git.zero}\t{path}" for path, blob in blobs.items() if blob is None]
    return gone + [f"{blob.mode} {blob.id}\t{path}" for path, blob in blobs.items() if blob]
