"""Which form a summary takes, by its layout and rung."""

from typing import Literal, NamedTuple

from lume_git.config import RUNGS, Rung
from lume_git.journal.periods import Period
from lume_git.repo.repository import Repo

FormName = Literal["prose", "digest", "rollup"]


class Form(NamedTuple):
    name: FormName
    prompt: str  # Its built-in instructions, under prompts/.
    title: str  # Of its file, where it has one to itself.
    marks_days: bool = False  # It covers day files, so it has no quiet form.


_OWN_FILE: dict[Rung, Form] = {  # Where each summary is a file by itself.
    "day": Form("digest", "digest", "Daily Digest"),
    "week": Form("rollup", "rollup", "Weekly Rollup", marks_days=True),
}
ADJECTIVES = {"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly"}


def form_of(repo: Repo, rung: Rung) -> Form:
    special = None if repo.layout.shape.shared_summaries else _OWN_FILE.get(rung)
    return special or Form("prose", rung, f"{ADJECTIVES[rung].capitalize()} Summary")


def word_range(repo: Repo, period: Period) -> tuple[int, int]:
    return repo.layout.shape.rungs[period.rung].words


def lowest_rung(repo: Repo) -> Rung | None:
    """The rung whose prompts read the raw entries, and so also look for rules and tasks."""
    return next((rung for rung in RUNGS if rung in repo.config.rungs), None)
