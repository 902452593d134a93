"""Saying each thing once. Notes come first, then facts, threads, entries and summaries."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from lume_git.recall.boot.budget import Section, SectionKind, unforged
from lume_git.recall.contradictions import contradicts
from lume_git.text.markdown import fenced_lines
from lume_git.text.statements import in_line, statements, wording

_SHORTEST = 3  # In words. A shorter sentence can mean something else each time.
_NOTICE = r"Corrected \([^()]*\): "
# What a summary, a fact or a thread has around its sentences.
_FRAME = (
    r"^\*[\d:a-z]* ?(?:\[[^\]]+\])?:\* "  # A time and a project; or else
    r"|^\s*(?:[-*] |\d+\. )?(?:\[P:\w+\] )?"  # a list's mark,
    r"(?:\*\*[^*]*\*\*(?= [\[(]|:) ?)?"  # a title,
    r"(?:\[(?![xX]\])[^\]]+\] ?)?(?:(?:\([\d:a-z]+\))?: )?"  # a project and a time.
    rf"|{_NOTICE}|(?: \([^()]*\))+\s*$"
)
_HEADING = r"#+ .*|\*\*[^*]+\*\*"
# Signs that change what the same words say: ticks, crosses, `C++`, `C#`, `< 5`, `-5`.
_SIGNS = r"[✅✔☑✓❌✖✗✘☐<>+]|~~|(?<=\w)#|(?<!\w)-(?=\d)"
_SAME = "(As said elsewhere here.)"
_REMEMBERED = 4096  # Each line is looked at several times.
_NOTES = ("identity", "now", "memory", "project", "topic")
# Whose words stay, by kind and by whether they are another project's.
_ORDER = (
    (_NOTES, False),
    (("facts",), False),
    (("threads",), False),
    (("entries",), False),
    (("facts",), True),
    (("threads",), True),
    (("summary",), False),
)


def said_once(
    sections: Sequence[Section], closed: Iterable[str], is_others: Callable[[str], bool]
) -> list[Section]:
    """`closed` are the threads that a later entry has ticked, which no text shows as open.

    `is_others` tells another project's fact or thread, which never stands in for our own words.
    """
    entries = [piece for one in sections if one.kind == "entries" for piece in one.pieces]
    said, pieces = _Said(closed, entries), [list(section.pieces) for section in sections]
    for kinds, of_others in _ORDER:
        chosen = [(n, one) for n, one in enumerate(sections) if one.kind in kinds]
        for number, section in reversed(chosen):  # Of two that are the same, the later stays.
            kind, placed = section.kind, list(enumerate(section.pieces))
            for place, piece in reversed(placed) if kind == "entries" else placed:
                if of_others == (kind in ("facts", "threads") and is_others(piece)):
                    # Taking a sentence out can bring a forged title to the start of its line.
                    pieces[number][place] = unforged(said.news(kind, piece))
    kept = (tuple(filter(None, some)) for some in pieces)
    return [one._replace(pieces=some) for one, some in zip(sections, kept, strict=True) if some]


def is_quotation(summary: str, of: str) -> bool:
    """Whether a summary says nothing that the text it was made of does not."""
    whole = wording(of)
    return all(wording(one) in whole for line in summary.split("\n") for one in _sentences(line))


class _Said:
    def __init__(self, closed: Iterable[str], entries: list[str]) -> None:
        self._entries = entries  # Oldest first.
        self._noted: set[str] = set()  # What notes and facts say.
        self._all: set[str] = set()
        # These hold whatever stands beside them, so they can be taken out of the middle of a text.
        self._standing = set(map(_meaning, closed))

    def news(self, kind: SectionKind, piece: str) -> str:
        """The piece, without what has been said. From now on it counts as said."""
        if kind == "entries":
            return self._entry(piece)
        if kind in ("summary", "facts"):
            piece = self._lines(piece)
        if kind != "summary":
            for line in piece.split("\n"):
                found = _wordings(line, 1 if kind == "threads" else _SHORTEST)
                self._standing.update(found)
                if kind != "threads":
                    self._noted.update(found)
        return piece

    def _entry(self, piece: str) -> str:
        heading, _, body = piece.partition("\n")
        code, rows = fenced_lines(body), enumerate(body.split("\n"))
        lines = [line if number in code else self._less_standing(line) for number, line in rows]
        rest = "\n".join(line for line in lines if line is not None)
        is_repeat = statements(body) and all(map(self._is_said, statements(rest))) and not code
        self._all.update(one for line in piece.split("\n") for one in _wordings(line, _SHORTEST))
        if self._goes_back(piece):
            return piece
        if not is_repeat:
            return f"{heading}\n{rest.rstrip()}\n\n" if None in lines else f"{heading}\n{rest}"
        # The context has been measured, so nothing may grow.
        return f"{heading}\n{_SAME}\n\n" if len(body) > 2 * len(_SAME) else f"{heading}\n\n"

    def _goes_back(self, piece: str) -> bool:
        """Whether it returns to what a note or a fact says, after an entry that said otherwise."""
        repeats = [one for one in statements(piece) if _meaning(one) in self._noted]
        if not repeats:
            return False
        self._noted.difference_update(map(_meaning, repeats))  # Only the last to say it counts.
        earlier = "".join(self._entries[: self._entries.index(piece)])
        return contradicts(repeats, earlier)

    def _lines(self, piece: str) -> str:
        kept = []
        for line in piece.split("\n"):
            sentences = _sentences(line)
            if not (sentences and all(map(self._is_said, sentences))):
                kept.append(self._less_standing(line))
            self._all.update(_wordings(line, _SHORTEST))
        text = "\n".join(line for line in kept if line is not None)
        # A heading goes with the last of its lines.
        text = re.sub(
            r"(?m)^(?:\*\*[^*\n]+\*\*\n+(?=\*\*[^*\n]+\*\*$|\Z)|(#+) .*\n+(?=\1 |\Z))", "", text
        )
        return re.sub(r"\n{3,}", "\n\n", text).lstrip("\n")

    def _less_standing(self, line: str) -> str | None:
        """None if the line holds nothing else."""
        sentences = _sentences(line)
        repeats = tuple(one for one in sentences if _meaning(one) in self._standing)
        if _meaning(line) in self._standing or (repeats and repeats == sentences):
            return line if "[x]" in line.lower() else None
        for sentence in repeats:
            line = re.sub(rf" ?(?:{_NOTICE})?{re.escape(sentence)}", "", line, count=1)
        return line

    def _is_said(self, sentence: str) -> bool:
        return _meaning(sentence) in self._all or _meaning(sentence) in self._standing


@lru_cache(maxsize=_REMEMBERED)
def _sentences(line: str) -> tuple[str, ...]:
    return () if re.fullmatch(_HEADING, line) else tuple(in_line(re.sub(_FRAME, "", line)))


def _wordings(line: str, shortest: int) -> list[str]:
    """Of each of its sentences, and of all together."""
    sentences = _sentences(line)
    texts = (*sentences, " ".join(sentences))
    return [_meaning(one) for one in texts if len(wording(one).split()) >= shortest]


@lru_cache(maxsize=_REMEMBERED)
def _meaning(text: str) -> str:
    return wording(text) + "".join(re.findall(_SIGNS, text))
