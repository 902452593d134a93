"""What models hold and cost."""

from typing import NamedTuple

from lume_git.models.settings import DEFAULT_MODEL, ModelSettings


class _Model(NamedTuple):
    context: int
    price: tuple[float, float] | None = None  # dollars per million tokens, in and out


_KNOWN = {
    "claude-opus-5-6": _Model(1_000_000, (4, 20)),
    "claude-opus-5-5": _Model(1_000_000, (4, 20)),
    "claude-sonnet-5-6": _Model(1_000_000, (2, 10)),
    "claude-sonnet-5-5": _Model(1_000_000, (2, 10)),
    "claude-haiku-5-5": _Model(1_000_000),
}
_ANY_CLAUDE = 200_000
_ANY_MODEL = 32_000
# Thinking is paid for out of the reply's tokens, so a summary needs far more than its length.
_LONGEST_REPLY = 32_000


def context_size(settings: ModelSettings) -> int:
    """The tokens that a prompt and its reply may take together; a low guess if unknown."""
    if settings.context_tokens:
        return settings.context_tokens
    if settings.summariser == "claude":  # the larger window depends on the subscription
        return _ANY_CLAUDE
    model = settings.model or DEFAULT_MODEL
    if settings.summariser == "anthropic" and "claude" in model:
        return _KNOWN.get(model, _Model(_ANY_CLAUDE)).context
    return _ANY_MODEL


def reply_room(settings: ModelSettings) -> int:
    """The tokens kept free for the reply."""
    return min(_LONGEST_REPLY, context_size(settings) // 4)


def prompt_room(settings: ModelSettings) -> int:
    """The tokens that a prompt may take. A larger source has to be summarised in parts."""
    return context_size(settings) - reply_room(settings)


def dollars(by: str, input_tokens: int, output_tokens: int) -> float | None:
    """The list price of a call by this writer; None if it is unknown or not paid by the token."""
    backend, _, model = by.partition(":")
    price = _KNOWN[model].price if backend == "anthropic" and model in _KNOWN else None
    return (input_tokens * price[0] + output_tokens * price[1]) / 1e6 if price else None
