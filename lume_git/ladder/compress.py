"""A day file as a short checkpoint, with its raw text moved aside; and the way back."""

import textwrap
from datetime import date

from lume_git.errors import Refused
from lume_git.journal.citations import without_account
from lume_git.journal.compose import as_text
from lume_git.journal.entries import CHECKPOINT_END, CHECKPOINT_START, Document, parse
from lume_git.journal.periods import Period
from lume_git.journal.place import append
from lume_git.ladder import digests
from lume_git.ladder.forms import form_of
from lume_git.ladder.rollup_marks import day_files
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.store.fold import drop_copies, fold
from lume_git.store.pending import commit_all_pending
from lume_git.store.transaction import Transaction, transact
from lume_git.text.markdown import one_line, with_newline
from lume_git.text.secrets import masked

_MOST_LINES = 60
_SUMMARY_LINES = 40


def file_of(repo: Repo, day: date) -> str:
    """The day's own file, also where a repo keeps it in a folder such as `daily/`."""
    paths = day_files(SummaryIndex(repo, Days(repo)), day)
    own = (path for path in paths if path.rpartition("/")[2] == f"{day}.md")
    return next(own, repo.layout.day_file(day))


def compress(repo: Repo, day: date) -> bool:
    """False if the day file is a checkpoint already, with nothing after it."""
    path, raw = file_of(repo, day), repo.layout.compressed_file(day)

    def job(tx: Transaction) -> bool:
        commit_all_pending(tx)
        fold(tx, day)
        drop_copies(tx, day)
        document, moved = parse(tx.committed(path)), tx.committed(raw)
        if not any(entry.lines for entry in document.entries):
            if document.checkpoint:
                return False
            raise Refused(f"{path} has no committed entries", "name a day that has a day file")
        checkpoint = _checkpoint(SummaryIndex(repo, Days(repo)), Period("day", day))
        front = with_newline(document.front)
        edits = {path: document.bom + front + checkpoint, raw: _joined(moved, document)}
        tx.commit(edits, f"compress {day}")
        return True

    return transact(repo, job)


def expand(repo: Repo, day: date) -> None:
    path, raw = file_of(repo, day), repo.layout.compressed_file(day)

    def job(tx: Transaction) -> None:
        commit_all_pending(tx)
        drop_copies(tx, day)
        document, moved = parse(tx.committed(path)), tx.committed(raw)
        if not moved:
            raise Refused(f"{day} is not compressed, so there is nothing to undo")
        text = document.bom + document.front + _joined(moved, document)
        tx.commit({path: text, raw: None}, f"undo the compression of {day}")

    transact(repo, job)


def _joined(moved: str, document: Document) -> str:
    """The raw text: what was moved before, and what has been written since."""
    if not moved:
        return "".join(entry.text for entry in document.entries)
    return append(moved, [entry for entry in document.entries if entry.lines])


def _checkpoint(summaries: SummaryIndex, day: Period) -> str:
    raw = summaries.repo.layout.compressed_file(day.start)
    summary = _summary(summaries, day)
    lines = [
        f"# {day.title}",
        "",
        f"A checkpoint. For the raw entries, run `git lume show {day.label}`",
        f"or read {raw}.",
        "",
        *summary,
        "### Entries",
        "",
    ]
    index = [
        one_line(f"- {item.time or ''} {masked(item.entry.title)[:100] or 'Notes'} ({item.id})")
        for item in summaries.days.entries(day.start)
    ]
    # The block's two markers, and a line to close a fence.
    room = _MOST_LINES - len(lines) - 3
    if len(index) > room:
        index[room - 1 :] = [f"- and {len(index) - room + 1:,} more"]
    text = as_text("\n".join([*lines, *index]))
    return f"{CHECKPOINT_START}\n{text}\n{CHECKPOINT_END}\n"


def _summary(summaries: SummaryIndex, day: Period) -> list[str]:
    """The lines of the day's summary, if a model or the user wrote one that fits."""
    summary = summaries.written(day) if summaries.is_closed(day) else None
    if summary is None:
        return []
    text = without_account(masked(summary.text))  # All entries are listed below.
    if form_of(summaries.repo, "day").name == "digest":
        # To any tool that reads day files, a `## ` heading would open an entry.
        text = f"\n{digests.tidy_digest(text, _SUMMARY_LINES)}".replace("\n## ", "\n### ")[1:]
        widths = [len(text)]
    else:
        widths = [100, 140, 200, 400]
    for width in widths:
        lines = [row for line in text.split("\n") for row in _wrapped(line, width)]
        if len(lines) <= _SUMMARY_LINES:
            return [f"### Summary, by {summary.by}", "", *lines, ""]
    return []


def _wrapped(line: str, width: int) -> list[str]:
    return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False) or [""]
