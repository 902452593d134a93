"""What a model inferred from a day's entries, as the marker of that day's summary stores it.

Each inference only points at words in the memory. So it says nothing once they are redacted, and
a new summary of the day replaces it.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from lume_git.journal.corrections import Pointer, format_targets, read_targets

INFERENCE_FIELDS = ("replaces", "opens", "finishes")


class Sequel(NamedTuple):
    """Later words that take up earlier ones."""

    later: Pointer
    earlier: Pointer


class Inferences(NamedTuple):
    replaces: Sequence[Sequel] = ()
    opens: Sequence[Pointer] = ()  # Tasks.
    finishes: Sequence[Sequel] = ()

    def as_fields(self) -> dict[str, str]:
        return {
            "replaces": format_targets(chain.from_iterable(self.replaces)),
            "opens": format_targets(self.opens),
            "finishes": format_targets(chain.from_iterable(self.finishes)),
        }


def read_inferences(markers: Sequence[Mapping[str, str]]) -> Inferences:
    """Drops a pointer that names no part, which would pass for a correction of a whole entry."""

    def pointers(field: str) -> list[list[Pointer]]:
        return [read_targets(marker[field]) for marker in markers if field in marker]

    def sequels(field: str) -> list[Sequel]:
        pairs = (pair for some in pointers(field) for pair in zip(some[::2], some[1::2]))  # noqa: B905
        return [Sequel(later, earlier) for later, earlier in pairs if later.part and earlier.part]

    opens = [task for tasks in pointers("opens") for task in tasks if task.part]
    return Inferences(sequels("replaces"), opens, sequels("finishes"))
