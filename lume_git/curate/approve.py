"""A person's decision on a proposal: approving, rejecting, and undoing an approval."""

import os
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from typing import NamedTuple

from lume_git.curate.backlog import withdrawn
from lume_git.curate.facts import checked_words, new_record
from lume_git.curate.messages import deciding
from lume_git.curate.monthly import retractable
from lume_git.curate.proposals import edited_files, load_ledger, proposals_path, vet
from lume_git.curate.review_file import review_edits
from lume_git.curate.rollups import promotion_week, with_notes
from lume_git.errors import Refused, UsageError
from lume_git.journal.facts import Fact, scope
from lume_git.journal.instants import timestamp
from lume_git.journal.jsonl import json_lines, log_line, with_lines
from lume_git.journal.note_edits import Stale, applied, holds
from lume_git.journal.proposals import (
    MEMORY_FILE,
    SCHEMA,
    Approval,
    Edit,
    Ledger,
    Proposal,
    ProposalState,
    is_memory,
    line_changes,
    worded_lines,
)
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, faded, load_facts
from lume_git.repo.notes import memory_path
from lume_git.repo.people import identity
from lume_git.repo.repository import Repo
from lume_git.store.agent_check import refuse_agents
from lume_git.store.transaction import Transaction, transact
from lume_git.text.encoding import digest, readable
from lume_git.text.visible import revealed


class Decision(NamedTuple):
    id: str
    state: ProposalState
    commit: str | None  # None if it had been decided so already.
    paths: tuple[str, ...] = ()


class Tick(NamedTuple):
    """A person's decision, made by ticking a box in `REVIEW.md`."""

    commit: str
    who: str
    at: str

    @property
    def fields(self) -> dict[str, str]:
        return {"tick": self.commit, "who": self.who, "at": self.at}


def find(ledger: Ledger, name: str) -> Proposal:
    """By its id, or by a start of the id that no other shares."""
    start = name if name.startswith("p-") else f"p-{name}"
    found = [p for key, p in ledger.proposals.items() if len(start) > 5 and key.startswith(start)]
    if len(found) != 1:
        cause = "more than one proposal starts with" if found else "there is no proposal"
        raise Refused(f"{cause} {name!r}", "`git lume review --list` shows the ids")
    return found[0]


def is_editable(proposal: Proposal) -> bool:
    return any(edit.new.endswith(proposal.text) for edit in proposal.edits)


def reworded(proposal: Proposal, words: str) -> Proposal:
    if not is_editable(proposal):
        raise UsageError(f"{proposal.id} adds no words to edit", "approve or reject it as it is")
    words = checked_words(words, "the text").removeprefix("- ")
    edits = tuple(
        edit._replace(new=edit.new.removesuffix(proposal.text) + words)
        if edit.new.endswith(proposal.text)
        else edit
        for edit in proposal.edits
    )
    return proposal._replace(text=words, edits=edits)


def diff(repo: Repo, proposal: Proposal) -> str:
    """What approving would change, as a unified diff. Raises `Stale`."""
    lines: list[str] = []
    for path, texts in vet(repo, proposal).items():
        before, after = (revealed(readable(text)).splitlines() for text in texts)
        lines += unified_diff(before, after, f"a/{path}", f"b/{path}", n=2, lineterm="")
    lines += [revealed(f"-{fact.id}  {fact.text}") for fact in _to_retract(repo, proposal)]
    return "\n".join(lines)


def approve(
    repo: Repo, name: str, words: str | None = None, *, tick: Tick | None = None
) -> Decision:
    """Apply a proposal in one commit; with `words`, in those rather than its own."""
    if tick is None:
        refuse_agents("approve")

    def job(tx: Transaction) -> Decision:
        ledger = load_ledger(repo)
        proposal = find(ledger, name)
        state, named = ledger.state(proposal), proposal.id
        if state == "approved" and _is_in_place(repo, ledger, named):
            if words is None:
                return Decision(named, state, None)
            raise Refused(f"{named} is approved already", f"run `git lume approve --undo {named}`")
        for correction in withdrawn([proposal], Corrections(repo, Days(repo))).values():
            raise Refused(
                f"{named} is withdrawn, since entry {correction.latest[-1].item.id} corrects it",
                "if it does hold, write it in a new entry",
            )
        proposal = proposal if words is None else reworded(proposal, words)
        try:
            vet(repo, proposal)
        except Stale as error:
            raise Stale(
                f"{named} is stale: {error.cause}", f"run `git lume reject {named}`"
            ) from None
        except Refused as error:
            raise Refused(
                f"{named} cannot be applied: {error}", "mend that, or reject it"
            ) from None
        # What stands there already is not this approval's to undo.
        edits = [e for e in proposal.edits if e.old or not holds(repo.read(e.path), e.new)]
        # Two clones that apply one tick make one approval.
        key = digest(tick.commit, named)[:12] if tick else os.urandom(6).hex()
        at, week = tick.at if tick else repo.now().isoformat(), promotion_week(repo, proposal)
        facts = [
            new_record(repo, "retract", target=fact.id, reason=proposal.why, source=named)
            for fact in _to_retract(repo, proposal)
        ]
        record = {"op": "approve", "id": named, "key": key, "text": proposal.text, "week": week}
        record |= tick.fields if tick else {}
        approval = Approval(named, key, at, "", proposal.text, (), week)
        rollup = with_notes(tx, [approval]) if week else {}
        message = deciding("approve", ledger.proposals[named], proposal.text)
        return _commit(tx, message, record, edits, facts, rollup)

    return transact(repo, job)


def undo(repo: Repo, name: str) -> Decision:
    """Take an approval back. Whatever else has changed since stays."""
    refuse_agents("approve --undo")

    def job(tx: Transaction) -> Decision:
        ledger = load_ledger(repo)
        proposal = find(ledger, name)
        approvals = [approval for approval in ledger.approvals if approval.id == proposal.id]
        if not approvals:
            raise Refused(f"{proposal.id} is not approved, so there is nothing to undo")
        edits = dict.fromkeys(_inverse(e) for a in approvals for e in reversed(a.edits))
        try:
            edited_files(repo, edits)
        except Stale:
            raise Stale(
                f"what {proposal.id} wrote has been changed since", f"edit {proposal.path} by hand"
            ) from None
        back = [
            new_record(repo, "add", **_fields(fact), source=fact.source or proposal.id)
            for fact in _retracted_by(repo, proposal)
        ]
        record = {"op": "undo", "id": proposal.id, "keys": [a.key for a in approvals]}
        rollup = with_notes(tx, approvals[:1], undone=True)
        message = deciding("take back", proposal, approvals[0].text)
        return _commit(tx, message, record, list(edits), back, rollup)

    return transact(repo, job)


def approve_hand_edits(repo: Repo) -> Decision:
    """Commit `MEMORY.md` as the work tree has it, as approved by this person."""
    refuse_agents("approve")

    def job(tx: Transaction) -> Decision:
        path = memory_path(repo)
        text, old = tx.read(path), tx.version.text(path)
        if (text or "").replace("\r\n", "\n") == (old or "").replace("\r\n", "\n"):
            raise Refused(f"{path} has no uncommitted changes", "edit it first")
        for line in sorted(set(worded_lines(text)) - set(worded_lines(old))):
            if revealed(line) != line:
                cause = f"a new line holds characters that cannot be seen: {revealed(line)[:200]}"
                raise Refused(cause, f"take them out of {path}")
        record = {"op": "approve", "id": "hand-edits", "key": os.urandom(6).hex()}
        return _commit(tx, f"approve hand edits of {MEMORY_FILE}", record, [], [], {path: text})

    return transact(repo, job)


def reject(repo: Repo, name: str, reason: str = "", *, tick: Tick | None = None) -> Decision:
    reason = checked_words(reason, "the reason") if reason else ""

    def job(tx: Transaction) -> Decision:
        ledger = load_ledger(repo)
        proposal = find(ledger, name)
        state, named = ledger.state(proposal), proposal.id
        if state == "approved":
            raise Refused(f"{named} is approved already", f"run `git lume approve --undo {named}`")
        if state == "rejected":
            return Decision(named, state, None)
        record = {"op": "reject", "id": named, "reason": reason, **(tick.fields if tick else {})}
        commit = tx.commit(_logged(tx, _stamped(repo, record)), deciding("reject", proposal))
        return Decision(named, "rejected", commit)

    return transact(repo, job)


def _logged(tx: Transaction, record: Mapping[str, object]) -> dict[str, str | None]:
    path = proposals_path(tx.repo)
    log = with_lines(tx.committed(path), [log_line(record)])
    return {path: log, **review_edits(tx, log)}


def _commit(
    tx: Transaction,
    message: str,
    record: Mapping[str, object],
    edits: Sequence[Edit],
    facts: Sequence[Mapping[str, object]],
    others: Mapping[str, str | None],
) -> Decision:
    """One commit with exactly `edits`. Uncommitted changes to their files stay uncommitted."""
    repo = tx.repo
    working = {path: after for path, (_, after) in edited_files(repo, edits).items()}
    # A file that an undo empties was made by the approval.
    files = {path: text or None for path, text in _on_head(tx, edits).items()} | dict(others)
    for path in working:
        tx.read(path)
    changes = [
        change
        for path in filter(is_memory, files)
        for change in line_changes(path, tx.version.text(path), files[path])
    ]
    done = {"edits": [edit._asdict() for edit in edits], "previous": tx.head, "lines": changes}
    if facts:
        log = facts_path(repo)
        files[log] = with_lines(tx.committed(log), list(map(log_line, facts)))
    paths = tuple(files)
    files |= _logged(tx, {**_stamped(repo, record), **done})
    unstaged = {path: text for path, text in working.items() if text != (files[path] or "")}
    sign = "tick" not in record  # Then it is the tick that an approver has signed.
    commit = tx.commit(files, message, sign=sign, work_tree=unstaged)
    state: ProposalState = "undone" if record["op"] == "undo" else "approved"
    return Decision(str(record["id"]), state, commit, paths)


def _to_retract(repo: Repo, proposal: Proposal) -> list[Fact]:
    """The proposal's facts that still hold. One that was recalled or corrected since is kept."""
    if not proposal.retracts:
        return []
    facts = [fact for fact in retractable(repo) if fact.id in proposal.retracts]
    return faded(repo, facts) if proposal.kind == "archive" else facts


def _retracted_by(repo: Repo, proposal: Proposal) -> list[Fact]:
    """The facts that the proposal's approval retracted, and that have not been added again."""
    records = (record for _, record in json_lines(repo.read(facts_path(repo))))
    targets = [r.get("target") for r in records if r.get("source") == proposal.id]
    facts = load_facts(repo)
    held = {(fact.project, fact.text) for fact in facts.active}
    return [f for f in facts.all if f.id in targets and (f.project, f.text) not in held]


def _is_in_place(repo: Repo, ledger: Ledger, name: str) -> bool:
    """Whether the approved words are still there. If not, as after a conflict between clones, the
    proposal can be approved again."""
    return any(
        all(holds(repo.read(edit.path), edit.new) for edit in approval.edits[:1])
        for approval in ledger.approvals
        if approval.id == name
    )


def _on_head(tx: Transaction, edits: Sequence[Edit]) -> dict[str, str]:
    files: dict[str, str] = {}
    for edit in edits:
        text = files.get(edit.path, tx.version.text(edit.path))
        if text is None and tx.repo.git.maybe("check-ignore", "--", edit.path):
            raise Refused(
                f"git ignores {edit.path}", "take it out of .gitignore, or edit it by hand"
            )
        try:
            files[edit.path] = applied(text or "", edit)
        except Stale:
            raise Stale(f"{edit.path} has uncommitted changes there", "commit them first") from None
    return files


def _inverse(edit: Edit) -> Edit:
    return Edit(edit.path, edit.new, edit.old, edit.section)


def _fields(fact: Fact) -> dict[str, str]:
    keys = ("text", "priority", "confidence", "topic", "question")
    return {
        **{key: getattr(fact, key) for key in keys},
        "reason": scope(fact.project, fact.until, fact.repo, fact.code),
    }


def _stamped(repo: Repo, record: Mapping[str, object]) -> dict[str, object]:
    given = {key: value for key, value in record.items() if value}
    return {"v": SCHEMA, "at": timestamp(repo.now()), "who": identity(repo.git), **given}
