"""What a harness tells a hook, and the memory that it concerns."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from lume_git.errors import UsageError
from lume_git.harnesses.interface import Harness, Payload
from lume_git.repo.connections import connections, note_heard, serves_here
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.projects import project_at, project_in_a_hurry
from lume_git.repo.repository import Repo, find_git, policy_of, repo_of
from lume_git.repo.sessions import Session, kept_transcript, note_shared, note_work
from lume_git.repo.team import is_joined, personal_beside


class Event(NamedTuple):
    repo: Repo
    harness: Harness
    session: str
    fields: Payload
    personal: Repo | None = None  # Beside `repo`, if that is a team's.
    is_unjoined: bool = False  # A team's memory here is left alone, and `repo` is the personal one.

    def text(self, key: str) -> str:
        return str(self.fields.get(key) or "")

    @property
    def for_each(self) -> list["Event"]:
        """One copy of this event for each memory."""
        repos = filter(None, (self.repo, self.personal))
        return [self._replace(repo=repo, personal=None) for repo in repos]

    @property
    def for_capture(self) -> "Event | None":
        """This event for the memory that keeps conversations. None if that is a personal memory
        which cannot be opened."""
        if self.personal:
            return self.for_each[-1]
        try:
            personal_beside(self.repo)
        except UsageError:
            return None
        return self

    @property
    def is_captured(self) -> bool:
        if self.fields.get("off_the_record"):
            return False
        found = (one for each in self.for_each for one in connections(each.repo, self.harness.name))
        return any(one.capture and one.covers(os.getcwd()) for one in found)

    @property
    def is_shared(self) -> bool:
        """Whether other people may read the session. A cron run can deliver to a group."""
        if self.fields.get("scheduled") and not self.repo.git.enabled("lume.privatecron"):
            return True
        return bool(self.fields.get("shared"))

    def as_session(self) -> Session:
        """A subagent's hooks may name its own transcript, which is not the session's."""
        repo, transcript = self.repo, self.text("transcript_path")
        if not self.harness.keeps_transcripts:
            transcript = repo.state.path(kept_transcript(repo.today(), self.session))
        elif self.fields.get("agent_id"):
            transcript = ""
        project = (project_in_a_hurry(repo) if repo.is_hurried else project_at(repo)) or ""
        return Session(self.session, transcript, project, self.harness.name, os.getcwd())

    def note_work(self) -> None:
        """Record that the session worked. Beside a personal memory, it is recorded only there."""
        if self.fields.get("off_the_record") or (self.personal and not self.is_captured):
            return
        if own := self.for_capture:
            note_work(own.repo, own.as_session(), capture=self.is_captured)


def read_event(harness: Harness, payload: bytes) -> Event | None:
    """Finds the memory as the agent's own `git lume` will. None where lume is not wanted."""
    try:
        fields = json.loads(payload)
        session = str(fields["session_id"])
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"this hook takes {harness.title}'s JSON on standard input") from None
    os.chdir(os.environ.get(harness.folder_variable) or fields.get("cwd") or ".")
    repo = None if has_opted_out(os.getcwd()) else _nearest_memory(harness)
    if repo is None:
        return None
    writer = os.environ.get("LUME_SESSION") or session
    event = _connected(Event(repo, harness, writer, fields, _beside(repo)))
    if event is None:
        return None
    for each in event.for_each:
        note_heard(each.repo, harness.name)
    if event.is_shared:
        note_shared(event.repo, session)
    return event


def _nearest_memory(harness: Harness) -> Repo | None:
    """With no memory, a hook that runs in every project gets None. Any other gets an error."""
    if not harness.hooks_everywhere:
        return repo_of(find_git())
    try:
        git = find_git()
    except UsageError:
        return None
    return None if policy_of(git) is None else repo_of(git)


def _connected(event: Event) -> Event | None:
    """The event, if the user has connected this memory. Hooks also run in strangers' repos, which
    must not be synced or written to.

    A `--user` connection also covers each team's memory that the user has joined.
    """
    repo, personal, harness = event.repo, event.personal, event.harness
    own = connections(repo, harness.name)
    if serves_here(repo, harness.name) or (own and not harness.hooks_everywhere):
        return event
    if personal and serves_here(personal, harness.name):
        if is_joined(repo):
            return event
        return event._replace(repo=personal, personal=None, is_unjoined=True)
    if harness.hooks_everywhere:
        return None
    raise UsageError(f"{repo.top} is not connected", f"run `git lume connect {harness.name}` there")


def _beside(repo: Repo) -> Repo | None:
    with suppress(UsageError):  # Boot says that it is out of reach.
        return personal_beside(repo)
    return None
