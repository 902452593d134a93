"""The redactions that were made in this clone, with all that it may not publish about them."""

from collections.abc import Iterable

from lume_git.errors import Refused
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Commit, walk
from lume_git.journal.redaction import PrivateRedaction, Redaction
from lume_git.repo.state import State
from lume_git.text.encoding import digest

_FOLDER = "redactions"
# For `rev-list`. A fetch may prune a tracking ref, but the tip that sync last accepted stays.
PUBLISHED = ("--remotes", "--glob=refs/lume/accepted/*")


def private_redactions(git: Git) -> list[PrivateRedaction]:
    state = State(git)
    records = (state.read(f"{_FOLDER}/{name}", PrivateRedaction) for name in state.names(_FOLDER))
    return [record for record in records if record]


def private_record(git: Git, redaction: Redaction) -> PrivateRedaction | None:
    """That of an earlier redaction of the same text."""
    return State(git).read(_name(redaction), PrivateRedaction)


def save_private(git: Git, record: PrivateRedaction) -> None:
    State(git).save(_name(record.redaction), record, durable=True)


def refuse_redacted_commits(git: Git, tips: Iterable[str]) -> None:
    """Before a push. A commit is known by its files too, so a rebase does not disguise it."""
    holders = {name for record in private_redactions(git) for name in record.holders}
    tips = [tip for tip in tips if git.resolve(tip)] if holders else []
    for commit in walk(git, [*tips, "--not", *PUBLISHED]) if tips else ():
        if commit.id in holders or any(blob.id in holders for _, blob in written_by(commit)):
            raise Refused(
                f"nothing was pushed, since commit {commit.id:.12} holds text that was redacted "
                "before any remote had it",
                "the memory's owner must run that `git lume redact` again, with --rewrite; another "
                "branch must be rebased so that it leaves the commit out",
            )


def written_by(commit: Commit) -> set[tuple[str, Blob]]:
    """The plain files that it has, and none of its parents."""
    by_parent = [
        {(path, new) for path, _, new in changes if new and new.is_file}
        for changes in commit.differences.values()
    ]
    return set.intersection(*by_parent)


def _name(redaction: Redaction) -> str:
    return f"{_FOLDER}/{digest(redaction.entry, *redaction.strings)}.json"
