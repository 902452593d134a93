"""From an address to what it names: a period, an entry, a note or a fact."""

import os
import re
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from lume_git.config import Rung
from lume_git.errors import Refused, UsageError
from lume_git.journal.corrections import item_around
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.journal.periods import Period, parse_period
from lume_git.journal.summaries import Summary
from lume_git.recall.blame import Blame, Origin
from lume_git.recall.conversation import passage_at
from lume_git.recall.file_text import shown_text
from lume_git.repo import notes
from lume_git.repo.amended import (
    CorrectedWords,
    corrected_words,
    corrections_in_note,
    corrections_of,
)
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.conversations import ADDRESS
from lume_git.repo.corrections import Correction
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, load_facts
from lume_git.repo.places import captured_at, require_shown
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads, with_code_changes
from lume_git.text.clipping import clipped
from lume_git.text.encoding import readable
from lume_git.text.secrets import mask_secrets

LINE_ADDRESS = r"(.+\.md)(?::|#L)(\d{1,9})"


class Note(NamedTuple):
    path: str
    line: int
    text: str


class ShowResult(NamedTuple):
    address: str
    kind: Rung | Literal["year", "entry", "note", "fact", "threads", "conversation"]
    title: str
    entries: tuple[DayEntry, ...] = ()
    summary: Summary | None = None
    stale: bool = False
    note: Note | None = None
    parts: tuple[tuple[str, int], ...] = ()  # The periods below, and their numbers of entries.
    sources: tuple["ShowResult", ...] = ()
    blame: Blame | None = None
    unreadable: tuple[str, ...] = ()  # A line for each file that could not be read.
    fact: Fact | None = None
    corrections: tuple[Correction, ...] = ()  # Of what is shown, or what its summary rests on.
    corrected_lines: tuple[tuple[int, Correction], ...] = ()  # By their place in `note`, from 0.
    not_covered: tuple[str, ...] = ()  # The days that came after an owner's summary.
    code_changes: Mapping[str, str] = {}  # What has become of the entries' files, by id.

    def corrected_by(self, identity: str) -> list[str]:
        """The entries that replace all of it."""
        whole = (one for one in self.corrections if one.address == identity and not one.part)
        found = (one.corrected_by for one in whole)
        return list(dict.fromkeys(chain.from_iterable(found)))

    def origin(self, item: DayEntry | Summary) -> Origin | None:
        return self.blame.of(item) if self.blame else None

    def as_json(self) -> dict[str, object]:
        summary = self.summary and {
            "text": mask_secrets(self.summary.text),
            "by": self.summary.by,
            "stale": self.stale,
            "not_covered": list(self.not_covered),
            "quiet": "quiet" in self.summary.marker,
            "unrecorded": "unrecorded" in self.summary.marker,
            "path": self.summary.path,
            "line": self.summary.line,
            **self._blamed(self.summary),
        }
        return {
            "address": self.address,
            "kind": self.kind,
            "corrections": [correction.as_json() for correction in self.corrections],
            "entries": [
                {
                    **item.as_json(),
                    "conversation": item.entry.marker.get("conversation"),
                    "corrected_by": self.corrected_by(item.id),
                    "code_changes": self.code_changes.get(item.id),
                    **self._blamed(item),
                }
                for item in self.entries
            ],
            "summary": summary,
            "note": self.note and {**self.note._asdict(), "text": mask_secrets(self.note.text)},
            "parts": [{"address": name, "entries": count} for name, count in self.parts],
            "sources": [source.as_json() for source in self.sources],
            "unreadable": list(self.unreadable),
        }

    def _blamed(self, item: DayEntry | Summary) -> dict[str, object]:
        origin = self.origin(item)
        return {"blame": origin and origin._asdict()} if self.blame else {}


def show(repo: Repo, address: str, *, sources: bool = False, blame: bool = False) -> ShowResult:
    """With `sources`, a summary comes with all that it rests on, down to the raw entries.

    `ADDRESS@NAME` gives the captured text of that project, as `search --project NAME` does.
    """
    address, suffix = address.strip(), ""
    if named := re.fullmatch(r"(.+)(@([\w-]+))", address):
        address, suffix, project = named.groups()
        repo = repo.showing(names_of(repo, Days(repo), project))
    days = Days(repo)
    shown = _Reader(repo, days, sources, blame, suffix).read(address)
    return shown._replace(unreadable=tuple(map(str, days.unreadable.values())))


def as_markdown(shown: ShowResult) -> str:
    """Corrected text is printed as it is stored. A note's line is followed by its correction, and
    all other corrections come first."""
    if shown.note and shown.corrected_lines:
        lines = shown.note.text.split("\n")
        for number, correction in shown.corrected_lines:
            words = f", for “{clipped(correction.text, 200)}”" if correction.part else ""
            lines[number] += f" [{correction.notice}{words}]"
        return "\n".join(lines)
    notices = list(map(_notice, shown.corrections))
    if shown.note:
        return "\n\n".join([*notices, shown.note.text])
    blocks = [f"# {shown.title}", *notices]
    if summary := shown.summary:
        stale = ", stale: its entries have changed since" if shown.stale else ""
        what = "Outline" if summary.is_outline else f"Summary by {summary.by}"
        blocks += [f"{what}{stale} ({summary.path}){_origin_line(shown, summary)}", summary.text]
        if shown.not_covered:
            blocks.append(f"It was committed before these days: {', '.join(shown.not_covered)}")
    for item in shown.entries:
        about = [f"id {item.id}", item.session and f"session {item.session}"]
        about += [item.project and f"project {item.project}"]
        about += [(said := item.entry.marker.get("conversation")) and f"conversation {said}"]
        about += ["generated" if item.entry.is_generated else None]
        about += [f"corrects {name}" for name in item.corrects]
        about += [f"corrected by {name}" for name in shown.corrected_by(item.id)[-1:]]
        about += [shown.code_changes.get(item.id)]
        details = ", ".join(filter(None, about))
        head = f"## {item.entry.heading or 'Before the first heading'}"
        where = f"({details}; {item.path}:{item.entry.line}){_origin_line(shown, item)}"
        blocks += [f"{head}\n{where}", item.entry.body]
    if not (summary or shown.entries):
        blocks.append("No summary yet." if shown.parts else "No entries.")
    if shown.parts and not shown.sources:
        listed = ", ".join(f"{name} ({count})" for name, count in shown.parts)
        blocks.append(f"Entries within it, each an address for `git lume show`: {listed}")
    return "\n\n".join(filter(None, [*blocks, *map(as_markdown, shown.sources)]))


def _notice(correction: Correction) -> str:
    words = f"“{clipped(correction.text, 200)}” in " if correction.part else ""
    verb = "may replace" if correction.is_inferred else "replaces"
    return f"> {correction.notice}\n> That {verb} {words}{correction.kind} {correction.address}."


def _origin_line(shown: ShowResult, item: DayEntry | Summary) -> str:
    if origin := shown.origin(item):
        return f"\nCommit {origin.commit[:12]} by {origin.author} at {origin.at}"
    return "\nNot committed yet" if shown.blame else ""


def _letter_of(item: DayEntry) -> str | None:
    """What tells it from the other entries of its minute, as in `14:05b`."""
    timed = item.entry.timed
    return (timed[1] or "a") if timed else None


class _Reader:
    def __init__(self, repo: Repo, days: Days, sources: bool, blame: bool, suffix: str) -> None:
        self._suffix = suffix
        self._repo, self._days, self._sources = repo, days, sources
        self._summaries = SummaryIndex(repo, self._days)
        self._blame = Blame(repo) if blame else None
        self._corrections = self._summaries.corrections
        self._code = CodeChanges(repo, days)

    def read(self, address: str) -> ShowResult:
        return self._with_corrections(self._named(address))

    def _with_corrections(self, shown: ShowResult) -> ShowResult:
        if shown.kind in ("conversation", "threads"):
            return shown
        if shown.note and not shown.fact:
            return self._with_those_of_file(shown, shown.note)
        corrections, found = self._corrections, []
        if shown.summary:
            found += corrections.between(shown.summary.period.start, shown.summary.period.end)
        for stored in [shown.fact] if shown.fact else shown.entries:
            found += corrections_of(stored, corrections, self._words)
        sources = tuple(map(self._with_corrections, shown.sources))
        changes = self._code.remarks(shown.entries)
        return shown._replace(
            corrections=tuple(dict.fromkeys(found)), sources=sources, code_changes=changes
        )

    @cached_property
    def _words(self) -> CorrectedWords:
        return corrected_words(self._repo, self._corrections)

    def _with_those_of_file(self, shown: ShowResult, note: Note) -> ShowResult:
        """A journal and a file of summaries can be asked for by their paths, like a note."""
        corrections, place = self._corrections, self._repo.layout.place(note.path)
        if place and place.rung:
            periods = dict.fromkeys(one.period for one in self._summaries.in_file(note.path))
            found = [one for each in periods for one in corrections.between(each.start, each.end)]
        elif place and place.day:
            found = [one for one in corrections.on(place.day) if one.text.strip() in note.text]
        else:
            lines = self._corrected_lines(note)
            shown, found = shown._replace(corrected_lines=lines), [one for _, one in lines]
        return shown._replace(corrections=tuple(dict.fromkeys(found)))

    def _corrected_lines(self, note: Note) -> tuple[tuple[int, Correction], ...]:
        """Each correction follows its list item, or as much of the item as `note` has."""
        text = notes.read_text(self._repo, note.path)
        lines, first, last = text.split("\n"), note.line - 1, note.text.rstrip().count("\n")
        found = []
        for line, correction in corrections_in_note(self._repo, self._corrections, note.path, text):
            item = item_around(lines, line)
            if item.start <= first + last and first < item.stop:
                found.append((min(item.stop - 1 - first, last), correction))
        return tuple(found)

    def _named(self, address: str) -> ShowResult:
        name, _, part = address.partition("#")
        if address == "threads":
            days, waiting = self._summaries.days, open_threads(self._summaries)
            threads = (with_code_changes(thread, days, self._code) for thread in waiting)
            text = "\n".join(thread.line for thread in threads) or "No thread is open."
            return ShowResult(address, "threads", "Open threads", note=Note("", 1, text))
        if re.fullmatch(ADDRESS, address):
            passage = passage_at(self._repo, address, self._suffix)
            note = Note(self._repo.state.path(passage.conversation.name), 1, passage.text)
            return ShowResult(address, "conversation", address, note=note)
        if re.fullmatch(r"[12]\d{3}", address):
            return self._year(int(address))
        if re.fullmatch(r"(?i)\d{4}-[wq\d-]+|today|yesterday", name):
            period = parse_period(name, self._repo.today(), "day" if part else None)
            return self._entries_at(period, part) if part else self._period(period)
        found = (
            self._line(address)
            or self._note(address)
            or self._fact(address)
            or self._by_id(address)
        )
        if found is None:
            raise Refused(
                f"nothing has the address {address!r}",
                "give a day (2026-04-11), an entry "
                "(2026-04-11#14:05, or its id), 2026-W15, 2026-04, 2026-Q2, 2026 or a note's path",
            )
        return found

    def _period(self, period: Period) -> ShowResult:
        summary = self._summaries.summary(period)
        stale = summary is not None and self._summaries.is_stale(period)
        shown = ShowResult(period.label, period.rung, period.title, (), summary, stale)
        if period.rung == "day":
            shown = shown._replace(entries=self._entries(period.start))
            return shown._replace(blame=self._blame)
        later = self._summaries.days_after(summary) if summary else []
        shown = shown._replace(not_covered=tuple(day.label for day in later))
        return self._with_parts(shown, self._summaries.sources(period))

    def _year(self, year: int) -> ShowResult:
        months = [Period("month", date(year, month, 1)) for month in range(1, 13)]
        return self._with_parts(ShowResult(str(year), "year", str(year)), months)

    def _with_parts(self, shown: ShowResult, below: list[Period]) -> ShowResult:
        tallies = self._days.tallies
        counts = {p: sum(tallies[day].entries for day in p.days if day in tallies) for p in below}
        held = [part for part in below if counts[part] or self._summaries.summary(part)]
        return shown._replace(
            parts=tuple((part.label, counts[part]) for part in held),
            sources=tuple(map(self._period, held)) if self._sources else (),
            blame=self._blame,
        )

    def _entries(self, day: date) -> tuple[DayEntry, ...]:
        entries = self._days.entries(day)
        for path in self._days.files.get(day, ()):
            if not entries and path in self._days.unreadable:
                raise self._days.unreadable[path]
        return tuple(entries)

    def _entries_at(self, day: Period, part: str) -> ShowResult:
        """A minute names all of its entries, unless a letter picks one."""
        clock = re.fullmatch(r"(\d\d?):(\d\d)([a-z]*)", part)
        entries = self._entries(day.start)
        if clock:
            chosen = [item for item in entries if item.time == f"{clock[1]:0>2}:{clock[2]}"]
            if clock[3]:
                chosen = [item for item in chosen if _letter_of(item) == clock[3]]
        else:
            chosen = [item for item in entries if item.id == part]
        if not chosen:
            raise Refused(
                f"{day.label} has no entry {part}", f"`git lume show {day.label}` lists all"
            )
        return ShowResult(
            f"{day.label}#{part}", "entry", day.title, tuple(chosen), blame=self._blame
        )

    def _line(self, address: str) -> ShowResult | None:
        """`PATH:LINE`, as search and editors give it. In a journal, that is the entry there."""
        match = re.fullmatch(LINE_ADDRESS, address)
        whole = self._note(match[1]) if match else None
        if match is None or whole is None or whole.note is None:
            return None
        path, number, lines = whole.note.path, int(match[2]), whole.note.text.split("\n")
        if not 1 <= number <= len(lines):
            raise Refused(f"{path} has no line {number}", f"`git lume show {path}` prints it all")
        place = self._repo.layout.place(path)
        if place and place.day:
            held = (item for item in self._entries(place.day) if item.path == path)
            if before := [item for item in held if item.entry.line <= number]:
                entry = max(before, key=lambda item: item.entry.line)
                return self._entries_at(Period("day", place.day), entry.id)
        return ShowResult(
            f"{path}:{number}", "note", path, note=Note(path, number, lines[number - 1])
        )

    def _note(self, address: str) -> ShowResult | None:
        name, mark, part = address.rpartition(".md#")
        name = name + ".md" if mark else address
        if not notes.is_markdown(name) or "\0" in name:
            return None
        paths = notes.readable_paths(self._repo)
        candidates = (name, self._repo.layout.under_root(name), self._repo.find_note(name))
        normal = (os.path.normpath(path) for path in candidates if path)
        path = next((path for path in normal if path in paths), None)
        if path is None:
            return None
        if self._blame:
            raise UsageError("--blame is for entries and summaries", f"use `git blame {path}`")
        text = shown_text(self._summaries, path, notes.read_text(self._repo, path))
        if not mark:
            return ShowResult(path, "note", path, note=Note(path, 1, text))
        for section in notes.sections(path, text):
            if section.address == f"{path}#{part}":
                note = Note(path, section.line, section.text)
                return ShowResult(section.address, "note", section.title, note=note)
        raise Refused(f"{path} has no section {part!r}", f"`git lume show {path}` prints all of it")

    def _fact(self, identity: str) -> ShowResult | None:
        path = facts_path(self._repo)
        for fact in load_facts(self._repo).all:
            if fact.id == identity:
                about = f"{fact.state}, {fact.confidence}, priority {fact.priority}"
                about += f", project {fact.project}" if fact.project else ""
                about += f", until {fact.until}" if fact.until else ""
                fact = self._code.marked(fact)
                about += f", {fact.code_changes}" if fact.code_changes else ""
                text = f"{fact.text}\n({about}; {path}:{fact.line})"
                note = Note(path, fact.line, text)
                return ShowResult(identity, "fact", identity, note=note, fact=fact)
        return None

    def _by_id(self, identity: str) -> ShowResult | None:
        # Too slow for most addresses.
        from lume_git.recall.search.database import FILE, Index, with_database

        # Ids mostly come from search, whose index spares us reading years of days.
        hints = with_database(self._repo, FILE, lambda db: Index(db).days_of(readable(identity)))
        for day in (*map(date.fromisoformat, hints), *reversed(self._days.files)):
            if found := tuple(item for item in self._days.all_entries(day) if item.id == identity):
                for item in found:
                    require_shown(self._repo, captured_at(item), identity)
                return ShowResult(
                    identity, "entry", Period("day", day).title, found, blame=self._blame
                )
        return None
