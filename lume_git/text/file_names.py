"""The words of a text that could be paths. Only a list of real files can tell which are."""

import re

_LONGEST = 300
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)")
# The second is for scripts that put no space around a path, the third for `app/[id]/page.tsx`.
_WORDS = [re.compile(one) for one in (r"[\w./@+-]+", r"(?a)[\w./@+-]+", r"[\w./@+$()\[\]-]+")]
_PATH_LIKE = re.compile(r"\w/\S|\.[^\W\d]|^[A-Z]\w+file$")


def file_names(text: str) -> list[str]:
    """In order, each once. Outside backticks a plain word is none, though a file may be `test`."""
    found = []
    for quoted in _QUOTED.finditer(text):
        name = quoted[quoted.lastindex or 0]
        if (quoted[1] and " " not in name) or _PATH_LIKE.search(name):
            found.append(name)
    for word in text.split():
        if "." in word or "/" in word or "file" in word:  # Spares most words three patterns.
            parts = (part for pattern in _WORDS for part in pattern.findall(word))
            found += filter(_PATH_LIKE.search, (part.lstrip("(").rstrip(".)") for part in parts))
    names = (name.removeprefix("./") for name in found if len(name) <= _LONGEST)
    return list(dict.fromkeys(names))
