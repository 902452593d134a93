"""The `openai` backend: one chat completion, from OpenAI or any server with its API."""

import os
import re
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from lume_git.errors import ModelError
from lume_git.models.endpoints import Endpoint, within
from lume_git.models.reply import ModelUnavailable, Reply, Schema, require_normal_end, writer
from lume_git.models.settings import ModelSettings
from lume_git.models.window import refusal_of, says_too_long
from lume_git.shipped import how_to_add

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat import ChatCompletion

ENDPOINT = Endpoint("the OpenAI-style API", "OPENAI_API_KEY", "OPENAI_BASE_URL", "most end in /v1")

_NO_KEY = ("no OpenAI key was found", "set OPENAI_API_KEY, or lume.baseurl for a local server")
_ANY_KEY = "none"  # The SDK wants one, and a local server does not.
_TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")
_STOP_REASONS = {
    **dict.fromkeys(("stop", "eos", "eos_token"), "end_turn"),
    "length": "max_tokens",
    "content_filter": "refusal",
}
_TEMPERATURE = 0.3  # Ollama would take 1, at which a small model makes up a day of its own.
_TAKES_NO_TEMPERATURE = r"gpt-\d|\bo\d|claude"


def complete(settings: ModelSettings, prompt: str, schema: Schema | None = None) -> Reply:
    if missing := problem(settings):
        raise missing
    import openai  # An optional extra.

    try:
        with openai.OpenAI(
            api_key=os.environ.get(ENDPOINT.key_variable) or _ANY_KEY,
            base_url=settings.base_url or None,
            timeout=openai.Timeout(settings.seconds, connect=10),
            http_client=openai.DefaultHttpxClient(**ENDPOINT.client_options(settings)),
        ) as client:
            options = _options(settings, client.base_url.host, schema)
            request = partial(_request, client, settings, prompt, options)
            completion = within(settings.seconds, request)
        return _reply(completion, settings, prompt)
    except ModelError:
        raise
    except openai.APIStatusError as error:
        raise _refusal(error.status_code, error.body, settings, prompt) from None
    except openai.APIConnectionError as error:
        raise ENDPOINT.unreachable(error) from None
    except TimeoutError:
        raise ENDPOINT.too_slow(settings.seconds) from None
    except Exception as error:  # The SDK passes on whatever came with a 200, even a web page.
        raise ENDPOINT.unreadable(error) from None


def problem(settings: ModelSettings) -> ModelError | None:
    if not find_spec("openai"):
        return ModelUnavailable(
            "the openai summariser needs the `openai` package", how_to_add("openai")
        )
    if not (ENDPOINT.own_server(settings) or os.environ.get(ENDPOINT.key_variable)):
        return ModelUnavailable(*_NO_KEY)
    return None


def _request(
    client: "OpenAI", settings: ModelSettings, prompt: str, options: dict[str, object]
) -> "ChatCompletion":
    """Behind a gateway, only a refusal tells which options a model takes."""
    import openai  # An optional extra.

    try:
        return client.chat.completions.create(
            model=settings.model, messages=[{"role": "user", "content": prompt}], extra_body=options
        )
    except openai.BadRequestError as error:
        said, others = str(error.body), dict(options)
        if "temperature" in said:
            others.pop("temperature", None)
        if "max_completion_tokens" in said and "max_tokens" in others:
            others["max_completion_tokens"] = others.pop("max_tokens")
        elif "max_tokens" in said or "max_completion_tokens" in said:  # Its own limit is lower.
            others = {name: others[name] for name in others if not name.startswith("max_")}
        if others == options or says_too_long(said):
            raise
    return _request(client, settings, prompt, others)


def _options(settings: ModelSettings, host: str, schema: Schema | None) -> dict[str, object]:
    # OpenAI's reasoning models refuse the older name, and Ollama knows no other.
    is_openai = host.endswith((".openai.com", ".azure.com"))
    limit = "max_completion_tokens" if is_openai else "max_tokens"
    options: dict[str, object] = {limit: settings.reply_room}
    if not (is_openai or re.search(_TAKES_NO_TEMPERATURE, settings.model)):
        options["temperature"] = _TEMPERATURE
    if host.endswith("openrouter.ai"):  # It would drop the middle of a long prompt.
        options["plugins"] = [{"id": "context-compression", "enabled": False}]
    if schema:
        named = {"name": "reply", "schema": schema}
        options["response_format"] = {"type": "json_schema", "json_schema": named}
    return options


def _reply(completion: "ChatCompletion", settings: ModelSettings, prompt: str) -> Reply:
    """Reasoning comes in fields of its own, which are not read."""
    # OpenRouter reports a provider's failure with a 200, beside the choices or in one.
    for part in (completion, *(completion.choices or ())):
        if error := getattr(part, "error", None):
            raise _refusal(200, error, settings, prompt)
    choice, usage = completion.choices[0], completion.usage
    read = written = 0
    if usage:
        read, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
    if choice.finish_reason == "length" and 0 < written < min(read, settings.reply_room):
        raise refusal_of(settings, prompt, read + written)  # The prompt left the reply no room.
    end = "content_filter" if choice.message.refusal else choice.finish_reason
    require_normal_end(_STOP_REASONS.get(end, end))
    return Reply(_text(choice.message.content), writer(settings, completion.model), read, written)


def _text(content: object) -> str:
    """Some servers give a list of parts, with the thinking among them."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content if isinstance(content, str) else ""


def _refusal(status: int, body: object, settings: ModelSettings, prompt: str) -> ModelError:
    error = body if isinstance(body, dict) else {"message": body}
    said, window = str(error.get("message") or error), error.get("n_ctx")
    is_marked = error.get("code") in _TOO_LONG or error.get("type") in _TOO_LONG
    if status == 413 or is_marked or says_too_long(said):
        return refusal_of(settings, prompt, window if isinstance(window, int) else None)
    return ENDPOINT.refused(settings, status, said)
