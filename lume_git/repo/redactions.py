"""This clone's private records of its redactions, and the check that holds back a push."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lume_git.config import Config
from lume_git.errors import Refused
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Commit, commits_beyond
from lume_git.journal.loss import Loss
from lume_git.journal.redaction import (
    PrivateRedaction,
    Redaction,
    found_by_any,
    line_mark,
    string_marks,
    with_stand_ins,
)
from lume_git.journal.redactor import Redactor
from lume_git.journal.waivers import WAIVERS_FILE, read_waivers, waived_line
from lume_git.repo.branch import holds_policy
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.state import State
from lume_git.text.encoding import decode, digest
from lume_git.text.markdown import one_line

_FOLDER = "redactions"
_ACCEPTED = "--glob=refs/lume/accepted/*"
_HOLDS = "nothing was pushed, since commit {:.12} holds text that was redacted"
_TAG_HOLDS = "nothing was pushed, since a tag's message holds text that was redacted"
_REDACT_AGAIN = (
    "unless `git lume sync` squashes it, the memory's owner must run that `git lume redact` again, "
    "with --rewrite; another branch must be rebased so that it leaves the commit out"
)
_SQUASH = (
    "unless `git lume sync` squashes it, the memory's owner must, with "
    "`git pull --no-rebase && git reset --soft @{upstream} && git commit`"
)


def private_redactions(git: Git) -> list[PrivateRedaction]:
    state = State(git)
    records = (state.read(f"{_FOLDER}/{name}", PrivateRedaction) for name in state.names(_FOLDER))
    return [record for record in records if record]


def private_record(git: Git, redaction: Redaction) -> PrivateRedaction | None:
    """The record of an earlier redaction of the same text, if any."""
    return State(git).read(_name(redaction), PrivateRedaction)


def save_private(git: Git, record: PrivateRedaction) -> None:
    State(git).save(_name(record.redaction), record, durable=True)


def hold_back_marks(git: Git, losses: Sequence[Loss]) -> None:
    """Keep from every push the hashes by which a waiver would name their unpublished lines."""
    for record in private_redactions(git):
        marks = set(record.unpublished_marks)
        for loss in losses:
            for line in (line for line in loss.missing if _is_unpublished(line, record)):
                marks.update((loss.entry.digest, waived_line(loss.entry, line)))
        save_private(git, record._replace(unpublished_marks=tuple(sorted(marks))))


def release_marks(git: Git, listing: str) -> None:
    """Allow the hashes in `listing` to be pushed, since a remote already has their text."""
    for record in private_redactions(git):
        marks = tuple(mark for mark in record.unpublished_marks if mark not in listing)
        save_private(git, record._replace(unpublished_marks=marks))


def why_push_waits(git: Git, tips: Iterable[str]) -> tuple[str, str] | None:
    """The cause and the fix, if pushing these would give away what was redacted."""
    records = private_redactions(git)
    waiting = [one for one in records if one.holders or one.unpublished_marks or one.message_marks]
    for name in tips:
        if waiting and any(_says_it(git, tag, waiting) for tag in tags_behind(git, name)):
            return _TAG_HOLDS, "delete that tag, and make it again with another message"
        tip = git.resolve(name)
        if tip is None:
            continue
        commits = unpushed_commits(git, tip) if waiting or holds_policy(git, tip) else []
        for commit in commits:
            if waiting and gives_away(git, commit, waiting):
                return _HOLDS.format(commit.id), _REDACT_AGAIN
        if late := next(_redacted_later(git, commits, records), None):
            return _HOLDS.format(late.commit), _SQUASH if late.was_published else _REDACT_AGAIN
        if again := _published_again(git, tip, commits):
            return _HOLDS.format(again), _SQUASH
    return None


def awaits_rewrite(git: Git, tip: str) -> bool:
    """Whether a redaction that was made here has left its commits for `redact --rewrite`."""
    records, commits = private_redactions(git), unpushed_commits(git, tip)
    if any(commit.id in record.holders for commit in commits for record in records):
        return True
    return not all(late.was_published for late in _redacted_later(git, commits, records))


def refuse_merge_of_rewritten(git: Git, tips: Iterable[str]) -> None:
    """A branch from before a rewrite has the old commits, which no push could then leave out."""
    holders = {name for record in private_redactions(git) for name in record.holders}
    for tip in tips if holders else ():
        for commit in commits_beyond(git, tip, ["HEAD", *published_tips(git)]):
            if commit.id in holders:
                raise Refused(
                    f"this merge brings back commit {commit.id:.12}, which a redaction replaced",
                    "run `git merge --abort`, and rebase that branch onto this one first",
                )


class _RedactedLater(NamedTuple):
    commit: str
    was_published: bool  # Then a forced push dropped the redaction. Or else release 0.2.0 made it.


def _redacted_later(
    git: Git, commits: Sequence[Commit], records: Iterable[PrivateRedaction]
) -> Iterator[_RedactedLater]:
    """Each commit that adds text which a later one redacts.

    A redaction that has a private record and was never pushed is left to `gives_away`.
    """
    recorded = {mark for record in records for mark in _own_marks(record.redaction)}
    later: list[tuple[Redaction, bool]] = []
    for commit in reversed(commits):
        paths = {path for path, _ in written_by(commit) if path.endswith((".md", ".jsonl"))}
        logs = {path for path in paths if path.endswith(WAIVERS_FILE)}
        for redaction, was_published in later:
            if any(_is_in(_added_text(git, commit, path), redaction) for path in paths - logs):
                yield _RedactedLater(commit.id, was_published)
        waivers = (one for log in logs for one in read_waivers(_added_text(git, commit, log)))
        for redaction in (waiver.redaction for waiver in waivers if waiver.redaction):
            was_published = _was_published(git, redaction)
            if was_published or recorded.isdisjoint(_own_marks(redaction)):
                later.append((redaction, was_published))


def _published_again(git: Git, tip: str, commits: Sequence[Commit]) -> str | None:
    """A commit that adds redacted text which neither `tip` nor the remote's history has.

    That history lacks it after a forced push.
    """
    log = layout_of(policy_at(git, tip) or Config()).under_root(WAIVERS_FILE)
    redactions = [one.redaction for one in read_waivers(_text(git, tip, log)) if one.redaction]
    if not redactions:
        return None
    gone = _added_and_gone(git, tip, commits)
    marks = {mark for one in redactions for mark in one.lines}
    found = {line for line in gone if line_mark(line) in marks}
    found |= found_by_any([one for one in redactions if not one.entry], "\n".join(gone))
    for text in sorted(found):
        if not _history_holds(git, text):
            return next((gone[line] for line in gone if text in line), commits[0].id)
    return None


def _added_and_gone(git: Git, tip: str, commits: Sequence[Commit]) -> dict[str, str]:
    """Each line that one of `commits` adds to a text and `tip` has lost again, and that commit."""
    added: dict[str, str] = {}
    paths = set()
    for commit in commits:
        for path, _ in written_by(commit):
            if path.endswith((".md", ".jsonl")) and not path.endswith(WAIVERS_FILE):
                paths.add(path)
                added |= dict.fromkeys(_added_text(git, commit, path).split("\n"), commit.id)
    standing = {line for path in paths for line in _text(git, tip, path).split("\n")}
    return {line.rstrip(): commit for line, commit in added.items() if line not in standing}


def _history_holds(git: Git, text: str) -> bool:
    """Git's own search would need the text on its command line, where others can read it."""
    tips = published_tips(git)
    log = ("log", "-z", "-p", "--no-ext-diff", "--no-textconv", *tips, "--", "*.md", "*.jsonl")
    texts = (re.sub(r"(?m)^[-+ ]", "", patch) for patch in git.stream(*log))
    return bool(tips) and any(one_line(text) in one_line(one) for one in texts)


def _was_published(git: Git, redaction: Redaction) -> bool:
    """Whether a remote has its hashes, or had them in a commit that git's reflog remembers."""
    tips, marks, logs = published_tips(git), _own_marks(redaction), ("--", f"*{WAIVERS_FILE}")
    if not (tips and marks):
        return False
    if git.attempt("grep", "-qF", "-e", marks[0], *tips, *logs).returncode == 0:
        return True
    earlier_tips = git.attempt("rev-list", "--walk-reflogs", "--remotes").stdout
    search = ("log", "-1", "--format=%H", "--no-show-signature", f"-S{marks[0]}")
    dropped = ("--stdin", "--not", "--remotes")
    return bool(earlier_tips and git.run(*search, *dropped, *logs, stdin=earlier_tips))


def _own_marks(redaction: Redaction) -> tuple[str, ...]:
    return (redaction.entry, *redaction.lines) if redaction.entry else redaction.strings


def _is_in(text: str, redaction: Redaction) -> bool:
    if redaction.entry:
        return any(line_mark(line.rstrip()) in redaction.lines for line in text.split("\n"))
    return bool(redaction.found_in(text))


def _text(git: Git, commit: str, path: str) -> str:
    return decode(git.read(f"{commit}:{path}") or b"")


def _added_text(git: Git, commit: Commit, path: str) -> str:
    """The lines of a file that none of the commit's parents has there."""
    new, *old = (_text(git, one, path) for one in (commit.id, *commit.parents))
    known = {line for text in old for line in text.split("\n")}
    return "\n".join(line for line in new.split("\n") if line not in known)


def gives_away(git: Git, commit: Commit, records: Sequence[PrivateRedaction]) -> bool:
    """Whether the commit adds their redacted text or a hash of it, even after a rebase."""
    files = written_by(commit)
    objects = {commit.id, *(blob.id for _, blob in files)}
    if any(objects.intersection(record.holders) for record in records):
        return True
    if _says_it(git, commit.id, records):
        return True
    for path in (path for path, _ in files if path.endswith(WAIVERS_FILE)):
        commits = (commit.id, *commit.parents, *published_tips(git))
        log, *before = (git.read(f"{one}:{path}") or b"" for one in commits)
        for mark in (mark.encode() for record in records for mark in record.unpublished_marks):
            if mark in log and not any(mark in earlier for earlier in before):
                return True
    rows = (row for path, _ in files for row in _returned_rows(git, commit, path, records))
    return any(_is_unpublished(row, record) for row in rows for record in records)


def _says_it(git: Git, name: str, records: Sequence[PrivateRedaction]) -> bool:
    lines = message_of(git, name).split("\n")
    marks = message_marks(git, name, lines).union(map(line_mark, lines))
    return any(marks.intersection(record.message_marks) for record in records)


def _returned_rows(
    git: Git, commit: Commit, path: str, records: Sequence[PrivateRedaction]
) -> set[str]:
    """The lines with which the commit puts redacted text back in its old place."""
    place = layout_of(policy_at(git, commit.id) or Config()).place_of_text(path)
    if place is None:
        return set()
    text = _text(git, commit.id, path)
    clean = Redactor([], private=records).file(place, text)
    added = _added_text(git, commit, path) if clean != text else ""
    return set(filter(None, added.split("\n"))).difference(clean.split("\n"))


def _is_unpublished(row: str, record: PrivateRedaction) -> bool:
    marks = {line_mark(row), *string_marks(record.redaction.found_in(row))}
    has_old_id = with_stand_ins(row, record.stand_ins) != row
    return has_old_id or not marks.isdisjoint(record.unpublished_marks)


def accepted_tips(git: Git) -> list[str]:
    """Each remote's tip, as sync last accepted it."""
    return git.text("rev-parse", _ACCEPTED).split()


def published_tips(git: Git) -> list[str]:
    """A fetch may prune a tracking ref, but the tip that sync last accepted stays."""
    return sorted(set(git.text("rev-parse", "--remotes", _ACCEPTED).split()))


def unpushed_commits(git: Git, tip: str) -> list[Commit]:
    return list(commits_beyond(git, tip, published_tips(git)))


def message_of(git: Git, name: str) -> str:
    """Of a commit or a tag."""
    return decode(git.read(name) or b"").partition("\n\n")[2]


def message_marks(git: Git, name: str, lines: Iterable[str]) -> set[str]:
    """For lines of a commit's or a tag's message. A commit's marks take in its author and time,
    which a rebase keeps, so a later commit may use the same words."""
    headers = decode(git.read(name) or b"").partition("\n\n")[0].split("\n")
    author = "".join(header for header in headers if header.startswith("author "))
    return {digest(author, line) for line in lines}


def tags_behind(git: Git, name: str) -> Iterator[str]:
    """The annotated tag that `name` stands for, if any, and each tag that it points to in turn."""
    while found := git.lookup(name, kind=b"tag"):
        yield found[0]
        name = found[1].split()[1].decode()  # It starts with `object ID`.


def written_by(commit: Commit) -> set[tuple[str, Blob]]:
    """The plain files in the commit whose content differs from that in every parent."""
    by_parent = [
        {(path, new) for path, _, new in changes if new and new.is_file}
        for changes in commit.differences.values()
    ]
    return set.intersection(*by_parent)


def _name(redaction: Redaction) -> str:
    return f"{_FOLDER}/{digest(redaction.entry, *redaction.strings)}.json"
