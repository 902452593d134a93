"""What a close would do, send and cost. Nothing is changed, and no model is asked."""

from typing import NamedTuple

from lume_git.journal.periods import Period
from lume_git.journal.summaries import Summary
from lume_git.ladder.forms import word_range
from lume_git.ladder.numbering import Numbering
from lume_git.ladder.prompt import PromptBuilder
from lume_git.ladder.quiet import is_unrecorded
from lume_git.ladder.sources import Source, gather
from lume_git.models.catalogue import dollars
from lume_git.models.reply import writer
from lume_git.models.settings import ModelSettings
from lume_git.models.usage import Usage
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.tokens import estimate_tokens

_TOKENS_A_WORD = 1.5
_WORD = "word "


class PlannedSummary(NamedTuple):
    period: Period
    path: str
    entries: int
    revision: bool
    cost: Usage
    unrecorded: bool  # It has no entries, although a session worked.


class _ExpectedIndex(SummaryIndex):
    """The summaries as a close would leave them, since later prompts hold the earlier ones."""

    def __init__(self, summaries: SummaryIndex) -> None:
        super().__init__(summaries.repo, summaries.days)
        self._coming: dict[Period, Summary] = {}

    def expect(self, period: Period, sources: list[Source]) -> None:
        """Take a summary as written: as long as it may be, or as its sources are."""
        words = sum(len(source.name) + len(source.text) for source in sources) // len(_WORD)
        text = _WORD * min(words, word_range(self.repo, period)[1])
        path = self.repo.layout.summary_file(period)
        marker = {"hash": self.source_hash(period)} if text else {"quiet": "1"}
        self._coming[period] = Summary(period, text, marker, path, 0)
        self.in_file(path).append(self._coming[period])

    def is_closed(self, period: Period) -> bool:
        return period in self._coming or super().is_closed(period)

    def summary(self, period: Period) -> Summary | None:
        return self._coming.get(period) or super().summary(period)

    def written(self, period: Period) -> Summary | None:
        coming = self._coming.get(period)
        if coming is None:
            return super().written(period)
        return None if coming.is_empty else coming


def preview(
    summaries: SummaryIndex, periods: list[Period], settings: ModelSettings
) -> list[PlannedSummary]:
    """`periods` are in the order in which they close."""
    plan, foreseen = [], _ExpectedIndex(summaries)
    for period in periods:
        cost = Usage()
        if settings.has_model:
            sources = gather(foreseen, period)
            cost = _cost(foreseen, period, settings, sources)
            foreseen.expect(period, sources)
        path, entries = summaries.repo.layout.summary_file(period), summaries.count_entries(period)
        revision, unrecorded = period.label in summaries.refs, is_unrecorded(summaries, period)
        plan.append(PlannedSummary(period, path, entries, revision, cost, unrecorded))
    return plan


def _cost(
    summaries: SummaryIndex, period: Period, settings: ModelSettings, sources: list[Source]
) -> Usage:
    """With replies at their longest, and without a model's thinking, which cannot be foreseen."""
    if not sources:
        return Usage()
    builder = PromptBuilder(summaries, period, Numbering(summaries, sources), settings.prompt_room)
    sizes = list(map(estimate_tokens, builder.first_prompts()))
    reply = int(word_range(summaries.repo, period)[1] * _TOKENS_A_WORD)
    if len(sizes) > 1:
        sizes.append(min(settings.prompt_room, reply * (len(sizes) + 1)))
    tokens = sum(sizes), reply * len(sizes)
    return Usage(len(sizes), *tokens, dollars(writer(settings), *tokens))
