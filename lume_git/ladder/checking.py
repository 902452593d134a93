"""From a reply to a summary that can be filed, whether lume asked for it or it was handed in."""

from lume_git.errors import ModelError
from lume_git.journal.periods import Period
from lume_git.ladder import digests
from lume_git.ladder.citing import Citing, told_length
from lume_git.ladder.filing import NewSummary
from lume_git.ladder.forms import FormName, form_of, lowest_rung, word_range
from lume_git.ladder.numbering import Numbering
from lume_git.ladder.records import RecordCheck
from lume_git.ladder.sources import captured_field
from lume_git.models.reply import Reply, Schema
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.visible import visible

# The tags of a reply besides <summary>. Without a limit, a small model repeats itself for ever.
EXTRAS: dict[str, Schema] = {
    "routine": {"type": "string"},
    "records": {"type": "array", "items": {"type": "object"}, "maxItems": 20},
}
_FAR_OVER = 1.5
_MOST_UNSUPPORTED = 12  # In the marker. The text marks them all.


def checked(
    summaries: SummaryIndex, period: Period, numbering: Numbering, reply: Reply
) -> NewSummary:
    form, most = form_of(summaries.repo, period.rung).name, word_range(summaries.repo, period)[1]
    tidy = {"digest": digests.tidy_digest, "rollup": digests.tidy_rollup}.get(form)
    text = visible(reply.text)
    text = (tidy(text) if tidy else _without_heading(text, period)).strip()
    if not text:
        raise ModelError("the model's summary was only a heading", "run the command again")
    cited = Citing(summaries, period, numbering).check(text, reply.extras.get("routine", ""))
    listed = reply.extras.get("records", "") if period.rung == lowest_rung(summaries.repo) else ""
    records = RecordCheck(summaries, numbering, reply.by).check(listed)
    return NewSummary(
        period,
        cited.text,
        reply.by,
        cited.fields | records.inferences.as_fields() | captured_field(summaries, period),
        tuple(cited.unsupported[:_MOST_UNSUPPORTED]),
        tuple(f"{period.label}: {notice}" for notice in records.notices),
        tuple(records.rules),
        (*_too_long(reply.text, form, most), *cited.faults, *records.faults),
    )


def _too_long(text: str, form: FormName, most: int) -> list[str]:
    lines, words = sum(1 for line in text.splitlines() if line.strip()), told_length(text)
    if form == "digest" and lines > digests.DIGEST_LINES:
        return [f"it ran to {lines} lines, over the limit"]
    allowed = max(most, digests.DIGEST_LINES * 20) if form == "digest" else most
    return [f"it ran to {words} words, over the limit"] if words > allowed * _FAR_OVER else []


def _without_heading(text: str, period: Period) -> str:
    """A repo's own prompt may ask for the heading that lume writes itself."""
    first, _, rest = text.partition("\n")
    names_period = period.label in first or str(period.start) in first
    return rest if first.startswith("#") and names_period else text
