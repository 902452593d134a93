"""From a transcript's messages to turns: each of the user's, with the agent's last reply to it."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from lume_git.harnesses.interface import Message
from lume_git.journal.instants import timestamp
from lume_git.journal.periods import Calendar
from lume_git.repo.conversations import Turn
from lume_git.text.encoding import digest
from lume_git.text.private import PrivateText

_MOST_FILES = 200


class Heard(NamedTuple):
    """A turn without its private text. Credentials are not masked yet."""

    day: date
    turn: Turn
    is_rewound: bool


def turns_of(messages: Iterable[Message], calendar: Calendar) -> Iterator[Heard]:
    """Work that runs on into another day is a turn of that day too."""
    private, heard, plan, reply = PrivateText(), None, "", ""
    has_stopped = False  # Whether the agent's last message was words alone.
    for message in messages:
        day, text = calendar.day_of(message.at), private.removed_from(message.text)
        is_users = message.role == "user"
        is_woken, has_stopped = is_users and has_stopped, bool(text) and not is_users
        if not (is_woken or text or message.edited or message.plan):
            continue
        # Stored entries name their last message by this mark, so its form must not change.
        mark = digest(message.key, message.at.isoformat(), message.role)[:12]
        if heard is None or is_users or (day, message.is_rewound) != (heard.day, heard.is_rewound):
            yield from _ended(heard, plan, reply)
            at = timestamp(message.at.astimezone(calendar.zone))
            heard, plan, reply = Heard(day, Turn(mark, at), message.is_rewound), "", ""
        turn = heard.turn._replace(through=mark)
        if is_users:
            turn = turn._replace(user=text)
        else:
            plan, reply = private.removed_from(message.plan) or plan, text or reply
            files = dict.fromkeys((*turn.files, *message.edited))
            turn = turn._replace(files=tuple(files)[:_MOST_FILES])
        heard = heard._replace(turn=turn)
    yield from _ended(heard, plan, reply)


def _ended(heard: Heard | None, plan: str, reply: str) -> Iterator[Heard]:
    if heard and (heard.turn.user or plan or reply or heard.turn.files):
        agent = "\n\n".join(filter(None, (plan, reply)))
        yield heard._replace(turn=heard.turn._replace(agent=agent))
