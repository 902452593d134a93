"""The MCP server. What is a person's to decide (approve, allow, redact) is not served."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from lume_git import __version__
from lume_git.actions.recalling import shown_as_text
from lume_git.errors import LumeError
from lume_git.journal.decay import Priority
from lume_git.journal.facts import Confidence
from lume_git.memory import Memory
from lume_git.shipped import shipped
from lume_git.text.encoding import readable
from lume_git.text.secrets import masked

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def build_server(memory: Memory) -> MCPServer:
    """The tools' docstrings are what the model reads."""
    instructions = shipped("prompts/agent-mcp.md")
    server = MCPServer("lume", instructions=instructions, version=__version__, log_level="WARNING")

    @server.tool(annotations=_READS, structured_output=False)
    def boot(
        max_tokens: int | None = None, topics: list[str] | None = None, project: str | None = None
    ) -> str:
        """Load your memory: identity, current work, facts, open threads, summaries and entries.
        Call it once when a session starts. `topics` also loads the notes on those topics.
        `project` is the name of the repo that you work in."""
        with _told_to_the_model():
            return memory.boot(max_tokens=max_tokens, topics=topics or (), project=project).text

    @server.tool(annotations=_ADDS)
    def write(
        title: str,
        body: str,
        corrects: list[str] | None = None,
        project: str | None = None,
        was: str | None = None,
        files: list[str] | None = None,
        private: bool = False,
    ) -> dict[str, object]:
        """Add a journal entry: what was decided, learned or finished, and why. It is dated and
        committed for you. Entries are never edited. When something stops being true, say what
        holds now, and give in `corrects` the id of the entry or fact that it replaces, or a
        line such as MEMORY.md:12. If only a part of that is wrong, give its exact words in `was`.
        A line `- [ ] The task` stays an open thread until a later entry has `- [x] The task`.
        `project` is the name of the repo that it is about, and `files` are the paths in it that
        the entry is about but does not name. With `private`, the team does not get it."""
        with _told_to_the_model():
            done = memory.write(
                title,
                body,
                corrects=corrects or (),
                was=was,
                project=project,
                files=files or (),
                private=private,
            )
            return done._asdict()

    @server.tool(annotations=_READS)
    def search(
        query: str,
        also: list[str] | None = None,
        limit: int = 10,
        since: str | None = None,
        until: str | None = None,
        project: str | None = None,
        file: str | None = None,
    ) -> dict[str, object]:
        """Find entries, summaries, notes and facts. Search matches words, not meaning, so always
        give two or three other wordings in `also`: synonyms, the literal terms that the entry
        would hold (a command, a file name, an error), and the question in the memory's other
        language if it has one. `since` and `until` take 2026-04-11, 2026-W15, 2026-04 or 2026.
        `project` keeps to that one project, and `file` to what is about that path in it. Give a
        hit's id to `show`. A hit with `corrected_by` no longer holds, and one with `code_changes`
        may be out of date."""
        with _told_to_the_model():
            found = memory.search(
                query,
                also=also or (),
                limit=limit,
                since=since,
                until=until,
                project=project,
                file=file,
            )
            return found.as_json()

    @server.tool(annotations=_READS, structured_output=False)
    def show(address: str, sources: bool = False) -> str:
        """Read one thing in full: a hit's id, today, yesterday, 2026-04-11, 2026-W15, 2026-04,
        a note's path, or `threads` for all that is open. With `sources`, a summary comes with
        the entries that it rests on."""
        with _told_to_the_model():
            return masked(shown_as_text(memory.show(address, sources=sources)))

    @server.tool(annotations=_ADDS)
    def add_fact(
        text: str,
        priority: Priority | None = None,
        confidence: Confidence | None = None,
        supersedes: str | None = None,
        until: str | None = None,
        project: str | None = None,
        files: list[str] | None = None,
        private: bool = False,
    ) -> dict[str, object]:
        """Keep one lasting statement that stands alone. It is `confirmed` only if the user said
        so. `supersedes` is the id of a fact that it replaces. `until` is the last day on
        which it holds, as in 2026-04-11. `project` is the name of the repo that it is about, or
        empty if it holds everywhere. `files` are the paths in it that the fact is about.
        With `private`, the team does not get it."""
        with _told_to_the_model():
            done = memory.add_fact(
                text,
                priority=priority,
                confidence=confidence,
                supersedes=supersedes,
                until=until,
                project=project,
                private=private,
                files=files or (),
            )
            return done.as_json()

    @server.tool(annotations=_ADDS)
    def propose(
        text: str | None = None, project: str | None = None, private: bool = False
    ) -> dict[str, object]:
        """When the user states a lasting rule or preference, give it as `text`: one line that
        stands alone. `project` is the name of the repo that it is for, or empty if it holds
        everywhere. Without `text`, proposals are drafted from corrections and from the days that
        are due. Nothing changes until a person approves them with `git lume review`."""
        with _told_to_the_model():
            return memory.propose(text, project=project, private=private).as_json()

    @server.tool(annotations=_READS, structured_output=False)
    def show_prompt(period: str | None = None) -> str:
        """The prompt for the summary of a period that has ended: yesterday, 2026-04-11, 2026-W15,
        2026-04 or 2026-Q2. By default it is the first that lacks one. Give your answer to
        `close`."""
        with _told_to_the_model():
            return memory.show_prompt(period)

    @server.tool(annotations=_ADDS)
    def close(period: str, reply: str) -> dict[str, object]:
        """Hand in your answer to `show_prompt`, with its tags. It is checked, and filed as the
        period's summary. If it has `faults`, mend them and hand it in once more."""
        with _told_to_the_model():
            return memory.close(period, reply=reply).as_json()

    @server.tool(annotations=_ADDS)
    def interrogate(
        topic: str, question_id: str | None = None, answer: str | None = None, restart: bool = False
    ) -> dict[str, object]:
        """Interview the user on a topic. Call it with the topic alone to get a question, and put
        that to the user. Then call it with the question's id and their own words as `answer`.
        If they only agree, disagree or do not know, give just "yes", "no" or "skip". Never answer
        for them."""
        with _told_to_the_model():
            if answer is None:
                return memory.interrogate(topic, restart=restart).as_json()
            if question_id is None:
                raise ToolError("an answer needs the `question_id` of the question it answers")
            return memory.answer(topic, question_id, answer).as_json()

    return server


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    """The SDK hides the message of any other exception."""
    try:
        yield
    except (LumeError, OSError) as error:
        raise ToolError(readable(str(error))) from error
