"""Passwords that were committed and taken out again, all before a push."""

import re
from collections.abc import Iterator

from lume_git.git.grep import lines_holding
from lume_git.git.objects import TooLarge
from lume_git.git.trees import Commit, commits_beyond
from lume_git.guard.findings import Finding
from lume_git.repo.redactions import published_tips, written_by
from lume_git.repo.version import Version
from lume_git.text.encoding import digest
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import find_secrets, likely_values, lines_with_secrets

HOW_TO_CLEAR = (
    "its owner gives each real one to `git lume redact --text - --rewrite`, or for a commit "
    "with no real one runs `git lume allow COMMIT --no-secret --reason WHY`"
)
_MESSAGE = "it adds a likely password, which a later commit takes out"


def withdrawn_passwords(tip: Version, theirs: str | None = None) -> list[Finding]:
    """The lines of unpushed commits that add a likely one which both `tip` and `theirs` lack."""
    git, ends = tip.git, [commit for commit in (tip.commit, theirs) if commit]
    commits = commits_beyond(git, ends[0], [*published_tips(git), *ends[1:]])
    added = [pair for commit in commits for pair in _added_values(tip, commit)]
    # Most are still in their file, and git is slow to search for many.
    texts = (_text(tip, tip.commit, path) for path in {finding.path for _, finding in added})
    sought = {value for value, _ in added}.difference(*map(likely_values, texts))
    standing = lines_holding(git, sought, ends, tip.layout.pathspecs)
    gone = {value for value in sought if not _is_in(standing, value)}
    allowed = {mark for waiver in tip.waivers for mark in waiver.stay}
    found = dict.fromkeys(finding for value, finding in added if value in gone)
    return [finding for finding in found if finding.waiver_mark not in allowed]


def _is_in(text: str, value: str) -> bool:
    """Whole, and not as a part of the password that has replaced it."""
    return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.ASCII) is not None


def _added_values(tip: Version, commit: Commit) -> Iterator[tuple[str, Finding]]:
    """A sure credential is left to the rule `secret`, in the files that it reads."""
    for path in sorted(path for path, _ in written_by(commit) if tip.layout.covers(path)):
        lines = _text(tip, commit.id, path).split("\n")
        known = {line for one in commit.parents for line in _text(tip, one, path).split("\n")}
        is_guarded = tip.layout.place(path) is not None
        in_keys = set() if is_guarded else lines_with_secrets(lines)
        for number, line in enumerate(lines, 1):
            if line in known or line.startswith(MARKER_START):
                continue
            values = likely_values(line)
            if values and is_guarded and find_secrets(line):
                continue
            if not values and line in in_keys:  # One of a private key's many lines.
                values = line.split()
            for value in values:
                mark = digest("withdrawn", path, str(number))  # A value's hash could be guessed.
                finding = Finding("secret", "error", path, number, _MESSAGE, HOW_TO_CLEAR, mark)
                yield value, finding._replace(commit=commit.id, code="credential")


def _text(tip: Version, commit: str | None, path: str) -> str:
    """A binary file has none."""
    try:
        text = Version(tip.git, tip.layout, commit).text(path) or ""
    except TooLarge:  # The rule `encoding` reports that.
        return ""
    return "" if "\0" in text else text
