"""The `anthropic` backend: one streamed call through the SDK."""

import os
from functools import partial
from typing import TYPE_CHECKING

from lume_git.errors import ModelError
from lume_git.models.endpoints import Endpoint, within
from lume_git.models.reply import ModelUnavailable, Reply, quote, require_normal_end, writer
from lume_git.models.settings import ModelSettings
from lume_git.models.window import refusal_of, says_too_long

if TYPE_CHECKING:
    import anthropic

ENDPOINT = Endpoint("the Anthropic API", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "without /v1")

_NO_KEY = (
    "no Anthropic key was found",
    "set ANTHROPIC_API_KEY, or choose another lume.summariser with `git config`",
)
_SHORTEST_REPLY_LIMIT = 4000
_CREDENTIALS = ("API_KEY", "AUTH_TOKEN", "PROFILE", "IDENTITY_TOKEN", "IDENTITY_TOKEN_FILE")


def complete(settings: ModelSettings, prompt: str) -> Reply:
    import anthropic  # Too slow for `status` and `boot`.

    if missing := problem(settings):
        raise missing
    try:
        with anthropic.Anthropic(
            base_url=settings.base_url or None,
            timeout=anthropic.Timeout(settings.seconds, connect=10),
            http_client=anthropic.DefaultHttpxClient(**ENDPOINT.client_options(settings)),
        ) as client:
            request = partial(_message, client, settings.model, prompt, settings.reply_room)
            message = within(settings.seconds, request)
    except Exception as error:  # A broken stream raises built-in or HTTP errors, not the SDK's.
        raise _failure(error, settings, prompt) from None
    if message.stop_reason == "model_context_window_exceeded":
        raise refusal_of(settings, prompt)
    require_normal_end(message.stop_reason)
    text = "".join(block.text for block in message.content or () if block.type == "text")
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    by = writer(settings, message.model)
    return Reply(text, by, (usage.input_tokens or 0) + cached, usage.output_tokens or 0)


def problem(settings: ModelSettings) -> ModelError | None:
    if any(os.environ.get(f"ANTHROPIC_{name}") for name in _CREDENTIALS):
        return None
    # The SDK can also log in from a profile on disk.
    profiles = os.environ.get("ANTHROPIC_CONFIG_DIR") or os.path.expanduser("~/.config/anthropic")
    return None if os.path.isdir(os.path.join(profiles, "configs")) else ModelUnavailable(*_NO_KEY)


def _message(
    client: "anthropic.Anthropic", model: str, prompt: str, reply_room: int
) -> "anthropic.types.Message":
    """Only a refusal tells that a model's own limit on replies is lower than `reply_room`."""
    import anthropic  # Too slow for `status` and `boot`.

    try:
        with client.messages.stream(
            model=model, max_tokens=reply_room, messages=[{"role": "user", "content": prompt}]
        ) as stream:
            return stream.get_final_message()
    except anthropic.BadRequestError as error:
        if "max_tokens" not in error.message or reply_room // 2 < _SHORTEST_REPLY_LIMIT:
            raise
    return _message(client, model, prompt, reply_room // 2)


def _failure(error: Exception, settings: ModelSettings, prompt: str) -> ModelError:
    import anthropic  # Too slow for `status` and `boot`.

    if isinstance(error, TimeoutError):
        return ENDPOINT.too_slow(settings.seconds)
    if isinstance(error, anthropic.APIStatusError):
        said = error.api_message or error.message
        if error.status_code == 413 or says_too_long(said):
            return refusal_of(settings, prompt)
        return ENDPOINT.refused(settings, error.status_code, said)
    if isinstance(error, anthropic.APIConnectionError):
        return ENDPOINT.unreachable(error)
    if isinstance(error, anthropic.CredentialsError):
        cause = f"the Anthropic login failed ({quote(str(error))})"
        return ModelError(cause, "set ANTHROPIC_API_KEY")
    return ENDPOINT.unreadable(error)
