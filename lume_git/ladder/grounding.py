"""Numbers, dates, addresses and names that a summary has and its sources lack."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lume_git.journal.periods import MONTHS, WEEKDAYS
from lume_git.text.words import LETTER, guess_language, stem, words

_MOST = 12
# Addresses and code end with their ASCII, since Chinese follows them with no space.
_ADDRESS = r"https?://[^\s<>()\[\]`\"',\x80-\uffff]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_DATE = r"\d{4}-\d\d-\d\d"
_NUMBER = r"\d+(?:(?:,\d{3}(?!\d))+|(?:[.:]\d+)*)(?:\.\d+)?"
# In backticks, or shaped like code: snake_case, camelCase, file.ext, ABC-123, a commit's id.
_NAME = (
    r"`[^`\s,\x80-\uffff]{2,80}`"
    r"|\b(?:[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+|[A-Za-z][a-z]+(?:[A-Z][a-z0-9]+)+"
    r"|[A-Za-z][\w-]{1,60}\.[a-z]{2,4}|[A-Z]{2,10}-\d+|(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40})\b"
)
_INNER_WORD = rf"(?<=[\w,] )(?:(?!\d){LETTER}){{3,}}+(?![\d_])"
_CLAIM = re.compile(rf"({_ADDRESS}|{_DATE}|{_NAME})|({_NUMBER})", re.ASCII)


class Claim(NamedTuple):
    text: str
    end: int  # Where it ends in the summary.


class Grounds:
    """The material that a summary may draw on."""

    def __init__(self, material: str, names: str = "") -> None:
        """`names` is further text whose words are accepted as names, but not as figures."""
        self._language = guess_language(material)
        material += "\n" + "\n".join(_respelled(material))
        self._folded = material.lower()
        self._numbers = {_plain(number) for number in re.findall(_NUMBER, material)}
        self._numbers |= {_plain(digits) for digits in re.findall(r"\d+", material)}
        self._stems = {stem(word) for word in words(f"{material}\n{names}")}

    def lacking(self, summary: str) -> list[Claim]:
        """The claims in `summary` that the material does not support, in order."""
        figures = list(self.lacking_figures(summary))
        rest = _CLAIM.sub(lambda match: "_" * len(match[0]), summary)
        return sorted([*figures, *self._lacking_names(rest)], key=lambda claim: claim.end)

    def lacking_figures(self, summary: str) -> Iterator[Claim]:
        """Single digits are accepted, since a writer may count things. So are list numbers."""
        summary = re.sub(r"(?m)^\s*\d+[.)] ", lambda match: " " * len(match[0]), summary)
        for match in _CLAIM.finditer(summary):
            written, number = (match[1] or "").rstrip(".;:!?*"), match[2] or ""
            name = written.strip("`").rstrip(".;:!?*").removesuffix("()")
            if name and name.lower() not in self._folded:
                yield Claim(name[:120], match.start() + len(written))
            elif len(number) > 1 and _plain(number) not in self._numbers:
                yield Claim(number.replace(",", "")[:40], match.end())

    def _lacking_names(self, summary: str) -> Iterator[Claim]:
        """A capital inside a sentence marks a name, though not in German or in a translation."""
        if self._language == "de" or guess_language(summary) != self._language:
            return
        for match in re.finditer(_INNER_WORD, summary):
            name = match[0]
            is_known = name.lower() in self._folded or self._stems.issuperset(
                map(stem, words(name))
            )
            if name.istitle() and not is_known and name.rstrip("s") not in (*WEEKDAYS, *MONTHS):
                yield Claim(name, match.end())


def unsupported(summary: str, material: str) -> tuple[str, ...]:
    """The first few figures and code names that `material` lacks."""
    claims = Grounds(material).lacking_figures(summary)
    return tuple(dict.fromkeys(claim.text for claim in claims))[:_MOST]


def _respelled(material: str) -> Iterator[str]:
    """Its dates, times and amounts in the forms that a summary may give them instead."""
    dates = re.findall(r"(\d{4})[/.年](\d\d?)[/.月](\d\d?)", material)
    dates += [one[::-1] for one in re.findall(r"\b(\d\d?)\.(\d\d)\.(\d{4})", material)]
    yield from (f"{year}-{month:0>2}-{day:0>2}" for year, month, day in dates)
    for hour, minute, half in re.findall(r"(?i)\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b", material):
        yield f"{int(hour) % 12 + (12 if half in 'Pp' else 0)}:{minute or '00'}"
    for grouped in re.findall(r"(?<!\d)\d{1,3}(?:[ \xa0\u202f]\d{3}){1,4}(?!\d)", material):
        yield "".join(grouped.split())
    yield from (one.replace(",", ".") for one in re.findall(r"(?<!\d)\d+,\d\d?(?!\d)", material))


def _plain(number: str) -> str:
    """`1,200` is `1200`, `09:15` is `9:15`, and `3.50` is `3.5`."""
    if re.fullmatch(r"[\d,]+\.\d+0", number):
        number = number.rstrip("0").removesuffix(".")
    return number.replace(",", "").lstrip("0")
