"""The rules `shard` and `delimiter`: new entries stand in the right file, under a true heading."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from lume_git.guard.findings import Finding, heading_of
from lume_git.guard.new_text import ChangedFile
from lume_git.journal.compose import CONFLICT_MARKER, came_from_write
from lume_git.journal.entries import Entry
from lume_git.journal.layouts import shard_name
from lume_git.journal.periods import Period
from lume_git.repo.clock import calendar_of, set_time
from lume_git.text.markdown import outside_fences

CLOCK_SKEW = timedelta(minutes=5)
_WRONG_YEAR = timedelta(days=300)
_USE_WRITE = "take it out and run `git lume write TITLE -m TEXT`, or let `git lume restore` file it"
_CLOSE = "run `git lume close`, which heads and files summaries itself"


def shard(file: ChangedFile) -> Iterator[Finding]:
    if file.place.kind == "day":
        for entry in file.later_entries:
            # A squash or a rebase can carry a written entry here without its shard's commit.
            exempt = entry.is_title or came_from_write(entry)
            if not exempt and file.is_new_entry(entry, "shard"):
                message = f'"{heading_of(entry)}" was put straight into a day file'
                yield file.finding("shard", "in-day-file", entry, message, _USE_WRITE)
    elif file.place.kind == "shard":
        layout = file.change.after.layout
        folder, _, name = file.path.rpartition("/")
        proper = layout.under_root(layout.shape.shards, str(file.place.day))
        if file.is_created and not (folder == proper and re.fullmatch(r"\w[\w.+-]*\.md", name)):
            message = f"a shard is named {proper}/SESSION.md, in letters, digits and dashes"
            yield file.finding("shard", "shard-name", None, message, _USE_WRITE)
        for entry in file.later_entries:
            session = entry.marker.get("session")
            foreign = session and name[:-3] not in (session, shard_name(session))
            if foreign and file.is_new_entry(entry, "shard"):
                message = f'"{heading_of(entry)}" is marked with another session than its shard'
                yield file.finding("shard", "foreign-shard", entry, message, _USE_WRITE)


def delimiter(file: ChangedFile) -> Iterator[Finding]:
    yield from _conflict_markers(file)
    if file.place.kind not in ("day", "shard", "summary", "misdated"):
        return
    today = calendar_of(file.change.config).day_of(_now(file))
    if file.is_created:
        yield from _file_date(file, today)
    if file.place.kind == "misdated":
        return
    for entry in file.later_entries:
        if entry.kind != "entry" or entry.marker.get("filed") == "heading":
            continue
        day = file.place.day
        fault = _entry_fault(file, entry, day) if day else _summary_fault(file, entry, today)
        if fault and file.is_new_entry(entry, "delimiter"):
            message = f'"{heading_of(entry)}" {fault}'
            yield file.finding(
                "delimiter", "heading", entry, message, _USE_WRITE if day else _CLOSE
            )


def _now(file: ChangedFile) -> datetime:
    """The commit's time; plain git does not know that `LUME_NOW` may have set the clock ahead."""
    return max(file.change.now, set_time() or file.change.now)


def _conflict_markers(file: ChangedFile) -> Iterator[Finding]:
    if file.text.find("<<<<<<<", file.start) < 0 and file.text.find(">>>>>>>", file.start) < 0:
        return
    for offset in outside_fences(CONFLICT_MARKER, file.text):
        if offset >= file.start and file.is_new_line(offset, "delimiter"):
            fix = "delete the marker lines and keep the text of both sides"
            entry, line = file.entry_at(offset), file.line_at(offset)
            yield file.finding(
                "delimiter", "conflict-marker", entry, "a conflict marker was left in", fix, line
            )
            return


def _file_date(file: ChangedFile, today: date) -> Iterator[Finding]:
    day = file.place.day
    if file.place.kind == "misdated":
        message = f"it is named for a date that does not exist; today is {today}"
        yield file.finding("delimiter", "no-such-date", None, message, _USE_WRITE)
    elif day and day > today and file.opens_its_day:
        message = f"{day} has not begun; today is {today}"
        yield file.finding("delimiter", "future-date", None, message, _USE_WRITE)
    elif day and day < file.change.now.date() - _WRONG_YEAR and file.opens_its_day:
        message = f"a new file for {day}, but today is {today}"
        finding = file.finding("delimiter", "old-date", None, message, "check the year")
        yield finding._replace(level="warn")


def _entry_fault(file: ChangedFile, entry: Entry, day: date) -> str | None:
    if entry.time is None and re.match(r"\d\d:\d\d", entry.heading):
        return "names a time that does not exist"
    if file.change.config.headings == "timed" and not entry.timed:
        return "is not headed `## HH:MM — Title`"
    # Only a time that leads the heading and names no zone says when the entry was written.
    if entry.time and re.match(r"\[?\d\d?:\d\d(?! ?(?:UTC|[A-Z]{2,3}T)\b)", entry.heading):
        calendar, now = calendar_of(file.change.config), _now(file)
        ahead = calendar.instant(day, entry.time).timestamp() - now.timestamp()
        if ahead > CLOCK_SKEW.total_seconds() and day <= calendar.day_of(now):
            return f"is in the future; the time is {now.astimezone(calendar.zone):%H:%M}"
    return None


def _summary_fault(file: ChangedFile, entry: Entry, today: date) -> str | None:
    from lume_git.journal.summaries import period_of_heading  # Too slow for each commit.

    rung = file.place.rung or "day"
    period = period_of_heading(entry, rung)
    if period is None or entry.heading.replace("–", "-") != period.title.replace("–", "-"):
        example = period or Period.containing(rung, today)
        return f"is not headed like `## {example.title}`"
    if period.start > today:
        return f"has not begun; today is {today}"
    proper = file.change.after.layout.summary_file(period)
    return None if proper == file.path else f"belongs in {proper}"
