"""Noting in a week's summary what was promoted from that week."""

from collections.abc import Sequence
from datetime import date

from lume_git.curate.proposals import load_ledger
from lume_git.journal.periods import Period, read_period
from lume_git.journal.proposals import FROM_ENTRIES, Approval, Proposal
from lume_git.journal.summaries import read_summaries
from lume_git.repo.repository import Repo
from lume_git.store.transaction import Transaction, transact
from lume_git.text.markdown import with_newline

_NOTED = ("Promoted from ", "Promotion undone")


def promotion_week(repo: Repo, proposal: Proposal) -> str:
    """The week of its newest evidence; this week, if that one will never be closed."""
    if proposal.kind not in FROM_ENTRIES:
        return ""
    day = read_period(max((item.date for item in proposal.evidence), default=""))
    week = Period.containing("week", day.start if day else date(2000, 1, 1))
    path = repo.layout.summary_file(week)
    is_closed = _summarises(repo, week, path, repo.read(path))
    is_kept = day and (is_closed or week.end >= repo.config.since)
    return (week if is_kept else Period.containing("week", repo.today())).label


def with_notes(
    tx: Transaction, approvals: Sequence[Approval], *, undone: bool = False
) -> dict[str, str]:
    """The week summaries that lack a note of `approvals`, with the note added. A week that is still
    open gets its notes when it closes."""
    repo, files = tx.repo, dict[str, str]()
    for approval in approvals:
        week = read_period(approval.week)
        if week is None or week.rung != "week":
            continue
        path = repo.layout.summary_file(week)
        is_shared = repo.layout.shape.shared_summaries
        text = files.get(path) or (tx.committed(path) if is_shared else tx.read(path) or "")
        tag = f"({approval.id}, {approval.key})"
        if undone == (tag in text) and _summarises(repo, week, path, text):
            promoted = f"{_NOTED[0]}{week.label} on {approval.at[:10]} {tag}: {approval.text}"
            note = f"{_NOTED[1]} on {repo.today()} {tag}." if undone else promoted
            gap = "" if text.rstrip().rpartition("\n")[2][2:].startswith(_NOTED) else "\n"
            gap += "## Promotions\n\n" if gap and not is_shared else ""
            files[path] = f"{with_newline(text)}{gap}- {note}\n"
    return files


def note_promotions(repo: Repo, weeks: Sequence[Period]) -> None:
    labels = {week.label for week in weeks}
    if approvals := [item for item in load_ledger(repo).approvals if item.week in labels]:
        transact(repo, lambda tx: tx.commit(with_notes(tx, approvals), "note promotions"))


def _summarises(repo: Repo, week: Period, path: str, text: str) -> bool:
    return any(summary.period == week for summary in read_summaries(repo.layout, path, text))
