"""Marking a day file as rolled up. It is done by bytes, since YAML libraries rewrite the rest."""

import re
from datetime import date
from typing import Any

from lume_git.errors import Refused
from lume_git.journal.entries import OWN_KEYS, parse
from lume_git.text.encoding import readable
from lume_git.text.markdown import lines_with_endings

_CLEARED = ("", "false", "no", "null", "~")


def mark_of(text: str) -> str:
    """The value of `consolidated`; empty if it is missing or was cleared."""
    if not text.startswith(("---", "\ufeff---")):
        return ""
    match = re.search(r"(?m)^consolidated:([^#\n]*)", parse(text).front)
    value = match[1].strip().strip("\"'") if match else ""
    return "" if value.lower() in _CLEARED else value


def marked(text: str, consolidated: date, weekly_ref: str) -> str:
    """`text` with lume's two keys set, and every other byte as it was."""
    document = parse(text)
    body = text[len(document.bom + document.front) :]
    if not document.front and _opens_like_front_matter(body):
        raise Refused("it opens with `---`, but not with front matter that can be read")
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    old = document.front or f"---{newline}---{newline}"
    *rows, closing = lines_with_endings(old)
    for key, value in zip(OWN_KEYS, (consolidated, weekly_ref), strict=True):
        places = [number for number, row in enumerate(rows) if row.startswith(key)]
        for number in places:
            comment = re.search(r"[ \t]+#[^\r\n]*", rows[number])
            rows[number] = f"{key} {value}{comment[0] if comment else ''}{newline}"
        if not places:
            rows.append(f"{key} {value}{newline}")
    front = "".join([*rows, closing])
    result = document.bom + front + body
    wanted = {**_keys(old), "consolidated": str(consolidated), "weekly_ref": weekly_ref}
    if _keys(front) != wanted or parse(result).front != front:
        raise Refused("its front matter would read differently with two more keys")
    return result


def _opens_like_front_matter(text: str) -> bool:
    """A block put before this would make two. A lone rule above prose is no such thing."""
    opening = re.match(r"\s*---[ \t\r]*\n", text)
    rest = text[opening.end() :] if opening else ""
    return bool(re.match(r"\s*[\w.-]+:", rest) or re.search(r"(?m)^---[ \t\r]*$", rest))


def _keys(front: str) -> dict[str, Any]:
    """Every value as text, so that `10:30` is not 630 and 30 February is no error."""
    import yaml  # Too slow for `status` and `boot`.

    inner = readable(front.rstrip().partition("\n")[2].removesuffix("---"))
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(inner, yaml.BaseLoader)):
            raise Refused("its front matter uses YAML aliases")
        keys = yaml.load(inner, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        raise Refused("its front matter is not valid YAML") from None
    if not isinstance(keys, dict):
        raise Refused("its front matter is not a table of keys")
    return keys
