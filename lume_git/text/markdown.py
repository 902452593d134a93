"""The structure of Markdown: its fences, headings and front matter."""

import re
from collections.abc import Iterator
from typing import Literal

MARKER_START = "<!-- lume "
_Part = Literal["heading", "fence", "unclosed"]
MAX_FRONT_MATTER = 64 * 1024
# For a text with a line break put in front, since `^` would be tried at every character. A match
# then starts where its line does in the text, and ends one character after it.
_STRUCTURE = re.compile(r"\n(?:## | {0,3}(`{3,}|~{3,}))(.*)")


def structure(text: str) -> Iterator[tuple[int, _Part, int]]:
    """Start, kind and end of each `heading`, each closed `fence` and each `unclosed` one's line.

    A fence counts only if it closes before the next heading that has a marker. So a fence left
    open by hand cannot swallow what is written after it.
    """
    run: list[re.Match[str]] = []
    for match in _STRUCTURE.finditer(f"\n{text}"):
        if not match[1] and text.startswith(MARKER_START, match.end()):
            yield from _pair_fences(run)
            run = []
        run.append(match)
    yield from _pair_fences(run)


def outside_fences(pattern: str, text: str) -> Iterator[int]:
    """Where `pattern` matches, leaving out code blocks."""
    fences = ((start, end) for start, kind, end in structure(text) if kind == "fence")
    start = end = -1
    for match in re.finditer(pattern, text):
        while end < match.start():
            start, end = next(fences, (len(text) + 1, len(text) + 1))
        if match.start() < start:
            yield match.start()


def subheadings(body: str) -> list[str]:
    """The titles of the headings within an entry."""
    lines = (body[start:].partition("\n")[0] for start in outside_fences(r"(?m)^#{1,6} +\S", body))
    return [line.lstrip("#").strip() for line in lines]


def has_words(line: str) -> bool:
    """False for a rule, a fence, a table's border and the like. An emoji or a brace is a word."""
    return re.search(r"[^\s!-/:-@\[-`|~\u2010-\u2027\u2500-\u257f]", line) is not None


def with_newline(text: str) -> str:
    """`text` with its last line ended, if it has one."""
    return text if not text or text.endswith("\n") else text + "\n"


def rows_of(text: str) -> list[str]:
    """Its lines, without the empty ones at the end. Each keeps a carriage return that it has."""
    return text.rstrip("\r\n").split("\n") if text.strip() else []


def one_line(text: str) -> str:
    return " ".join(text.split())


def front_matter(text: str) -> str:
    """The leading YAML block. A `---` that is only a rule, with prose after it, opens none."""
    if not text.startswith("---"):
        return ""
    pattern = r"---[ \t\r]*\n((?:.*\n)*?)---[ \t\r]*(?:\n|\Z)"
    match = re.match(pattern, text[:MAX_FRONT_MATTER])
    if match is None or re.search(r"^## ", match[1], re.MULTILINE):
        return ""
    lines = [line for line in match[1].split("\n") if line.strip() and not line.startswith("#")]
    key = r"[\"']?[\w.-]+[\"']?:(\s|$)"
    if not lines:
        return "" if match[1].strip() else match[0]
    all_yaml = all(re.match(rf"{key}|\s|- ", line) for line in lines)
    return match[0] if re.match(key, lines[0]) and (all_yaml or lines[0][0].islower()) else ""


def _pair_fences(run: list[re.Match[str]]) -> Iterator[tuple[int, _Part, int]]:
    longest_closer = {"`": 0, "~": 0}
    closable = []
    for match in reversed(run):
        fence = match[1]
        closable.append(bool(fence) and longest_closer[fence[0]] >= len(fence))
        if fence and not match[2].strip():
            longest_closer[fence[0]] = max(longest_closer[fence[0]], len(fence))
    opener = None
    for match, closes in zip(run, reversed(closable), strict=True):
        fence = match[1]
        if opener:
            if fence and fence.startswith(opener[1]) and not match[2].strip():
                yield opener.start(), "fence", match.end() - 1
                opener = None
        elif not fence:
            yield match.start(), "heading", match.end() - 1
        elif fence[0] == "`" and "`" in match[2]:
            continue  # Inline code.
        elif closes:
            opener = match
        else:
            yield match.start(), "unclosed", match.end() - 1


def fenced_lines(text: str) -> set[int]:
    """The numbers, from 0, of the lines in code blocks. A fence left open runs to the end."""
    numbers: set[int] = set()
    line = position = 0
    for start, kind, end in structure(text):
        if kind == "heading":
            continue
        line += text.count("\n", position, start)
        position = start
        length = text.count("\n", start, end if kind == "fence" else len(text))
        numbers.update(range(line, line + length + 1))
        if kind == "unclosed":
            break
    return numbers


def lines_with_endings(text: str) -> list[str]:
    """Unlike `str.splitlines`, it ends a line only where git does."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def slug(name: str) -> str:
    """A name as addresses and paths spell it. One with no letter or digit gives its code points."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return "-".join(words or (f"u{ord(sign):x}" for sign in name.strip()))
