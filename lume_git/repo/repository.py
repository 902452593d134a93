"""Finding and opening a memory repo."""

import os
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lume_git.config import POLICY_FILE, Config, parse_config
from lume_git.errors import UsageError
from lume_git.git.here import git_here
from lume_git.git.process import Git, config_without_repo, short_name
from lume_git.git.worktrees import checkouts
from lume_git.harnesses.known import harness_session
from lume_git.journal.layouts import Layout
from lume_git.repo import clock
from lume_git.repo.branch import BRANCH_KEY, memory_branch, tip_of
from lume_git.repo.disk import read_bytes
from lume_git.repo.files import Files
from lume_git.repo.own_branch import FOLDER, has_own_branch, open_folder
from lume_git.repo.policy import policy_at
from lume_git.repo.state import State
from lume_git.repo.upgrade import upgrade_clone
from lume_git.text.encoding import digest

if TYPE_CHECKING:
    from lume_git.repo.catalogue import Catalogue

OWN_PLACE = "_memory"  # Of the sessions that ran in the memory's own repo.


class _Clone(NamedTuple):
    id: str


class Repo:
    """A checkout and its policy. Paths are relative to `top`, with forward slashes."""

    def __init__(self, git: Git, config: Config) -> None:
        if git.top is None:
            raise UsageError(f"{git.dir} has no work tree", "run this in a clone of it")
        self.git = git
        self.top = git.top
        self.config = config
        self.layout = Layout(config)
        self.calendar = clock.calendar_of(config)
        self.state = State(git)
        self.files = Files(git, self.layout)
        self.places: frozenset[str] | None = None  # Whose captured text is shown; None for all.
        self.catalogue: Callable[[], Catalogue] | None = None  # Of a command that only reads.
        self.is_hurried = False  # An agent's tool is waiting, so no index may be built.
        self.label = ""  # "team" or "personal", for a reader who gets both.
        self.after: Repo | None = None  # The team's memory, which that reader got first.
        # Bad settings are refused here, before any work.
        self.files.absolute(config.root)
        clock.set_time()

    @property
    def root_folder(self) -> str:
        """The absolute path of the memory's root."""
        return os.path.normpath(os.path.join(self.top, self.config.root))

    def for_reading(self) -> "Repo":
        """This checkout, along with all that the memory's branch holds."""
        if self.files.also or self.branch is None or self.is_on_branch():
            return self
        return self._with(also=tip_of(self.git, self.branch), publishing=self.files.publishing)

    def for_publishing(self) -> "Repo":
        """This checkout without the files that git ignores, for work that commits what it read."""
        return self._with(also=self.files.also, publishing=True)

    def showing(self, places: Iterable[str] | None) -> "Repo":
        """A copy that shows only the captured text of `places`. None shows all of it."""
        repo = copy(self)
        repo.places = None if places is None else frozenset(places)
        return repo

    def labelled(self, label: str, after: "Repo | None" = None) -> "Repo":
        repo = copy(self)
        repo.label, repo.after = label, after
        return repo

    def shows(self, place: str | None) -> bool:
        """Text that was not captured has no place, and is for every reader."""
        return place is None or self.places is None or place in self.places

    def _with(self, *, also: str | None, publishing: bool) -> "Repo":
        repo = Repo(self.git, self.config)
        repo.files = Files(self.git, self.layout, also=also, publishing=publishing)
        repo.places, repo.label, repo.after = self.places, self.label, self.after
        repo.is_hurried = self.is_hurried
        return repo

    @cached_property
    def branch(self) -> str | None:
        """The full name of the memory's branch."""
        return memory_branch(self.git)

    @property
    def branch_name(self) -> str:
        """The memory's branch as a person names it."""
        return short_name(self.branch or "")

    def is_on_branch(self) -> bool:
        """Whether this checkout is on the memory's branch just now."""
        return self.branch is not None and self.git.branch() == self.branch

    def home(self) -> "Repo | None":
        """Where lume commits: the checkout that is on the memory's branch, if the clone has one."""
        if self.is_on_branch():
            return self.as_committed()
        for folder, branch in checkouts(self.git).items():
            if branch and branch == self.branch:
                git = Git(folder)
                return committed_repo_of(git) if git.top else None  # `--separate-git-dir` hides it.
        return None

    def as_committed(self) -> "Repo":
        """This checkout under its committed policy, which is the one that its commits must meet."""
        config = policy_at(self.git, self.git.head())
        return Repo(self.git, config) if config and config != self.config else self

    def now(self) -> datetime:
        return clock.now().astimezone(self.calendar.zone)

    def today(self) -> date:
        return self.calendar.day_of(self.now())

    def setting(self, name: str) -> str | None:
        """`lume.NAME` from git's config."""
        return self.git.settings.get(f"lume.{name.lower()}") or None

    def read(self, path: str) -> str:
        """A file as readers get it; empty if there is no such file."""
        return self.files.read(path) or ""

    def find_note(self, name: str) -> str | None:
        """The path of a named note such as `MEMORY.md`, in any case. Of several, the nearest."""
        return next(self.notes_named(name), None)

    def notes_named(self, name: str) -> Iterator[str]:
        for folder in self.layout.note_homes:
            names = map(os.path.basename, self.files.listing(folder, nested=False))
            if found := [other for other in names if other.lower() == name.lower()]:
                yield os.path.join(folder, name if name in found else min(found))

    def session(self, given: str | None = None) -> str:
        """The id of the session that is writing."""
        return given or os.environ.get("LUME_SESSION") or harness_session() or self.clone_id

    @cached_property
    def clone_id(self) -> str:
        # Derived from the state folder, so that racing first writers agree on it.
        saved = self.state.read("clone.json", _Clone)
        if saved is None:
            self.state.make_folder(self.state.dir)
            seed = digest(os.uname().nodename, self.state.dir, str(os.stat(self.state.dir).st_ino))
            saved = _Clone(f"clone-{seed[:8]}")
            self.state.cache("clone.json", saved)  # A sandbox may have made `.git` read-only.
        return saved.id


def find_git(directory: str | None = None, is_wanted: Callable[[Git], bool] | None = None) -> Git:
    """The repo to work in. The first that applies wins: `directory`, `LUME_REPO`, the current repo
    if it has a memory or `is_wanted` accepts it, `lume.repo`, the current repo."""
    if named := directory or os.environ.get("LUME_REPO"):
        return memory_checkout(named_git(named))
    try:
        here = git_here()
    except UsageError:
        if configured := config_without_repo("--type=path", "lume.repo"):
            return memory_checkout(named_git(configured))
        raise
    if here.top is None or has_memory(here):
        return memory_checkout(here)
    configured = here.settings.get("lume.repo")
    if not configured or (is_wanted and is_wanted(here)):
        return here
    return memory_checkout(named_git(configured))


def named_git(directory: str) -> Git:
    """The repo at a path that a user gave. A `.lume/` that is gone stands for its code repo."""
    path = os.path.abspath(os.path.expanduser(directory))
    if os.path.basename(path) == FOLDER and not os.path.exists(path):
        return Git(os.path.dirname(path))
    return Git(os.path.expanduser(directory))


def memory_checkout(git: Git) -> Git:
    """The checkout that commands work in: `git` itself, unless the memory has its own branch."""
    return open_folder(git) if has_own_branch(git) else git


def open_repo(directory: str | None = None) -> Repo:
    return repo_of(find_git(directory))


def repo_of(git: Git) -> Repo:
    policy = policy_of(git)
    if policy is None:
        raise UsageError(f"{git.cwd} has no {POLICY_FILE}", "run `git lume init` there first")
    upgrade_clone(git)
    return Repo(git, parse_config(policy))


def committed_repo_of(git: Git) -> Repo:
    """Open the repo under its committed policy. Writers ignore uncommitted edits of the policy."""
    config = policy_at(git, git.head()) if git.top else None
    if config is None:
        return repo_of(git)
    upgrade_clone(git)
    return Repo(git, config)


def has_memory(git: Git) -> bool:
    return has_own_branch(git) or policy_of(git) is not None


def policy_of(git: Git) -> bytes | None:
    """The policy file's bytes: from the work tree, else from HEAD, else (in a clone that is set up)
    from the memory's branch."""
    policy = read_bytes(os.path.join(git.top, POLICY_FILE)) if git.top else None
    if policy is None:
        policy = git.read(f"HEAD:{POLICY_FILE}")
    if policy is None and (BRANCH_KEY in git.settings or "lume.hooks" in git.settings):
        branch = memory_branch(git)
        tip = tip_of(git, branch) if branch else None
        policy = git.read(f"{tip}:{POLICY_FILE}") if tip else None
    return policy
