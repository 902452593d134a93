"""A turn of a conversation with the turns around it, as `show` gives them."""

from collections import deque
from itertools import islice
from typing import NamedTuple

from lume_git.errors import Refused
from lume_git.repo.arrived_redactions import arrived
from lume_git.repo.conversations import (
    Conversation,
    Turn,
    conversation_at,
    place_of_folder,
    read_turns,
)
from lume_git.repo.days import Days
from lume_git.repo.places import require_shown
from lume_git.repo.repository import Repo

_AROUND = 2


class Passage(NamedTuple):
    conversation: Conversation
    turns: list[Turn]
    earlier: str = ""  # The addresses of the turns just outside it.
    later: str = ""

    @property
    def text(self) -> str:
        day, session = self.conversation.day, self.conversation.session
        blocks = [f"# Conversation of {day}, session {session}"]
        blocks += [f"Earlier: `git lume show {self.earlier}`"] if self.earlier else []
        for turn in self.turns:
            about = f"{turn.at[11:16]}, id {self.conversation.address_of(turn)}"
            blocks += [f"## {speaker} ({about})\n\n{text}" for speaker, text in turn.speeches]
            blocks += [f"Edits were asked for in: {', '.join(turn.files)}"] if turn.files else []
        blocks += [f"Later: `git lume show {self.later}`"] if self.later else []
        return "\n\n".join(blocks)


def passage_at(repo: Repo, address: str, suffix: str) -> Passage:
    """The turns around the one at `address`. For the address of a whole conversation, or of a turn
    that was rewound, its first turns.

    `suffix` is added to the addresses of the neighbouring turns.
    """
    conversation = conversation_at(repo, address)
    if conversation is None:
        raise Refused(
            f"this clone does not hold the conversation {address}",
            "it stays on the machine where it took place, until it is dropped there",
        )
    require_shown(repo, place_of_folder(Days(repo), conversation.folder), address)
    before: deque[Turn] = deque(maxlen=_AROUND + 1)
    rest = read_turns(repo, conversation)
    for turn in rest:
        if conversation.address_of(turn) == address:
            after = [turn, *islice(rest, _AROUND + 1)]
            break
        before.append(turn)
    else:
        before.clear()
        after = list(islice(read_turns(repo, conversation), _AROUND + 2))
    earlier = conversation.address_of(before.popleft()) + suffix if len(before) > _AROUND else ""
    later = conversation.address_of(after.pop()) + suffix if len(after) > _AROUND + 1 else ""
    clean = arrived(repo).removed_from
    turns = [
        one._replace(user=clean(one.user), agent=clean(one.agent), files=(*map(clean, one.files),))
        for one in (*before, *after)
    ]
    return Passage(conversation, turns, earlier, later)
