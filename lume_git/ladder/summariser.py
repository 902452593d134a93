"""Writing one period's summary, by asking a model or else as an outline."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lume_git.errors import ModelError
from lume_git.journal.citations import citation
from lume_git.journal.periods import Period
from lume_git.journal.summaries import NO_MODEL
from lume_git.journal.threads import boxes_of
from lume_git.ladder.checking import EXTRAS, checked
from lume_git.ladder.filing import NewSummary
from lume_git.ladder.numbering import Numbering
from lume_git.ladder.prompt import NamedText, PromptBuilder
from lume_git.ladder.sources import Source, captured_field, entries_of, seen_for
from lume_git.models.model import Model
from lume_git.models.reply import Reply
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.encoding import digest
from lume_git.text.markdown import subheadings
from lume_git.text.quotations import parts_quoted
from lume_git.text.secrets import masked

_OUTLINE_OPENING = "An outline of the entries, made without a model:"
_REPLIES = "cache/replies"


class OutOfCalls(Exception):
    """This run has made as many model calls as it may."""


class Summariser:
    """Writes the summaries of one close."""

    def __init__(self, repo: Repo, model: Model, most_calls: int | None) -> None:
        self._repo, self._model, self._most_calls = repo, model, most_calls

    def write(self, summaries: SummaryIndex, period: Period, sources: list[Source]) -> NewSummary:
        if not self._model.settings.has_model:
            return _outline(summaries, period, sources)
        return self._model.fitting(lambda: self._by_model(summaries, period, sources))

    def forget(self, period: Period) -> None:
        """Drop the replies that were kept for a period."""
        for name in self._repo.state.names(_REPLIES):
            if name.startswith(f"{period.label}."):
                self._repo.state.remove(_REPLIES, name)

    def _by_model(
        self, summaries: SummaryIndex, period: Period, sources: list[Source]
    ) -> NewSummary:
        numbering = Numbering(summaries, sources)
        builder = PromptBuilder(summaries, period, numbering, self._model.settings.prompt_room)
        material = self._condensed(builder, period, numbering.for_a_model())
        reply = self._ask(period, builder.whole(material))
        best = checked(summaries, period, numbering, reply)
        if best.faults:
            with suppress(ModelError):  # The first reply, with its faults marked, still serves.
                reply = self._ask(period, builder.whole(material, reply, best.faults))
                second = checked(summaries, period, numbering, reply)
                best = min(second, best, key=lambda one: len(one.faults))
        return best

    def _condensed(
        self, builder: PromptBuilder, period: Period, sources: list[NamedText]
    ) -> list[NamedText]:
        """Notes on each part of the sources, and notes on those, until they fit."""
        while not builder.fits(sources):
            prompts = builder.parts(sources)
            notes = [
                (f"Notes on part {n} of {len(prompts)}", self._ask(period, prompt).text)
                for n, prompt in enumerate(prompts, 1)
            ]
            if not builder.fits(notes) and _size(notes) > 0.8 * _size(sources):
                raise ModelError(
                    "the model's notes on the parts are no shorter than the parts",
                    "raise lume.contexttokens, or use another model",
                )
            sources = notes
        return sources

    def _ask(self, period: Period, prompt: str) -> Reply:
        """A reply is kept until its summary is committed, so no interruption is paid for twice."""
        state = self._repo.state
        name = f"{_REPLIES}/{period.label}.{digest(prompt, repr(self._model.settings))}.json"
        if kept := state.read(name, Reply):
            return kept
        if self._most_calls is not None and self._model.used.calls >= self._most_calls:
            raise OutOfCalls
        reply = self._model.ask(prompt, extras=EXTRAS)
        state.cache(name, reply)
        return reply


def _size(sources: Sequence[NamedText]) -> int:
    return sum(len(name) + len(text) for name, text in sources)


def _outline(summaries: SummaryIndex, period: Period, sources: list[Source]) -> NewSummary:
    """What stands for a summary with no model: a list of the entries, without their text."""
    days = (Period("day", day) for day in period.days if day in summaries.day_hashes)
    shown = seen_for(summaries, period)
    entries = [source for day in days for source in entries_of(shown, day)]
    # An owner's summary may be all that is left of its period.
    others = [one for one in sources if not summaries.has_entries(one.period)]
    lines = [line for source in (*entries, *others) for line in _outline_lines(source)]
    # The outline keeps the earlier summary's inferences, until a model reads the period again.
    earlier = summaries.summary(period)
    text = "\n".join([_OUTLINE_OPENING, "", *lines])
    fields = {"outline": "1", **(earlier.inferred if earlier else {})}
    return NewSummary(period, text, NO_MODEL, fields | captured_field(summaries, period))


def _outline_lines(source: Source) -> Iterator[str]:
    yield f"- {source.heading}{citation([source.address])}"
    if source.item:
        yield from (f"  - {title}" for title in subheadings(source.text))
        for box in boxes_of(source.item.entry):
            task = masked(box.text)
            if box.is_open and parts_quoted(task, source.text):  # Unless it has been corrected.
                yield f"  - [ ] {task}"
