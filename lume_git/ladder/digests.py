"""Putting a model's reply into the strict form of a day's digest or a week's rollup.

The `workspace` layout uses these two forms.
"""

import re
from collections.abc import Mapping

from lume_git.journal.compose import as_text
from lume_git.text.markdown import one_line

DIGEST_LINES = 75  # With its title, its marker and the account of the rest, its file has 80.
NOTHING = "None."  # Under a rollup's heading.
_ROLLUP_SECTIONS = ("Theme", "What happened", "Lessons learned", "Suggestions for MEMORY.md")
_LISTED_BY_LUME = "Day files covered"
_MOST_EVENTS = 7
_PRIORITIES = ("high", "med", "low")
_TAG = re.compile(r"(?i)\[P: ?(high|med|low)(?:ium)?\]")
BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+")
HEADING = re.compile(r"#{1,6}\s+(.*)|\*\*([^*]{1,60})\*\*:?")


def tidy_digest(reply: str, lines: int = DIGEST_LINES) -> str:
    """One tagged item to a line. If there are too many, those of least priority go."""
    items: list[tuple[str, str]] = []
    heading, joins = "", False
    for line in map(str.strip, reply.splitlines()):
        if match := HEADING.fullmatch(line):
            heading, joins = "" if line.startswith("# ") else one_line(match[1] or match[2]), False
        elif not any(map(str.isalnum, line)):
            joins = False
        elif joins and not BULLET.match(line) and not _TAG.search(line):
            items[-1] = (heading, f"{items[-1][1]} {line}")
        else:
            bullet = BULLET.match(line)
            items.append((heading, line[bullet.end() if bullet else 0 :]))
            joins = True
    tagged = [(heading, _priority(text), one_line(_TAG.sub("", text))) for heading, text in items]
    # A line that ends in a colon, above the first heading, only introduces the reply.
    tagged = [
        (heading, priority, text)
        for heading, priority, text in tagged
        if text != NOTHING and (heading or not text.endswith(":"))
    ] or tagged
    order = sorted(range(len(tagged)), key=lambda n: _PRIORITIES.index(tagged[n][1]))
    kept = order[:lines]
    while True:
        grouped: dict[str, list[str]] = {}
        for heading, priority, text in (tagged[number] for number in sorted(kept)):
            grouped.setdefault(heading, []).append(f"- [P:{priority}] {text}")
        digest = _sections({heading: "\n".join(rows) for heading, rows in grouped.items()})
        if digest.count("\n") < lines:
            return digest
        kept.pop()


def tidy_rollup(reply: str) -> str:
    """The four sections that a model writes, in order; text under no heading is the theme.

    A heading may be cut short, as "Lessons" is.
    """
    found: dict[str, list[str]] = {name: [] for name in (*_ROLLUP_SECTIONS, _LISTED_BY_LUME)}
    section = "Theme"
    for line in reply.splitlines():
        heading = HEADING.fullmatch(line.strip())
        words = _words(heading[1] or heading[2] or "") if heading else []
        known = [name for name in found if words and _words(name)[: len(words)] == words]
        if known:
            section = known[0]
        elif not (heading and line.startswith("# ")):
            found[section].append(line)
    events = found["What happened"]
    starts = [number for number, line in enumerate(events) if BULLET.match(line)]
    if len(starts) > _MOST_EVENTS:
        del events[starts[_MOST_EVENTS] :]
    return _sections(
        {name: as_text("\n".join(found[name])) or NOTHING for name in _ROLLUP_SECTIONS}
    )


def _words(heading: str) -> list[str]:
    return re.findall("[a-z]+", heading.lower())


def _priority(text: str) -> str:
    tag = _TAG.search(text)
    return tag[1].lower() if tag else "med"


def _sections(bodies: Mapping[str, str]) -> str:
    return "\n\n".join(
        f"## {heading}\n\n{body}" if heading else body for heading, body in bodies.items() if body
    )
