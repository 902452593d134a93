"""Cutting a period's parts into passages: the smallest pieces that can be quoted alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lume_git.text.cues import Kind, kind_of, shows
from lume_git.text.sentences import Block, blocks, split_sentences
from lume_git.text.words import length

# The one word that an extractive summary adds: it heads the parts that are only named.
ALSO = {
    "en": "Also",
    "de": "Außerdem",
    "es": "Además",
    "fr": "Aussi",
    "it": "Inoltre",
    "nl": "Verder",
    "pt": "Também",
    "ru": "Также",
    "zh": "另外",
    "ja": "ほかに",
    "ko": "그 외",
}

_FRONT_MATTER = re.compile(r"\A---\r?\n(?:[\w-]+:.*\n(?:[ -] .*\n){0,999}){1,99}---\r?\n")
# How a paragraph of an extractive summary opens, so that the rung above can follow its threads.
_LEAD = re.compile(r"\*\*([^*]{1,400})\*\*(?: \([^()]{1,200}\): | — )|\*([^*]{1,200}):\* ")
_PRIORITY = re.compile(r"\[P:(high|med|low)\]")
_MARKUP = re.compile(
    r"(`[^`]{1,200}`)|!?\[([^\[\]]{1,200})\]\([^()]{1,500}\)|\*\*|<!--.{0,300}?-->"
)
_CLOCK = re.compile(r"^\d\d?:\d\d[a-z]?\W*")
_SECTION = re.compile(r"(?i)what happened|(?:the )?(?:week's )?theme|summary|notes?|\d{4}-\S+.*")
_BOOKKEEPING = re.compile(r"(?i)(?:day|daily) files.*|.*suggestions.*memory\.md.*")
_ENDED = re.compile(r"[.!?…。！？؟।][\"'”’»)）」*]{0,3}$")
_BOXES = {"todo": "[ ] ", "done": "[x] "}
_LONGEST = 70


class Part(NamedTuple):
    """An entry, or the summary of a shorter period."""

    label: str  # where it stands in the period, briefly: "14:05", "Monday"
    title: str  # what it is about; empty for a summary
    text: str


class Passage(NamedTuple):
    part: int
    title: str
    intro: str  # the line that opened its list, which can change what an item means
    text: str
    kind: Kind
    tagged: str  # the priority that a digest gave it, if any


def passages(number: int, part: Part, language: str) -> list[Passage]:
    """The passages of `part`, in order. One that holds only a title gives that title."""
    found = list(_passages(number, part, language))
    title = plain(part.title)
    if not found and length(title):
        return [Passage(number, "", "", _finished(title, language), kind_of(title), "")]
    return found


def plain(text: str) -> str:
    """`text` on one line, without bold, link targets or anything that could open a comment."""
    unmarked = _MARKUP.sub(lambda match: match[1] or match[2] or "", text)
    return " ".join(unmarked.replace("<!--", "&lt;!--").split())


def clip(text: str, words: int) -> str:
    """`text`, cut to `words` with an ellipsis if it is longer."""
    head = text[: words * 30]
    if length(head) > words:
        head = head[: bisect_right(range(len(head) + 1), words, key=lambda n: length(head[:n])) - 1]
    return text if head == text else head.rstrip(" ,;:") + "…"


def _passages(number: int, part: Part, language: str) -> Iterator[Passage]:
    title, intro, skipping = plain(part.title), "", False
    section: Kind = "note"
    for block in blocks(_FRONT_MATTER.sub("", part.text)):
        lead = _LEAD.match(block.text) if block.kind == "paragraph" and not part.title else None
        tag = _PRIORITY.search(block.text)
        text = plain(_PRIORITY.sub("", block.text[lead.end() if lead else 0 :]))
        if _is_heading(block):
            section, intro = kind_of(text.rstrip(":") + ":"), ""
            skipping = not part.title and bool(_BOOKKEEPING.fullmatch(text[:80]))
            if part.title:
                intro = clip(text.rstrip(":："), 20) + ":"
            else:
                names_a_class = section != "note" and length(text) <= 2
                title = "" if names_a_class or _SECTION.fullmatch(text) else _CLOCK.sub("", text)
            continue
        if skipping or (lead and lead[2] in ALSO.values()):
            continue
        found = _standing_alone(split_sentences(text, language), language)
        if block.kind == "paragraph":
            intro = ""
        own_title = lead[1] if lead and lead[1] else title
        for sentence in found:
            quoted = _finished(_BOXES.get(block.kind, "") + sentence, language)
            kinds: list[Kind] = [kind_of(quoted), kind_of(intro) if intro else "note", section]
            kind: Kind = next((one for one in kinds if one != "note"), "note")
            yield Passage(number, own_title, intro, quoted, kind, tag[1] if tag else "")
        if found and found[-1].endswith((":", "：")):
            intro = clip(found[-1], 20)


def _is_heading(block: Block) -> bool:
    all_bold = re.fullmatch(r"\*\*[^*.。]{1,60}\*\*:?", block.text)
    return block.kind == "heading" or (block.kind == "paragraph" and bool(all_bold))


def _standing_alone(sentences: list[str], language: str) -> list[str]:
    """Join a sentence such as "So it stays." to the one that it leans on."""
    joined: list[str] = []
    for sentence in sentences:
        leans = shows("leaning", sentence) or length(sentence) < 3
        if joined and leans and length(joined[-1] + " " + sentence) <= _longest(language) * 0.7:
            joined[-1] += " " + sentence
        else:
            joined.append(sentence)
    return joined


def _finished(sentence: str, language: str) -> str:
    """List items have no full stop, and would run together in prose."""
    sentence = clip(sentence, _longest(language))
    if _ENDED.search(sentence) or sentence.endswith((":", "：")):
        return sentence
    return sentence.rstrip(",;") + ("。" if language in ("zh", "ja") else ".")


def _longest(language: str) -> int:
    return _LONGEST * 2 if language in ("zh", "ja") else _LONGEST
