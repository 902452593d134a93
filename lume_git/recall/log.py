"""The entries, newest first."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from sys import maxsize
from typing import NamedTuple

from lume_git.errors import UsageError
from lume_git.journal.days import DayEntry
from lume_git.journal.periods import parse_span
from lume_git.recall.about_file import AboutFile
from lume_git.recall.show import ShowResult
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.file_days import refresh_table
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.text.clipping import clipped
from lume_git.text.markdown import slug


class LogRequest(NamedTuple):
    limit: int | None = None
    since: str | None = None
    until: str | None = None
    project: str | None = None
    session: str | None = None
    file: str | None = None


def log(repo: Repo, request: LogRequest) -> ShowResult:
    if request.limit is not None and request.limit < 1:
        raise UsageError(f"the number of entries is {request.limit}", "it must be 1 or more")
    days = Days(repo)
    entries = tuple(islice(_matching(repo, days, request), min(request.limit or maxsize, maxsize)))
    found = map(Corrections(repo, days).of_entry, entries)
    unreadable = tuple(map(str, days.unreadable.values()))
    corrections = tuple(filter(None, found))
    shown = ShowResult("", "entry", "", entries, unreadable=unreadable, corrections=corrections)
    return shown._replace(code_changes=CodeChanges(repo, days, request.file).remarks(entries))


def as_lines(shown: ShowResult) -> str:
    lines = []
    for item in shown.entries:
        project = f"[{clipped(item.project, 40)}] " if item.project else ""
        memory = f"[{item.memory}] " if item.memory else ""
        line = f"{item.day} {item.time or '':5}  {item.id}  {memory}{project}"
        line += clipped(item.entry.title or item.entry.body, 100)
        line += f" ({shown.code_changes[item.id]})" if item.id in shown.code_changes else ""
        lines.append(
            line + "".join(f" (corrected by {by})" for by in shown.corrected_by(item.id)[-1:])
        )
    return "\n".join(lines)


def _matching(repo: Repo, days: Days, request: LogRequest) -> Iterator[DayEntry]:
    first, last = parse_span(request.since, request.until, repo.today())
    names, session = names_of(repo, days, request.project), request.session
    first, last = first or date.min, last or date.max
    entries: Iterator[DayEntry]
    if request.file is None:
        within = (day for day in reversed(days.files) if first <= day <= last)
        entries = (item for day in within for item in reversed(days.entries(day)))
    else:
        refresh_table(repo, days)
        entries = AboutFile(repo, days, request.file, request.project).entries()
    for item in entries:
        in_project = not request.project or slug(item.project or "") in names
        in_session = not session or _is_session(item.session or "", session)
        if first <= item.day <= last and in_project and in_session:
            yield item


def _is_session(session: str, given: str) -> bool:
    """Boot prints only the first twelve characters of an id."""
    return given in (session, session[:12])
