"""Passwords that were committed and taken out again, all before a push."""

from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode, encode
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import find_secrets, likely_secrets


def commit_with_withdrawn_password(repo: Repo, tip: str, theirs: str | None) -> str | None:
    """An unpushed commit that adds a likely one which neither `tip` nor `theirs` has.

    A sure credential is left to the rule `secret`.
    """
    git, memory, known = repo.git, ("--", *repo.layout.pathspecs), [theirs] if theirs else []
    form = ("-p", "-U0", "--format=%H", "--no-color", "--no-ext-diff", "--no-textconv")
    span = ("--full-history", "--no-show-signature", tip, "--not", "--remotes", *known)
    added_by: dict[str, str] = {}  # The commit, by value.
    commit = ""
    for row in decode(git.run("log", *form, *span, *memory)).split("\n"):
        if len(row) == len(tip) and row.isalnum():
            commit = row
        elif row.startswith("+") and not row.startswith(("+++ ", f"+{MARKER_START}")):
            line = row[1:]
            if (likely := likely_secrets(line)) and not find_secrets(line):
                added_by |= {line[one.start : one.end]: commit for one in likely}
    if not added_by:
        return None
    search = ("grep", "-haF", "--no-color", "-f", "-", tip, *known, *memory)
    standing = decode(git.attempt(*search, stdin=encode("\n".join(added_by))).stdout)
    return next((commit for value, commit in added_by.items() if value not in standing), None)
