"""The facts log. Each line stands alone, since clones merge their lines in no fixed order."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, get_args

from lume_git.journal.code_marks import NO_CODE, CodeMark
from lume_git.journal.decay import PRIORITIES, Priority
from lume_git.journal.instants import UNDATED, instant_in, timestamp
from lume_git.journal.jsonl import json_lines
from lume_git.journal.markers import format_fields, parse_fields
from lume_git.text.encoding import digest

FACTS_FILE = "facts.jsonl"
SCHEMA = 1
Confidence = Literal["confirmed", "inferred"]
FactOp = Literal["add", "supersede", "retract"]
FactState = Literal["active", "superseded", "retracted", "lapsed"]
CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)
MAX_TEXT = 2000

_ID = re.compile(r"f-[0-9a-f]{12}")
_COMMON = ("v", "id", "op", "at")
_ADDED = (*_COMMON, "text", "priority", "confidence", "source")
_REQUIRED = {"add": _ADDED, "supersede": (*_ADDED, "target"), "retract": (*_COMMON, "target")}
_OPTIONAL = ("source", "session", "reason", "topic", "question")
_OLD_TEXTS = ("text", "fact", "content", "statement", "claim", "summary", "value", "body")
_OLD_TIMES = ("at", "ts", "timestamp", "created_at", "createdAt", "created", "date", "time")
_OLD_ENDS = ("retracted", "deleted", "archived", "inactive", "deprecated")
_OLD_PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys(("high", "critical", "p0", "🔴"), "high"),
    **dict.fromkeys(("low", "p2", "p3", "🟢"), "low"),
}


class Fact(NamedTuple):
    id: str
    text: str
    priority: Priority
    confidence: Confidence
    at: datetime
    line: int
    source: str = ""
    supersedes: str = ""
    state: FactState = "active"
    superseded_by: tuple[str, ...] = ()  # Several, if clones did so while apart.
    topic: str = ""  # With `question`, on a reply to `interrogate`.
    question: str = ""
    project: str | None = None
    until: date | None = None  # The last day on which it holds.
    corrected_by: tuple[str, ...] = ()  # Entries. Only `Corrections` can fill this in.
    repo: str = ""  # The mark of its project's repo.
    code: CodeMark = NO_CODE
    code_changes: str = ""  # What has become of its files. Only `CodeChanges` can fill this in.
    memory: str = ""  # "team" or "personal", for a reader who gets both.

    @property
    def is_dated(self) -> bool:
        return self.at != UNDATED

    def as_json(self) -> dict[str, object]:
        at = self.at.isoformat() if self.is_dated else None
        fields = {key: None if value == "" else value for key, value in self._asdict().items()}
        del fields["repo"], fields["code"]
        return {**fields, **self.code.as_json(), "at": at, "until": self.until and str(self.until)}


class Facts(NamedTuple):
    active: list[Fact]  # Oldest first, like `all`.
    all: list[Fact]
    unknown_lines: list[int]  # Records of no shape that this version can read.


def read_facts(text: str, today: date = date.min) -> Facts:
    """Every fact with its state. Older shapes are upgraded; the order of lines decides nothing."""
    found: dict[str, dict[str, Fact]] = {}
    retracted: set[str] = set()
    unknown = []
    for number, record in json_lines(text):
        version = record.get("v", 0)
        if version not in (0, SCHEMA):
            unknown.append(number)
        elif record.get("op") == "retract" or "retracts" in record:
            if target := _name(record, "target", "retracts"):
                retracted.add(target)
            else:
                unknown.append(number)
        elif fact := _upgraded(record, number):
            copies = found.setdefault(fact.id, {})
            if fact.text not in copies or copies[fact.text].state == "active":
                copies[fact.text] = fact
        else:
            unknown.append(number)
    facts = sorted(_told_apart(found), key=lambda fact: (fact.at.timestamp(), fact.id))
    successors: dict[str, list[str]] = {}
    for fact in facts:
        if fact.supersedes and fact.supersedes != fact.id:
            successors.setdefault(fact.supersedes, []).append(fact.id)
    for index, fact in enumerate(facts):
        if fact.state == "active" and fact.until and fact.until < today:
            fact = fact._replace(state="lapsed")
        if fact.id in successors:
            fact = fact._replace(state="superseded", superseded_by=tuple(successors[fact.id]))
        facts[index] = fact._replace(state="retracted") if fact.id in retracted else fact
    return Facts([fact for fact in facts if fact.state == "active"], facts, unknown)


def fact_record(op: FactOp, at: datetime, salt: str, **fields: str) -> dict[str, object]:
    """A record to append. `salt` is random, so that no two clones make the same id."""
    when = timestamp(at)
    given = {key: value for key, value in fields.items() if value}
    name = digest(salt, op, when, *given.values())[:12]
    return {"v": SCHEMA, "id": f"f-{name}", "op": op, "at": when, **given}


def scope(
    project: str | None, until: date | None = None, repo: str = "", code: CodeMark = NO_CODE
) -> str:
    """Where and how long a fact holds, for the `reason` field of the record that adds it.

    Format 1 has no fields of their own for these.
    """
    fields = {"project": project or "", "until": str(until or ""), "repo": repo}
    return format_fields(fields | code.fields())


def fault_in(record: Mapping[str, Any]) -> str | None:
    """Why `git lume fact` would not have written `record`."""
    if not record:
        return "it is not a JSON object"
    if type(record.get("v")) is not int or record["v"] != SCHEMA:
        return f"its schema version `v` is not {SCHEMA}"
    if not all(isinstance(value, str) and value.strip() for k, value in record.items() if k != "v"):
        return "a field is empty or is not text"
    required = _REQUIRED.get(record.get("op", ""))
    if required is None:
        return "its `op` is not add, supersede or retract"
    if missing := [key for key in required if key not in record]:
        return f"it has no `{missing[0]}`"
    checks = {
        "it has an unknown field": record.keys() <= {*required, *_OPTIONAL},
        "its `id` was not made by lume": _ID.fullmatch(record["id"]),
        "its `at` is not a time with an offset": instant_in(record["at"], zoned=True),
        "its `priority` is not high, medium or low": record.get("priority", "low") in PRIORITIES,
        "its `confidence` is not confirmed or inferred": (
            record.get("confidence", "inferred") in CONFIDENCES
        ),
        f"its text is over {MAX_TEXT:,} characters": len(record.get("text", "")) <= MAX_TEXT,
    }
    return next((fault for fault, passes in checks.items() if not passes), None)


def _upgraded(record: Mapping[str, Any], line: int) -> Fact | None:
    triple = [_name(record, key) for key in ("subject", "predicate", "object")]
    text = " ".join(triple) if all(triple) else _name(record, *_OLD_TEXTS)
    if not text:
        return None
    about = _name(record, "key")
    if about and "text" not in record:
        text = f"{about}: {text}"
    times = (instant_in(record[key]) for key in _OLD_TIMES if key in record)
    at = next(filter(None, times), UNDATED)
    sure = record.get("confidence")
    is_sure = sure in ("confirmed", "high") or (isinstance(sure, int | float) and sure >= 0.9)
    status = _name(record, "status").lower()
    state: FactState = "retracted" if status in _OLD_ENDS or sure == "guess" else "active"
    successor = _name(record, "superseded_by", "supersededBy")
    held = parse_fields(_name(record, "reason"))
    until = instant_in(held.get("until"))
    return Fact(
        id=_name(record, "id") or f"f-{digest(text, at.isoformat())[:12]}",
        text=text,
        priority=_OLD_PRIORITIES.get(_name(record, "priority", "importance").lower(), "medium"),
        confidence="confirmed" if is_sure else "inferred",
        at=at,
        line=line,
        source=_name(record, "source"),
        supersedes=_name(record, "target" if record.get("op") == "supersede" else "supersedes"),
        state="superseded" if successor or status == "superseded" else state,
        superseded_by=(successor,) if successor else (),
        topic=_name(record, "topic"),
        question=_name(record, "question"),
        project=held.get("project") or _name(record, "project") or None,
        until=until.date() if until else None,
        repo=held.get("repo", ""),
        code=CodeMark.read(held),
    )


def _told_apart(found: Mapping[str, Mapping[str, Fact]]) -> Iterator[Fact]:
    """Ids from a counter collide. The oldest fact keeps the id; each other gets one of its own."""
    for name, copies in found.items():
        first, *others = sorted(copies.values(), key=lambda fact: (fact.at.timestamp(), fact.text))
        yield first
        yield from (fact._replace(id=f"f-{digest(name, fact.text)[:12]}") for fact in others)


def _name(record: Mapping[str, Any], *keys: str) -> str:
    """The first of `keys` that holds text or a whole number."""
    for key in keys:
        value = record.get(key)
        text = str(value).strip() if type(value) in (str, int) else ""
        if text:
            # JSON can spell half a surrogate pair, which nothing downstream can carry.
            return text if text.isascii() else text.encode(errors="replace").decode()
    return ""
