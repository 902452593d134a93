"""Finding and masking credentials, at two thresholds.

A commit is refused only for what is surely one. Masking costs little, so it also takes the likely.
"""

from collections.abc import Iterable, Sequence

from lume_git.text.assigned_secrets import assigned_secrets
from lume_git.text.command_secrets import command_secrets
from lume_git.text.encoding import readable
from lume_git.text.named_secrets import (
    LOOSE_NAMES,
    NAMES,
    named_secrets,
    passwords_in_prose,
    places_of,
)
from lume_git.text.secret_shapes import Secret, shaped_secrets
from lume_git.text.visible import visible


def find_secrets(text: str) -> list[Secret]:
    """What is surely a credential in `text`, in order and without overlap."""
    named = named_secrets(text, places_of(NAMES, text))
    sure = (secret for secret, certainty in named if certainty == "sure")
    return _apart(shaped_secrets(text), sure)


def likely_secrets(text: str) -> list[Secret]:
    """Like `find_secrets`, and also what is only likely to be one."""
    places = places_of(("pw", *LOOSE_NAMES), text)
    named = [secret for secret, _ in named_secrets(text, places)]
    named += passwords_in_prose(text, places)
    named += command_secrets(text)
    named += assigned_secrets(text, places)
    return _apart(shaped_secrets(text), named)


def likely_values(text: str) -> list[str]:
    return [text[secret.start : secret.end] for secret in likely_secrets(text)]


def mask_secrets(text: str) -> str:
    """`text` with each likely credential replaced by a note of its kind."""
    pieces, position = [], 0
    for secret in likely_secrets(text):
        pieces += [text[position : secret.start], f"[masked {secret.kind}]"]
        position = secret.end
    return "".join(pieces) + text[position:]


def masked(text: str) -> str:
    """Stored text made fit for a screen, a model or another file: visible, with no credential."""
    return mask_secrets(visible(readable(text)))


def lines_with_secrets(lines: Sequence[str]) -> set[str]:
    text = "\n".join(lines)
    spans = ((text.count("\n", 0, s.start), text.count("\n", 0, s.end)) for s in find_secrets(text))
    return {line for first, last in spans for line in lines[first : last + 1]}


def _apart(shaped: Iterable[Secret], named: Iterable[Secret]) -> list[Secret]:
    """Overlapping finds become one, of the kind of the first. A shape says more than a name."""
    found: list[Secret] = []
    for secret in sorted([*shaped, *named], key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found
