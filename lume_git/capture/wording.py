"""Asking a model what is worth keeping from a conversation."""

import re
from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple

from lume_git.ladder.grounding import unsupported
from lume_git.models.ask import element
from lume_git.models.catalogue import dollars
from lume_git.models.model import Model
from lume_git.models.reply import writer
from lume_git.models.settings import CLOSE_READING
from lume_git.models.usage import Usage
from lume_git.repo.conversations import Turn
from lume_git.shipped import shipped
from lume_git.text.clipping import clipped
from lume_git.text.private import fit_to_keep
from lume_git.text.tokens import estimate_tokens

LONGEST = 8000  # Characters of one message. A longer one is mostly a log or a file.
_TITLE = 70
_REPLY_TOKENS = 400


class Wording(NamedTuple):
    title: str
    body: str
    by: str = ""  # The model that wrote it.


def cost(model: Model, tokens: int) -> Usage:
    """The cost of reading `tokens`, with replies at their longest and no thinking."""
    calls = ceil(tokens / _room(model))
    used = tokens + calls * estimate_tokens(_prompt("", "")), calls * _REPLY_TOKENS
    return Usage(calls, *used, dollars(writer(model.settings), *used))


def find_what_lasts(model: Model, turns: Iterable[Turn], recorded: str) -> Wording | None:
    """None if nothing is worth keeping. A long day is read in parts, and each part's prompt has the
    notes on the earlier parts.

    `recorded` is what the journal holds of the session.
    """
    found: list[Wording] = []
    for part in _parts(turns, _room(model)):
        known = "\n".join([recorded, *(one.body for one in found)]).strip()
        reply = model.ask(_prompt(part, _shortened(known, _room(model) // 4)), allow_empty=True)
        title, notes = _title_and_notes(reply.text)
        if any(map(str.isalnum, notes)):
            if doubtful := unsupported(notes, f"{part}\n{known}"):
                notes += f"\n\nNot found in the transcript: {', '.join(doubtful)}."
            found.append(Wording(title, notes, reply.by))
    if not found:
        return None
    title = clipped(found[0].title or found[0].body, _TITLE).lstrip("#-* ")
    return Wording(title, "\n".join(one.body for one in found), found[0].by)


def lines_of(turn: Turn, width: int = LONGEST) -> Iterator[str]:
    for speaker, text in turn.speeches:
        yield f"[{turn.at[11:16]}] {speaker}: {_shortened(text, width)}"


def _room(model: Model) -> int:
    """The tokens for the conversation. A fifth of the prompt is left for the existing entries."""
    return min(
        CLOSE_READING, (model.settings.prompt_room - estimate_tokens(_prompt("", ""))) * 4 // 5
    )


def _parts(turns: Iterable[Turn], room: int) -> Iterator[str]:
    part: list[str] = []
    used = 0
    for line in (line for turn in turns for line in lines_of(turn, min(LONGEST, room // 2))):
        size = estimate_tokens(line) + 1
        if part and used + size > room:
            yield "\n\n".join(part)
            part, used = [], 0
        part.append(line)
        used += size
    if part:
        yield "\n\n".join(part)


def _shortened(text: str, width: int) -> str:
    """Cut out the middle, since a request or a conclusion stands at one end."""
    return text if len(text) <= width else f"{text[: width // 2]} […] {text[-width // 2 :]}"


def _prompt(conversation: str, recorded: str) -> str:
    blocks = [element("conversation", conversation), recorded and element("journal", recorded)]
    return "\n\n".join(filter(None, [*blocks, shipped("prompts/capture.md")]))


def _title_and_notes(reply: str) -> tuple[str, str]:
    """A model that leaves out the title loses none of its notes."""
    text = fit_to_keep(reply)
    titled = re.match(r"(?is)[#* ]*title[* ]*:[* ]*([^\n]*)\s*(.*)", text)
    return (titled[1].strip("* "), titled[2]) if titled else ("", text)
