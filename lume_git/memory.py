"""`Memory`: the commands, for Python programs."""

import os
from collections.abc import Sequence
from datetime import date

from lume_git.actions.boot import boot
from lume_git.actions.close import close_request
from lume_git.actions.close_preview import prompts_to_show
from lume_git.actions.close_result import CloseResult
from lume_git.actions.curate import ProposeResult, propose_now, propose_text
from lume_git.actions.facts import facts_to_list, keep_fact, withdraw_fact
from lume_git.actions.memories import Memories
from lume_git.actions.opening import open_to_derive, open_to_read, open_to_write
from lume_git.actions.recalling import show_all
from lume_git.actions.search import search_all
from lume_git.actions.status import status
from lume_git.actions.verify import audit
from lume_git.actions.withheld import close_for_session, sync_for_session
from lume_git.actions.write import write_entry
from lume_git.curate.facts import FactResult
from lume_git.curate.interrogate import InterviewStep, next_question, reply
from lume_git.git.objects import closing_batches
from lume_git.guard.history import VerifyResult
from lume_git.journal.facts import Fact
from lume_git.recall.boot.context import BootContext, BootRequest
from lume_git.recall.search.find import SearchResult
from lume_git.recall.show import ShowResult
from lume_git.repo.facts import load_facts
from lume_git.repo.projects import project_at
from lume_git.repo.repository import Repo, committed_repo_of, find_git, open_repo
from lume_git.repo.sessions import is_shared_session, refuse_shared_session
from lume_git.store.write import WriteResult
from lume_git.sync.request import SECONDS, SyncRequest
from lume_git.sync.result import SyncResult


class Memory:
    """A memory repo that `git lume init` has set up. Expected failures raise `LumeError`.

    It holds nothing open between calls, so threads may share one, and each call sees what other
    processes have done since the last.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        session: str | None = None,
        project: str | None = None,
    ) -> None:
        """What is left out is found as the command line finds it."""
        repo = committed_repo_of(find_git(None if path is None else os.fspath(path)))
        self.path = repo.top
        self.session = repo.session(session)
        self.project = project or project_at(repo)

    def __repr__(self) -> str:
        return f"Memory({self.path!r}, session={self.session!r})"

    @closing_batches()
    def write(
        self,
        title: str,
        body: str,
        *,
        corrects: Sequence[str] = (),
        was: str | None = None,
        project: str | None = None,
        files: Sequence[str] = (),
        private: bool = False,
    ) -> WriteResult:
        """Add an entry. It is safe once this returns, even if `committed` is false.

        `corrects` are the addresses of the entries, facts or lines of notes that it replaces.
        With `was`, it replaces only those words of them. `files` are the paths of the code that it
        is about, beyond those that it names. With `private`, it goes to the personal memory.
        """
        return write_entry(
            open_to_write(self.path),
            title,
            body,
            session=self.session,
            project=project,
            here=self.project,
            private=private,
            corrects=corrects,
            was=was,
            files=_several(files),
        )

    @closing_batches()
    def boot(
        self,
        *,
        max_tokens: int | None = None,
        max_chars: int | None = None,
        topics: Sequence[str] = (),
        index_first: bool = False,
        shared: bool = False,
        project: str | None = None,
    ) -> BootContext:
        """What a waking agent needs; its `text` goes into a system prompt."""
        repo, project = self._open(), project or self.project
        shared = shared or is_shared_session(repo, self.session)
        request = BootRequest(max_tokens, max_chars, project, _several(topics), index_first, shared)
        return boot(repo, request)

    @closing_batches()
    def search(
        self,
        query: str,
        *,
        also: Sequence[str] = (),
        limit: int = 10,
        since: str | None = None,
        until: str | None = None,
        project: str | None = None,
        layers: Sequence[str] = (),
        file: str | None = None,
    ) -> SearchResult:
        """The best `hits` first. Each one's `id` is an address for `show`.

        `also` are other wordings of the question, which find much that `query` alone would miss.
        `file` keeps to what is about that path of the project's code.
        """
        return search_all(
            self._memories(self._open()),
            query,
            also=also,
            limit=limit,
            since=since,
            until=until,
            project=project,
            layers=_several(layers),
            file=file,
        )

    @closing_batches()
    def show(self, address: str, *, sources: bool = False, blame: bool = False) -> ShowResult:
        """A day, an entry, a summary, a note or a fact."""
        return show_all(self._memories(self._open()), address, sources=sources, blame=blame)

    @closing_batches()
    def facts(self) -> list[Fact]:
        """The facts that hold."""
        repos = (one.repo for one in self._memories(self._open()).to_read())
        return [fact for repo in repos for fact in facts_to_list(repo, load_facts(repo))]

    @closing_batches()
    def add_fact(
        self,
        text: str,
        *,
        priority: str | None = None,
        confidence: str | None = None,
        source: str | None = None,
        supersedes: str | None = None,
        until: str | date | None = None,
        project: str | None = None,
        files: Sequence[str] = (),
        private: bool = False,
    ) -> FactResult:
        """Keep one statement. It replaces the fact whose id is `supersedes`, and lapses after
        the day `until`. An empty `project` makes it hold in all. `files` and `private` are as
        for `write`."""
        repo = self._open()
        return keep_fact(
            self._memories(repo if supersedes is None else self._in_private(repo)),
            text,
            priority=priority,
            confidence=confidence,
            source=source,
            private=private,
            supersedes=supersedes,
            project=project,
            until=until,
            files=_several(files),
        )

    @closing_batches()
    def retract_fact(self, fact_id: str, reason: str = "") -> FactResult:
        """Say that a fact no longer holds. Its record stays in the log."""
        return withdraw_fact(self._memories(self._in_private(self._open())), fact_id, reason)

    @closing_batches()
    def propose(
        self, text: str | None = None, *, project: str | None = None, private: bool = False
    ) -> ProposeResult:
        """Propose the rule `text` for long-term memory. Only a person approves it.

        An empty `project` makes it hold in all. Without `text`, proposals are drafted from
        corrections, and by the clone's model from the days that are due.
        """
        if text is None:
            return propose_now(self._in_private(open_to_derive(self.path)))
        repo = self._in_private(open_to_write(self.path))
        return propose_text(
            repo, text, self.project if project is None else project, self.session, private=private
        )

    @closing_batches()
    def interrogate(self, topic: str, *, restart: bool = False) -> InterviewStep:
        """The question on `topic` that waits for a person."""
        return next_question(self._in_private(self._open()), topic, restart=restart)

    @closing_batches()
    def answer(self, topic: str, question_id: str, words: str | None) -> InterviewStep:
        """Store the person's reply as a fact: "yes" confirms the suggestion, and None skips."""
        return reply(
            self._in_private(self._open()), topic, words, question_id, session=self.session
        )

    @closing_batches()
    def sync(self, *, everything: bool = False, seconds: float = SECONDS) -> SyncResult:
        """Commit what is pending, merge with the remote and push. It never publishes first."""
        request = SyncRequest(everything=everything, seconds=seconds)
        return sync_for_session(open_to_write(self.path), request, self.session)

    @closing_batches()
    def close(
        self,
        period: str | None = None,
        *,
        backfill: bool = False,
        redo: bool = False,
        reply: str | None = None,
    ) -> CloseResult:
        """Merge shards and write the summaries that are due. A period's failure is in `failed`.

        A `reply` to `show_prompt` is checked, and filed as the summary of `period`.
        """
        repo = open_repo(self.path)
        if reply is not None:  # The faults of a reply tell what the entries say.
            self._in_private(repo)
        request = close_request(repo, period, None, reply, backfill=backfill, redo=redo)
        return close_for_session(repo, request, self.session)

    @closing_batches()
    def show_prompt(self, period: str | None = None) -> str:
        """What a model would be asked about `period`, or else about the first that is due."""
        repo = self._in_private(open_repo(self.path))
        return "\n".join(prompts_to_show(repo, close_request(repo, period))[1])

    @closing_batches()
    def status(self) -> dict[str, object]:
        """The keys of `git lume status --json`."""
        return status(self._in_private(self._open())).as_json()

    @closing_batches()
    def verify(self) -> VerifyResult:
        """Judge the whole history. All is well if `failures()` is empty."""
        return audit(self._in_private(open_repo(self.path)).git)

    def _memories(self, nearest: Repo) -> Memories:
        return Memories(nearest, self.session, self.project)

    def _open(self) -> Repo:
        return open_to_read(self.path)

    def _in_private(self, repo: Repo) -> Repo:
        """For a call whose answer may quote private text."""
        refuse_shared_session(repo, self.session)
        return repo


def _several(names: Sequence[str]) -> list[str]:
    """One name may be given by itself, and a path as a `Path`."""
    return [os.fspath(names)] if isinstance(names, str | os.PathLike) else [*map(os.fspath, names)]
