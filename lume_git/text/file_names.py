"""The words of a text that could be paths. Only a list of real files can tell which are."""

import re

_LONGEST = 300
_QUOTES = "`\"“'"
_QUOTED = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)"
# The second is for scripts that put no space around a path, the third for `app/[id]/page.tsx`.
_WORDS = (r"[\w./@+-]+", r"(?a)[\w./@+-]+", r"[\w./@+$()\[\]-]+")
_PATH_LIKE = r"\w/\S|\.[^\W\d]|^[A-Z]\w+file$"


def file_names(text: str) -> list[str]:
    """In order, each once. Outside backticks a plain word is none, though a file may be `test`."""
    found = []
    for quoted in re.finditer(_QUOTED, text) if any(mark in text for mark in _QUOTES) else ():
        name = quoted[quoted.lastindex or 0]
        if (quoted[1] and " " not in name) or re.search(_PATH_LIKE, name):
            found.append(name)
    for line in filter(_may_hold_path, text.split("\n")):
        for word in filter(_may_hold_path, line.split()):
            parts = (part for pattern in _WORDS for part in re.findall(pattern, word))
            bare = (part.lstrip("(").rstrip(".)") for part in parts)
            found += [part for part in bare if re.search(_PATH_LIKE, part)]
    names = (name.removeprefix("./") for name in found if len(name) <= _LONGEST)
    return list(dict.fromkeys(names))


def _may_hold_path(text: str) -> bool:
    """Spares most lines and words the patterns. A dot that ends a sentence does not count."""
    return "/" in text or "file" in text or "." in text[:-1].replace(". ", "")
