"""The `openclaw` backend: one completion with no tools, by a command that lume's plugin adds."""

import json
from typing import Any

from lume_git.journal.jsonl import json_lines
from lume_git.models.process import find_program, run_model
from lume_git.models.reply import ModelUnavailable, Reply, quote, writer
from lume_git.models.settings import NO_TOOLS, ModelSettings
from lume_git.models.window import refusal_of, says_too_long

_CHECK = "check `openclaw models status`, and that `git lume connect openclaw` has been run"


def complete(settings: ModelSettings, prompt: str) -> Reply:
    request = json.dumps({"prompt": prompt, "system": NO_TOOLS, "seconds": settings.seconds})
    arguments = [find_program("openclaw"), "lume-complete"]
    done = run_model("openclaw", arguments, request, settings.seconds, {})
    # OpenClaw and other plugins may print lines of their own.
    printed = (line for _, line in json_lines(done.output.decode(errors="replace")))
    result: dict[str, Any] = next((line["lume"] for line in printed if "lume" in line), {})
    if "text" not in result:
        said = result.get("error") or (done.errors or done.output).decode(errors="replace")
        if says_too_long(said):
            raise refusal_of(settings, prompt)
        raise ModelUnavailable(f'openclaw failed: "{quote(said) or done.status}"', _CHECK)
    usage = result.get("usage") or {}
    tokens = usage.get("inputTokens", 0), usage.get("outputTokens", 0)
    return Reply(result["text"], writer(settings, result.get("model", "")), *tokens)
