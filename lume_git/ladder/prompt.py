"""A period's prompt. If room is short, context is left out, but never a source."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property

from lume_git.errors import LumeError, UsageError
from lume_git.journal.citations import without_citations
from lume_git.journal.periods import MONTHS, WEEKDAYS, Period
from lume_git.ladder import known
from lume_git.ladder.forms import ADJECTIVES, form_of, lowest_rung, word_range
from lume_git.ladder.numbering import Numbering
from lume_git.ladder.sources import seen_for, summary_source
from lume_git.models.ask import element
from lume_git.models.reply import Reply
from lume_git.repo.corrections import CORRECTED, INFERRED
from lume_git.repo.notes import prompts_folder
from lume_git.repo.summary_index import SummaryIndex
from lume_git.shipped import shipped
from lume_git.text.clipping import clipped
from lume_git.text.secrets import masked
from lume_git.text.tokens import estimate_tokens
from lume_git.text.words import length

GUIDE = "curation.md"  # The repo's own advice on what to propose and to ask.
# In tokens. A large window is no reason to pay for filling it.
_MOST_BACKGROUND = 20_000
_MOST_EARLIER = 20_000
_MOST_IDENTITY = 500  # The opening of such a note gives its voice.
_MOST_OF_A_NOTE = 12_000
_MOST_FOUND = 6_000
_LEAST_ROOM = 300
_LEAST_FOR_RECORDS = 6_000  # A smaller window has no room for what records are about.
_SLACK = 150  # For the lines that a retry adds.
_FEWEST_WORDS = 40
# Each stands before its block, so that a prompt explains only the blocks that it has.
_INTRODUCTIONS = {
    "memory": "This is long-term memory as it is today, so it may be newer than the sources.\n",
    "tasks": "These tasks are open already. A record may finish one, but not open it again.\n",
    "proposed": "Propose none of these again, in any words.\n",
}

NamedText = tuple[str, str]


class PromptBuilder:
    def __init__(
        self, summaries: SummaryIndex, period: Period, numbering: Numbering, room: int
    ) -> None:
        summaries = seen_for(summaries, period)
        self._summaries, self._repo, self._period = summaries, summaries.repo, period
        self._numbering, self._room = numbering, room - _SLACK
        self._form = form_of(summaries.repo, period.rung)
        self._wants_records = period.rung == lowest_rung(self._repo) and room >= _LEAST_FOR_RECORDS
        words = sum(length(without_citations(source.text)) for source in numbering.sources)
        self._values = placeholders(summaries, period, words)
        self._task = self._filled(self._own_voice() or shipped(f"prompts/{self._form.prompt}.md"))
        self._background = _within(self._guides(), min(_MOST_BACKGROUND, room // 4))
        self._room_for_sources = self._room - estimate_tokens(self._assembled([]))
        if self._room_for_sources < _LEAST_ROOM:
            raise UsageError(
                f"the instructions for {period.label} leave no room for its sources",
                "shorten them, or raise lume.contexttokens",
            )

    def first_prompts(self) -> list[str]:
        """The prompt, or else one for each part of sources that are too large."""
        sources = self._numbering.for_a_model()
        return [self.whole(sources)] if self.fits(sources) else self.parts(sources)

    def fits(self, sources: Sequence[NamedText]) -> bool:
        return sum(map(_cost, _source_blocks(sources))) <= self._room_for_sources

    def whole(
        self, sources: Sequence[NamedText], attempt: Reply | None = None, faults: Sequence[str] = ()
    ) -> str:
        """With an `attempt`, the prompt asks for a second one without those faults."""
        blocks = _source_blocks(sources)
        spare = self._room_for_sources - sum(map(_cost, blocks))
        retry = ""
        if attempt:
            listed = clipped("; ".join(faults), _SLACK + min(spare, 4000))
            retry = f"Your first attempt had faults: {listed}. Reply again in full, without them."
            spare -= max(0, estimate_tokens(retry) - _SLACK)
            parts = "\n\n".join(filter(None, [attempt.text, *attempt.extras.values()]))
            shown = _within([_block("attempt", "Your first attempt", parts)], spare)
            spare -= sum(map(_cost, shown))
            blocks += shown
        context = _within(self._context, spare)
        spare -= sum(map(_cost, context))
        earlier = _within(self._earlier(), min(spare, _MOST_EARLIER))[::-1]
        return self._assembled([*earlier, *context, *blocks], retry)

    def parts(self, sources: Sequence[NamedText]) -> list[str]:
        """Split sources that are too large for one prompt over several, each asking for notes."""
        frame = shipped("prompts/part.md")
        room = self._room - estimate_tokens(frame) - 50
        groups: list[list[str]] = [[]]
        used = 0
        for block in _source_blocks(piece for one in sources for piece in _pieces(*one, room)):
            if groups[-1] and used + _cost(block) > room:
                groups.append([])
                used = 0
            groups[-1].append(block)
            used += _cost(block)
        words = max(60, min(1000, self._room_for_sources // len(groups) // 3, room // 10))
        opening, _, closing = frame.replace("{MOST_WORDS}", str(words)).partition("{SOURCES}")
        return [self._filled(opening) + "\n\n".join(group) + closing for group in groups]

    def _assembled(self, blocks: list[str], retry: str = "") -> str:
        form = shipped(f"prompts/form-{self._form.name}.md").strip()
        closing = [self._filled(shipped("prompts/contract.md").replace("{FORM}", form))]
        if self._wants_records:
            closing += [shipped("prompts/records.md"), self._own_text(GUIDE)]
        pieces = (self._task, self._dates(), self._legend, *self._background, *blocks)
        pieces += (*closing, retry)
        return "\n\n".join(piece.strip() for piece in pieces if piece) + "\n"

    def _dates(self) -> str:
        period, today = self._period, self._repo.today()
        text = f"The {period.rung} is {period.title}"
        if period.rung != "day":
            text += f", or {period.label}: {period.start} to {period.end}"
        text += "."
        if period.end >= today:
            text += f" It is still running: today is {Period('day', today).title}."
        past = [day for day in period.days if day < today]
        empty = [str(day) for day in past if day not in self._summaries.day_hashes]
        if empty and period.rung == "week":
            text += f" No entries were written on {', '.join(empty)}."
        return text

    @cached_property
    def _legend(self) -> str:
        """Explains the notices of corrections, if the sources have any."""
        texts = "\n".join(source.text for source in self._numbering.sources)
        return shipped("prompts/later-words.md") if CORRECTED in texts or INFERRED in texts else ""

    def _own_voice(self) -> str:
        return self._own_text(f"{ADJECTIVES[self._period.rung]}-summariser.md")

    def _own_text(self, name: str) -> str:
        return masked(self._repo.read(f"{prompts_folder(self._repo)}/{name}")).strip()

    def _guides(self) -> Iterator[str]:
        repo = self._repo
        for path in filter(None, map(repo.find_note, ("soul.md", "self-narrative.md"))):
            if text := known.note_text(self._summaries, path):
                yield _block("identity", path, _opening(text, _MOST_IDENTITY))
        of_rung = repo.layout.shape.rungs[self._period.rung].folder
        for path in (
            f"{prompts_folder(repo)}/README.md",
            repo.layout.under_root(of_rung, "README.md"),
        ):
            if text := known.note_text(self._summaries, path):
                yield _block("guide", path, text)

    @cached_property
    def _context(self) -> list[str]:
        """What the records, or a rollup's suggestions, are about. The most needed comes first."""
        summaries, period, sources = self._summaries, self._period, self._numbering.sources
        if not (self._wants_records or self._form.name == "rollup"):
            return []
        blocks, cut = [], {}
        for kind, name, text in known.long_term(summaries, sources):
            opening = _opening(text, min(_MOST_OF_A_NOTE, self._room // 4))
            blocks.append(_block(kind, name, opening))
            if opening != text:
                cut[name] = opening
        if self._wants_records:
            with suppress(LumeError):  # A log that cannot be read holds up no summary.
                blocks += (_block(*one) for one in known.lists(summaries, period))
                found = known.earlier_texts(summaries, period, sources, cut)
                blocks += _within((_block(*one) for one in found), _MOST_FOUND)
        return blocks

    def _earlier(self) -> Iterator[str]:
        """What the target file says of earlier periods, and the period before; the newest first."""
        summaries, period = self._summaries.showing(()), self._period
        held = {one.period for one in summaries.in_file(self._repo.layout.summary_file(period))}
        for other in sorted({*held, period.previous}, reverse=True):
            summary = summaries.written(other) if other < period else None
            if summary:
                source = summary_source(summaries, summary)
                yield _block("earlier", source.name, without_citations(source.text))

    def _filled(self, text: str) -> str:
        return re.sub(r"\$?\{([A-Z_]+)\}", lambda match: self._values.get(match[1], match[0]), text)


def placeholders(summaries: SummaryIndex, period: Period, source_words: int) -> dict[str, str]:
    """The values for a prompt's placeholders. Dates are those of the morning after the period."""
    morning, start = period.next.start, period.start
    last_week = period if period.rung == "week" else Period.containing("week", start).previous
    by_month = period.rung in ("month", "quarter")
    month = Period.containing("month", period.end if by_month else start)
    least, most = word_range(summaries.repo, period)
    most = min(most, max(_FEWEST_WORDS, source_words * 2 // 3))
    least = min(least, most // 2)
    values = {
        "PERIOD": period.title,
        "TODAY": morning,
        "YESTERDAY": period.end,
        "DAY_OF_WEEK": WEEKDAYS[period.end.weekday()],
        "THIS_WEEK_MONDAY": last_week.start + timedelta(days=7),
        "LAST_WEEK_MONDAY": last_week.start,
        "LAST_WEEK_SUNDAY": last_week.end,
        "THIS_MONTH": (month.next if by_month else month).label,
        "LAST_MONTH": (month if by_month else month.previous).label,
        "MONTH_NAME": MONTHS[month.start.month - 1],
        "YEAR": start.year,
        "TARGET_FILE": summaries.repo.layout.summary_file(period),
        "LEAST_WORDS": least,
        "MOST_WORDS": most,
        "LANGUAGE": summaries.repo.config.language or "the language that most of the sources use",
    }
    return {name: str(value) for name, value in values.items()}


def _block(kind: str, name: str, text: str) -> str:
    return _INTRODUCTIONS.get(kind, "") + element(kind, f"{name}\n\n{text}")


def _source_blocks(sources: Iterable[NamedText]) -> list[str]:
    return [_block("source", name, text) for name, text in sources]


def _opening(text: str, tokens: int) -> str:
    """As many of its first lines as fit."""
    kept: list[str] = []
    for line in text.split("\n"):
        tokens -= estimate_tokens(line) + 1
        if tokens < 0:
            return "\n".join([*kept, "[The rest is left out.]"])
        kept.append(line)
    return text


def _cost(block: str) -> int:
    return estimate_tokens(block) + 2


def _within(blocks: Iterable[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        cost = _cost(block)
        if cost <= room:
            kept.append(block)
            room -= cost
    return kept


def _pieces(name: str, text: str, room: int) -> Iterator[NamedText]:
    """A source, halved at a line or a space until each piece fits."""
    if len(name) > 300:
        name, text = name[:200], f"{name[200:]}\n{text}"
    if len(text) < 2 or _cost(_block("source", name, text)) <= room:
        yield name, text
        return
    half = len(text) // 2
    breaks = (text.rfind(mark, half // 2, half) + 1 for mark in ("\n", ". ", "。", " "))
    cut = next(filter(None, breaks), half)
    yield from _pieces(name, text[:cut], room)
    yield from _pieces(name, text[cut:], room)
