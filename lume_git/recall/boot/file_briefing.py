"""What an agent is told about a file that it opens."""

from itertools import islice

from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.recall.about_file import AboutFile
from lume_git.recall.boot.budget import titled, utf16_length
from lume_git.recall.boot.viewpoint import captured_gist
from lume_git.repo.amended import CorrectedWords, amended_entry
from lume_git.repo.corrections import Corrections, amended
from lume_git.text.clipping import clipped
from lume_git.text.markdown import one_line

_LONGEST = 1500
_MOST, _CONSIDERED = 5, 100
_NARROWEST = 150  # Rather than cut each text shorter, fewer are given.
_MORE = "There is more: `git lume log --file PATH` lists it, and `git lume show ID` prints one."


def file_briefing(about: AboutFile, corrections: Corrections, label: str, share: float) -> str:
    """Empty if nothing is about the file. What was written on purpose comes first.

    Where two memories tell of it, each has its `label` and a `share` of the room.
    """
    entries = (item for item in about.entries() if not item.entry.is_generated)
    stored: list[DayEntry | Fact] = [*about.facts(), *islice(entries, _CONSIDERED)]
    current = {text.id: text for one in stored for text in _current(one, corrections)}
    texts = sorted(current.values(), key=_rank)
    shown = [(_words(one, about, corrections), _aside(one, about)) for one in texts[:_MOST]]
    opening = titled(label, f"Your memory, kept by lume, on {clipped(about.path, 200)}:")
    width = _LONGEST
    while shown:
        lines = [opening, *(f"- {clipped(words, width)} ({aside})" for words, aside in shown)]
        is_whole = len(shown) == len(texts) and width == _LONGEST
        briefing = "\n".join(lines if is_whole else [*lines, _MORE])
        if utf16_length(briefing) < _LONGEST * share:
            return briefing
        shown, width = (shown, width * 9 // 10) if width > _NARROWEST else (shown[:-1], _LONGEST)
    return ""


def _current(text: DayEntry | Fact, corrections: Corrections) -> list[DayEntry | Fact]:
    """The text itself if it still holds, or else the entries that replace it."""
    found = corrections.of_fact(text.id) if isinstance(text, Fact) else corrections.of_entry(text)
    return [word.item for word in found.latest] if found else [text]


def _rank(text: DayEntry | Fact) -> tuple[bool, float]:
    if isinstance(text, Fact):
        return False, -text.at.timestamp()
    return text.is_captured, -text.when.timestamp()


def _words(text: DayEntry | Fact, about: AboutFile, corrections: Corrections) -> str:
    if isinstance(text, Fact):
        words, when = amended(text.text, corrections.in_fact(text.id)), text.at
    elif text.is_captured:
        return captured_gist(text, corrections)
    else:
        title, body = amended_entry(text.entry.title, text.entry.body, corrections.in_entry(text))
        words, when = f"{title}: {body}", text.when
    return CorrectedWords(corrections.by_writers()).amend(words, about.projects, when)[0]


def _aside(text: DayEntry | Fact, about: AboutFile) -> str:
    name = text.id if isinstance(text, Fact) else f"{text.id}, {text.day}"
    return one_line("; ".join(filter(None, [name, about.changes.remark(text)])))
