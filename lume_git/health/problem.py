"""What `status`, `boot` and `doctor` report.

Each area of this package offers up to three functions of a repo and its days: `figures` for
`status`, `quick` for the problems that are cheap enough to look for at every boot, and `thorough`
for the ones that only `doctor` looks for.
"""

from typing import NamedTuple


class Problem(NamedTuple):
    check: str  # A stable name, for scripts.
    message: str
    fix: str
    level: str = "error"  # Or "note": worth knowing, but `doctor` passes.

    def __str__(self) -> str:
        return f"{self.message}; {self.fix}"


class Figure(NamedTuple):
    key: str  # In the JSON of `status`.
    value: object
    text: str = ""  # For people; empty if there is nothing to say.
