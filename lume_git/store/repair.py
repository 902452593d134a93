"""Turning hand-written changes that a rule refuses into ones that pass, with every word kept."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from itertools import filterfalse

from lume_git.guard.findings import Finding
from lume_git.journal.compose import as_text, filed, rewritten
from lume_git.journal.entries import Document, Entry
from lume_git.journal.gate import Gate
from lume_git.journal.layouts import HAND_SESSION, Place
from lume_git.journal.loss import Holdings, Loss
from lume_git.journal.merge import add_entries
from lume_git.journal.put_back import Remains, lost_part, woven
from lume_git.journal.summaries import period_of_heading
from lume_git.journal.waivers import WAIVERS_FILE, in_order, read_waivers
from lume_git.repo.redactions import private_redactions
from lume_git.store.transaction import Transaction
from lume_git.text.encoding import is_text
from lume_git.text.secrets import lines_with_secrets

_ROUNDS = 8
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
        document = self._document(path)
        held = Holdings([document])
        new = [entry for entry in entries if not held.holds_reformatted(entry)]
        self.edits[path] = add_entries(document, new)

    def take_staged_waivers(self) -> None:
        """`allow` leaves its waiver uncommitted. It goes with its change, and never without."""
        tx, log = self._tx, self._layout.under_root(WAIVERS_FILE)
        self.edits.pop(log, None)
        text, committed = tx.read(log), tx.version.text(log)
        if text == committed:
            return
        needs_them = len(tx.errors({**self.edits, log: text})) < len(tx.errors(self.edits))
        if needs_them or not (text or "").startswith(committed or ""):
            self.edits[log] = text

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
            if not ((waivers or gate.has_redactions) and place and text):
                continue
            unredacted = gate.unredacted(place, text)
            kept = gate.text(place, text) if place.is_append_only else unredacted
            if kept != unredacted:
                staying = Holdings([place.parse(kept)]).contents
                dropped = (
                    e.text for e in place.parse(unredacted).entries if e.content not in staying
                )
                self.to_hold.append((path, "waived", "".join(dropped)))
            if kept != text:
                self._set(path, kept)

    def mend(self) -> None:
        """Apply remedies until the rules pass, since one can uncover the next fault."""
        rounds = 0
        while errors := self._tx.errors(self.edits) if self.edits else []:
            rounds += 1
            by_path: dict[str, list[Finding]] = {}
            for error in errors:
                by_path.setdefault(error.path, []).append(error)
            if rounds > _ROUNDS and self.edits.keys().isdisjoint(by_path):
                self.refused += errors
                self.edits.clear()
            moves: list[tuple[str, Entry]] = []
            for path, findings in by_path.items():
                place = self._layout.place(path)
                if place and place.is_journal and rounds <= _ROUNDS:
                    moves += self._mend_file(path, place, findings)
                elif path in self.edits:
                    self.refused += findings
                    del self.edits[path]
            arrivals: dict[str, list[Entry]] = {}
            for path, entry in moves:
                arrivals.setdefault(path, []).append(entry)
            for path, entries in arrivals.items():
                self.add(path, entries)

    def _mend_file(
        self, path: str, place: Place, findings: Sequence[Finding]
    ) -> list[tuple[str, Entry]]:
        """Apply the most pressing remedy, and say which entries must go to other files."""
        if path not in self.edits:
            self.edits[path] = self._tx.read(path)
        if unfit := [finding for finding in findings if finding.rule in _UNFIT]:
            self._set_aside(path, unfit)
        elif any(finding.code == "conflict-marker" for finding in findings):
            self.edits[path] = re.sub(_CONFLICT, r"\1\2", self.edits[path] or "")
        elif losses := [loss for finding in findings for loss in finding.losses]:
            self.healed += [finding for finding in findings if finding.losses]
            self.edits[path] = add_entries(*self._healed(path, losses))
        else:
            self.refiled += findings
            return self._refile(path, place, findings)
        return []

    def _set_aside(self, path: str, findings: Sequence[Finding]) -> None:
        document = self._document(path)
        if any(finding.entry is None for finding in findings):
            self.to_hold.append((path, findings[0].rule, document.text))
            self._keep(path, Document(), document.entries)
            return
        unfit = {finding.entry.line: finding.rule for finding in findings if finding.entry}
        committed = Holdings(self._tx.version.documents([path]).values())
        staying = []
        for entry in document.entries:
            if entry.line not in unfit:
                staying.append(entry)
                continue
            self.to_hold.append((path, unfit[entry.line], entry.text))
            if entry.anchor in committed.by_anchor:  # It has grown: only the unfit lines go.
                bad = {*lines_with_secrets(entry.lines), *filterfalse(is_text, entry.lines)}
                rest = rewritten(entry, dict.fromkeys(bad - committed.lines))
                staying += [rest] if rest.text != entry.text else []
        self._keep(path, document, staying)

    def _healed(self, path: str, losses: Sequence[Loss]) -> tuple[Document, list[Entry]]:
        """The committed entries in their order, with any legal edits; and all that is new."""
        old, new = self._tx.version.documents([path])[path], self._document(path)
        lost = {loss.entry.content: loss for loss in losses}
        by_lines = self._tx.policy.append_only == "lines"
        before, now = Holdings([old]), Holdings([new])
        fresh = dict.fromkeys(e for e in new.guarded if e.content not in before.contents)
        left, entries = Remains(fresh), []
        for entry in old.entries:
            if by_lines and entry.content in lost:
                loss = lost[entry.content]
                remains = left.of(loss)
                if remains and remains in fresh:
                    del fresh[remains]
                    mended = woven(remains, entry, loss.missing)
                else:
                    mended = lost_part(loss)
                entries.append(mended if entry.last else _spaced(mended))
            elif entry.content in lost or entry.content in now.contents or not entry.lines:
                entries.append(entry)
            elif edited := next((e for e in fresh if e.anchor == entry.anchor), None):
                del fresh[edited]
                entries.append(edited if entry.last else _spaced(edited))
        if new.front and not any(loss.entry.kind == "front" for loss in losses):
            old = old._replace(front=new.front)
        added = [entry for entry in fresh if not before.holds_reformatted(entry)]
        return old._replace(entries=tuple(entries)), added

    def _refile(
        self, path: str, place: Place, findings: Sequence[Finding]
    ) -> list[tuple[str, Entry]]:
        document, today = self._document(path), self._tx.repo.today()
        day = min(place.day or today, today)
        if any(finding.entry is None for finding in findings):  # The file itself is misnamed.
            self.edits[path] = None
            return [(self._shard_for(day, entry), entry) for entry in document.guarded]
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


def _spaced(entry: Entry) -> Entry:
    text = entry.text.rstrip("\r\n") + "\n\n"
    if text == entry.text and not entry.last:
        return entry  # A copy would hold its parsed lines again, and a file may be large.
    return Entry(text, entry.line, entry.kind, last=False)
