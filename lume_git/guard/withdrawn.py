"""Passwords that were committed and taken out again, all before a push."""

from collections.abc import Iterator, Sequence

from lume_git.guard.findings import Finding
from lume_git.repo.version import Version
from lume_git.text.encoding import decode, digest, encode
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import find_secrets, likely_secrets

_PATCHES = ("-p", "-U0", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv")
_MESSAGE = "it adds a likely password, which a later commit takes out"


def withdrawn_passwords(tip: Version, theirs: str | None = None) -> list[Finding]:
    """One for each unpushed commit that adds a likely one which both `tip` and `theirs` lack."""
    git, ends = tip.git, [commit for commit in (tip.commit, theirs) if commit]
    added = list(_added_values(tip, ends[1:]))
    if not added:
        return []
    search = ("grep", "-haF", "--no-color", "-f", "-", *ends, "--", *tip.layout.pathspecs)
    values = encode("\n".join(value for value, _ in added))
    standing = decode(git.attempt(*search, stdin=values).stdout)
    allowed = {mark for waiver in tip.waivers for mark in waiver.stay}
    found = {finding.commit: finding for value, finding in added if value not in standing}
    return [finding for finding in found.values() if finding.waiver_mark not in allowed]


def _added_values(tip: Version, published: Sequence[str]) -> Iterator[tuple[str, Finding]]:
    """A sure credential is left to the rule `secret`."""
    span = ("--full-history", tip.commit or "", "--not", "--remotes", *published)
    form = ("--format=%H", "--no-show-signature", *_PATCHES)
    log = tip.git.run("log", *form, *span, "--", *tip.layout.pathspecs)
    finding = Finding(
        "secret", "error", "", 1, _MESSAGE, "", digest("withdrawn"), code="credential"
    )
    for row in decode(log).split("\n"):
        if row.isalnum():
            finding = finding._replace(commit=row)
        elif row.startswith("+++ "):
            finding = finding._replace(path=row[4:].strip())
        elif row.startswith("+") and not row.startswith(f"+{MARKER_START}"):
            line = row[1:]
            if (likely := likely_secrets(line)) and not find_secrets(line):
                yield from ((line[one.start : one.end], finding) for one in likely)
