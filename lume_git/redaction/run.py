"""Taking an entry or a string out of the memory, wherever it stands."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lume_git.errors import Refused
from lume_git.git.grep import files_holding
from lume_git.git.trees import dirty_paths, list_tree
from lume_git.guard.content import secret_mark
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.journal.fingerprints import stored_hashes
from lume_git.journal.index import INDEX_FILE, format_index, is_hand_written
from lume_git.journal.layouts import Place
from lume_git.journal.redaction import NOTE, PrivateRedaction, scrubbed
from lume_git.journal.redactor import Redactor
from lume_git.journal.waivers import Waiver
from lume_git.redaction.conversations import holding, scrub_conversations
from lume_git.redaction.local_copies import scrub_local_state
from lume_git.redaction.other_copies import OtherCopies
from lume_git.redaction.rewrite import Rewrite
from lume_git.redaction.target import Target, quoting_entries
from lume_git.redaction.unpublished import Unpublished, changed_places, is_in_history, redactable
from lume_git.repo.locks import lock
from lume_git.repo.queue import queued
from lume_git.repo.redactions import private_record, private_redactions, release_marks, save_private
from lume_git.repo.repository import Repo
from lume_git.store.allow import waiver, with_waivers
from lume_git.store.displaced import rewrite_file
from lume_git.store.pending import commit_all_pending
from lume_git.store.transaction import PATIENCE, Edits, Transaction, transact
from lume_git.text.secrets import find_secrets
from lume_git.text.spellings import any_spelling


class RedactResult(NamedTuple):
    paths: list[str]
    elsewhere: list[str]  # Files that hold it too, and are not lume's to change.
    names: list[str]  # Files whose names hold it.
    renamed: Mapping[str, str] = {}  # The new paths of those that no remote has.
    spellings: Sequence[str] = ()  # A single word's other spellings, which were left as they are.
    unpushed: int = 0  # How many unpushed commits held it.
    rewritten: bool = False  # Whether those were written anew without it.
    published: bool = False  # Whether a remote has some of it.
    copies: Sequence[str] = ()  # What holds it in the clone's other branches and checkouts.
    unread: Sequence[str] = ()  # The checkouts that could not be searched.
    quoted_in: Sequence[str] = ()  # The addresses of other entries that have some of its words.

    def plus(self, other: "RedactResult") -> "RedactResult":
        held = [done for done in (self, other) if done.unpushed]
        return RedactResult(
            list(dict.fromkeys(self.paths + other.paths)),
            list(dict.fromkeys(self.elsewhere + other.elsewhere)),
            list(dict.fromkeys(self.names + other.names)),
            {**self.renamed, **other.renamed},
            self.spellings,
            max(self.unpushed, other.unpushed),
            bool(held) and all(done.rewritten for done in held),
            self.published or other.published,
            sorted({*self.copies, *other.copies}),
            sorted({*self.unread, *other.unread}),
            sorted({*self.quoted_in, *other.quoted_in}),
        )


def preview(repo: Repo, target: Target) -> RedactResult:
    def job(tx: Transaction) -> list[str]:
        committed, unsaved = _edits(tx, target)
        return list(committed | unsaved)

    spoken = [repo.state.path(one.name) for one in holding(repo, target.needles)]
    paths, found = transact(repo, job), Unpublished(repo, target)
    return _result(repo, found, [*paths, *found.other_files(), *spoken], OtherCopies(repo, target))


def redact(repo: Repo, target: Target, reason: str, *, rewrite: bool) -> RedactResult:
    """Commit the redaction, with a waiver by which the text is known if it ever comes back.

    Then the commits that no remote has lose the text, and the waiver loses every hash of what they
    alone held. If they are not all lume's, that needs `rewrite`, and every push waits for it.
    """
    with lock(repo, "sync", PATIENCE):  # No push may be under way.
        copies = OtherCopies(repo, target)
        paths, published = transact(repo, lambda tx: _redact_tip(tx, target, reason, copies))
        try:
            found, rewritten = transact(repo, lambda tx: _redact_history(tx, target, rewrite))
        finally:
            with lock(repo, "store", PATIENCE):
                paths += scrub_local_state(repo, [target.record], target.needles)
            spoken = scrub_conversations(repo, target.needles)
            if spoken:
                _keep_from_capture(repo, target)
            paths += spoken
    done = _result(repo, found, paths, copies)._replace(published=published)
    if rewritten is None:
        return done
    count = len(found.holders()) or 1  # Or only the waiver's own commit held a hash.
    renamed = {path: found.new_path(path) for path, _ in found.misnamed if rewritten}
    done = done._replace(names=sorted({*done.names, *renamed}), renamed=renamed)
    paths += found.other_files() if rewritten else []
    return done._replace(paths=paths, unpushed=count, rewritten=rewritten)


def redact_beside(repo: Repo, target: Target, *, dry_run: bool) -> list[str]:
    """Redact the conversations of a memory that shares sessions with the one that had the text.

    Says which conversations held it.
    """
    if dry_run:
        return [repo.state.path(one.name) for one in holding(repo, target.needles)]
    _keep_from_capture(repo, target._replace(record=target.record._replace(day="", lines=())))
    return scrub_conversations(repo, target.needles)


def _keep_from_capture(repo: Repo, target: Target) -> None:
    if private_record(repo.git, target.record) is None:
        save_private(repo.git, target.new_private_record())


def _redact_tip(
    tx: Transaction, target: Target, reason: str, copies: OtherCopies
) -> tuple[list[str], bool]:
    """Says which files were changed, and whether a remote has some of the text."""
    repo = tx.repo
    commit_all_pending(tx, notes=True)
    edits, unsaved = _edits(tx, target)
    # What is still uncommitted now was refused, and the waiver must not carry it in.
    if stuck := edits.keys() & dirty_paths(repo.git, repo.layout.pathspecs):
        cause = f"{min(stuck)} has changes that cannot be committed"
        raise Refused(cause, "`git lume sync` says why")
    found = Unpublished(repo, target)
    day_files = [repo.layout.home_of(target.record.day)] if target.record.day else []
    public = found.published_hashes([*edits, *day_files, *(path for path, _ in found.cleaned)])
    release_marks(repo.git, " ".join(public))  # An earlier redaction may have withheld some.
    record = _private_record(repo, found).with_more(places=copies.places)
    waivers = [one for one in tx.version.waivers if _is_about(one, target)]
    change: Edits = {}
    # Text that was lost earlier needs a waiver too, for `restore` to leave it out.
    if edits or (not waivers and is_in_history(repo, target)):
        change, made = _with_waiver(tx, edits, target, scrubbed(reason, target.needles))
        waivers.append(made)
    marks = {*record.unpublished_marks, *(target.record.strings if copies.names else ())}
    marks = marks.union(*map(_marks_of, waivers)) - public
    said = copies.message_marks.union(
        record.message_marks, *map(found.message_marks, found.commits)
    )
    places = (place for one in waivers if one.redaction for place in one.redaction.places)
    record = record.with_more(places=places)._replace(
        unpublished_marks=tuple(sorted(marks)), message_marks=tuple(sorted(said))
    )
    if waivers or unsaved or copies.names or record.holders or record.stand_ins:
        save_private(repo.git, record)  # First, so that no crash leaves the push free.
    tx.commit(change, "redact", sign=repo.find_note("MEMORY.md") in edits)
    for path, text in unsaved.items():
        rewrite_file(repo, path, text, tx.seen(path))
    return [*edits, *unsaved], not public.isdisjoint((*target.record.strings, *target.record.lines))


def _redact_history(
    tx: Transaction, target: Target, even_a_persons: bool
) -> tuple[Unpublished, bool | None]:
    """Also says whether the commits were written anew; None if they had no need."""
    found, record = Unpublished(tx.repo, target), private_record(tx.repo.git, target.record)
    rewrite = Rewrite(tx, found, record) if record else None
    if rewrite is None or not rewrite.is_needed:
        return found, None
    may_rewrite = even_a_persons or rewrite.is_all_lumes
    if may_rewrite:
        rewrite.run()
    return found, may_rewrite


def _private_record(repo: Repo, found: Unpublished) -> PrivateRedaction:
    """With every place and object that holds the text, in any unpushed commit or in the queue."""
    target = found.target
    record = private_record(repo.git, target.record) or target.new_private_record()
    places = set[str]()
    for file, text in found.cleaned.items():
        places |= changed_places(repo, file[0], found.text(file), text)
    files = found.misnamed.union(found.cleaned)
    holders = [commit.id for commit in found.holders()] + [blob.id for _, blob in files]
    stand_ins: dict[str, str] = {}
    for item in queued(repo):
        place, text = redactable(repo, item.path), item.entry.text
        if place and target.rewrite(place, item.path, text) != text:
            stand_ins |= {name: record.stand_in(name) for name in stored_hashes(text)}
    return record.with_more(places=places, holders=holders, stand_ins=stand_ins)


def _edits(tx: Transaction, target: Target) -> tuple[dict[str, str], dict[str, str]]:
    """The committed files that hold the text, and the uncommitted ones, each without it."""
    repo = tx.repo
    dirty = dirty_paths(repo.git, repo.layout.pathspecs)
    committed = _rewritten(repo, list_tree(repo.git, tx.head), tx.version.text, target)
    return committed, _rewritten(repo, dirty, tx.read, target)


def _result(repo: Repo, found: Unpublished, paths: list[str], copies: OtherCopies) -> RedactResult:
    target = found.target
    lines = [needle for needle in target.needles if "\n" not in needle]
    elsewhere = [path for path in files_holding(repo.git, lines) if path not in paths]
    files = repo.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    patterns = list(map(any_spelling, target.needles))
    names = [path for path in files if any(pattern.search(path) for pattern in patterns)]
    earlier = found.elsewhere().difference(elsewhere)
    others = sorted([*copies.names, *(f"an unpushed version of {path}" for path in earlier)])
    done = RedactResult(paths, elsewhere, names, copies=others, unread=copies.unread)
    return done._replace(quoted_in=quoting_entries(repo, target))


def _rewritten(
    repo: Repo, paths: Iterable[str], read: Callable[[str], str | None], target: Target
) -> dict[str, str]:
    edits = {}
    for path in paths:
        if place := redactable(repo, path):
            old = read(path) or ""
            new = target.rewrite(place, path, old)
            if new != old:
                edits[path] = new
    return edits


def _with_waiver(
    tx: Transaction, edits: dict[str, str], target: Target, reason: str
) -> tuple[Edits, Waiver]:
    """The whole of the redaction's commit, with a waiver for all that the rules say of it."""
    repo, before = tx.repo, tx.version
    places = (
        changed_places(repo, path, before.text(path) or "", text) for path, text in edits.items()
    )
    record = target.record._replace(places=tuple(sorted(set().union(*places))))
    made = waiver(repo, [], reason)._replace(redaction=record)
    redactor = Redactor([*before.waivers, made], private=private_redactions(repo.git))
    edits = {  # Other versions of the entry go in the same commit.
        path: redactor.file(repo.layout.place_of_text(path) or Place("note", path), text)
        for path, text in edits.items()
    }
    index = repo.layout.under_root(INDEX_FILE)
    old = tx.read(index)
    if old and not is_hand_written(old):
        edits[index] = format_index(NOTE)  # Its clipped lines could hold a part of it.
    findings = tx.findings(edits)
    if broken := [finding for finding in findings if finding.rule in ("delimiter", "facts")]:
        raise Refused(f"that would damage {broken[0].path}", "give more of the text around it")
    olds = [*target.needles, *(before.text(path) or "" for path in edits)]
    findings += _leaks_in_history(repo, _credentials(olds) - _credentials(edits.values()))
    made = waiver(repo, findings, reason)._replace(redaction=record)
    return with_waivers(tx, edits, made), made


def _marks_of(made: Waiver) -> set[str]:
    """The hashes by which a redaction's waiver names text."""
    marks = {mark for text in made.go for mark in (text.entry, *text.lines)}
    if one := made.redaction:
        marks.update((*one.strings, *one.places, one.entry, *one.lines))
    return marks - {""}


def _is_about(made: Waiver, target: Target) -> bool:
    one, other = made.redaction, target.record
    return one is not None and (one.strings, one.entry) == (other.strings, other.entry)


def _leaks_in_history(repo: Repo, credentials: set[str]) -> list[Finding]:
    """Findings for the commits that added these credentials, so that the waiver settles them."""
    marks = set(map(secret_mark, credentials))
    return [f for f in verify(repo.git).findings if f.mark in marks] if marks else []


def _credentials(texts: Iterable[str]) -> set[str]:
    return {text[secret.start : secret.end] for text in texts for secret in find_secrets(text)}
