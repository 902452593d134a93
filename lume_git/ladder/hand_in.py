"""Any agent as the model: it is shown the prompt, and hands in its reply."""

from typing import NamedTuple

from lume_git.errors import ModelError, Refused
from lume_git.journal.periods import Period
from lume_git.journal.summaries import HANDED_IN
from lume_git.ladder.checking import EXTRAS, checked
from lume_git.ladder.filing import described, file_summaries
from lume_git.ladder.numbering import Numbering
from lume_git.ladder.prompt import PromptBuilder
from lume_git.ladder.result import Summarised
from lume_git.ladder.sources import gather
from lume_git.models.ask import unpacked
from lume_git.models.reply import Reply
from lume_git.models.usage import Usage
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.encoding import readable


class _Shown(NamedTuple):
    """What the numbers meant in the prompt that this clone showed last."""

    entries: str  # Their hash.
    names: list[str]


def show_prompts(summaries: SummaryIndex, period: Period, room: int) -> list[str]:
    """The prompt; or one for each part, if the sources are too large; or none, if it is quiet."""
    numbering = Numbering(summaries, gather(summaries, period))
    if not numbering.sources:
        return []
    shown = _Shown(summaries.source_hash(period), numbering.names)
    summaries.repo.state.cache(_state_file(period), shown)
    return PromptBuilder(summaries, period, numbering, room).first_prompts()


def hand_in(summaries: SummaryIndex, period: Period, text: str) -> Summarised:
    """File a reply as the period's summary. Nobody is asked again, so what fails is marked."""
    again = f"`git lume close {period.label} --show-prompt` gives the prompt to answer"
    numbering = Numbering(summaries, gather(summaries, period))
    if not numbering.sources:
        raise Refused(f"{period.label} has nothing to summarise", "name another period")
    if shown := summaries.repo.state.read(_state_file(period), _Shown):
        is_same = sorted(shown.names) == sorted(numbering.names)
        if not is_same or shown.entries != summaries.source_hash(period):
            raise Refused(f"{period.label} has changed since its prompt was shown", again)
        numbering.follow(shown.names)
    try:
        reply = unpacked(Reply(readable(text), HANDED_IN), "summary", EXTRAS)
        new = checked(summaries, period, numbering, reply)
    except ModelError as error:
        raise Refused(error.cause, again) from None
    closed = described(summaries, new)
    notices = [*file_summaries(summaries, [new]), *new.notices]
    notices += (f"{period.label}: {fault}" for fault in new.faults)
    if new.faults:
        notices.append("the summary is filed; to replace it, hand in a reply that mends the above")
    return Summarised([closed], {}, [], Usage(), notices)


def _state_file(period: Period) -> str:
    return f"cache/shown/{period.label}.json"
