"""The comment line that carries lume's own data, and the hash that names text."""

import re
from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256

MARKER_START = "<!-- lume "


def decode(data: bytes) -> str:
    """Text from which `encode` gives back every byte, whatever the encoding was."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_text(text: str) -> bool:
    """Whether it was UTF-8, and free of the zero bytes of UTF-16 and binary files."""
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def readable(text: str) -> str:
    """`text` with bytes that are not UTF-8 as U+FFFD: for a screen, an index or a model."""
    return text if text.isascii() else encode(text).decode("utf-8", "replace")


def digest(*parts: str) -> str:
    return sha256(encode("\0".join(parts))).hexdigest()[:20]


def format_marker(fields: Mapping[str, str]) -> str:
    """A marker line, without its newline. Empty fields are left out; any value is safe."""
    pairs = " ".join(f"{key}={_quote(value)}" for key, value in fields.items() if value)
    return f"{MARKER_START}{pairs} -->"


def parse_marker(line: str) -> dict[str, str] | None:
    line = line.rstrip()
    if not (line.startswith(MARKER_START) and line.endswith("-->")):
        return None
    pairs = (pair.partition("=") for pair in line[len(MARKER_START) : -3].split())
    return {key: _unquote(value) if "%" in value else value for key, _, value in pairs}


def instant_of(marker: Mapping[str, str]) -> datetime | None:
    try:
        instant = datetime.fromisoformat(marker.get("at", ""))
    except ValueError:
        return None
    return instant if instant.tzinfo and 1000 < instant.year < 3000 else None


def _quote(value: str) -> str:
    return re.sub(
        r"[^\w.:+/@,-]|(?<=-)-",
        lambda match: "".join(f"%{byte:02X}" for byte in encode(match[0])),
        value,
    )


def _unquote(value: str) -> str:
    return decode(re.sub(rb"%([0-9A-F]{2})", lambda m: bytes([int(m[1], 16)]), encode(value)))
