"""Passwords that were committed and taken out again, all before a push."""

from lume_git.journal.withheld import Withheld
from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode, encode
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import likely_secrets


def has_withdrawn_password(repo: Repo, tip: str, theirs: str) -> bool:
    """Whether a likely one stands in neither of the two, but in a commit that a push would send."""
    git, memory = repo.git, ("--", *repo.layout.pathspecs)
    patches = ("-p", "-U0", "--format=", "--no-color", "--no-ext-diff", "--no-textconv")
    log = git.run(
        "log", *patches, "--no-show-signature", tip, "--not", theirs, "--remotes", *memory
    )
    rows = (row[1:].strip() for row in decode(log).split("\n") if row.startswith("-"))
    removed = [row for row in dict.fromkeys(rows) if not row.startswith(MARKER_START)]
    lines = Withheld.of(removed, removed).doubtful
    values = {line[one.start : one.end] for line in lines for one in likely_secrets(line)}
    search = ("grep", "-qF", "-f", "-", tip, theirs, *memory)
    return any(git.attempt(*search, stdin=encode(value)).returncode for value in values)
