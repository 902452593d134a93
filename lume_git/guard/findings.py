"""What a rule has to say."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from lume_git.config import Level, Rule
from lume_git.errors import Refused
from lume_git.journal.entries import Entry
from lume_git.journal.loss import Loss
from lume_git.journal.withheld import Withheld
from lume_git.text.encoding import digest
from lume_git.text.secrets import masked

FindingState = Literal["open", "restored", "waived", "inherited", "held"]
Code = Literal[
    "lost",
    "reworded",
    "in-day-file",
    "shard-name",
    "foreign-shard",
    "conflict-marker",
    "no-such-date",
    "future-date",
    "old-date",
    "heading",
    "not-utf-8",
    "too-large",
    "credential",
    "redacted",
    "no-fact",
    "too-long",
    "unapproved",
    "unsigned",
    "loosened",
    "wiped",
]


# These are about the form of text. Breaking one loses nothing, leaks nothing and decides nothing.
FORM_RULES: tuple[Rule, ...] = ("shard", "delimiter", "encoding", "facts")


USE_RESTORE = "run `git lume restore`: it brings the old text back and keeps the new"


class Wipe(NamedTuple):
    text: str  # The note as it was.
    gone: tuple[str, ...]  # Its lines that the memory no longer holds, in any wording.


class Finding(NamedTuple):
    rule: Rule
    level: Level
    path: str
    line: int
    message: str
    fix: str  # Agents read this, so it never offers a way round the rule.
    mark: str = ""  # The hash by which a waiver lets it stay; none for a loss, which has its own.
    unit: str = ""
    entry: Entry | None = None
    losses: tuple[Loss, ...] = ()
    state: FindingState = "open"
    commit: str | None = None
    author: str = ""
    subject: str = ""
    code: Code = "lost"  # Which of its rule's faults it is. Programs go by this, not the message.
    wipe: Wipe | None = None
    is_unread: bool = False  # Its file is still too large to check, so it could hide a loss.
    cut_passwords: frozenset[str] = frozenset()  # The likely ones that its change cut anywhere.

    @property
    def lines_lost(self) -> int:
        return len(self.wipe.gone) if self.wipe else sum(loss.line_count for loss in self.losses)

    @property
    def missing(self) -> Sequence[str]:
        return self.wipe.gone if self.wipe else [x for loss in self.losses for x in loss.missing]

    @property
    def withheld(self) -> Withheld:
        """Those of its missing lines that may have gone as secrets."""
        if self.wipe:
            rows = [row.strip() for row in self.wipe.text.split("\n")]
            return Withheld.of(self.wipe.gone, rows, self.cut_passwords)
        parts = [Withheld.of(x.missing, x.entry.lines, self.cut_passwords) for x in self.losses]
        credentials = [line for part in parts for line in part.credentials]
        return Withheld(credentials, [line for part in parts for line in part.doubtful])

    @property
    def needs_settling(self) -> bool:
        """Whether it waits to be mended or allowed. A wipe does even where it only warns."""
        is_serious = self.level == "error" or self.wipe is not None
        return is_serious and self.state in ("open", "inherited", "held")

    @property
    def is_open_error(self) -> bool:
        return self.level == "error" and self.state == "open"

    @property
    def waiver_mark(self) -> str:
        """A waiver for a past commit covers that commit alone, not the same fault made again."""
        return digest(self.mark, self.commit) if self.mark and self.commit else self.mark

    def __str__(self) -> str:
        warning = "warning: " if self.level == "warn" else ""
        return f"{self.path}:{self.line}: {self.rule}: {warning}{self.message}"

    def as_json(self) -> dict[str, object]:
        keys = ("rule", "code", "level", "path", "line", "message", "fix", "commit", "state")
        return {
            **{key: getattr(self, key) for key in keys},
            "author": self.author or None,
            "subject": self.subject or None,
            "headings": [heading_of(loss.entry) for loss in self.losses],
            "lines_lost": self.lines_lost,
        }


def refusal(errors: Sequence[Finding]) -> Refused:
    """An error that gives each finding on a line of its own, with its fix."""
    *others, last = errors
    lines = [*(f"{finding}; {finding.fix}" for finding in others), str(last)]
    return Refused("\n".join(lines), last.fix, path=last.path)


def how_to_decide(commit: str) -> str:
    """For lost lines that are held. Both commands refuse in an agent's session."""
    return (
        f"`git lume restore --history {commit:.12} --sensitive` brings it back, and "
        f"`git lume allow {commit:.12} --reason WHY` lets it go"
    )


def open_errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.is_open_error]


def heading_of(entry: Entry) -> str:
    """A name for `entry` that is safe to print."""
    unnamed = {"front": "the front matter", "record": f"line {entry.line}"}
    name = entry.heading or unnamed.get(entry.kind, "the text before the first heading")
    name = "".join(filter(str.isprintable, masked(name)))
    return name if len(name) <= 80 else f"{name[:79]}…"
