"""The `codex` backend: one turn of the Codex CLI, on the user's own login and with no tools."""

import json
import os
import tomllib
from collections.abc import Iterator
from typing import Any

from lume_git.journal.jsonl import json_lines
from lume_git.models.process import find_program, run_model
from lume_git.models.reply import ModelUnavailable, Reply, quote, writer
from lume_git.models.settings import NO_TOOLS, ModelSettings
from lume_git.models.window import refusal_of, says_too_long

_CHECK = "run `codex` to check its login, limits and version"
# The user's config would bring their MCP servers and hooks. The login is kept apart from it.
_FLAGS = (
    *("exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules"),
    *("--skip-git-repo-check", "--sandbox", "read-only"),
)
_FEATURES_OFF = (
    *("hooks", "plugins", "apps", "shell_tool", "view_image", "sleep_tool", "goals"),
    *("image_generation", "memories", "unbounded_connection_retries"),
)
_OVERRIDES = {
    "web_search": "disabled",
    "agents.enabled": False,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    **{f"features.{name}": False for name in _FEATURES_OFF},
}
# What is taken from the user's config: where requests go, and how they are authorised.
_CARRIED_OVER = (
    *("model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store"),
    *("forced_login_method", "forced_chatgpt_workspace_id", "analytics"),
)
# Whatever the features say, a model's entry in the catalogue gives it these.
_WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def complete(settings: ModelSettings, prompt: str) -> Reply:
    from tempfile import TemporaryDirectory  # Too slow for `status` and `boot`.

    program, config = find_program("codex"), _users_config()
    entry = _catalogue_entry(program, settings.model or config.get("model"), settings.seconds)
    connection, secrets = _connection(config)
    with TemporaryDirectory(prefix="lume-codex-") as folder:
        files = {
            "model_catalog_json": _written(folder, "models.json", json.dumps({"models": [entry]})),
            "model_instructions_file": _written(folder, "instructions.md", NO_TOOLS),
        }
        overrides = {**connection, **_OVERRIDES, **files, "model": entry["slug"]}
        arguments = [program, *_FLAGS, *_as_flags(overrides), "-"]
        done = run_model("codex", arguments, prompt, settings.seconds, secrets)
    events = [event for _, event in json_lines(done.output.decode(errors="replace"))]
    ended = next((one for one in events if one.get("type") == "turn.completed"), None)
    if done.status or ended is None:
        errors = [one["error"] for one in events if one.get("type") == "turn.failed"]
        said = str(errors[-1].get("message")) if errors else done.errors.decode(errors="replace")
        if says_too_long(said):
            raise refusal_of(settings, prompt)
        raise ModelUnavailable(f'codex failed: "{quote(said) or done.status}"', _CHECK)
    items = (one["item"] for one in events if one.get("type") == "item.completed")
    texts = [item["text"] for item in items if item.get("type") == "agent_message"]
    usage = ended.get("usage") or {}
    tokens = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
    return Reply(texts[-1] if texts else "", writer(settings, entry["slug"]), *tokens)


def cheaper(settings: ModelSettings) -> str:
    """The cheap model's name, or none if Codex uses a provider other than OpenAI."""
    try:
        config = _users_config()
    except ModelUnavailable:  # The call will say so.
        return ""
    is_openai = config.get("model_provider", "openai") == "openai"
    return "gpt-6-luna" if is_openai and "openai_base_url" not in config else ""


def _users_config() -> dict[str, Any]:
    """An unreadable config is an error, since the text might otherwise go to the wrong provider."""
    from lume_git.harnesses.codex import home  # Too slow for `status`.

    path = os.path.join(home(), "config.toml")
    try:
        with open(path, "rb") as file:
            return tomllib.load(file)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise ModelUnavailable(f"{path} cannot be read ({quote(str(error))})", _CHECK) from None


def _connection(config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The provider's settings, and variables for its secrets, which a command line would expose."""
    kept = {key: config[key] for key in _CARRIED_OVER if key in config}
    name, secrets = config.get("model_provider"), {}
    provider = dict(config.get("model_providers", {}).get(name, {}))
    if token := provider.pop("experimental_bearer_token", None):
        provider["env_key"], secrets["LUME_CODEX_TOKEN"] = "LUME_CODEX_TOKEN", token
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        variable = f"LUME_CODEX_HEADER_{number}"
        provider["env_http_headers"] = {**provider.get("env_http_headers", {}), header: variable}
        secrets[variable] = value
    return kept | ({"model_providers": {name: provider}} if provider else {}), secrets


def _catalogue_entry(program: str, model: str | None, seconds: float) -> dict[str, Any]:
    """The model's entry, without tools. No `model`, or an unknown one, gets the default's entry."""
    done = run_model("codex", [program, "debug", "models", "--bundled"], "", seconds, {})
    try:
        entries = json.loads(done.output)["models"]
        default = min(entries, key=lambda one: (one["visibility"] != "list", one["priority"]))
    except (ValueError, LookupError, TypeError):
        raise ModelUnavailable("codex did not list its models", _CHECK) from None
    entry = next((one for one in entries if one["slug"] == model), default)
    return {**entry, **_WITHOUT_TOOLS, "slug": model or entry["slug"]}


def _written(folder: str, name: str, text: str) -> str:
    path = os.path.join(folder, name)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
    return path


def _as_flags(overrides: dict[str, Any]) -> Iterator[str]:
    for key, value in overrides.items():
        yield from ("-c", f"{key}={_as_toml(value)}")


def _as_toml(value: object) -> str:
    """JSON and TOML write everything alike but tables."""
    if isinstance(value, dict):
        pairs = (f"{_as_toml(key)} = {_as_toml(inner)}" for key, inner in value.items())
        return f"{{{', '.join(pairs)}}}"
    return json.dumps(value, ensure_ascii=False, default=str)
