"""Writing an entry. Once it is in the queue it is safe, whatever git is doing."""

import errno
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from lume_git.errors import Blocked, LumeError, Refused, UsageError
from lume_git.git.busy import operation_in_progress
from lume_git.guard.change import Change
from lume_git.guard.findings import open_errors, refusal
from lume_git.guard.rules import judge
from lume_git.journal.code_marks import CodeMark
from lume_git.journal.compose import compose, entry_id
from lume_git.journal.entries import Entry, parse
from lume_git.journal.instants import timestamp
from lume_git.repo.code import mark_of, mark_of_past
from lume_git.repo.files import MAX_FILE
from lume_git.repo.locks import NoLongerNeeded, lock
from lume_git.repo.people import author_name
from lume_git.repo.policy import policy_at
from lume_git.repo.projects import repo_mark
from lume_git.repo.queue import Queued, enqueue, queued
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.displaced import append_missing
from lume_git.store.landing import PLAN
from lume_git.store.pending import commit_queue
from lume_git.store.transaction import transact
from lume_git.text.encoding import digest, is_text, readable
from lume_git.text.markdown import one_line
from lume_git.text.secrets import find_secrets

MAX_ENTRY = 1024 * 1024
LONG_ENTRY = 2000
_RETRY_WINDOW = timedelta(minutes=2)
_CODE_IS_CURRENT = timedelta(days=1)  # An entry of an earlier time is not about today's code.
_PATIENCE = 30.0
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)  # As Linux's and macOS's sandboxes say it.


class WriteResult(NamedTuple):
    id: str
    path: str
    committed: bool
    warnings: tuple[str, ...] = ()
    memory: str | None = None  # "team" or "personal", where it is known to be one of those.


def write(
    repo: Repo,
    title: str,
    body: str,
    *,
    session: str | None = None,
    project: str | None = None,
    at: datetime | None = None,
    marks: Mapping[str, str] | None = None,
    files: Sequence[str] = (),
    commit: bool = True,
) -> WriteResult:
    """Add an entry to the session's shard and commit it.

    `at` and `marks` (more marker fields) are for entries that lume itself makes. Of `files`,
    those that the project's code has are recorded, along with those that the text names.
    Without `commit`, the entry waits for `commit_queued`, which commits many at once.
    """
    session, title = repo.session(session), one_line(title)
    warnings = _vet(repo, title, body, session)
    now = (at or repo.now()).astimezone(repo.calendar.zone)
    path = repo.layout.shard(repo.calendar.day_of(now), session)
    if repo.now() - now > _CODE_IS_CURRENT:
        code = mark_of_past(repo, project, files)
    else:
        code = mark_of(repo, project, f"{title}\n{body}", files)
    marker = {
        "id": entry_id(session, title, body, now),
        "session": session,
        "at": timestamp(now),
        "project": project or "",
        "repo": repo_mark(repo, project) if project else "",
        "author": author_name(repo.git),
        **code.fields(),
        **(marks or {}),
    }
    path, entry = _as_retry_or_new(repo, path, compose(f"{now:%H:%M} — {title}", marker, body), now)
    if len(repo.files.on_disk(path) or b"") + len(entry.text.encode()) > MAX_FILE:
        raise Refused(f"{path} would pass the limit of 32 MB", "write under another --session")
    try:
        item = enqueue(repo, path, entry)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
        warnings.append(_leave_in_shard(repo, path, entry))
        return WriteResult(entry.marker["id"], path, False, tuple(warnings))
    if commit:
        warnings += _commit(repo, item)
    return WriteResult(entry.marker["id"], path, not _is_waiting(repo, item), tuple(warnings))


def commit_queued(repo: Repo) -> list[str]:
    """Gives notices. What cannot be committed just now stays safe in the queue."""
    waiting = queued(repo)
    return _commit(repo, waiting[-1]) if waiting else []


def _as_retry_or_new(repo: Repo, path: str, entry: Entry, now: datetime) -> tuple[str, Entry]:
    """A retry is its first attempt. The same words about something else get an id of their own."""
    earlier, marker = _same_words(repo.for_reading(), entry, now), entry.marker
    project, files = marker.get("project", ""), CodeMark.read(marker).paths
    for shard, other in earlier:
        has_new_files = set(files).difference(CodeMark.read(other.marker).paths)
        is_same_project = other.marker.get("project", "") == project
        if is_same_project and not has_new_files and _purpose(entry) in ("", _purpose(other)):
            return shard, other
    if earlier:
        identity = digest(marker["id"], _purpose(entry), project, *files)[:12]
        entry = Entry(entry.text.replace(f" id={marker['id']}", f" id={identity}", 1))
    return path, entry


def _purpose(entry: Entry) -> str:
    """What it corrects, or how much of a transcript it tells."""
    return entry.marker.get("corrects") or entry.marker.get("through") or ""


def _leave_in_shard(repo: Repo, path: str, entry: Entry) -> str:
    """For a sandbox in which `.git` is read-only. In a worktree, only that one may be writable."""
    for checkout in filter(None, (repo.home(), repo)):
        try:
            append_missing(checkout, path, [entry])
        except OSError as error:
            if error.errno not in _READ_ONLY:
                raise
        else:
            return "the entry is saved in its shard; .git is read-only, so a later sync commits it"
    raise Blocked(
        f"the entry is not saved, since {repo.top} is read-only here",
        "if this is a sandbox, `git lume connect` run outside it lets entries through",
    )


def queue_record(repo: Repo, path: str, line: str) -> None:
    """Queue a line for a log, if the rules would let it be committed."""
    before = Version(repo.git, repo.layout, None)
    findings = judge(Change.of_edits(repo.config, before, {path: line}, repo.now()))
    if errors := open_errors(findings):
        raise refusal(errors)
    enqueue(repo, path, Entry(line, kind="record", last=False))


def _vet(repo: Repo, title: str, body: str, session: str) -> list[str]:
    if not title:
        raise UsageError("the title is empty", "give the entry a few words as its title")
    if not body.strip():
        raise UsageError("the body is empty", "give it with -m TEXT or on standard input")
    text = f"{title}\n{body}\n{session}"
    if len(text) > MAX_ENTRY or len(text.encode(errors="replace")) > MAX_ENTRY:
        raise Refused(
            "the entry is over the limit of 1 MB", "keep the bulk in a file and name that"
        )
    if not is_text(text):
        raise Refused("encoding: the entry is not UTF-8 text", "convert it, for one with iconv")
    warnings = []
    if secrets := find_secrets(text):
        level = (policy_at(repo.git, repo.git.head()) or repo.config).rules["secret"]
        complaint = f"secret: the entry holds a credential ({secrets[0].kind})"
        if level == "error":
            raise Refused(complaint, "take it out, and write where it is kept instead")
        if level == "warn":
            warnings.append(complaint)
    if len(body.split()) > LONG_ENTRY:
        warnings.append("this entry is over 2,000 words; shorter ones are easier to recall")
    return warnings


def _same_words(repo: Repo, entry: Entry, now: datetime) -> list[tuple[str, Entry]]:
    """Each shard and entry in which the same session wrote the same words a moment ago."""
    session = entry.marker["session"]
    # The queue first: an entry leaves it only after it has reached its shard.
    candidates = [(item.path, item.entry) for item in queued(repo)]
    for day in {repo.calendar.day_of(now), repo.calendar.day_of(now - _RETRY_WINDOW)}:
        shard = repo.layout.shard(day, session)
        for path in (shard, repo.layout.day_file(day)):
            with suppress(LumeError):
                text = repo.read(path)
                if entry.body in text:
                    candidates += [(shard, other) for other in parse(text).entries]
    found = []
    for path, other in sorted(candidates, key=lambda pair: _purpose(pair[1]) != _purpose(entry)):
        same = (other.marker.get("session"), other.title) == (session, entry.title)
        recent = other.at and abs(now - other.at) <= _RETRY_WINDOW and "id" in other.marker
        if same and recent and other.body == entry.body:
            found.append((path, other))
    return found


def _commit(repo: Repo, item: Queued) -> list[str]:
    if os.environ.get("LUME_IN_HOOK"):  # Committing would run that hook again, for ever.
        return ["the entry is saved; it was written from a hook, so the next command commits it"]
    try:
        home = repo.home()
        if home is None:
            when = f"the first lume command on {repo.branch_name} commits it"
            return [f"the entry is saved, and every checkout reads it; {when}"]
        repo = home
        done = transact(
            repo, commit_queue, patience=_PATIENCE, needed=lambda: _is_waiting(repo, item)
        )
        notices, why = done.news, "; ".join(map(str, done.refused))
        why = why or "the checkout has just left the memory's branch"
    except NoLongerNeeded:
        return []
    except (LumeError, OSError) as error:
        notices, why = [], str(error)
    if not _is_waiting(repo, item):
        return notices
    # A changed file would get in the way of `--continue`; readers see the queue meanwhile.
    if repo.is_on_branch() and not operation_in_progress(repo.git):
        with suppress(LumeError, OSError), lock(repo, "store", 1):
            if _is_waiting(repo, item) and not repo.state.has(PLAN):
                append_missing(repo, item.path, [item.entry])
    return [*notices, f"the entry is saved, and the next command will commit it: {readable(why)}"]


def _is_waiting(repo: Repo, item: Queued) -> bool:
    return repo.state.has(item.name)
