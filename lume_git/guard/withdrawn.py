"""Passwords that were committed and taken out again, all before a push."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lume_git.git.objects import TooLarge
from lume_git.git.trees import Commit, commits_beyond
from lume_git.guard.findings import Finding
from lume_git.repo.redactions import published_tips, written_by
from lume_git.repo.version import Version
from lume_git.text.encoding import decode, digest, encode
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import find_secrets, likely_secrets

_MESSAGE = "it adds a likely password, which a later commit takes out"


def withdrawn_passwords(tip: Version, theirs: str | None = None) -> list[Finding]:
    """The lines of unpushed commits that add a likely one which both `tip` and `theirs` lack."""
    git, ends = tip.git, [commit for commit in (tip.commit, theirs) if commit]
    commits = commits_beyond(git, ends[0], [*published_tips(git), *ends[1:]])
    added = [pair for commit in commits for pair in _added_values(tip, commit)]
    if not added:
        return []
    search = ("grep", "-haF", "--no-color", "-f", "-", *ends, "--", *tip.layout.pathspecs)
    values = encode("\n".join(value for value, _ in added))
    standing = decode(git.attempt(*search, stdin=values).stdout)
    allowed = {mark for waiver in tip.waivers for mark in waiver.stay}
    found = dict.fromkeys(finding for value, finding in added if not _is_in(standing, value))
    return [finding for finding in found if finding.waiver_mark not in allowed]


def _is_in(text: str, value: str) -> bool:
    """Whole, and not as a part of the password that has replaced it."""
    return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.ASCII) is not None


def _added_values(tip: Version, commit: Commit) -> Iterator[tuple[str, Finding]]:
    """A sure credential is left to the rule `secret`, in the files that it reads."""
    for path, number, line in _new_lines(tip, commit):
        likely = [] if line.startswith(MARKER_START) else likely_secrets(line)
        if likely and not (tip.layout.place(path) and find_secrets(line)):
            mark = digest("withdrawn", path, str(number))  # A hash of the value could be guessed.
            finding = Finding("secret", "error", path, number, _MESSAGE, "", mark)
            finding = finding._replace(commit=commit.id, code="credential")
            yield from ((line[one.start : one.end], finding) for one in likely)


def _new_lines(tip: Version, commit: Commit) -> Iterator[tuple[str, int, str]]:
    """Each line that no parent has in that file, with its path and its number."""

    def lines(at: str | None, path: str) -> Sequence[str]:
        text = Version(tip.git, tip.layout, at).text(path) or ""
        return [] if "\0" in text else text.split("\n")

    for path in sorted(path for path, _ in written_by(commit) if tip.layout.covers(path)):
        with suppress(TooLarge):  # The rule `encoding` reports that.
            known = {line for parent in commit.parents for line in lines(parent, path)}
            for number, line in enumerate(lines(commit.id, path), 1):
                if line not in known:
                    yield path, number, line
