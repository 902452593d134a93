"""Committing summaries: each under its heading or in its own file, with its marker."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lume_git.errors import Refused
from lume_git.journal.compose import as_text, compose
from lume_git.journal.front_matter import mark_of, marked
from lume_git.journal.instants import timestamp
from lume_git.journal.layouts import Place
from lume_git.journal.markers import format_marker
from lume_git.journal.periods import Period
from lume_git.journal.place import append
from lume_git.journal.summaries import read_summaries
from lume_git.ladder.forms import ADJECTIVES, form_of
from lume_git.ladder.found_rules import FoundRule, keep_rules
from lume_git.ladder.result import ClosedPeriod
from lume_git.ladder.rollup_marks import RollupMarks, day_files
from lume_git.repo.summary_index import SummaryIndex
from lume_git.store.pending import commit_pending
from lume_git.store.transaction import Transaction, transact


class NewSummary(NamedTuple):
    """A summary that is not committed yet."""

    period: Period
    text: str
    by: str
    fields: Mapping[str, str] = {}  # More for its marker.
    unsupported: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    rules: tuple[FoundRule, ...] = ()
    faults: tuple[str, ...] = ()  # What another attempt should mend.


def described(summaries: SummaryIndex, new: NewSummary) -> ClosedPeriod:
    """Describe a summary. Call it before filing, which changes whether it is a revision."""
    return ClosedPeriod(
        new.period,
        path=summaries.repo.layout.summary_file(new.period),
        by=new.by,
        entries=summaries.count_entries(new.period),
        revision=new.period.label in summaries.refs,
        quiet="quiet" in new.fields,
        unsupported=new.unsupported,
        unrecorded="unrecorded" in new.fields,
        faults=new.faults,
    )


def file_summaries(summaries: SummaryIndex, batch: Sequence[NewSummary]) -> list[str]:
    """Commit `batch`, as made from the entries that `summaries` saw. Returns notices."""
    repo, first, last = summaries.repo, batch[0].period, batch[-1].period
    paths = {repo.layout.summary_file(new.period) for new in batch}
    message = f"close {first.label}" + (f" to {last.label}" if len(batch) > 1 else "")

    def job(tx: Transaction) -> list[str]:
        edits: dict[str, str] = {}
        notices: list[str] = []
        for new in batch:
            path = repo.layout.summary_file(new.period)
            if repo.layout.shape.shared_summaries:
                start = edits.get(path) or tx.committed(path) or _file_title(summaries, new.period)
                section = compose(new.period.title, _marker(summaries, new), new.text)
                edits[path] = append(start, [section])
            else:
                _make_way(tx, path)
                edits |= _own_file(tx, summaries, new, notices)
        redactor = tx.version.redactor()
        for path in paths & edits.keys():  # A later entry may have said the redacted words again.
            edits[path] = redactor.file(Place("note", path), edits[path])
        tx.commit(edits, message)
        return notices

    for new in batch:
        keep_rules(repo, new.period, list(new.rules))
    notices = transact(repo, job)
    for path in paths:
        summaries.reread(path)
    return notices


def _marker(summaries: SummaryIndex, new: NewSummary) -> dict[str, str]:
    period = new.period
    below = (
        one
        for one in summaries.sources(period)
        if summaries.has_entries(one) or summaries.written(one)
    )
    return {
        "by": new.by,
        "hash": summaries.source_hash(period),
        "at": timestamp(summaries.repo.now()),
        "entries": str(summaries.count_entries(period) or ""),
        "sources": ",".join(one.label for one in below),
        **new.fields,
        "unsupported": ",".join(new.unsupported),
    }


def _file_title(summaries: SummaryIndex, period: Period) -> str:
    span = summaries.repo.layout.shape.rungs[period.rung].file_per
    if span == period.rung:
        return f"# {ADJECTIVES[span].capitalize()} journal\n"
    if span == "year":
        return f"# {period.start.year}\n"
    return f"# {Period.containing(span, period.start).title}\n"


def _make_way(tx: Transaction, path: str) -> None:
    """Before a summary's file is replaced: refuse if a user wrote it, and commit their edits."""
    text = tx.read(path)
    if any(summary.is_users_own for summary in read_summaries(tx.repo.layout, path, text or "")):
        raise Refused(f"{path} was written by hand meanwhile, and stays", "run the command again")
    edited = text and text.replace("\r\n", "\n") != (tx.version.text(path) or "")
    refused = commit_pending(tx, [path]).refused if edited else ()
    if refused:
        raise Refused(f"edits to {path} would be replaced, and cannot be saved: {refused[0]}")


def _own_file(
    tx: Transaction, summaries: SummaryIndex, new: NewSummary, notices: list[str]
) -> dict[str, str]:
    repo, period = summaries.repo, new.period
    form, path = form_of(repo, period.rung), repo.layout.summary_file(period)
    title, marker = f"# {period.label} {form.title}", _marker(summaries, new)
    if not form.marks_days:
        # A digest's headings are lume's own, and its lines are list items.
        body = as_text(new.text) if form.name == "prose" else new.text
        return {path: f"{title}\n{format_marker(marker)}\n\n{body}\n"}

    import frontmatter  # Too slow for a close with no rollup.

    days = [day for day in period.days if day in summaries.day_hashes]
    skipped = RollupMarks(summaries).skipped(period)
    days = [day for day in days if day not in skipped] or days
    covered = [file for day in days for file in day_files(summaries, day)]
    marks = _marks(tx, period, covered, notices)
    marker["marked"] = str(sum(bool(mark_of(text)) for text in marks.values()) or "")
    listing = "\n".join(f"- {' '.join(file.split())}" for file in covered) or "None."
    post = frontmatter.Post(
        f"{title}\n{format_marker(marker)}\n\n{new.text}\n\n## Day files covered\n\n{listing}",
        week=period.label,
        span=f"{period.start} to {period.end}",
        generated=repo.now().date(),
        daily_files=[file.rpartition("/")[2] for file in covered],
    )
    return {path: frontmatter.dumps(post, sort_keys=False) + "\n", **marks}


def _marks(tx: Transaction, week: Period, paths: list[str], notices: list[str]) -> dict[str, str]:
    """The day files with the rollup's mark added. Any that cannot be marked gets a notice."""
    marks = {}
    for path in paths:
        if text := tx.committed(path):
            try:
                marks[path] = marked(text, tx.repo.now().date(), week.label)
            except Refused as why:
                notices.append(f"{path} was rolled up but not marked: {why}")
    for error in tx.errors(marks):
        if marks.pop(error.path, None):
            notices.append(f"{error.path} was rolled up but not marked: {error.message}")
    return marks
