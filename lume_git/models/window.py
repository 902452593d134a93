"""Noticing that a prompt did not fit the model's window, and what to try instead.

Some servers refuse such a prompt. Ollama drops its start and answers as if all were well, so that
only its count of the tokens that it read gives it away.
"""

import re

from lume_git.errors import ModelError
from lume_git.models.settings import ModelSettings
from lume_git.text.tokens import estimate_tokens, fewest_tokens

_SMALLEST_COUNT = 256  # No window is smaller. A gateway that gives less is not counting.
_USUAL_WINDOWS = [2**power for power in range(11, 19)]
_NEAR = 4  # Servers keep a few tokens more or less than their window.
# Anthropic, OpenRouter and programs have no code for it, only words.
_TOO_LONG = r"(?i)prompt is too long|maximum context length|exceeds? the (\w+ )?context"


class PromptTooLong(ModelError):
    def __init__(self, cause: str, smaller: ModelSettings) -> None:
        """`smaller` gives prompts less room than the one that failed took."""
        fix = "give the model a larger window, and set lume.contexttokens to its size"
        super().__init__(cause, fix)
        self.smaller = smaller


def says_too_long(said: str) -> bool:
    return bool(re.search(_TOO_LONG, said))


def refusal_of(settings: ModelSettings, prompt: str, window: int | None = None) -> PromptTooLong:
    """For a prompt that the server would not take. `window` is its size, if the server told."""
    size = estimate_tokens(prompt)
    smaller = settings._replace(context_tokens=min(size, window or size * 2 // 3))
    return PromptTooLong(f"a prompt of about {size:,} tokens was too long for the model", smaller)


def require_read_whole(settings: ModelSettings, prompt: str, read: int, *, may_cut: bool) -> None:
    """Raise `PromptTooLong` if `read`, the server's count of tokens, shows that it cut the prompt.

    A count that equals a usual window size is suspect too. That can happen by chance, so it only
    counts if the server `may_cut`.
    """
    size = estimate_tokens(prompt)
    is_too_few = _SMALLEST_COUNT <= read < fewest_tokens(prompt)
    is_a_window = any(abs(read - window) <= _NEAR for window in _USUAL_WINDOWS)
    if is_too_few or (may_cut and is_a_window):
        cause = f"the server read {read:,} tokens of a prompt of about {size:,}, and cut the rest"
        raise PromptTooLong(cause, settings._replace(kept_tokens=min(read, size)))
