"""What hosted models hold and cost."""

from typing import NamedTuple

from lume_git.models.settings import SMALL_CONTEXT, ModelSettings

DEFAULT_ANTHROPIC_MODEL = "claude-opus-5-6"
DEFAULT_OPENAI_MODEL = "gpt-6.2-sol"
ANY_CLAUDE = 200_000  # The context that every one of them has.
ANY_GPT = 128_000


class _Model(NamedTuple):
    context: int
    price: tuple[float, float]  # Dollars for a million tokens, in and out.


_KNOWN = {
    "claude-opus-5-6": _Model(1_000_000, (4, 20)),
    "claude-opus-5-5": _Model(1_000_000, (4, 20)),
    "claude-sonnet-5-6": _Model(1_000_000, (2, 10)),
    "claude-sonnet-5-5": _Model(1_000_000, (2, 10)),
    "claude-haiku-5-5": _Model(1_000_000, (0.1, 0.5)),
}


def context_of(settings: ModelSettings) -> int:
    """How many tokens a model behind an API holds; a low guess if it is unknown."""
    model = settings.model
    if model in _KNOWN:
        return _KNOWN[model].context
    if "claude" in model:
        return ANY_CLAUDE
    return ANY_GPT if model.startswith("gpt-") and not settings.base_url else SMALL_CONTEXT


def dollars(by: str, input_tokens: int, output_tokens: int) -> float | None:
    """The list price of a call by this writer; None if it is unknown or not paid by the token."""
    provider, _, model = by.partition(":")
    if provider != "anthropic" or model not in _KNOWN:
        return None
    price_in, price_out = _KNOWN[model].price
    return (input_tokens * price_in + output_tokens * price_out) / 1e6
