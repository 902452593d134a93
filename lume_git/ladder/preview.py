"""What a close would do, send and cost. Nothing is changed, and no model is asked."""

from typing import NamedTuple

from lume_git.journal.periods import Period
from lume_git.ladder.forms import word_range
from lume_git.ladder.prompt import Prompter
from lume_git.ladder.shelf import Shelf
from lume_git.ladder.sources import gather
from lume_git.models.catalogue import dollars, prompt_room
from lume_git.models.reply import writer
from lume_git.models.settings import ModelSettings
from lume_git.models.usage import Usage
from lume_git.text.tokens import estimate_tokens

_TOKENS_A_WORD = 1.5


class Planned(NamedTuple):
    period: Period
    path: str
    entries: int
    revision: bool
    cost: Usage


def preview(shelf: Shelf, periods: list[Period], settings: ModelSettings) -> list[Planned]:
    pending = set(periods)
    return [
        Planned(
            period,
            shelf.repo.layout.summary_file(period),
            shelf.count_entries(period),
            period.label in shelf.spines,
            _cost(shelf, period, settings, pending) if settings.has_model else Usage(),
        )
        for period in periods
    ]


def prompts(
    shelf: Shelf, period: Period, settings: ModelSettings, pending: set[Period] | None = None
) -> list[str]:
    """The prompt; or one for each part, if the sources are too large; or none, if it is quiet."""
    sources = gather(shelf, period, pending or ())
    if not sources:
        return []
    prompter = Prompter(shelf, period, prompt_room(settings))
    return [prompter.whole(sources)] if prompter.fits(sources) else prompter.parts(sources)


def _cost(shelf: Shelf, period: Period, settings: ModelSettings, pending: set[Period]) -> Usage:
    """With replies at their longest, and without a model's thinking, which cannot be foreseen."""
    sizes = [estimate_tokens(prompt) for prompt in prompts(shelf, period, settings, pending)]
    reply = int(word_range(shelf.repo, period)[1] * _TOKENS_A_WORD)
    if len(sizes) > 1:
        sizes.append(min(prompt_room(settings), reply * (len(sizes) + 1)))
    tokens = sum(sizes), reply * len(sizes)
    return Usage(len(sizes), *tokens, dollars(writer(settings), *tokens) if sizes else None)
