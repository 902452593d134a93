"""Turning hand-written changes that a rule refuses into ones that pass, with every word kept."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from itertools import filterfalse

from lume_git.guard.findings import Finding
from lume_git.guard.rules import judge
from lume_git.guard.staged import staged_change
from lume_git.journal.compose import as_text, filed, rewritten
from lume_git.journal.copies import with_entries
from lume_git.journal.entries import Document, Entry
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import HAND_SESSION, Place
from lume_git.journal.waivers import WAIVERS_FILE, in_order, read_waivers
from lume_git.journal.wipes import is_empty, with_lines_back
from lume_git.repo.redactions import private_redactions
from lume_git.store.lost_lines import all_restorations, restorations_onto
from lume_git.store.transaction import Transaction
from lume_git.text.encoding import is_text
from lume_git.text.secrets import lines_with_secrets

_MISFILED = ("shard", "delimiter")
_UNFIT = ("secret", "encoding", "facts")
_CONFLICT = (
    r"(?ms)^<{7}[^\n]*\n(.*?)^={7}\r?\n(.*?)^>{7}[^\n]*\n?|^(?:<{7}|>{7})(?: [^\n]*)?\r?$\n?"
)


class Repair:
    """Edits on their way to a commit, and what had to be done to them."""

    def __init__(self, tx: Transaction, edits: dict[str, str | None]) -> None:
        self._tx, self._layout = tx, tx.repo.layout
        self.edits = edits
        self.healed: list[Finding] = []
        self.refiled: list[Finding] = []
        self.to_hold: list[tuple[str, str, str]] = []  # From which file, why, and the text.
        self.refused: list[Finding] = []  # Left in the work tree, uncommitted.
        self.to_fold: dict[date, set[str]] = {}  # Shards that took entries from a day's own file.

    def add(self, path: str, entries: Iterable[Entry]) -> None:
        if path not in self.edits:
            self.edits[path] = self._tx.read(path)
        mode = self._tx.policy.append_only
        self.edits[path] = with_entries(path, self.edits[path] or "", entries, mode)

    def take_staged_waivers(self) -> None:
        """`allow` leaves its waiver uncommitted. It goes with its change, and never without."""
        tx, log = self._tx, self._layout.under_root(WAIVERS_FILE)
        self.edits.pop(log, None)
        text, committed = tx.read(log), tx.version.text(log)
        if text == committed:
            return
        if not (text or "").startswith(committed or ""):
            self.edits[log] = text
        elif len(tx.errors({**self.edits, log: text})) < len(tx.errors(self.edits)):
            # Unless their change is still staged, they only happen to fit an overwrite.
            staged = judge(staged_change(tx.repo.git, tx.policy))
            if any(finding.state == "waived" for finding in staged):
                self.edits[log] = text

    def put_back_emptied_notes(self) -> None:
        """`MEMORY.md` and the identity files, unless a person has allowed the change."""
        edits = self.edits
        emptied = [path for path in edits if self._layout.is_vital(path) and is_empty(edits[path])]
        for finding in self._errors() if emptied else ():
            if finding.wipe and finding.path in emptied:
                text, old = edits[finding.path], finding.wipe.text
                edits[finding.path] = with_lines_back(text, old, self._tx.withheld)
                self.healed.append(finding)

    def drop_returned_text(self) -> None:
        """Take out what was redacted or waived, and a writer with a stale copy has put back."""
        log = self._layout.under_root(WAIVERS_FILE)
        waivers = self._tx.version.waivers
        if log in self.edits:  # A revert takes a waiver out of it, but no redaction goes that way.
            redactions = (waiver for waiver in waivers if waiver.redaction)
            waivers = in_order([*read_waivers(self.edits[log] or ""), *redactions])
        gate = Gate(waivers, self._tx.version.unit, private=private_redactions(self._tx.repo.git))
        for path, text in self.edits.items():
            place = self._layout.place(path)
            if not ((waivers or gate.redactor.has_redactions) and place and text):
                continue
            redacted = gate.redactor.file(place, text)
            kept = gate.text(place, text) if place.is_append_only else redacted
            if kept != redacted:
                staying = Holdings([place.parse(kept)]).contents
                dropped = (
                    e.text for e in place.parse(redacted).entries if e.content not in staying
                )
                self.to_hold.append((path, "waived", "".join(dropped)))
            if kept != text:
                self._set(path, kept)

    def mend(self) -> None:
        """Apply each remedy in turn. What is still at fault then is left out of the commit."""
        errors = self._errors()
        for remedy in (
            self._set_aside,
            self._unmark,
            self._put_back,
            self._put_back,  # The first round can reveal a loss that a similar entry had hidden.
            self._refile,
            self._refile,  # A misnamed file's entries are in a shard now, but may lack headings.
        ):
            before = dict(self.edits)
            remedy([finding for finding in errors if self._is_journal(finding.path)])
            if self.edits != before:
                errors = self._errors()
        while errors:
            self.refused += errors
            for path in {finding.path for finding in errors} & self.edits.keys() or {*self.edits}:
                del self.edits[path]
            errors = self._errors()

    def _errors(self) -> list[Finding]:
        """Those that are left, once any secrets that were cut are withheld."""
        errors = self._tx.errors(self.edits) if self.edits else []
        if not errors:
            return []
        from lume_git.store.cut_secrets import withhold_cut_secrets  # Too slow for each `write`.

        return self._tx.errors(self.edits) if withhold_cut_secrets(self._tx, errors) else errors

    def _is_journal(self, path: str) -> bool:
        place = self._layout.place(path)
        return place is not None and place.is_journal

    def _set_aside(self, findings: Sequence[Finding]) -> None:
        """Take out the entries that hold a secret, bad bytes or a false fact."""
        for path, unfit in _by_path(f for f in findings if f.rule in _UNFIT).items():
            document = self._document(path)
            if any(finding.entry is None for finding in unfit):
                self.to_hold.append((path, unfit[0].rule, document.text))
                self._keep(path, Document(), document.entries)
                continue
            rules = {finding.entry.line: finding.rule for finding in unfit if finding.entry}
            committed = Holdings(self._tx.version.documents([path]).values())
            staying = []
            for entry in document.entries:
                garbled = set(filterfalse(is_text, entry.lines)) - committed.lines
                if entry.line not in rules and not (garbled and "encoding" in rules.values()):
                    staying.append(entry)
                    continue
                self.to_hold.append((path, rules.get(entry.line, "encoding"), entry.text))
                if entry.anchor in committed.by_anchor:  # It has grown: only the unfit lines go.
                    bad = garbled | (lines_with_secrets(entry.lines) - committed.lines)
                    staying += [rewritten(entry, dict.fromkeys(bad))] if bad else []
            self._keep(path, document, staying)

    def _unmark(self, findings: Sequence[Finding]) -> None:
        """Keep both sides of each conflict that was left in."""
        for path in {finding.path for finding in findings if finding.code == "conflict-marker"}:
            self.edits[path] = re.sub(_CONFLICT, r"\1\2", self.edits[path] or "")

    def _put_back(self, findings: Sequence[Finding]) -> None:
        lost = [finding for finding in findings if finding.losses]
        planned = all_restorations(lost, but=self._tx.withheld)
        edited = self._tx.version.edited(self.edits)
        self.edits |= restorations_onto(edited, planned, self._tx.policy.append_only)[0]
        self.healed += lost

    def _refile(self, findings: Sequence[Finding]) -> None:
        """Give misplaced and badly headed entries their proper file and heading."""
        arrivals: dict[str, list[Entry]] = {}
        for path, faults in _by_path(f for f in findings if f.rule in _MISFILED).items():
            self.refiled += faults
            for target, entry in self._refile_from(path, faults):
                arrivals.setdefault(target, []).append(entry)
        for path, entries in arrivals.items():
            self.add(path, entries)

    def _refile_from(self, path: str, findings: Sequence[Finding]) -> list[tuple[str, Entry]]:
        """Says which entries must go to other files."""
        document, today = self._document(path), self._tx.repo.today()
        place = self._layout.place(path) or Place("misdated", path)
        day = place.day or today
        if any(finding.entry is None for finding in findings):  # The file itself is misnamed.
            self.edits[path] = None
            return [(self._shard_for(min(day, today), entry), entry) for entry in document.guarded]
        faults: dict[int, set[str]] = {}
        for finding in findings:
            faults.setdefault(finding.entry.line if finding.entry else 0, set()).add(finding.rule)
        staying, moves, clock = [], [], None
        for entry in document.entries:
            rules = faults.get(entry.line, set())
            if rules and place.kind == "summary":
                moves.append(self._summary_home(entry, place, today))
                continue
            if "delimiter" in rules or (rules and entry.kind != "entry"):
                entry = filed(entry, self._time_for(day, entry.time or clock))
            clock = entry.time or clock
            if "shard" in rules:
                moves.append((self._shard_for(day, entry), entry))
                if place.kind == "day":
                    self.to_fold.setdefault(day, set()).add(moves[-1][0])
            else:
                staying.append(entry)
        self._keep(path, document, staying)
        return moves

    def _summary_home(self, entry: Entry, place: Place, today: date) -> tuple[str, Entry]:
        from lume_git.journal.summaries import period_of_heading  # Too slow for each `write`.

        period = period_of_heading(entry, place.rung or "day")
        if period is None or period.start > today:
            return self._shard_for(today, entry), entry
        words = as_text(f"{entry.heading}\n\n{entry.body}")
        return self._layout.summary_file(period), Entry(f"## {period.title}\n\n{words}\n")

    def _shard_for(self, day: date, entry: Entry) -> str:
        return self._layout.shard(day, entry.marker.get("session") or HAND_SESSION)

    def _time_for(self, day: date, claimed: time | None) -> time:
        """The time that the text claims, unless that is still to come; else the best we know."""
        repo = self._tx.repo
        if claimed and repo.calendar.instant(day, claimed) <= repo.now():
            return claimed
        return repo.now().time() if day == repo.today() else time(23, 59)

    def _keep(self, path: str, document: Document, entries: Sequence[Entry]) -> None:
        self._set(path, document._replace(entries=tuple(entries)).text)

    def _set(self, path: str, text: str) -> None:
        committed = self._tx.version.text(path)
        if committed is not None and text.rstrip() == committed.rstrip():
            text = committed
        self.edits[path] = text if text.strip() or committed is not None else None

    def _document(self, path: str) -> Document:
        place = self._layout.place(path)
        return place.parse(self.edits.get(path) or "") if place else Document()


def _by_path(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    found: dict[str, list[Finding]] = {}
    for finding in findings:
        found.setdefault(finding.path, []).append(finding)
    return found
