"""The one door to a model: a prompt goes in, and checked text comes out."""

from collections.abc import Callable
from typing import NamedTuple

from lume_git.errors import ModelError
from lume_git.models.reply import Reply, tagged
from lume_git.models.settings import ModelSettings
from lume_git.text.secrets import mask_secrets


class _Backend(NamedTuple):
    complete: Callable[[ModelSettings, str], Reply]
    problem: Callable[[ModelSettings], str | None]


def ask(
    settings: ModelSettings, prompt: str, tag: str = "summary", *, allow_empty: bool = False
) -> Reply:
    """What the model puts between `<tag>` and `</tag>`, which `prompt` must ask it to do.

    Credentials are masked on the way in and on the way out. Anything but a normal end with one
    complete tag is a `ModelError`; no other backend is ever tried.
    """
    if not settings.has_model:
        raise ModelError(
            "this needs a model; run `git config lume.summariser NAME` "
            "with anthropic, claude or command"
        )
    # Journals can hold bytes that are not UTF-8, and no backend can carry those.
    sendable = mask_secrets(prompt).encode(errors="replace").decode()
    reply = _backend(settings).complete(settings, sendable)
    text = tagged(reply.text, tag)
    if not allow_empty and not any(map(str.isalnum, text)):
        raise ModelError(f"the model's <{tag}> was empty; run the command again")
    return reply._replace(text=mask_secrets(text))


def problem(settings: ModelSettings) -> str | None:
    """Why a call would fail, with the fix, as far as can be told without making one."""
    return _backend(settings).problem(settings) if settings.has_model else None


def _backend(settings: ModelSettings) -> _Backend:
    # Imported here, since a close with nothing to do asks no model.
    from lume_git.models import api, claude, command

    module = {"anthropic": api, "claude": claude, "command": command}[settings.summariser]
    return _Backend(module.complete, module.problem)
