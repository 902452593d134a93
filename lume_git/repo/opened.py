"""Finding and opening a memory repo."""

import os
import subprocess
from datetime import date, datetime
from functools import cached_property

from lume_git.config import POLICY_FILE, Config, parse_config
from lume_git.errors import Refused, UsageError
from lume_git.git.process import Git
from lume_git.journal.layouts import Layout
from lume_git.journal.markers import decode, digest
from lume_git.repo import clock
from lume_git.repo.state import State, read_bytes

MAX_FILE = 32 * 1024 * 1024
HARNESS_SESSIONS = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID")


class Repo:
    """A work tree and its policy. Paths are relative to `top`, with forward slashes."""

    def __init__(self, git: Git, config: Config) -> None:
        if git.top is None:
            raise UsageError(f"{git.dir} has no work tree; run this in a clone of it")
        self.git = git
        self.top = git.top
        self.config = config
        self.layout = Layout(config)
        self.calendar = clock.calendar_of(config)
        self.state = State(git.dir)
        # Bad settings are refused here, before any work.
        self.file(config.root)
        clock.set_time()

    def now(self) -> datetime:
        return clock.now().astimezone(self.calendar.zone)

    def today(self) -> date:
        return self.calendar.day_of(self.now())

    def setting(self, name: str) -> str | None:
        """`lume.NAME` from git's config."""
        return self.git.settings.get(f"lume.{name.lower()}") or None

    def file(self, path: str) -> str:
        """Where `path` is on disk. Refused if a link leads it out of the work tree."""
        absolute = os.path.join(self.top, path)
        inside = os.path.relpath(os.path.realpath(absolute), self.top).split(os.sep)
        if inside[0] == ".." or ".git" in inside:
            raise UsageError(f"{path} leads out of the repo; put the real file or folder there")
        return absolute

    def read_bytes(self, path: str) -> bytes | None:
        """A file of the work tree, or None if there is none."""
        absolute = self.file(path)
        try:
            if not os.path.isfile(absolute):
                return None
            if os.path.getsize(absolute) > MAX_FILE:
                raise Refused(f"{path} is over the limit of 32 MB; split it into smaller files")
            return read_bytes(absolute)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Refused(f"{path} cannot be read ({error.strerror}); check its mode") from None

    def read(self, path: str) -> str:
        """Like `read_bytes`, as text that keeps every byte; empty if there is no such file."""
        return decode(self.read_bytes(path) or b"")

    def find_note(self, name: str) -> str | None:
        """Where `MEMORY.md` or one of its kin is: at the top or under the root, in any case."""
        for folder in ("", self.layout.under_root()):
            absolute = os.path.join(self.top, folder)
            names = os.listdir(absolute) if os.path.isdir(absolute) else []
            if found := [other for other in names if other.lower() == name.lower()]:
                return os.path.join(folder, name if name in found else min(found))
        return None

    def session(self, given: str | None = None) -> str:
        """The id of the session that is writing."""
        named = (given, *map(os.environ.get, ("LUME_SESSION", *HARNESS_SESSIONS)))
        return next(filter(None, named), None) or self.clone_id

    @cached_property
    def clone_id(self) -> str:
        # Derived from the state folder, so that racing first writers agree on it.
        saved = self.state.load("clone.json").get("id")
        if not isinstance(saved, str):
            os.makedirs(self.state.dir, exist_ok=True)
            seed = digest(os.uname().nodename, self.state.dir, str(os.stat(self.state.dir).st_ino))
            saved = f"clone-{seed[:8]}"
            self.state.save("clone.json", {"id": saved})
        return saved

    def project(self, directory: str | None = None) -> str | None:
        """The name of the other repo that we were called from, if any."""
        folder = os.path.realpath(directory or os.getcwd())
        while not os.path.exists(os.path.join(folder, ".git")):
            if folder == os.path.dirname(folder):
                return None
            folder = os.path.dirname(folder)
        return None if folder == self.top else os.path.basename(folder)


def find_git(directory: str | None = None) -> Git:
    """`directory`, else `LUME_REPO`, else here if it has a policy, else `lume.repo`, else here."""
    if named := directory or os.environ.get("LUME_REPO"):
        return Git(os.path.expanduser(named))
    try:
        here = Git(os.getcwd(), inherit=True)
    except UsageError:
        if configured := _configured_repo():
            return Git(configured)
        raise
    if here.top is None or os.path.exists(os.path.join(here.top, POLICY_FILE)):
        return here
    configured = None if here.read(f"HEAD:{POLICY_FILE}") else _configured_repo()
    return Git(configured) if configured else here


def open_repo(directory: str | None = None) -> Repo:
    return repo_of(find_git(directory))


def repo_of(git: Git) -> Repo:
    policy = read_bytes(os.path.join(git.top, POLICY_FILE)) if git.top else None
    policy = git.read(f"HEAD:{POLICY_FILE}") if policy is None else policy
    if policy is None:
        raise UsageError(f"{git.cwd} has no {POLICY_FILE}; run `git lume init` there first")
    return Repo(git, parse_config(policy))


def _configured_repo() -> str | None:
    try:
        asked = subprocess.run(("git", "config", "--type=path", "lume.repo"), capture_output=True)
    except FileNotFoundError:
        return None
    return os.fsdecode(asked.stdout).strip() or None
