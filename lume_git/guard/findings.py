"""What a rule has to say."""

from typing import NamedTuple

from lume_git.journal.entries import Entry
from lume_git.journal.loss import Loss
from lume_git.journal.markers import digest, readable
from lume_git.text.secrets import mask_secrets


class Finding(NamedTuple):
    rule: str
    level: str
    path: str
    line: int
    message: str
    fix: str  # Agents read this, so it never offers a way round the rule.
    mark: str = ""  # The hash by which a waiver lets it stay; none for a loss, which has its own.
    unit: str = ""
    entry: Entry | None = None
    losses: tuple[Loss, ...] = ()
    state: str = "open"  # Or restored, waived, inherited.
    commit: str | None = None
    author: str = ""
    subject: str = ""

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
        keys = ("rule", "level", "path", "line", "message", "fix", "commit", "state")
        return {
            **{key: getattr(self, key) for key in keys},
            "author": self.author or None,
            "subject": self.subject or None,
            "headings": [heading_of(loss.entry) for loss in self.losses],
            "lines_lost": sum(loss.line_count for loss in self.losses),
        }


def heading_of(entry: Entry) -> str:
    """A name for `entry` that is safe to print."""
    unnamed = {"front": "the front matter", "record": f"line {entry.line}"}
    name = entry.heading or unnamed.get(entry.kind, "the text before the first heading")
    name = "".join(filter(str.isprintable, mask_secrets(readable(name))))
    return name if len(name) <= 80 else f"{name[:79]}…"
