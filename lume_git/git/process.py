"""The one way to call git."""

import fcntl
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import IO, cast

from lume_git.errors import GitError, UsageError
from lume_git.git.objects import Batch, close_with_batches

# Git sets these for a hook. A child that works in another repo must not see them.
LOCATING = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"),
    *("GIT_IMPLICIT_WORK_TREE", "GIT_INTERNAL_SUPER_PREFIX"),
)
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")
REFTABLE_HEAD = "refs/heads/.invalid"  # What the file HEAD names where refs are kept in tables.
_QUIET = {
    "GIT_NO_REPLACE_OBJECTS": "1",  # A replace ref could hide a commit from the rules,
    "GIT_GRAFT_FILE": "",  # and so could a graft.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "0",
    "LANGUAGE": "en",  # Its messages are quoted in ours.
    "LUME_SHIELDED": "1",  # The hook that looks for the framework's stash has nothing to do.
}
_WHERE = (
    *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
    *("--show-object-format", "--show-toplevel"),
)
_SETTINGS = ("config", "--list", "-z")
_NO_GIT = ("git is not on PATH", "install git 2.39 or newer")
# By default git maps whole packs, and a walk through history touches all of them.
_FRUGAL = (
    *("-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=48m"),
    *("-c", "core.deltaBaseCacheLimit=32m"),
)


class Git:
    """A repository. `top` is None where there is no work tree."""

    def __init__(self, directory: str, *, inherit: bool = False, wait: bool = True) -> None:
        """With `inherit`, git's variables may say where the repo is, as they do in a hook.

        Without `wait`, git works beside this process until `locate` is called.
        """
        hidden = ("GIT_INDEX_FILE",) if inherit else LOCATING
        self.env = {key: value for key, value in os.environ.items() if key not in hidden} | _QUIET
        self.cwd = directory
        if not os.path.isdir(directory):
            raise UsageError(f"{directory} is not a folder", "name your memory repo with -C")
        self._staging_index = os.environ.get("GIT_INDEX_FILE") if inherit else None
        self._asked_settings: Callable[[], list[str]] | None = None
        self._locating = self._start(*_WHERE, stderr=subprocess.PIPE)
        if wait:
            self.locate()

    def locate(self) -> None:
        directory, (output, error) = self.cwd, self._locating.communicate()
        lines = os.fsdecode(output).splitlines()
        if len(lines) < 3:
            raise UsageError(
                f"git cannot open {os.path.abspath(directory)} ({reason(error)})",
                "mend that; or if there is no repo yet, run `git init`, or name one with -C",
            )
        if len(lines) > 4:
            raise UsageError(f"the path {directory!r} holds a line break", "rename that folder")
        self.dir, self.common_dir = lines[:2]
        self.zero = "0" * (64 if lines[2] == "sha256" else 40)
        self.top = lines[3] if len(lines) > 3 else None
        self.cwd = self.top or self.dir
        if "GIT_DIR" in self.env:
            self.env |= {"GIT_DIR": self.dir} | ({"GIT_WORK_TREE": self.top} if self.top else {})
        index = self._staging_index
        # `commit -a` and `commit --only` stage into an index of their own.
        self.staging_env = {"GIT_INDEX_FILE": os.path.join(self.cwd, index)} if index else {}

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        holding: int | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git, whatever its exit status.

        Given a lock's descriptor as `holding`, git runs in a session of its own and shares the
        lock: if we are killed it still finishes, and the next holder waits until it has.
        """
        try:
            return subprocess.run(
                ("git", *args),
                cwd=self.cwd,
                env={**self.env, **env} if env else self.env,
                input=stdin,
                capture_output=True,
                start_new_session=holding is not None,
                pass_fds=() if holding is None else (holding,),
            )
        except FileNotFoundError:
            raise UsageError(*_NO_GIT) from None

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.returncode:
            raise _failure(args, done.stderr)
        return done.stdout

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).strip()

    def maybe(self, *args: str) -> str | None:
        """The command's output, or None if it fails, as many queries do when there is no answer."""
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def fields(self, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, env=env)).split("\0")[:-1]

    def ask(self, *args: str, env: Mapping[str, str] = {}) -> Callable[[], list[str]]:
        """Like `fields`, but git works beside this process until the result is called."""
        return _Question(args, self._start(*args, stderr=subprocess.PIPE, env=env))

    def stream(self, *args: str) -> Iterator[str]:
        """Like `fields`, for output that is too long to hold."""
        with self._start(*args, stderr=subprocess.PIPE, env={"GIT_FLUSH": "0"}) as process:
            output, rest = cast(IO[bytes], process.stdout), b""
            while chunk := os.read(output.fileno(), 1 << 16):
                whole, separator, rest = (rest + chunk).rpartition(b"\0")
                if separator:
                    yield from os.fsdecode(whole).split("\0")
            error = cast(IO[bytes], process.stderr).read()
        if process.returncode:
            raise _failure(args, error)

    def _start(
        self, *args: str, stderr: int = subprocess.DEVNULL, env: Mapping[str, str] = {}
    ) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                ("git", *_FRUGAL, *args),
                cwd=self.cwd,
                env={**self.env, **env},
                stdin=pipe,
                stdout=pipe,
                stderr=stderr,
            )
        except FileNotFoundError:
            raise UsageError(*_NO_GIT) from None
        # A roomy pipe lets git run on while we judge a large commit. Only Linux offers one.
        resize = getattr(fcntl, "F_SETPIPE_SZ", None)
        if resize and process.stdout:
            with suppress(OSError):
                fcntl.fcntl(process.stdout, resize, 1 << 19)
        return process

    def lookup(
        self, name: str, limit: int | None = None, kind: bytes = b""
    ) -> tuple[str, bytes] | None:
        """The id and bytes of an object (`ID`, `HEAD`, `COMMIT:path`), from one long-lived git."""
        if "\n" in name:
            found = self.maybe("rev-parse", "--verify", "--quiet", name)
            return self.lookup(found, limit, kind) if found else None
        self._batch.ask(name)
        return self._batch.answer(limit, kind)

    def batch(self) -> Batch:
        return Batch(self._start("cat-file", "--batch"))

    @cached_property
    def _batch(self) -> Batch:
        return self.batch()

    def warm_up(self) -> None:
        """Start the git that `lookup` asks, so that it is ready by the first question."""
        self._batch.ask()

    def read(self, name: str) -> bytes | None:
        found = self.lookup(name)
        return found[1] if found else None

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if any."""
        found = self.lookup(f"{revision}^{{commit}}")
        return found[0] if found else None

    def commit_named(self, revision: str) -> str:
        if commit := self.resolve(revision):
            return commit
        raise UsageError(f"{revision!r} names no commit here", "check it, or fetch it first")

    def head(self) -> str | None:
        return self.resolve("HEAD")

    def branch(self) -> str | None:
        """The full name of the current branch; None if HEAD is detached."""
        # Every command asks, so the usual answer is read without starting git.
        with suppress(OSError), open(os.path.join(self.dir, "HEAD"), "rb") as file:
            name = os.fsdecode(file.read()).strip().removeprefix("ref: ")
            if name.startswith("refs/heads/") and name != REFTABLE_HEAD:
                return name
        return self.maybe("symbolic-ref", "--quiet", "HEAD")

    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    @cached_property
    def settings(self) -> dict[str, str]:
        """Git's configuration: each key's last value. Section and key names are in lower case."""
        return dict(self._setting_rows)

    def values(self, key: str) -> list[str]:
        """Every value of a key, in the order in which git reads them."""
        return [value for name, value in self._setting_rows if name == key]

    def ask_settings(self) -> None:
        self._asked_settings = self.ask(*_SETTINGS)

    @cached_property
    def _setting_rows(self) -> list[tuple[str, str]]:
        asked, self._asked_settings = self._asked_settings, None
        rows = (field.partition("\n") for field in (asked() if asked else self.fields(*_SETTINGS)))
        return [(key, value if newline else "true") for key, newline, value in rows]

    def enabled(self, key: str) -> bool:
        return self.settings.get(key, "").lower() in ("true", "yes", "on", "1")

    def configure(self, key: str, value: str | None, *, file: str | None = None) -> None:
        """Set a key for this clone, or in a `file` that its config includes. None removes it."""
        scope = ("--file", file) if file else ("--local",)
        if value is None:
            self.attempt("config", *scope, "--unset-all", key)
        else:
            self.run("config", *scope, "--replace-all", key, value)
        self.forget_settings()

    def forget_settings(self) -> None:
        """Call it after changing the config by other means than `configure`."""
        self.__dict__.pop("settings", None)
        self.__dict__.pop("_setting_rows", None)


class _Question:
    """A git at work. It is ended if nobody waits for its answer."""

    def __init__(self, args: Sequence[str], process: "subprocess.Popen[bytes]") -> None:
        self._args, self._process = args, process
        self._finish = cache(process.communicate)
        close_with_batches(self)

    def __call__(self) -> list[str]:
        output, error = self._finish()
        if self._process.returncode:
            raise _failure(self._args, error)
        return os.fsdecode(output).split("\0")[:-1]

    def close(self) -> None:
        self._process.kill()
        self._finish()

    __del__ = close


def config_without_repo(*args: str) -> str | None:
    """What `git config` prints, for a caller that may be outside any repo."""
    try:
        done = subprocess.run(("git", "config", *args), capture_output=True)
    except FileNotFoundError:
        return None
    return os.fsdecode(done.stdout).strip() or None


def short_name(branch: str) -> str:
    return branch.removeprefix("refs/heads/")


def _failure(args: Sequence[str], stderr: bytes) -> GitError:
    command = next(word for word in args if word[0] != "-" and "=" not in word)
    return GitError(f"git {command} failed: {reason(stderr)}")


def reason(stderr: bytes) -> str:
    """Git's complaint, on one line."""
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines()]
    said = [line for line in lines if line and not line.startswith("hint:")]
    return " ".join(line.removeprefix("fatal: ").removeprefix("error: ") for line in said[:6])
