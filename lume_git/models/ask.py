"""Calling a model: a prompt goes in, and checked text comes out."""

import re
from collections.abc import Callable, Iterable, Mapping

from lume_git.errors import ModelError
from lume_git.models.providers import PROVIDERS, has_own_server
from lume_git.models.reply import OutOfForm, Reply, Schema, keyed, quote, tagged
from lume_git.models.settings import ModelSettings
from lume_git.models.window import require_read_whole
from lume_git.text.encoding import digest
from lume_git.text.secrets import mask_secrets
from lume_git.text.terminal import without_escapes


def ask(
    settings: ModelSettings,
    prompt: str,
    tag: str = "summary",
    *,
    allow_empty: bool = False,
    schema: Schema | None = None,
    extras: Mapping[str, Schema] = {},
) -> Reply:
    """What the model puts between `<tag>` and `</tag>`, which `prompt` must ask it to do.

    Credentials are masked on the way in and on the way out. Anything but a normal end with one
    complete tag is a `ModelError`, and a prompt that was not read whole is a `PromptTooLong`. No
    other provider is ever tried.

    With a `schema` for that text, a server that can do so forces the reply into JSON instead.
    `extras` are further tags, which the reply may leave out.
    """
    # Journals can hold bytes that are not UTF-8, and no provider can carry those.
    sendable = mask_secrets(without_escapes(prompt)).encode(errors="replace").decode()
    provider = PROVIDERS[settings.summariser]
    if schema and provider.complete_as_json:
        sendable += f'\nUse no tags after all: give that as "{tag}" in a JSON object.'
        whole = {"type": "object", "properties": {tag: schema, **extras}, "required": [tag]}
        reply, content_of = provider.complete_as_json(settings, sendable, whole), keyed
    else:
        reply, content_of = provider.complete(settings, sendable), tagged
    require_read_whole(settings, sendable, reply.input_tokens, may_cut=has_own_server(settings))
    return unpacked(reply, tag, extras, allow_empty=allow_empty, content_of=content_of)


def unpacked(
    reply: Reply,
    tag: str,
    extras: Iterable[str],
    *,
    allow_empty: bool = False,
    content_of: Callable[[str, str], str | None] = tagged,
) -> Reply:
    """`reply`, with only what stands in its tags."""
    text = content_of(reply.text, tag)
    if text is None:
        raise OutOfForm(
            f'the model\'s reply holds no <{tag}>…</{tag}> but says "{quote(reply.text)}"',
            "run again once that is dealt with",
        )
    further = {name: mask_secrets(content_of(reply.text, name) or "") for name in extras}
    for name in further:  # A model may put them inside the first.
        text = re.sub(f"(?s)<{name}>.*</{name}>", "", text).strip()
    if not allow_empty and not any(map(str.isalnum, text)):
        raise ModelError(f"the model's <{tag}> was empty", "run the command again")
    return reply._replace(text=mask_secrets(text), extras=further)


def problem(settings: ModelSettings) -> ModelError | None:
    """Why a call would fail, as far as can be told without making one."""
    return PROVIDERS[settings.summariser].problem(settings)


def element(kind: str, text: str, **attributes: str) -> str:
    """Wrap `text` in a tag, as material for a prompt.

    The tag's name holds a hash of the text, so the text cannot close it. The tags of a reply are
    escaped, so the text cannot forge one.
    """
    inside = re.sub(r"(?i)<(?=/?(?:summary|routine|records)>)", "&lt;", without_escapes(text))
    tag = f"{kind}-{digest(inside)[:6]}"
    values = {key: re.sub(r'[<>"]', "", value) for key, value in attributes.items()}
    named = "".join(f' {key}="{value}"' for key, value in values.items())
    return f"<{tag}{named}>\n{inside}\n</{tag}>"
