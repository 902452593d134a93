"""Closes that failed, so that status can say so and a bad period is not paid for every night."""

from typing import NamedTuple

from lume_git.journal.periods import Period, read_period
from lume_git.ladder.shelf import Shelf

MOST_ATTEMPTS = 3
FILE = "failures.json"


class Failure(NamedTuple):
    hash: str
    attempts: int
    error: str


def standing(shelf: Shelf) -> dict[Period, Failure]:
    """The failures whose periods are still open, with the entries that they had then."""
    found = {}
    for label, saved in shelf.repo.state.load(FILE).items():
        period = read_period(label)
        if period and isinstance(saved, dict) and saved.keys() == set(Failure._fields):
            failure = Failure(**saved)
            if failure.hash == shelf.source_hash(period) and not shelf.is_closed(period):
                found[period] = failure
    return found


def count(shelf: Shelf, period: Period) -> int:
    failure = standing(shelf).get(period)
    return failure.attempts if failure else 0


def record(shelf: Shelf, period: Period, error: str, *, attempts: int = 1) -> None:
    """`attempts` is 0 where the period itself is not at fault."""
    failure = Failure(shelf.source_hash(period), count(shelf, period) + attempts, error)
    failures = {**standing(shelf), period: failure}
    shelf.repo.state.cache(FILE, {key.label: one._asdict() for key, one in failures.items()})
