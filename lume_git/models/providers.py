"""The providers of models, and which of them a clone has chosen. To add one, add a row."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from lume_git.errors import ModelError, UsageError
from lume_git.git.process import Git
from lume_git.models import anthropic_api, claude, codex, command, openai_api, openclaw
from lume_git.models.catalogue import (
    ANY_CLAUDE,
    ANY_GPT,
    DEFAULT_ANTHROPIC_MODEL,
    DEFAULT_OPENAI_MODEL,
    context_of,
)
from lume_git.models.endpoints import Endpoint, host_of, is_loopback
from lume_git.models.process import missing_program
from lume_git.models.reply import Reply, Schema
from lume_git.models.settings import CALL_SECONDS, SMALL_CONTEXT, ModelSettings, ProviderName

_SMALLEST_CONTEXT = 2000


class Provider(NamedTuple):
    sends: str  # Where the memory's text goes, unless the user names a server.
    complete: Callable[[ModelSettings, str], Reply]
    # Why a call would fail, as far as can be told without making one.
    problem: Callable[[ModelSettings], ModelError | None] = lambda _: None
    default_model: str | None = None  # None if it takes no `lume.model`.
    context: Callable[[ModelSettings], int] = lambda _: SMALL_CONTEXT  # Unless the clone says.
    endpoint: Endpoint | None = None
    complete_as_json: Callable[[ModelSettings, str, Schema], Reply] | None = None
    cheaper: Callable[[ModelSettings], str] = lambda _: ""  # A model that is enough for capture.


def _without_a_model(settings: ModelSettings, prompt: str) -> Reply:
    fix = "choose one with `git lume init --summariser NAME`"
    raise ModelError("this needs a model", fix)


PROVIDERS: dict[ProviderName, Provider] = {
    "extractive": Provider("built in; nothing leaves this machine", _without_a_model),
    "anthropic": Provider(
        "each close sends that period's journals to Anthropic's API",
        anthropic_api.complete,
        anthropic_api.problem,
        default_model=DEFAULT_ANTHROPIC_MODEL,
        context=context_of,
        endpoint=anthropic_api.ENDPOINT,
        cheaper=lambda _: "claude-haiku-5-5",
    ),
    "claude": Provider(
        "each close sends that period's journals to Anthropic, through Claude Code",
        claude.complete,
        lambda _: missing_program("claude"),
        default_model="",
        context=lambda _: ANY_CLAUDE,  # A larger window depends on the subscription.
        cheaper=lambda _: "haiku",
    ),
    "codex": Provider(
        "each close sends that period's journals to Codex's provider, through Codex",
        codex.complete,
        lambda _: missing_program("codex"),
        default_model="",
        context=lambda _: ANY_GPT,
        cheaper=codex.cheaper,
    ),
    "openclaw": Provider(
        "each close sends that period's journals to the model of OpenClaw's default agent",
        openclaw.complete,
        lambda _: missing_program("openclaw"),
        context=lambda _: ANY_GPT,  # A smaller window refuses the prompt, which then goes in parts.
    ),
    "openai": Provider(
        "each close sends that period's journals to OpenAI's API",
        openai_api.complete,
        openai_api.problem,
        default_model=DEFAULT_OPENAI_MODEL,
        context=context_of,
        endpoint=openai_api.ENDPOINT,
        complete_as_json=openai_api.complete,
    ),
    "command": Provider(
        "each close gives that period's journals to the program in `lume.command`",
        command.complete,
        command.problem,
        context=command.context_of,
    ),
}


def model_settings(git: Git) -> ModelSettings:
    """From the `lume.*` keys of git's config. A bad value is a `UsageError`."""
    name = _provider_named(_value(git, "summariser") or "extractive")
    provider, model = PROVIDERS[name], ""
    if provider.default_model is not None:
        model = _value(git, "model") or provider.default_model
    settings = ModelSettings(name, model, _value(git, "command"), _base_url(git))
    context = _context_tokens(git) or provider.context(settings)
    return settings._replace(context_tokens=context, seconds=_seconds(git))


def cheaper_model(git: Git, settings: ModelSettings) -> ModelSettings:
    """The model for capture, which reads far more text than summaries do. With a server of the
    user's own it is the usual model, since that server may lack the cheap one."""
    provider = PROVIDERS[settings.summariser]
    if provider.default_model is None:
        return settings
    offered = "" if has_own_server(settings) else provider.cheaper(settings)
    return settings._replace(model=_value(git, "capturemodel") or offered or settings.model)


def has_own_server(settings: ModelSettings) -> bool:
    """Whether calls go to an address of the user's choice, and not to the API's maker."""
    endpoint = PROVIDERS[settings.summariser].endpoint
    return bool(endpoint and endpoint.own_server(settings))


def where_text_goes(settings: ModelSettings) -> str:
    """For `init` and `status`."""
    provider = PROVIDERS[settings.summariser]
    host = host_of(provider.endpoint.own_server(settings)) if provider.endpoint else ""
    if not host:
        return provider.sends
    server = f"a server on this machine, {host}" if is_loopback(host) else host
    return f"each close sends that period's journals to {server}"


def keys_in_sight() -> dict[ProviderName, str]:
    """The providers whose key is in the environment, with its variable. None is used unasked."""
    keys = {name: row.endpoint.key_variable for name, row in PROVIDERS.items() if row.endpoint}
    return {name: variable for name, variable in keys.items() if os.environ.get(variable)}


def key_variable(settings: ModelSettings) -> str | None:
    """The variable that holds the provider's key, if it takes one."""
    endpoint = PROVIDERS[settings.summariser].endpoint
    return endpoint.key_variable if endpoint else None


def _value(git: Git, key: str) -> str:
    return git.settings.get(f"lume.{key}", "").strip()


def _provider_named(value: str) -> ProviderName:
    for name in PROVIDERS:
        if name == value.lower():
            return name
    raise UsageError(
        f"lume.summariser is {value!r}, which is unknown",
        f"run `git config lume.summariser NAME` with one of {', '.join(PROVIDERS)}",
    )


def _base_url(git: Git) -> str:
    value = _value(git, "baseurl")
    # The message leaves the value out: a URL can hold a password.
    if value and not re.fullmatch(r"https?://[^\s/]\S*", value):
        raise UsageError(
            "lume.baseurl is not an http:// or https:// address",
            "correct it, or run `git config --unset lume.baseurl`",
        )
    return value


def _context_tokens(git: Git) -> int | None:
    value = _value(git, "contexttokens")
    if not value:
        return None
    tokens = int(git.maybe("config", "--type=int", "lume.contexttokens") or 0)
    if tokens < _SMALLEST_CONTEXT:
        raise UsageError(
            f"lume.contexttokens is {value!r}",
            f"set it to the model's context size, {_SMALLEST_CONTEXT} or more, "
            "as in `git config lume.contexttokens 32k`",
        )
    return tokens


def _seconds(git: Git) -> int:
    value = _value(git, "timeout") or str(CALL_SECONDS)
    if not re.fullmatch(r"[1-9][0-9]{0,5}", value):
        raise UsageError(
            f"lume.timeout is {value!r}",
            "set it to the seconds that a model's call may take, as in "
            "`git config lume.timeout 1800`",
        )
    return int(value)
