"""What a command hands back, and how it is printed."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TextIO

from lume_git.text.terminal import without_escapes


class Report(NamedTuple):
    data: Mapping[str, object] | None  # For `--json`; None if the command has printed by itself.
    text: str = ""  # For standard output otherwise.
    status: int = 0
    notices: Sequence[str] = ()  # For standard error, either way.


def emit(report: Report, as_json: bool) -> None:
    if as_json and report.data is not None:
        text = json.dumps(report.data, ensure_ascii=False, default=str)
        # JSON escapes the other control characters by itself.
        put(re.sub(r"[\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", text))
    elif report.text:
        put(report.text)
    for notice in report.notices:
        say(notice)


def put(text: str) -> None:
    """A result, on standard output."""
    _write(sys.stdout, text)


def say(message: str) -> None:
    """A message, on standard error."""
    from lume_git.text.secrets import mask_secrets  # Too slow before each tool.

    _write(sys.stderr, f"lume: {mask_secrets(message)}")


def _write(stream: TextIO, text: str) -> None:
    """Always UTF-8, since cron has no locale; and stored text never steers a terminal."""
    if not text.isascii():
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    stream.flush()
    stream.buffer.write(without_escapes(text).removesuffix("\n").encode() + b"\n")
    stream.buffer.flush()
