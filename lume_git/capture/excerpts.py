"""What a session said on each day, and the memory does not hold yet. Of any transcript, only a
bounded part is ever in memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from lume_git.harnesses.interface import Message
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.text.encoding import digest
from lume_git.text.private import PrivateText

FIRST, LAST = 200, 400  # How many messages are kept from each end of a long day.
_LONGEST = 6000  # Far more than is used of a message, so that no credential is cut in half.
_MOST_FILES = 200


class Excerpt(NamedTuple):
    """Prompts, each followed by the agent's last words on it. Credentials are not masked yet."""

    day: date
    messages: list[Message]
    total: int  # With those that were left out of the middle.
    files: list[str]  # That the agent asked to edit.
    through: str  # The mark of the last message that it accounts for.


class _DayCoverage(NamedTuple):
    sessions: set[str | None]  # Those that need no entry.
    through: set[str]  # The last message of each reconstructed entry.


class Coverage:
    """What the journal holds of sessions. It is read from the entries, so every clone agrees."""

    def __init__(self, repo: Repo) -> None:
        self._days = Days(repo.for_reading())
        self._known: dict[date, _DayCoverage] = {}

    def of(self, day: date) -> _DayCoverage:
        if day not in self._known:
            items = [item for item in self._days.entries(day) if not item.entry.is_generated]
            self._known[day] = _DayCoverage(
                {item.session for item in items if "through" not in item.entry.marker},
                {item.entry.marker.get("through", "") for item in items},
            )
        return self._known[day]

    def add(self, excerpt: Excerpt) -> None:
        self.of(excerpt.day).through.add(excerpt.through)


def excerpts(
    repo: Repo,
    coverage: Coverage,
    session: str,
    messages: Iterable[Message],
    between: tuple[date, date],
) -> Iterator[Excerpt]:
    private = PrivateText()
    spoken = (one._replace(text=private.removed_from(one.text)) for one in messages)
    for day, group in groupby(spoken, key=lambda one: repo.calendar.day_of(one.at)):
        if between[0] <= day <= between[1] and session not in coverage.of(day).sessions:
            excerpt = _excerpt(day, group, coverage.of(day).through)
            if excerpt.messages:
                yield _without_redacted_text(repo, excerpt)


def _without_redacted_text(repo: Repo, excerpt: Excerpt) -> Excerpt:
    gate = Version(repo.git, repo.layout, repo.git.resolve(repo.branch or "HEAD")).gate()
    messages = [one._replace(text=gate.copied(one.text)) for one in excerpt.messages]
    return excerpt._replace(messages=messages)


def _excerpt(day: date, messages: Iterable[Message], covered: set[str]) -> Excerpt:
    kept, through = _Kept(), ""
    for message in messages:
        if not (message.text or message.edited):
            continue
        through = digest(message.key, message.at.isoformat(), message.role)[:12]
        if through in covered:  # An entry tells this much, of this session or one that it forked.
            kept = _Kept()
        else:
            kept.add(message._replace(text=message.text[:_LONGEST]))
    kept.end_turn()
    return Excerpt(day, [*kept.first, *kept.last], kept.count, list(kept.files), through)


class _Kept:
    def __init__(self) -> None:
        self.first: list[Message] = []
        self.last: deque[Message] = deque(maxlen=LAST)
        self.count = 0
        self.files: dict[str, None] = {}
        self._reply: Message | None = None

    def add(self, message: Message) -> None:
        if len(self.files) < _MOST_FILES:
            self.files.update(dict.fromkeys(message.edited))
        if message.text and message.role == "assistant":
            self._reply = message
        elif message.text:
            self.end_turn()
            self._keep(message)

    def end_turn(self) -> None:
        if self._reply:
            self._keep(self._reply)
        self._reply = None

    def _keep(self, message: Message) -> None:
        self.count += 1
        if len(self.first) < FIRST:
            self.first.append(message)
        else:
            self.last.append(message)
