"""Verifying what a model reports besides the summary: rules, replaced statements and tasks.

A record counts only if its quotations stand in the texts that it names, as the prompt showed them.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.corrections import Pointer, item_around, item_text, key_of, key_of_line
from lume_git.journal.days import DayEntry
from lume_git.journal.inferences import Inferences, Sequel
from lume_git.journal.jsonl import json_lines
from lume_git.journal.periods import read_date
from lume_git.journal.proposals import Evidence
from lume_git.journal.threads import boxes_of
from lume_git.ladder.found_rules import FoundRule
from lume_git.ladder.numbering import Numbering
from lume_git.ladder.tracing import Traced, origin_of
from lume_git.repo import notes
from lume_git.repo.corrections import Correction
from lume_git.repo.facts import load_facts
from lume_git.repo.line_days import day_committed
from lume_git.repo.projects import card_path
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads
from lume_git.text.clipping import clipped
from lume_git.text.markdown import one_line, slug
from lume_git.text.quotations import Part, parts_quoted
from lume_git.text.secrets import masked
from lume_git.text.visible import visible

_LONGEST_RULE = 600
_Record = Mapping[str, Any]


class VerifiedRecords(NamedTuple):
    rules: list[FoundRule]
    inferences: Inferences
    faults: list[str]  # For the model to mend.
    notices: list[str]  # Records that were left out, and that no retry could mend.


class _Unsound(Exception):
    """The record is wrong in a way that its model can mend."""


class _Quoted(NamedTuple):
    item: DayEntry
    part: Part

    @property
    def pointer(self) -> Pointer:
        return self.item.as_target()._replace(part=self.part)


def text_field(record: _Record, key: str) -> str:
    value = record.get(key)
    return visible(one_line(str(value))) if type(value) in (str, int) else ""


def records_in(text: str) -> list[dict[str, Any]]:
    """One to a line, or in a JSON list. An empty one stands for each that is no JSON object."""
    text = re.sub(r"(?m)^\s*```.*$", "", text)
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        listed = whole if isinstance(whole, list) else [whole]
        return [record if isinstance(record, dict) else {} for record in listed]
    return [record for _, record in json_lines(text)]


class RecordCheck:
    """Checks one reply."""

    def __init__(self, summaries: SummaryIndex, numbering: Numbering, by: str) -> None:
        self._summaries, self._repo = summaries, summaries.repo
        self._numbering, self._by, self._corrections = numbering, by, summaries.corrections
        self._rules: list[FoundRule] = []
        self._replaces: list[Sequel] = []
        self._opens: list[Pointer] = []
        self._finishes: list[Sequel] = []
        self._notices: list[str] = []

    def check(self, text: str) -> VerifiedRecords:
        kinds: dict[str, Callable[[_Record, _Quoted], None]] = {
            "rule": self._rule,
            "replaces": self._replacement,
            "opens": self._opened_task,
            "finishes": self._finished_task,
        }
        faults = []
        for number, record in enumerate(records_in(text), 1):
            try:
                take = kinds.get(text_field(record, "kind").lower())
                if take is None:
                    raise _Unsound(f"it is no JSON object whose kind is one of {', '.join(kinds)}")
                item = self._numbered(text_field(record, "entry"))
                take(record, self._quoted(item, text_field(record, "quote")))
            except (_Unsound, LumeError) as fault:
                faults.append(f"record {number} does not count: {fault}")
        found = Inferences(self._replaces, self._opens, self._finishes)
        return VerifiedRecords(self._rules, found, faults, self._notices)

    def _rule(self, record: _Record, said: _Quoted) -> None:
        words, item = text_field(record, "text"), said.item
        if not 0 < len(words) <= _LONGEST_RULE:
            raise _Unsound(f"its text must have 1 to {_LONGEST_RULE} characters")
        project = "" if record.get("everywhere") is True else item.project or ""
        quote = visible(masked(one_line(said.part.words_in(item.entry.quotable))))
        evidence = Evidence(item.id, str(item.day), quote)
        why, topic = text_field(record, "why")[:200], text_field(record, "topic")
        rule = FoundRule(words, why, evidence, project, topic, self._by)
        if old := text_field(record, "old_quote"):
            paths = [notes.memory_path(self._repo)]
            paths += [card_path(self._repo, self._summaries.days, project)] if project else []
            path, lines, place, origin = self._line(paths[::-1], old)
            if self._is_newer(path, lines, place, origin, item.day):
                return
            rule = rule._replace(path=path, line=item_text(lines, place))
        self._rules.append(rule)

    def _replacement(self, record: _Record, said: _Quoted) -> None:
        address, old = text_field(record, "old"), text_field(record, "old_quote")
        if notes.is_markdown(address.partition("#")[0] or "?"):
            earlier = self._in_note(address.partition("#")[0], old, said.item)
        elif re.fullmatch(r"\[?\d{1,6}\]?|\d{4}-\d\d-\d\d#.+", address):
            earlier = self._in_entry(self._entry(address), old, said.item)
        else:
            earlier = self._in_fact(address, old, said.item)
        if earlier:
            self._replaces.append(Sequel(said.pointer, earlier))

    def _opened_task(self, record: _Record, said: _Quoted) -> None:
        text = said.item.entry.quotable
        boxes = (part for box in boxes_of(said.item.entry) for part in parts_quoted(box.text, text))
        if not any(map(said.part.overlaps, boxes)):  # A box is a thread already.
            self._opens.append(said.pointer)

    def _finished_task(self, record: _Record, said: _Quoted) -> None:
        task = self._task(self._entry(text_field(record, "old")), text_field(record, "old_quote"))
        _require_order(task.item, said.item)
        self._finishes.append(Sequel(said.pointer, task.pointer))

    def _task(self, item: DayEntry, words: str) -> _Quoted:
        """The whole of the open task that has those words, or else the words alone."""
        for thread in open_threads(self._summaries):
            parts = (
                parts_quoted(thread.text, item.entry.quotable) if thread.entry == item.id else []
            )
            if parts and parts_quoted(words, masked(thread.text)):
                return _Quoted(item, parts[0])
        return self._quoted(item, words)

    def _in_entry(self, item: DayEntry, words: str, later: DayEntry) -> Pointer | None:
        quoted = self._quoted(item, words)
        _require_same_project(item.project, later)
        if quoted.item != item:
            return _in_later_word(quoted, later)
        _require_order(item, later)
        return None if item.id in later.corrects else quoted.pointer

    def _in_fact(self, identity: str, words: str, later: DayEntry) -> Pointer | None:
        fact = next((one for one in load_facts(self._repo).all if one.id == identity), None)
        if fact is None:
            raise _Unsound(f"nothing has the address “{clipped(identity, 60)}”")
        origin = _origin(words, fact.text, self._corrections.in_fact(fact.id), fact.id)
        _require_same_project(fact.project, later)
        if origin.later:
            return _in_later_word(_Quoted(origin.later, origin.part), later)
        if fact.id in later.corrects or self._repo.calendar.day_of(fact.at) > later.day:
            return None
        return Pointer(fact.id, key_of(fact.text), origin.part)

    def _in_note(self, path: str, words: str, later: DayEntry) -> Pointer | None:
        if (
            path not in notes.readable_paths(self._repo)
            or self._repo.layout.kind_of(path) != "note"
        ):
            raise _Unsound(f"there is no note “{clipped(path, 60)}”")
        path, lines, place, origin = self._line([path], words)
        _require_same_project(notes.project_of(self._repo, path), later)
        if self._is_newer(path, lines, place, origin, later.day):
            return None
        if origin.later:
            return _in_later_word(_Quoted(origin.later, origin.part), later)
        return Pointer(path, key_of_line(lines, place), origin.part)

    def _quoted(self, item: DayEntry, words: str) -> _Quoted:
        """Find `words` in the entry. If they are from a correction that the prompt showed with it,
        the correcting entry is returned."""
        where = f"the entry “{clipped(item.entry.title, 40)}”"
        origin = _origin(words, item.entry.quotable, self._corrections.in_entry(item), where)
        return _Quoted(origin.later or item, origin.part)

    def _line(self, paths: list[str], words: str) -> tuple[str, list[str], int, Traced]:
        """The first note that has the words in one line or list item, its lines, and that place."""
        for path in paths:
            lines = notes.read_text(self._repo, path).split("\n")
            corrections = self._corrections.in_note(path)
            for place, line in enumerate(lines):
                own = [one for one in corrections if one.line - 1 in item_around(lines, place)]
                origin = origin_of(words, item_text(lines, place), own)
                if origin and not line.startswith("#"):
                    return path, lines, place, origin
        raise _Unsound(f"no line of {' or '.join(paths)} has “{clipped(words, 60)}”")

    def _is_newer(self, path: str, lines: list[str], place: int, origin: Traced, day: date) -> bool:
        item = item_around(lines, place)
        rows = slice(item.start, item.stop)
        written = origin.later.day if origin.later else day_committed(self._repo, path, rows)
        if written <= day:
            return False
        self._notices.append(f"{path}:{place + 1} is newer than the entry said to replace it")
        return True

    def _numbered(self, name: str) -> DayEntry:
        numbers = self._numbering.read(name)[0]
        item = self._numbering.numbered[numbers[0]].item if len(numbers) == 1 else None
        if item is None:
            raise _Unsound(f"no entry has the number “{clipped(name, 20)}”")
        return item

    def _entry(self, address: str) -> DayEntry:
        label, mark, name = address.partition("#")
        if not mark:
            return self._numbered(address)
        day = read_date(label)
        for item in self._summaries.days.entries(day) if day else ():
            if item.id == name:
                return item
        raise _Unsound(f"no entry has the address “{clipped(address, 60)}”")


def _origin(words: str, text: str, corrections: Sequence[Correction], where: str) -> Traced:
    origin = origin_of(words, text, corrections)
    if origin is None:
        raise _Unsound(f"{where} does not have the words “{clipped(words, 60)}”")
    return origin


def _in_later_word(old: _Quoted, later: DayEntry) -> Pointer | None:
    """A pointer to quoted words of a correction. None if it is `later` itself, or is newer."""
    is_replaced = _is_in_order(old.item, later) and old.item.id not in later.corrects
    return old.pointer if is_replaced else None


def _is_in_order(earlier: DayEntry, later: DayEntry) -> bool:
    """Within a day, only entries that both have a time are in a known order."""
    is_timed = earlier.day == later.day and earlier.time and later.time
    is_after = earlier.day > later.day or (is_timed and earlier.when > later.when)
    return not is_after and earlier.id != later.id


def _require_order(earlier: DayEntry, later: DayEntry) -> None:
    if not _is_in_order(earlier, later):
        raise _Unsound("its old words are not in an earlier entry")


def _require_same_project(project: str | None, later: DayEntry) -> None:
    if project and later.project and slug(project) != slug(later.project):
        raise _Unsound("its old words belong to another project")
