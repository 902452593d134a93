"""The rules `facts` and `memory`."""

from collections.abc import Iterator

from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.novelty import Written


def facts(file: Written) -> Iterator[Finding]:
    yield from ()


def memory(change: Change) -> Iterator[Finding]:
    yield from ()
