"""The `claude` backend: one turn of the Claude Code CLI, on the user's own login."""

import json
import os
from typing import Any

from lume_git.children import Finished
from lume_git.models.process import find_program, run_model
from lume_git.models.reply import ModelUnavailable, Reply, quote, require_normal_end, writer
from lume_git.models.settings import NO_TOOLS, ModelSettings
from lume_git.models.window import refusal_of, says_too_long

# No hooks, tools, servers, CLAUDE.md or transcript. `--bare` would also drop a subscription login.
_FLAGS = (
    *("-p", "--output-format", "json", "--safe-mode", "--tools", "", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence"),
    *("--system-prompt", NO_TOOLS),
)
# Otherwise an `@path` in a journal makes the CLI read that file and send it, even with no tools.
_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
# A prompt that began with `/compact` or the like would be run by the CLI, not sent.
_OPENING = "The request follows.\n\n"
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def complete(settings: ModelSettings, prompt: str) -> Reply:
    done = _turn(find_program("claude"), settings, prompt)
    result = _result(done)
    text = str(result.get("result") or "")
    if done.status or not result or result.get("is_error"):
        if says_too_long(text):
            raise refusal_of(settings, prompt)
        printed = (done.errors or done.output).decode(errors="replace")
        said = quote(text or printed) or f"status {done.status}"
        raise ModelUnavailable(
            f'claude failed: "{said}"', "run `claude` to check its login, limits and version"
        )
    require_normal_end(result.get("stop_reason"))
    usage, models = result.get("usage") or {}, result.get("modelUsage") or {}
    main_model = max(models, key=lambda name: models[name].get("outputTokens", 0), default="")
    return Reply(
        text,
        writer(settings, main_model.partition("[")[0]),
        sum(usage.get(key) or 0 for key in _INPUT),
        usage.get("output_tokens") or 0,
    )


def _turn(program: str, settings: ModelSettings, prompt: str) -> Finished:
    """The CLI would prefer a key to the login, so it is shown one only if nobody is logged in."""
    model = [f"--model={settings.model}"] if settings.model else []
    arguments, text = [program, *_FLAGS, *model], _OPENING + prompt
    keys = _keys_in_environment()
    without_keys = {**_VARIABLES, **dict.fromkeys(keys)}
    done = run_model("claude", arguments, text, settings.seconds, without_keys)
    if done.status and keys:
        login = run_model("claude", [program, "auth", "status"], "", settings.seconds, without_keys)
        if _result(login).get("loggedIn") is False:
            return run_model("claude", arguments, text, settings.seconds, _VARIABLES)
    return done


def _keys_in_environment() -> list[str]:
    names = ["ANTHROPIC_API_KEY"]
    if not os.environ.get("ANTHROPIC_BASE_URL"):  # With it, the token is a gateway's own login.
        names.append("ANTHROPIC_AUTH_TOKEN")
    return [name for name in names if os.environ.get(name)]


def _result(done: Finished) -> dict[str, Any]:
    try:
        printed = json.loads(done.output.decode(errors="replace"))
    except ValueError:
        return {}
    # With `verbose` in the user's settings, the result is the last of a list of messages.
    result = printed[-1] if isinstance(printed, list) and printed else printed
    return result if isinstance(result, dict) else {}
