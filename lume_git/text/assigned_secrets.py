"""Values that code, settings or a header give to a credential's name, in any syntax.

These are only masked. `named_secrets` has the narrower forms by which a commit is refused.
"""

import re
from collections.abc import Iterator

from lume_git.text import named_secrets as named
from lume_git.text.secret_shapes import PLACEHOLDER, Secret

# Also with a type, by make's or PHP's operators, in XML, and as a call's next argument.
_OPERATOR = r""":? (?i:str|string) =| {0,8}(?:=>|(?::{1,3}|[?.+])?=|[:：])|>\s{0,40}|(?<=["']),"""
_ASSIGNMENT = (
    rf"(?P<name>(?i:{'|'.join(named.LOOSE_NAMES)}))"
    r"(?P<suffix>orization|ORIZATION|s|(?:[_A-Z][A-Za-z0-9]{1,12}){1,3})?[\\\"'`*\]]{0,3}"
    rf"(?:{_OPERATOR})[ \t\\\"'`*]{{0,8}}(?P<scheme>(?i:basic|bearer|token|bot|apikey) )?"
    # The value runs up to a space, a quote or the next field, whatever signs it holds.
    r"""(?P<value>(?:(?![&;,][\w-]{1,30}[=:])(?![\s"'`<>\\])[!-~]){6,4096}+)"""
)
# As in `token_id`: the value says something about a credential, and is none.
_ABOUT = r"(?i)(?:id|hash|name|address|arn|path|file|url|uri|at|type|print|version|model)$"
# A placeholder, a variable, a path, a mask, an address, a call, or a coin.
_NO_VALUE = rf"{PLACEHOLDER}|{named.REFERENCE}|^[\[{{(]|://|^[a-z_.]+[(\[]|^0x[0-9a-fA-F]+$"
_CHOSEN_PHRASE = r"(?=.*\d)[a-z\d]+(?:-[a-z\d]+){2,}"  # As people make up for a variable.


def assigned_secrets(text: str, places: named.Places) -> Iterator[Secret]:
    start = end = 0  # Of the last value. Reading it again for each name in it would be slow.
    for at in places:
        match = None if start <= at < end else re.compile(_ASSIGNMENT).match(text, at)
        if match is None:
            continue
        value, (start, end) = match["value"].rstrip(".,;:*)]}|"), match.span("value")
        if re.search(_NO_VALUE, value) or re.search(_ABOUT, match["suffix"] or ""):
            continue
        if match["name"].lower() in named.PASSWORDS:
            if named.may_be_chosen(value) and not named.is_made_up(value):
                yield Secret("password", start, start + len(value))
        elif _is_key(match, value, named.last_word(text[max(0, at - 30) : at])):
            yield Secret("key or token", start, start + len(value))


def _is_key(match: re.Match[str], value: str, qualifier: str) -> bool:
    if (match["scheme"] or "").lower() == "basic":
        return len(value) % 4 == 0 and not value[1:].islower()  # Base64, and no word.
    # A bare "key" is as often a cache's or a table's, so the word before it must say more.
    is_bare_key = match["name"].lower() == "key" and qualifier not in named.OPENING
    if qualifier in named.NAMING or is_bare_key:
        return False
    if match["name"] == "SECRET" and re.fullmatch(_CHOSEN_PHRASE, value):
        return True
    runs = re.findall(r"[A-Za-z0-9=]{14,}", value)
    return any(re.search(r"\d|^[a-z]{24}", run) for run in runs) or named.looks_random(value, 11)
