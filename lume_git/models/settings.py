"""Which model to ask, from the clone's git config."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lume_git.errors import UsageError

SUMMARISERS = ("extractive", "anthropic", "claude", "command")
DEFAULT_MODEL = "claude-opus-5-6"
_SMALLEST_CONTEXT = 2000


class ModelSettings(NamedTuple):
    summariser: str = "extractive"
    model: str = ""  # empty: the backend's own default
    command: str = ""
    base_url: str = ""
    context_tokens: int = 0  # 0: what the catalogue says
    seconds: float = 600  # for a whole call, retries included

    @property
    def has_model(self) -> bool:
        return self.summariser != "extractive"

    @classmethod
    def from_config(cls, config: Mapping[str, str]) -> "ModelSettings":
        """Settings from git config's keys and values. A bad value is a `UsageError`."""
        values = {key.lower(): value.strip() for key, value in config.items() if value}
        summariser = _summariser(values.get("lume.summariser") or "extractive")
        return cls(
            summariser=summariser,
            model=values.get("lume.model") or (DEFAULT_MODEL if summariser == "anthropic" else ""),
            command=values.get("lume.command", ""),
            base_url=_base_url(values.get("lume.baseurl", "")),
            context_tokens=_context_tokens(values.get("lume.contexttokens", "")),
        )


def _summariser(value: str) -> str:
    if value.lower() not in SUMMARISERS:
        raise UsageError(
            f"lume.summariser is {value!r}, which is unknown; "
            f"run `git config lume.summariser NAME` with one of {', '.join(SUMMARISERS)}"
        )
    return value.lower()


def _base_url(value: str) -> str:
    # The message leaves the value out: a URL can hold a password.
    if value and not re.fullmatch(r"https?://[^\s/]\S*", value):
        raise UsageError(
            "lume.baseurl is not an http:// or https:// address; "
            "correct it, or run `git config --unset lume.baseurl`"
        )
    return value


def _context_tokens(value: str) -> int:
    if not value:
        return 0
    # The suffixes mean what they mean to git.
    match = re.fullmatch(r"([0-9]{1,9})([km]?)", value.lower())
    tokens = int(match[1]) * {"": 1, "k": 1 << 10, "m": 1 << 20}[match[2]] if match else 0
    if tokens < _SMALLEST_CONTEXT:
        raise UsageError(
            f"lume.contexttokens is {value!r}; set it to the model's context size, "
            f"{_SMALLEST_CONTEXT} or more, as in `git config lume.contexttokens 32k`"
        )
    return tokens
