"""The parts of long notes that a harness cuts out when it shows them to its agent."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from lume_git.errors import LumeError
from lume_git.recall.boot.budget import Section, unforged
from lume_git.repo import notes
from lume_git.repo.amended import amended_note
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.text.secrets import masked
from lume_git.text.tokens import estimate_tokens


def cut_parts(repo: Repo, injected: Mapping[str, range]) -> Iterator[Section]:
    """`injected` has the numbers of the missing lines, by path. Each part gets a boot's budget."""
    corrections = Corrections(repo, Days(repo))
    for path, missing in injected.items():
        if not (missing and repo.layout.is_named_note(path)):
            continue
        with suppress(LumeError):  # `doctor` names a note that cannot be read.
            lines = notes.read_text(repo, path).split("\n")[missing.start : missing.stop]
            text = amended_note("\n".join(lines), corrections.in_note(path))
            pieces = _within_budget(unforged(masked(text)), path, repo.config.limits["boot_tokens"])
            title = f"{os.path.basename(path)}, the part that was cut from it above"
            yield Section("memory", title, tuple(pieces))


def _within_budget(text: str, path: str, tokens: int) -> Iterator[str]:
    for line in text.splitlines(keepends=True):
        tokens -= estimate_tokens(line)
        if tokens < 0:
            yield f"[cut here; `git lume show {path}` prints all of it]\n"
            return
        yield line
