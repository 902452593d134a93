"""The `command` backend: any shell command that reads a prompt and prints a reply."""

import os
import re
import shlex

from lume_git.errors import ModelError
from lume_git.models.process import run_model
from lume_git.models.reply import Reply, quote, writer
from lume_git.models.settings import SMALL_CONTEXT, ModelSettings
from lume_git.models.window import refusal_of, says_too_long

_OLLAMA_CONTEXT = 4096
_UNSET = ("lume.command is not set", "run `git config lume.command 'PROGRAM ARGUMENTS'`")
_FULL_PATHS = "it runs outside the repo, so give full paths in lume.command"
_SHELL_WORDS = ("cd", "exec", "export", "set", "if", "for", "while", "case", "read", "umask", ".")


def complete(settings: ModelSettings, prompt: str) -> Reply:
    if not settings.command:
        raise ModelError(*_UNSET)
    shell = ["/bin/sh", "-c", settings.command]
    done = run_model("lume.command", shell, prompt, settings.seconds, {})
    output, errors = (printed.decode(errors="replace") for printed in (done.output, done.errors))
    if done.status:
        if says_too_long(errors):
            raise refusal_of(settings, prompt)
        last_line = (errors.strip() or output.strip()).rpartition("\n")[2]
        said = f' and said "{quote(last_line)}"' if last_line else ""
        is_missing = done.status in (126, 127)
        fix = _FULL_PATHS if is_missing else "try it by hand in an empty folder, where it runs"
        raise ModelError(f"lume.command failed with status {done.status}{said}", fix)
    # Some programs print the prompt back before they answer, and the prompt names the tag.
    return Reply(output.lstrip().removeprefix(prompt.strip()), writer(settings))


def context_of(settings: ModelSettings) -> int:
    """`ollama run` cuts a long prompt and prints no count, so its default window is assumed."""
    return _OLLAMA_CONTEXT if re.search(r"\bollama\s+run\b", settings.command) else SMALL_CONTEXT


def problem(settings: ModelSettings) -> ModelError | None:
    try:
        parts = shlex.split(settings.command)
    except ValueError:
        return ModelError("lume.command has an unclosed quote", "correct it with `git config`")
    if not parts:
        return ModelError(*_UNSET)
    program = os.path.expanduser(parts[0])
    if program in _SHELL_WORDS or re.search(r"[=$`(){};|&<>]", program):
        return None  # only the shell can tell
    if os.sep in program and not os.path.isabs(program):
        return ModelError(
            f"lume.command starts with the relative path {quote(program)}", _FULL_PATHS
        )
    import shutil  # Too slow for `status`.

    if not shutil.which(program):
        return ModelError(f"lume.command runs {quote(program)}, which was not found", _FULL_PATHS)
    return None
