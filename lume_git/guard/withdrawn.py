"""Passwords that were committed and taken out again, all before a push."""

import re
from collections.abc import Iterator

from lume_git.git.objects import TooLarge
from lume_git.git.trees import Commit, commits_beyond
from lume_git.guard.findings import Finding
from lume_git.repo.redactions import published_tips, written_by
from lume_git.repo.version import Version
from lume_git.text.encoding import decode, digest, encode
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import likely_secrets, lines_with_secrets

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
    for path in sorted(path for path, _ in written_by(commit) if tip.layout.covers(path)):
        lines = _new_lines(tip, commit, path)
        sure = lines_with_secrets(list(lines.values()))
        for number, line in lines.items():
            if line.startswith(MARKER_START) or (line in sure and tip.layout.place(path)):
                continue
            values = [line[one.start : one.end] for one in likely_secrets(line)]
            if line in sure and not values:  # One of a private key's many lines.
                values = line.split()
            for value in values:
                mark = digest("withdrawn", path, str(number))  # A value's hash could be guessed.
                finding = Finding("secret", "error", path, number, _MESSAGE, "", mark)
                yield value, finding._replace(commit=commit.id, code="credential")


def _new_lines(tip: Version, commit: Commit, path: str) -> dict[int, str]:
    """Each line that no parent has in that file, by its number. A binary file has none."""
    versions = (Version(tip.git, tip.layout, at) for at in (commit.id, *commit.parents))
    try:
        new, *olds = (version.text(path) or "" for version in versions)
    except TooLarge:  # The rule `encoding` reports that.
        return {}
    known = {line for old in olds for line in old.split("\n")}
    lines = [] if "\0" in new else new.split("\n")
    return {number: line for number, line in enumerate(lines, 1) if line not in known}
