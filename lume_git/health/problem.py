"""What `status`, `boot` and `doctor` report."""

from typing import Literal, NamedTuple

from lume_git.errors import LumeError

# Scripts go by these names, so none is ever changed.
CheckName = Literal[
    "agents",
    "approval",
    "approvers",
    "backfill",
    "close",
    "conflict",
    "connection",
    "curation",
    "curation-step",
    "detached",
    "driver",
    "embeddings",
    "encoding",
    "held",
    "history",
    "hooks",
    "ignored",
    "inbox",
    "index",
    "inherited",
    "interrupted",
    "job",
    "journals",
    "ladder",
    "lock",
    "memories",
    "overruled",
    "policy",
    "queued",
    "recall",
    "search",
    "stale",
    "stash",
    "store",
    "summariser",
    "sync",
    "sync-skipped",
    "unclosed",
    "uncommitted",
    "unknown-facts",
    "unknown-proposals",
    "unread",
    "unreadable",
    "unrecorded",
    "unsupported",
    "wiped",
]
Severity = Literal["error", "note"]  # A note is worth knowing, but `doctor` passes.


class Problem(NamedTuple):
    check: CheckName
    message: str
    fix: str
    level: Severity = "error"

    @classmethod
    def of(cls, check: CheckName, error: LumeError, level: Severity = "error") -> "Problem":
        return cls(check, error.cause, error.fix, level)

    def __str__(self) -> str:
        return f"{self.message}; {self.fix}" if self.fix else self.message


class Figure(NamedTuple):
    key: str  # In the JSON of `status`.
    value: object
    text: str = ""  # For people; empty if there is nothing to say.
