"""The memories that a command works with: the nearest one, and beside a team's the personal one.

The command line, `Memory` and the agents' hooks all come through here. The readers and writers
below know one memory at a time.
"""

import os
from functools import cached_property
from typing import NamedTuple

from lume_git.actions.opening import as_seen_from_here, as_session_sees, open_to_read, open_to_write
from lume_git.errors import Refused, UsageError
from lume_git.git.worktrees import enclosing_checkout, is_checkout_of
from lume_git.harnesses.known import current_harness
from lume_git.repo.connections import serves_here
from lume_git.repo.days import Days
from lume_git.repo.notes import in_folder, stem_of
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.projects import clones_of, names_of, project_at
from lume_git.repo.repository import Repo
from lume_git.repo.sessions import is_shared_session
from lume_git.repo.team import (
    PERSONAL,
    TEAM,
    code_folder,
    is_joined,
    is_teams,
    kind_of,
    personal_beside,
    personal_memory,
)
from lume_git.text.markdown import slug


class Opened(NamedTuple):
    """One memory, with its own names for the projects that a command is about."""

    repo: Repo
    here: str | None  # The one that the caller works in.
    project: str | None  # The one that the caller asked for.


class Memories:
    def __init__(self, nearest: Repo, session: str | None = None, here: str | None = None) -> None:
        """`here` is the project that the caller works in, if it is not the current folder's."""
        self.nearest, self.session, self._here = nearest, session, here

    def to_read(self, project: str | None = None) -> list[Opened]:
        """The nearest first. A shared session gets nothing of the personal memory."""
        nearest = as_session_sees(self.nearest, self.session)
        here, personal = self.here, self._personal_reader
        if personal is None:
            return [Opened(as_seen_from_here(nearest, project or here), here, project)]
        here, teams = self._in_team(here), self._in_team(project)
        team = as_seen_from_here(nearest, teams or here).labelled(TEAM)
        own = self._codes_name if project and not teams else project
        personal = as_seen_from_here(personal, own or self._personal_here)
        return [
            Opened(team, here, teams),
            Opened(personal.labelled(PERSONAL, after=team), self._personal_here, own),
        ]

    def to_write(
        self, project: str | None, *, private: bool = False, about: Repo | None = None
    ) -> Opened:
        """What is about the code goes to the team's memory, and all else to the personal one.

        `about` is the memory that holds what the new text replaces. The two must stay together.
        """
        nearest = self.nearest
        personal = self._required_personal() if private else None
        if about and about.label == PERSONAL:
            personal = about
        elif not private and project is not None:
            personal = self._personal_by_default(project)
        elif not (private or about):
            personal = self._personal_by_default(self._here)
        if personal is None or personal.git.common_dir == nearest.git.common_dir:
            here = self._here or project_at(nearest, to_write=True)
            return Opened(
                nearest.labelled(kind_of(nearest)), self._in_team(here), self._in_team(project)
            )
        if about and about.label != PERSONAL:
            raise Refused(
                "what this replaces is not in your personal memory, and the two must stay together",
                "leave out --private and --project, or write it without replacing anything",
            )
        repo = open_to_write(personal.top).labelled(PERSONAL)
        folder = code_folder(nearest) if is_teams(nearest) else None
        return Opened(repo, self._here or project_at(repo, folder, to_write=True), project)

    @cached_property
    def here(self) -> str | None:
        """The caller's project, as the nearest memory names it."""
        return self._here or project_at(self.nearest)

    @cached_property
    def personal(self) -> Repo | None:
        """The personal memory beside a team's. None if it cannot be opened; `status` says so."""
        if is_shared_session(self.nearest, self.session):
            return None
        try:
            return personal_beside(self.nearest)
        except UsageError:
            return None

    @cached_property
    def _personal_reader(self) -> Repo | None:
        return self.personal and open_to_read(self.personal.top)

    def _required_personal(self) -> Repo:
        if personal := personal_memory(self.nearest):
            return personal
        raise Refused(
            "nothing was written, since --private needs a personal memory and you have none",
            "its owner starts one with `git lume connect claude-code --user`, or `codex`",
        )

    def _in_team(self, project: str | None) -> str | None:
        """The project as the team's memory knows it: None for the repo that holds that memory."""
        if project and self.personal and slug(project) in self._codes_names:
            return None
        return project

    def _personal_by_default(self, project: str | None) -> Repo | None:
        """The personal memory, if text that is not marked private goes there all the same."""
        visitor = self._visiting_harness()
        personal = personal_beside(self.nearest) if visitor or project is not None else None
        if personal is None:
            return None
        if visitor and serves_here(personal, visitor):  # It woke with the personal memory alone.
            return personal
        return None if project is None or self._is_the_teams(personal, project) else personal

    def _is_the_teams(self, personal: Repo, project: str) -> bool:
        """Whether `project` is the team's repo, the current repo, or a part with a team's card."""
        name, nearest = slug(project), self.nearest.for_reading()
        if not name:
            return False
        if name in {*self._codes_names, slug(project_at(nearest) or "")}:
            return True
        cards = {slug(stem_of(path)) for path in in_folder(nearest, "projects", nested=False)}
        return name in cards and not clones_of(personal, project)

    def _visiting_harness(self) -> str | None:
        """The caller's harness, if it works in a repo whose memory the user has not joined."""
        if is_joined(self.nearest):
            return None
        here = enclosing_checkout(os.getcwd())
        is_in_repo = here and is_checkout_of(self.nearest.git, here) and not has_opted_out(here)
        return current_harness() if is_in_repo else None

    @property
    def _personal_here(self) -> str | None:
        return self._here or self._codes_name

    @cached_property
    def _codes_name(self) -> str | None:
        personal = self._personal_reader
        return project_at(personal, code_folder(self.nearest)) if personal else None

    @cached_property
    def _codes_names(self) -> set[str]:
        personal, folder = self._personal_reader, os.path.basename(code_folder(self.nearest))
        names = names_of(personal, Days(personal), self._codes_name) if personal else set()
        return {*names, slug(folder)}


def where(label: str | None) -> str:
    """The end of a sentence that says where new text went."""
    places = {TEAM: ", in the team's memory", PERSONAL: ", in your personal memory"}
    return places.get(label or "", "")
