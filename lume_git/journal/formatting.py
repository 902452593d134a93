"""Comparing text whatever its spacing, its ticks or its Markdown layout. None of this is stored."""

import re

# List marks, rules and table borders; then emphasis, escapes and all white space.
_LAYOUT = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])(?=[ \t])|[-~`=]{3,}|[*_\\]|\s"


def unformatted(text: str) -> str:
    """`text` without what formatters change."""
    return re.sub(_LAYOUT, "", text)


def spaceless(line: str) -> str:
    """`line` without its spacing. The dashes and colons of a table's border count as spacing."""
    line = "".join(line.split())
    return line if line.strip("|:-") else re.sub(":?-+:?", "---", line)


def unticked(line: str) -> str:
    """`line` as it was before its box was ticked."""
    return line.strip().replace("[X]", "[x]", 1).replace("[x]", "[ ]", 1)


def is_ticked(line: str) -> bool:
    return unticked(line) != line.strip()


def line_key(line: str) -> str:
    """The same for all versions of a line that differ only in spacing or a tick."""
    return spaceless(unticked(line))
