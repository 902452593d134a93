"""A model's reply: what counts as one, and how a failure may be quoted."""

import json
import os
import re
from typing import Any, NamedTuple

from lume_git.errors import ModelError
from lume_git.models.settings import ModelSettings
from lume_git.text.secrets import mask_secrets
from lume_git.text.terminal import unwrapped, without_escapes

_AGAIN = "run the command again"
_BAD_ENDS = {
    None: ("the reply was cut off before its end", _AGAIN),
    "refusal": (
        "the model refused to answer (refusal)",
        "try another lume.model or lume.summariser",
    ),
}
# How local models, and the programs that run them, begin and end their thinking.
_THINKING = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "[THINK]": "[/THINK]",
    "Thinking...": "...done thinking.",
    "[Start thinking]": "[End thinking]",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
_END_OF_MATERIAL = r"(?m)^</[a-z]+-[0-9a-f]{6}>$"  # As `element` writes it.
_LONGEST_QUOTE = 200
_CREDENTIAL_NAME = r"KEY|TOKEN|SECRET|PASSW"


Schema = dict[str, Any]  # A JSON Schema.


class OutOfForm(ModelError):
    """The model answered, but not in the form that it was asked for."""


class ModelUnavailable(ModelError):
    """No model could be asked, as with no login or a used-up allowance. No prompt is at fault."""


class Reply(NamedTuple):
    text: str
    by: str  # what wrote it, as `writer` gives it
    input_tokens: int = 0  # both are 0 when the backend does not count
    output_tokens: int = 0
    extras: dict[str, str] = {}  # noqa: RUF012  What stood in its further tags, by their names.


def writer(settings: ModelSettings, model: str = "") -> str:
    """`anthropic:MODEL`, `claude:MODEL`, `command` or `extractive`: one word, safe in a marker."""
    name = re.sub(r"[^A-Za-z0-9./:@_]+", "-", model or settings.model)[:80].strip("-")
    return f"{settings.summariser}:{name}" if name else settings.summariser


def require_normal_end(stop_reason: str | None) -> None:
    if stop_reason == "max_tokens":
        raise OutOfForm("the reply ran out of room (max_tokens)", "run again, or change lume.model")
    if stop_reason != "end_turn":
        other = f"the model stopped early ({quote(str(stop_reason))})", _AGAIN
        raise ModelError(*_BAD_ENDS.get(stop_reason, other))


def tagged(text: str, tag: str) -> str | None:
    """What stands in the one complete `<tag>…</tag>` of `text`; None if it has no such tag."""
    opening, closing = f"<{tag}>", f"</{tag}>"
    text = _without_thinking(without_escapes(unwrapped(text)), opening)
    if not text.strip():
        raise ModelError("the model's reply was empty", "check `git lume doctor`, then run again")
    if opening not in text:
        return None
    if text.count(opening) > 1 or text.count(closing) > 1:
        raise OutOfForm(f"the model's reply holds more than one {opening}", _AGAIN)
    before, _, rest = text.partition(opening)
    if re.search(_END_OF_MATERIAL, before):  # Its summary would be of made-up sources.
        raise OutOfForm("the model wrote more material before its answer", _AGAIN)
    inside, closed, _ = rest.partition(closing)
    if not closed:
        raise OutOfForm(f"the model's reply was cut off before {closing}", _AGAIN)
    return _without_thinking(inside, opening).strip()


def keyed(text: str, tag: str) -> str | None:
    """The value of the key `tag` in the JSON object `text`. A list gives a line for each item."""
    try:
        value = json.loads(_without_thinking(text, "{"), strict=False)[tag]
    except (ValueError, LookupError, TypeError):
        value = None
    if isinstance(value, list):
        return "\n".join(map(json.dumps, value))
    if not isinstance(value, str):
        return None
    sound = without_escapes(value.encode(errors="replace").decode())
    return re.sub(f"</?{tag}>", "", sound).strip()


def _without_thinking(text: str, opening: str) -> str:
    """Reasoning models think aloud first, often about the tag that they are to open."""
    for start, end in _THINKING.items():
        if text.lstrip().startswith(start):
            return text.partition(end)[2]
    # Some templates put `<think>` in the prompt, so that only its end is in the reply.
    _, _, after = text.partition("</think>")
    return after if opening in after else text


def quote(said: str) -> str:
    """What a server or program said, fit for a one-line message and free of credentials."""
    # A gateway's key has no shape to know it by, but it came from the environment.
    for name, value in os.environ.items():
        if len(value.strip()) >= 8 and re.search(_CREDENTIAL_NAME, name.upper()):
            said = said.replace(value.strip(), "[masked]")
    said = mask_secrets(without_escapes(said))
    line = "".join(filter(str.isprintable, " ".join(said[: _LONGEST_QUOTE * 20].split())))
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "…"
