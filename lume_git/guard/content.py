"""The rules `encoding` and `secret`: what new text may not hold, wherever it stands."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lume_git.config import Level
from lume_git.git.objects import TooLarge
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.new_text import ChangedFile
from lume_git.repo.version import Version
from lume_git.text.encoding import digest, is_text
from lume_git.text.secrets import find_secrets


def encoding(file: ChangedFile) -> Iterator[Finding]:
    tail = file.text[file.start :]
    if is_text(tail):
        return
    for match in re.finditer("[\0\udc80-\udcff].*", tail):
        offset = file.start + match.start()
        if file.is_new_line(offset, "encoding"):
            fix = "save the new text as UTF-8, or add it with `git lume write`"
            entry, line = file.entry_at(offset), file.line_at(offset)
            yield file.finding("encoding", "not-utf-8", entry, "new text is not UTF-8", fix, line)
            return


def secret(file: ChangedFile) -> Iterator[Finding]:
    tail = file.text[file.start :]
    for kind, start, end in find_secrets(tail):
        if file.is_new_words(tail[start:end]):
            fix = "take it out, and write where it is kept instead"
            entry, line = file.entry_at(file.start + start), file.line_at(file.start + start)
            finding = file.finding(
                "secret", "credential", entry, f"new text holds a credential ({kind})", fix, line
            )
            yield finding._replace(mark=secret_mark(tail[start:end]))


def redacted_text(change: Change) -> Iterator[Finding]:
    """Text that was redacted and is back. In history only the tip counts, as for a push."""
    if change.commit is None:
        paths = sorted({path for edge in change.edges for path in edge.paths})
        yield from returned_text(change.after, paths, change.level("secret"))


def returned_text(version: Version, paths: Iterable[str], level: Level) -> Iterator[Finding]:
    for path in redacted_again(version, paths):
        message = "text that was redacted is back"
        fix = "take it out, or let `git lume sync` do so; if it stays, its owner redacts it again"
        yield Finding("secret", level, path, 1, message, fix, code="redacted")


def redacted_again(version: Version, paths: Iterable[str]) -> dict[str, str]:
    """Those of `paths` that hold text again which `version` has redacted, each without it."""
    redactor, found = version.redactor(), {}
    for path in paths if redactor.has_redactions else ():
        place = version.layout.place_of_text(path)
        with suppress(TooLarge):  # The rule `encoding` reports that.
            text = version.text(path) if place else None
            clean = redactor.file(place, text) if place and text else text
            if clean and clean != text:
                found[path] = clean
    return found


def secret_mark(credential: str) -> str:
    return digest("secret", credential)
