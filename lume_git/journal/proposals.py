"""The proposals log: what was proposed, and what a person made of it.

Each line stands alone, since clones merge their lines in no fixed order.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, cast

from lume_git.journal.instants import UNDATED, instant_in
from lume_git.journal.jsonl import json_lines
from lume_git.text.encoding import digest

MEMORY_FILE = "MEMORY.md"
RULES_SECTION = "## Standing rules"  # Of that file or a card. Approved rules go there.
SCHEMA = 1
ProposalKind = Literal[
    "durable", "topic", "supersedes", "rotate", "move", "retune", "archive", "retract", "decision"
]
ProposalState = Literal[
    "waiting", "candidate", "queued", "withdrawn", "approved", "rejected", "undone"
]
FROM_ENTRIES: tuple[ProposalKind, ...] = ("durable", "topic", "supersedes")

# Ranks. The higher, the sooner a proposal is put before a person.
CORRECTED = 9  # It takes the place of a line that is known to be wrong.
STATED = 6  # By `propose TEXT`.
READ = 4  # By a model.
UPKEEP = 3


class Edit(NamedTuple):
    """Replace the whole lines `old` with `new`; with no `old`, add `new` under `section`."""

    path: str
    old: str = ""
    new: str = ""
    section: str = ""


class Evidence(NamedTuple):
    id: str  # Of a raw entry, or of a fact.
    date: str
    quote: str


class Proposal(NamedTuple):
    kind: ProposalKind
    text: str  # The words that a reviewer may edit; or else what will be done.
    why: str
    edits: tuple[Edit, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    retracts: tuple[str, ...] = ()  # Ids of facts.
    by: str = "rules"
    about: str = ""  # Two proposals about the same thing are repeats, whatever their words.
    candidate: bool = False  # From a backfill: kept, but not waiting for anybody.
    at: str = ""
    project: str = ""  # Empty if it holds for all.
    rank: int = 0  # The higher, the sooner it is put before a person.

    @property
    def id(self) -> str:
        """From what it would do, so that clones agree, and other words never pass under it."""
        changes = (part for edit in self.edits for part in edit)
        return f"p-{digest(self.kind, self.text, *changes, *self.retracts)[:10]}"

    @property
    def path(self) -> str:
        return self.edits[0].path if self.edits else ""

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            **self._asdict(),
            "edits": [edit._asdict() for edit in self.edits],
            "evidence": [item._asdict() for item in self.evidence],
        }

    def record(self) -> dict[str, object]:
        fields = {key: value for key, value in self.as_json().items() if value}
        return {"v": SCHEMA, "op": "propose", **fields}


class Approval(NamedTuple):
    id: str  # The proposal's.
    key: str  # Its own, which an undo names.
    at: str
    who: str
    text: str  # The words as approved.
    edits: tuple[Edit, ...]  # As they were applied.
    week: str  # Whose rollup notes it; empty if it promoted nothing.
    tick: str = ""  # The commit that ticked it in REVIEW.md, if that is how it was given.


class Ledger(NamedTuple):
    proposals: dict[str, Proposal]  # Oldest first.
    approvals: list[Approval]  # Those in force.
    undone: list[Approval]
    rejected: dict[str, str]  # When, by id.
    unknown_lines: list[int]

    def state(self, proposal: Proposal) -> ProposalState:
        name = proposal.id
        if any(approval.id == name for approval in self.approvals):
            return "approved"
        if name in self.rejected:
            return "rejected"
        if any(approval.id == name for approval in self.undone):
            return "undone"
        return "candidate" if proposal.candidate else "waiting"

    @property
    def decided(self) -> set[str]:
        return {*self.rejected, *(approval.id for approval in self.approvals + self.undone)}

    def open(self, *, candidates: bool = False) -> list[Proposal]:
        """The undecided ones, less those that repeat what another clone proposed."""
        decided = self.decided
        earlier: dict[str, list[Proposal]] = {}
        found = []
        for name, proposal in sorted(
            self.proposals.items(), key=lambda item: (item[0] not in decided, item[1].candidate)
        ):
            names = [item.id for item in proposal.evidence]
            rivals = (other for name in names for other in earlier.get(name, ()))
            if name not in decided:
                if any(o.at != proposal.at and same_grounds(o, proposal) for o in rivals):
                    continue
                found.append(proposal)
            for name in names:
                earlier.setdefault(name, []).append(proposal)
        return [proposal for proposal in found if candidates or not proposal.candidate]


def same_grounds(one: Proposal, other: Proposal) -> bool:
    """Whether both rest on the same words of the same entry."""
    if one.about and other.about and one.about != other.about:
        return False  # One entry has corrected two lines.
    return {one.kind, other.kind} <= set(FROM_ENTRIES) and any(
        mine.id == theirs.id and (mine.quote in theirs.quote or theirs.quote in mine.quote)
        for mine in one.evidence
        for theirs in other.evidence
    )


def read_ledger(text: str) -> Ledger:
    proposals: list[Proposal] = []
    approvals: dict[str, Approval] = {}
    rejected: dict[str, str] = {}
    undone: set[str] = set()
    unknown = []
    for number, record in json_lines(text):
        op = record.get("op") if record.get("v") == SCHEMA else None
        try:
            if op == "propose":
                proposal = _proposal(record)
                # Words that were changed since, as by `redact`, are not what was proposed.
                proposals += [proposal] if proposal.id == record.get("id") else []
            elif op == "approve":
                name, key, at, who, words = _texts(record, "id key at who text")
                week, tick = _texts(record, "week tick")
                approvals[key] = Approval(name, key, at, who, words, _edits(record), week, tick)
            elif op == "reject":
                name, at = _texts(record, "id at")
                rejected[name] = max(at, rejected.get(name, ""))
            elif op == "undo":
                undone.update(map(str, record.get("keys", ())))
            else:
                unknown.append(number)
        except (TypeError, AttributeError, ValueError, OverflowError):
            unknown.append(number)
    by_id: dict[str, Proposal] = {}
    for proposal in sorted(proposals, key=_age):
        # Made again, it has newer evidence. A later backfill does not make it a candidate.
        if by_id.get(proposal.id, proposal).candidate or not proposal.candidate:
            by_id[proposal.id] = proposal
    ordered = sorted(approvals.values())
    in_force = [approval for approval in ordered if approval.key not in undone]
    return Ledger(by_id, in_force, [a for a in ordered if a.key in undone], rejected, unknown)


def is_memory(path: str) -> bool:
    return path.rpartition("/")[2].lower() == MEMORY_FILE.lower()


def line_count(text: str | None) -> int:
    return text.count("\n") + (not text.endswith("\n")) if text else 0


def worded_lines(text: str | None) -> list[str]:
    """The lines that say something, without their endings."""
    return list(filter(None, map(str.rstrip, (text or "").removeprefix("\ufeff").split("\n"))))


def line_changes(path: str, old: str | None, new: str | None) -> list[str]:
    """A hash for each line added or removed. An approval lists them, so it survives a rebase."""
    before, after = Counter(worded_lines(old)), Counter(worded_lines(new))
    signed = (("+", after - before), ("-", before - after))
    return [sign + digest(path, line) for sign, lines in signed for line in lines.elements()]


def approved_changes(lines: Iterable[str]) -> Counter[str] | None:
    """The `line_changes` that these lines of the log approve; None if none is an approval."""
    records = (record for _, record in json_lines("\n".join(lines)))
    lists = [
        record["lines"]
        for record in records
        if record.get("op") in ("approve", "undo") and isinstance(record.get("lines"), list)
    ]
    return Counter(str(change) for changes in lists for change in changes) if lists else None


def _age(proposal: Proposal) -> tuple[float, str, Proposal]:
    day = proposal.evidence[0].date if proposal.evidence else ""
    return (instant_in(proposal.at) or UNDATED).timestamp(), day, proposal


def _proposal(record: Mapping[str, Any]) -> Proposal:
    kind, text, why, by, about, at, project = _texts(record, "kind text why by about at project")
    if not (kind and text):
        raise ValueError
    evidence = (Evidence(*_texts(item, "id date quote")) for item in record.get("evidence", ()))
    retracts = tuple(map(str, record.get("retracts", ())))
    candidate = record.get("candidate") is True
    known = cast(ProposalKind, kind)  # A later release's kind is shown and applied like any other.
    made = Proposal(known, text, why, _edits(record), tuple(evidence), retracts, by, about)
    return made._replace(
        candidate=candidate, at=at, project=project, rank=int(record.get("rank", 0))
    )


def _edits(record: Mapping[str, Any]) -> tuple[Edit, ...]:
    return tuple(Edit(*_texts(edit, "path old new section")) for edit in record.get("edits", ()))


def _texts(record: Mapping[str, Any], keys: str) -> list[str]:
    values = [record.get(key, "") for key in keys.split()]
    for value in values:
        value.encode()  # Fails on all that is not whole, valid text.
    return values
