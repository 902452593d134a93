"""The comment line that carries lume's own data."""

import re
from collections.abc import Mapping

from lume_git.text.encoding import decode, encode
from lume_git.text.markdown import MARKER_START


def format_marker(fields: Mapping[str, str]) -> str:
    """A marker line, without its newline. Empty fields are left out; any value is safe."""
    return f"{MARKER_START}{format_fields(fields)} -->"


def parse_marker(line: str) -> dict[str, str] | None:
    line = line.rstrip()
    if not (line.startswith(MARKER_START) and line.endswith("-->")):
        return None
    return parse_fields(line[len(MARKER_START) : -3])


def format_fields(fields: Mapping[str, str]) -> str:
    return " ".join(f"{key}={escape_value(value)}" for key, value in fields.items() if value)


def parse_fields(text: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in text.split())
    return {key: _unescape(value) if "%" in value else value for key, _, value in pairs}


def escape_value(value: str) -> str:
    return re.sub(
        r"[^\w.:+/@,-]|(?<=-)-",
        lambda match: "".join(f"%{byte:02X}" for byte in encode(match[0])),
        value,
    )


def _unescape(value: str) -> str:
    return decode(re.sub(rb"%([0-9A-F]{2})", lambda m: bytes([int(m[1], 16)]), encode(value)))
