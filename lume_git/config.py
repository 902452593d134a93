"""The tracked policy, `.lume.toml`. It names no program or endpoint, so a push cannot run code."""

import tomllib
from collections.abc import Callable, Mapping
from datetime import date, time
from typing import Any, Literal, NamedTuple, get_args
from zoneinfo import ZoneInfo

from lume_git.errors import UsageError

POLICY_FILE = ".lume.toml"
FORMAT = 1
Rung = Literal["day", "week", "month", "quarter"]
Level = Literal["off", "warn", "error"]
Rule = Literal[
    "append-only", "shard", "delimiter", "encoding", "secret", "facts", "memory", "notes", "policy"
]
LayoutName = Literal[
    "lume", "workspace", "calendar", "logseq", "notes", "obsidian", "letta", "hermes"
]
AppendMode = Literal["entries", "lines"]
StepName = Literal[
    "compress",
    "index",
    "propose",
    "rollups",
    "dream",
    "rotate_cards",
    "move_topics",
    "retune",
    "clean_facts",
    "review_decisions",
]

RUNGS: tuple[Rung, ...] = get_args(Rung)
LEVELS: tuple[Level, ...] = get_args(Level)
RULES: tuple[Rule, ...] = get_args(Rule)
LAYOUTS: tuple[LayoutName, ...] = get_args(LayoutName)
FIXED_RULES: tuple[Rule, ...] = ("append-only", "policy")

LIMITS = {"boot_tokens": 12_000, "memory_lines": 200, "card_lines": 150, "model_calls": 31}
# The steps of a close that a policy can switch, and whether each is on by default.
STEPS: dict[StepName, bool] = {
    "compress": False,
    "propose": True,
    "dream": True,
    "rotate_cards": True,
    "move_topics": True,
    "retune": True,
    "clean_facts": True,
    "review_decisions": True,
}
_TIGHT = {"append_only": "entries", "headings": "timed", "strict": True, "approval": "required"}
# The defaults of every layout but lume's own, since other programs write in those.
_ADOPTED: dict[str, Any] = {"day_starts": time(0), "append_only": "lines", "headings": "any"}


class Config(NamedTuple):
    format: int = FORMAT
    layout: LayoutName = "lume"
    root: str = "memory"
    timezone: str = "UTC"
    day_starts: time = time(3)
    since: date = date.min
    append_only: AppendMode = "entries"
    headings: Literal["timed", "any"] = "timed"
    strict: bool = False
    fold_on_sync: bool = False
    rungs: tuple[Rung, ...] = RUNGS
    streams: tuple[str, ...] = ("decisions.md", "learnings.md", "conversations.md")
    language: str = ""
    approval: Literal["optional", "required"] = "optional"
    approvers: tuple[str, ...] = ()
    rules: Mapping[Rule, Level] = {**dict.fromkeys(RULES, "error"), "notes": "warn"}
    limits: Mapping[str, int] = LIMITS
    steps: Mapping[StepName, bool] = STEPS

    @property
    def needs_approval(self) -> bool:
        return self.approval == "required" or bool(self.approvers)


def parse_config(data: bytes) -> Config:
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{POLICY_FILE} is not UTF-8", "save it again as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{POLICY_FILE} is not valid TOML: {error}", "mend that line") from None
    if "format" not in table:
        raise UsageError(f"{POLICY_FILE} has no `format`", f"put `format = {FORMAT}` at its top")
    try:
        return build_config(table)
    except UsageError as error:
        raise UsageError(f"{POLICY_FILE}: {error.cause}", error.fix, path=POLICY_FILE) from None


def build_config(table: Mapping[str, object]) -> Config:
    """Check `table` and fill in its layout's defaults."""
    _format("format", table.get("format", FORMAT))  # First: a later format has keys we don't know.
    values = _checked(table, _READERS, "")
    defaults = {} if values.get("layout", "lume") == "lume" else _ADOPTED
    return Config(**{**defaults, **values})


def stricter(one: Config, other: Config) -> Config:
    """`one`, with each key replaced by `other`'s value if that value is stricter."""
    if one == other:
        return one
    tight: dict[str, Any] = {
        key: value for key, value in _TIGHT.items() if getattr(other, key) == value
    }
    rules = {rule: max(one.rules[rule], other.rules[rule], key=LEVELS.index) for rule in RULES}
    shared = tuple(key for key in one.approvers if key in other.approvers)
    return one._replace(
        rules=rules,
        streams=tuple(dict.fromkeys((*one.streams, *other.streams))),
        approvers=shared or one.approvers or other.approvers,
        **tight,
    )


def loosened(old: Config, new: Config) -> list[str]:
    """Each way in which `new` guards less than `old`, as a phrase."""
    changes = [
        f"{key} becomes {getattr(new, key)}"
        for key in ("root", "layout", "since")
        if getattr(old, key) != getattr(new, key)
    ]
    changes += [
        f"{key} becomes {str(getattr(new, key)).lower()}"
        for key, value in _TIGHT.items()
        if getattr(old, key) == value != getattr(new, key)
    ]
    changes += [
        f"rule {rule} becomes {new.rules[rule]}"
        for rule in RULES
        if LEVELS.index(new.rules[rule]) < LEVELS.index(old.rules[rule])
    ]
    changes += [f"stream {name} is dropped" for name in old.streams if name not in new.streams]
    if old.approvers and not new.approvers:
        changes.append("approvers are removed")
    elif old.approvers:
        changes += [f"approver {key} is added" for key in new.approvers if key not in old.approvers]
    return changes


_Reader = Callable[[str, Any], Any]


def _checked(
    table: Mapping[str, object], readers: Mapping[str, _Reader], prefix: str
) -> dict[str, Any]:
    for key in table:
        if key not in readers:
            raise UsageError(f"unknown key `{prefix}{key}`", _key_advice(key, readers, prefix))
    return {key: readers[key](prefix + key, value) for key, value in table.items()}


def _key_advice(key: str, readers: Mapping[str, _Reader], prefix: str) -> str:
    from difflib import get_close_matches  # Too slow for each commit.

    if key in ("summariser", "model", "command", "notify", "embeddings"):
        return f"it belongs to each clone: `git config lume.{key} …`"
    if prefix and key in _READERS:
        return "move it above the first [table]"
    return f"did you mean `{prefix}{get_close_matches(key, list(readers), 1, 0)[0]}`?"


def _wrong(key: str, value: object, expected: str) -> UsageError:
    return UsageError(f"`{key}` is {value!r}", f"it must be {expected}")


def _format(key: str, value: object) -> int:
    if type(value) is int and value > FORMAT:
        raise UsageError(f"format {value} is newer than this lume-git reads", "upgrade lume-git")
    if value != FORMAT:
        raise _wrong(key, value, f"{FORMAT}, without quotes")
    return FORMAT


def _one_of(*choices: str) -> _Reader:
    def read(key: str, value: object) -> object:
        if value not in choices:
            raise _wrong(key, value, " or ".join(f'"{choice}"' for choice in choices))
        return value

    return read


def _of_type(kind: type, expected: str) -> _Reader:
    def read(key: str, value: object) -> object:
        if type(value) is not kind:
            raise _wrong(key, value, expected)
        return value

    return read


_text = _of_type(str, "text in quotes")
_flag = _of_type(bool, "true or false")


def _count(key: str, value: object) -> int:
    if type(value) is not int or value < 1:
        raise _wrong(key, value, "a whole number above 0")
    return value


def _path(key: str, value: Any) -> str:
    parts = [part for part in _text(key, value).split("/") if part not in ("", ".")]
    outside = value.startswith(("/", "~")) or ".." in parts or ".git" in map(str.lower, parts)
    if outside or not value.isprintable() or "\\" in value:
        raise _wrong(key, value, "a path inside the repo, with forward slashes")
    return "/".join(parts) or "."


def _zone(key: str, value: Any) -> object:
    try:
        ZoneInfo(_text(key, value))
    except (KeyError, ValueError, OSError):
        raise _wrong(key, value, 'an IANA zone such as "Europe/Berlin" or "UTC"') from None
    return value


def _clock_time(key: str, value: object) -> time:
    try:
        hour, minute = str(value).split(":")[:2]
        return time(int(hour), int(minute))
    except ValueError:
        raise _wrong(key, value, 'a time such as "03:00"') from None


def _date(key: str, value: object) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise _wrong(key, value, "a date such as 2026-04-11") from None


def _list_of(reader: _Reader) -> _Reader:
    def read(key: str, value: object) -> tuple[object, ...]:
        if not isinstance(value, list):
            raise _wrong(key, value, "a list in [brackets]")
        return tuple(reader(key, item) for item in value)

    return read


def _rungs(key: str, value: object) -> tuple[str, ...]:
    chosen = _list_of(_one_of(*RUNGS))(key, value)
    return tuple(rung for rung in RUNGS if rung in chosen)


def _table(name: str, readers: Mapping[Any, _Reader]) -> _Reader:
    def read(key: str, value: object) -> dict[str, object]:
        if not isinstance(value, dict):
            raise _wrong(key, value, f"a table, headed [{name}]")
        return {**Config._field_defaults[name], **_checked(value, readers, f"{name}.")}

    return read


_READERS: dict[str, _Reader] = {
    "format": _format,
    "layout": _one_of(*LAYOUTS),
    "root": _path,
    "timezone": _zone,
    "day_starts": _clock_time,
    "since": _date,
    "append_only": _one_of("entries", "lines"),
    "headings": _one_of("timed", "any"),
    "strict": _flag,
    "fold_on_sync": _flag,
    "rungs": _rungs,
    "streams": _list_of(_path),
    "language": _text,
    "approval": _one_of("optional", "required"),
    "approvers": _list_of(_text),
    "rules": _table(
        "rules",
        {rule: _one_of("error") if rule in FIXED_RULES else _one_of(*LEVELS) for rule in RULES},
    ),
    "limits": _table("limits", dict.fromkeys(LIMITS, _count)),
    "steps": _table("steps", dict.fromkeys(STEPS, _flag)),
}
