"""The redactions that were made in this clone, with all that it may not publish about them."""

from collections.abc import Iterable

from lume_git.git.process import Git
from lume_git.git.trees import Blob, Commit, commits_beyond
from lume_git.journal.redaction import PrivateRedaction, Redaction
from lume_git.journal.waivers import WAIVERS_FILE
from lume_git.repo.state import State
from lume_git.text.encoding import digest

_FOLDER = "redactions"


def private_redactions(git: Git) -> list[PrivateRedaction]:
    state = State(git)
    records = (state.read(f"{_FOLDER}/{name}", PrivateRedaction) for name in state.names(_FOLDER))
    return [record for record in records if record]


def private_record(git: Git, redaction: Redaction) -> PrivateRedaction | None:
    """That of an earlier redaction of the same text."""
    return State(git).read(_name(redaction), PrivateRedaction)


def save_private(git: Git, record: PrivateRedaction) -> None:
    State(git).save(_name(record.redaction), record, durable=True)


def why_push_waits(git: Git, tips: Iterable[str]) -> tuple[str, str] | None:
    """The cause and the fix, if pushing these would give away what was redacted."""
    records = [one for one in private_redactions(git) if one.holders or one.unpublished_marks]
    pushed = filter(None, map(git.resolve, tips if records else ()))
    for commit in (commit for tip in pushed for commit in unpushed_commits(git, tip)):
        if any(gives_away(git, commit, record) for record in records):
            return (
                f"nothing was pushed, since commit {commit.id:.12} holds text that was redacted "
                "before any remote had it",
                "the memory's owner must run that `git lume redact` again, with --rewrite; another "
                "branch must be rebased so that it leaves the commit out",
            )
    return None


def gives_away(git: Git, commit: Commit, record: PrivateRedaction) -> bool:
    """Whether it brings in the text, or a waiver's hash of it. A rebase hides neither."""
    files = written_by(commit)
    if not {commit.id, *(blob.id for _, blob in files)}.isdisjoint(record.holders):
        return True
    for path in (path for path, _ in files if path.endswith(WAIVERS_FILE)):
        log, *before = (git.read(f"{one}:{path}") or b"" for one in (commit.id, *commit.parents))
        for mark in map(str.encode, record.unpublished_marks):
            if mark in log and not any(mark in earlier for earlier in before):
                return True
    return False


def published_tips(git: Git) -> list[str]:
    """A fetch may prune a tracking ref, but the tip that sync last accepted stays."""
    return sorted(set(git.text("rev-parse", "--remotes", "--glob=refs/lume/accepted/*").split()))


def unpushed_commits(git: Git, tip: str) -> list[Commit]:
    return list(commits_beyond(git, tip, published_tips(git)))


def written_by(commit: Commit) -> set[tuple[str, Blob]]:
    """The plain files that it has, and none of its parents."""
    by_parent = [
        {(path, new) for path, _, new in changes if new and new.is_file}
        for changes in commit.differences.values()
    ]
    return set.intersection(*by_parent)


def _name(redaction: Redaction) -> str:
    return f"{_FOLDER}/{digest(redaction.entry, *redaction.strings)}.json"
