"""The credentials that only their place gives away: after a name such as `API_KEY`, or in a URL."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Literal

from lume_git.text.secret_shapes import PLACEHOLDER, Secret

Certainty = Literal["sure", "likely"]
Places = Mapping[int, str]  # The names that a text holds, by position and in order.

PASSWORDS = ("password", "passwd", "passphrase", "passwort", "pwd", "_pass", "пароль", "密码")
NAMES = (*PASSWORDS, "key", "token", "secret", "ключ", "токен", "密钥", "令牌")
LOOSE_NAMES = (*NAMES, "credential", "creds", "auth", "cookie")  # Their values are only masked.
_FOLDED = 1 << 16  # Characters at a time, since `lower` takes twelve bytes for each.
_OVERLAP = 32  # Longer than any name.
_NAMED_VALUE = (
    rf"(?P<name>(?i:{'|'.join(NAMES)}))(?:_[A-Z0-9]{{1,12}}(?<!_ID)(?<!_HASH)|\d)?"
    r"[\\\"'`*\]]{0,3}(?: \([^()\n]{1,30}\)\**)?"
    r"(?:(?P<assigned> {0,8}(?:=>|:=|[:=：]))"
    r"|(?P<purpose>(?: [^\W\d]{1,15}){1,3})\**(?:[:：]| is)"  # As in "token for the shop: …".
    r"|(?P<stated> is| was|是)| \||(?= ))[ \t\\\"'`*]{0,8}"
    r"(?P<value>[A-Za-z0-9!#$%+./?@^_~-]{6,512}={0,2}(?::[\w-]{20,512})?)"
)
_PASSWORD = r"(?i:password|passwort|passphrase|пароль|密码)"
_LOGIN = (
    r"(?i:\b(?:ssh|login|user(?:name)?|account|creds|credentials|логин|доступ)|账号|账户)"
    r"(?: \w{1,15})?\**[:：][ *`]{0,4}"
)
_CHOSEN = (  # A letter and then a digit or a sign, or a digit and then a letter.
    r"(?=[^\sA-Za-z]{0,99}+[A-Za-z][^\s\d!#@]{0,99}+[\d!#@]"
    r"|[^\s\d]{0,99}+\d[^\sA-Za-z]{0,99}+[A-Za-z])"
)
# Where a password stands in prose. The surer the place, the plainer the value may be.
_IN_PROSE = (
    rf"{_LOGIN}[\w.@+-]{{2,64}}`? / `?{_CHOSEN}(?P<value>[!-_a-~]{{6,100}})",
    rf"{_LOGIN}(?:admin|root)`? / `?(?P<value>[!-_a-~]{{4,100}})",
    rf"{_PASSWORD}(?: ?\(| )`(?!-)(?P<value>[^`\n]{{6,100}})`",
    rf"{_PASSWORD}\**[:：=][ *`]{{1,4}}(?P<value>[A-Za-z]{{14,100}})\b(?! [a-z])",
    rf"(?i:\bpw)\**[:：=][ *`]{{0,4}}{_CHOSEN}(?P<value>[!-_a-~]{{6,100}})",
    rf"{_PASSWORD}(?: [a-z]{{1,15}}){{1,4}} `?"
    rf"(?P<value>[A-Za-z]{{4,40}}\d{{2,20}}[!#$%&*?@]{{0,3}})(?!\w)",
)
_IN_URL = r"://[^\s:/@]{0,64}:(?P<value>[^\s@/$<{\[]{4,100})@(?P<host>[\w.:\[\]-]{0,100})"
_LOCAL_HOST = (
    r"(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|host\.docker\.internal"
    r"|(?:[\w.-]+\.)?(?:example(?:\.(?:com|org|net))?|test|localhost|invalid))\.?(?::\d+)?\.?"
)
# The word before "key" or "token" says whether it opens a door or only names a thing.
OPENING = frozenset(
    [
        "access",
        "admin",
        "api",
        "auth",
        "bearer",
        "bot",
        "client",
        "encryption",
        "gateway",
        "master",
        "oauth",
        "private",
        "refresh",
        "secret",
        "signing",
    ]
)
NAMING = frozenset(
    [
        "cache",
        "continuation",
        "cursor",
        "dedup",
        "dedupe",
        "doc",
        "file",
        "folder",
        "foreign",
        "host",
        "idempotency",
        "image",
        "issue",
        "lookup",
        "next",
        "node",
        "object",
        "page",
        "partition",
        "primary",
        "pub",
        "public",
        "publishable",
        "routing",
        "row",
        "site",
        "sort",
    ]
)
_MADE_UP = rf"{PLACEHOLDER}|(?i:example|sample|dummy|fake|test|change_?me|abcdef|abc123|1234567)"
_TEXTBOOK = (
    r"(?i)[a-z_-]{0,20}(?:p[a@]ss(?:w[o0]rd|wd)?|secret|token|key|pwd|postgres|root|admin|guest)"
    r"[a-z_-]{0,20}(?:1|123|1234|12345|123456)?!?"
)
REFERENCE = r"^(?:[$%~]|\.{0,2}/\w+/|(?:process\.env|os\.environ))|\.[a-z]{2,4}$"
_HASH_OR_ID = r"(?i)(?:0x)?[0-9a-f-]+"
_SHORTEST_KEY = 16
_SHORTEST_PASSWORD = 8


def named_secrets(text: str, places: Places) -> Iterator[tuple[Secret, Certainty]]:
    yield from _after_names(text, places)
    if "://" in text and "@" in text:
        yield from _in_urls(text)


def passwords_in_prose(text: str, places: Places) -> Iterator[Secret]:
    """These are never more than likely."""
    if " / " not in text and {*PASSWORDS, "pw"}.isdisjoint(places.values()):
        return
    for pattern in _IN_PROSE:
        for match in re.finditer(pattern, text):
            if not re.search(f"{_MADE_UP}|{REFERENCE}|^[A-Z_]+$", match["value"]):
                yield Secret("password", *match.span("value"))


def _after_names(text: str, places: Places) -> Iterator[tuple[Secret, Certainty]]:
    for match in filter(None, (_named_value().match(text, at) for at in places)):
        value, start = match["value"].rstrip("."), match.start("value")
        if re.search(f"{_MADE_UP}|{REFERENCE}", value):
            continue
        before = text[max(0, match.start() - 30) : match.start()]
        if match["name"].lower() in PASSWORDS:
            kind, certainty = "password", _as_password(match, value, before)
        else:
            kind, certainty = "key or token", _as_key(match, value, before)
        if certainty:
            yield Secret(kind, start, start + len(value)), certainty


def places_of(names: Sequence[str], text: str) -> Places:
    """Finding the names first is far cheaper than trying a pattern at every place."""
    places = {}
    for start in range(0, len(text), _FOLDED):
        piece = text[start : start + _FOLDED + _OVERLAP]
        # That letter would become two. Without a heading's dash, much text is ASCII, and quicker.
        folded = piece.replace("İ", "I").replace("—", "-").lower()
        for name in [name for name in names if name in folded]:
            at = folded.find(name)
            while at >= 0:
                places[start + at] = name
                at = folded.find(name, at + 1)
    return dict(sorted(places.items()))


@cache
def _named_value() -> re.Pattern[str]:
    return re.compile(_NAMED_VALUE)


def _as_password(match: re.Match[str], value: str, before: str) -> Certainty | None:
    if re.fullmatch(_TEXTBOOK, value):
        return None
    if not match["assigned"]:
        # Chinese needs no verb between a name and its value.
        has_verb = match["stated"] or match["purpose"] or match["name"] == "密码"
        is_stated = has_verb and may_be_chosen(value)
        return "likely" if is_stated or looks_random(value, _SHORTEST_KEY) else None
    in_connection_string = match["assigned"] == "=" and re.search(r"=[^;=]*; ?$", before)
    if in_connection_string or looks_random(value, _SHORTEST_PASSWORD):
        return "sure"
    return "likely" if may_be_chosen(value) else None


def may_be_chosen(value: str) -> bool:
    """People choose passwords that are far from random, but an ordinary word is only prose."""
    return re.search(r"[A-Za-z].*[\d!#@]|\d.*[A-Za-z]", value) is not None


def _as_key(match: re.Match[str], value: str, before: str) -> Certainty | None:
    name, qualifier = match["name"], last_word(before)
    words_after = (match["purpose"] or "").lower().split()
    if words_after and words_after[-1] in ("id", "hash", "commit", "fingerprint"):
        return None
    if qualifier in NAMING or not looks_random(value, _SHORTEST_KEY):
        return None
    is_plain_id = re.fullmatch(_HASH_OR_ID, value) is not None
    is_variable = name.isupper() and before.endswith("_")
    if qualifier in OPENING or name.lower() == "secret":
        return "sure" if match["assigned"] else "likely"
    if match["purpose"]:
        return None if is_plain_id else "likely"
    if is_variable and match["assigned"]:
        return "likely" if is_plain_id and name == "KEY" else "sure"
    is_label = match["assigned"] and name == "Key" and not qualifier  # As in "- **Key**: …".
    names_a_thing = (name.lower() == "key" and not is_label) or value[:2] == "0x"
    return None if is_plain_id and names_a_thing else "likely"


def last_word(text: str) -> str:
    found = re.search(r"([A-Z]?[a-z]+|[A-Z]+)[ _.-]?$", text)
    return found[1].lower() if found else ""


def is_made_up(password: str) -> bool:
    return bool(re.search(_MADE_UP, password) or re.fullmatch(_TEXTBOOK, password))


def _in_urls(text: str) -> Iterator[tuple[Secret, Certainty]]:
    for match in re.finditer(_IN_URL, text):
        value = match["value"]
        if is_made_up(value):
            continue
        secret = Secret("password in a URL", *match.span("value"))
        if not re.fullmatch(_LOCAL_HOST, match["host"]):
            yield secret, "sure" if len(value) >= _SHORTEST_PASSWORD else "likely"
        elif looks_random(value, _SHORTEST_PASSWORD):
            yield secret, "likely"


def looks_random(value: str, shortest: int) -> bool:
    """Words, names and dates seldom change between letters and digits, or into a capital."""
    changes = len(re.findall(r"(?=[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z])", value))
    return len(value) >= shortest and changes >= max(4, len(value) / 5)
