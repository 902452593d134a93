"""What has become of each fault of history by the tip: it is open, held, restored or waived."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from lume_git.config import POLICY_FILE, Config, loosened
from lume_git.git.objects import TooLarge
from lume_git.guard.append_only import loss_finding
from lume_git.guard.findings import FORM_RULES, Finding, FindingState, Wipe, how_to_decide
from lume_git.guard.signatures import is_signed
from lume_git.journal.entries import Files
from lume_git.journal.find_losses import find_losses, still_lost
from lume_git.journal.gate import Gate
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import unit_glob
from lume_git.journal.loss import Loss
from lume_git.journal.proposals import line_count, worded_lines
from lume_git.journal.waivers import WAIVERS_FILE, Waiver
from lume_git.journal.wipes import is_empty, lacking, letters_of
from lume_git.journal.withheld import Withheld
from lume_git.repo.policy import policy_at, read_policy
from lume_git.repo.version import Version
from lume_git.text.plurals import counted


class Outcomes:
    def __init__(
        self, tip: Version, config: Config, waivers: Sequence[Waiver], *, is_range: bool
    ) -> None:
        self._waivers = waivers
        self._held: dict[str, Holdings] = {}  # What the tip holds, by path.
        self._tip, self._git, self._config, self._is_range = tip, tip.git, config, is_range

    def of(self, findings: Sequence[Finding]) -> list[Finding]:
        """Each finding in its state at the tip, split where its losses fared differently."""
        undone = self._undone(findings)
        settled: list[Finding] = []
        for finding in findings:
            if finding.losses:
                settled += self._losses(finding)
                continue
            if (finding.commit, finding.path) in undone or self._is_seen_mended(finding):
                state: FindingState = "restored"
            else:
                state = "waived" if self.is_waived(finding) else finding.state
            settled += self._with_held_lines(finding, state)
        return [f._replace(fix=_remedy(f), is_unread=self._is_unread(f)) for f in settled]

    def is_waived(self, finding: Finding) -> bool:
        """For a finding that is no loss."""
        if finding.code == "unsigned":
            return self._has_approvers_waiver(finding)
        # A redaction cleans the tip. The commit that holds the credential is still not to be sent.
        is_being_sent = self._is_range and finding.code == "credential"
        waivers = (w for w in self._waivers if not (is_being_sent and w.redaction))
        marks = {finding.mark, finding.waiver_mark}
        return finding.state == "waived" or any(marks.intersection(w.stay) for w in waivers)

    def _losses(self, finding: Finding) -> Iterator[Finding]:
        if finding.state == "waived":
            yield finding
            return
        try:
            unit, files = finding.unit, self._tip.unit(finding.unit)
        except TooLarge as error:  # Nothing can be looked for in that file, or put back into it.
            message = f"{finding.message}, and may not be back, since {error}"
            yield finding._replace(message=message, losses=())
            return
        then = self._at(finding.commit).waivers if self._waivers else []
        gate, held = Gate(self._waivers, self._tip.unit, set(then)), Holdings(files.values())
        rests = [gate.loss(unit, loss, self._config.append_only) for loss in finding.losses]
        absent = self._never_back(finding, [rest for rest in rests if rest], files)
        groups: dict[FindingState, list[Loss]] = {}
        for loss, rest in zip(finding.losses, rests, strict=True):
            if rest is None:
                groups.setdefault("waived", []).append(loss)
            elif held.holds(rest.entry) or (loss.missing and not rest.missing):
                groups.setdefault("restored", []).append(loss)
            else:
                for state, some in _states(finding, rest, absent[rest.entry.content]):
                    groups.setdefault(state, []).append(some)
        for state, losses in groups.items():
            part = loss_finding(unit, losses, finding.level)
            yield finding._replace(
                line=part.line, message=part.message, losses=part.losses, state=state
            )

    def _never_back(self, finding: Finding, losses: list[Loss], tip: Files) -> dict[str, set[str]]:
        """Like `still_lost`, less the lines that came back and were then moved or reworded."""
        absent = {content: set(lines) for content, lines in still_lost(losses, tip).items()}
        if _may_have_been_back(losses, absent, tip):
            for version in self._later(finding, unit_glob(finding.unit)):
                with suppress(TooLarge):
                    then = still_lost(losses, version.unit(finding.unit))
                    absent = {key: absent[key].intersection(then.get(key, ())) for key in absent}
        return absent

    def _later(self, finding: Finding, pathspec: str) -> Iterator[Version]:
        span = ("--ancestry-path", f"{finding.commit}..{self._tip.commit}")
        return map(self._at, self._git.text("rev-list", *span, "--", pathspec).split())

    def _with_held_lines(self, finding: Finding, state: FindingState) -> list[Finding]:
        """`finding` in its `state`. A restored note lacks the lines that may hold a password."""
        wipe, whole = finding.wipe, finding._replace(state=state)
        is_put_back = state == "restored" or finding.level == "error"
        if not (wipe and finding.state == "open" and is_put_back) or self.is_waived(finding):
            return [whole]
        withheld = finding.withheld
        if not withheld.lines:
            return [whole]
        try:
            standing = _rows(self._tip.text(finding.path) or "")
            held = [
                line
                for line in withheld.doubtful
                if not self._is_unwiped(finding, wipe._replace(gone=(line,)))
            ]
        except TooLarge:
            return [whole]
        if state == "open" and is_empty(_only(wipe.text, set(_rows(wipe.text)) - withheld.lines)):
            whole = whole._replace(state="waived")  # Nothing else is there to bring back.
        if not held:
            return [whole]
        rest = wipe._replace(gone=tuple(line for line in wipe.gone if line not in held))
        # The note's other lines only show where these belong, so none that has gone since is there.
        part = Wipe(_only(wipe.text, {*held, *standing}), tuple(held))
        message = f"{counted(len(held), 'line')} lost"
        others = [whole._replace(wipe=rest)] if rest.gone or whole.state == "open" else []
        return [*others, finding._replace(state="held", message=message, wipe=part)]

    def _is_seen_mended(self, finding: Finding) -> bool:
        try:
            return self._is_mended(finding)
        except TooLarge:
            return False

    def _is_mended(self, finding: Finding) -> bool:
        """Whether a later commit has put right what was wrong."""
        if finding.state == "waived":
            return False
        if finding.rule == "policy":
            before = policy_at(self._git, self._git.resolve(f"{finding.commit}^"))
            is_readable = read_policy(self._tip.text(POLICY_FILE)) is not None
            return is_readable and before is not None and not loosened(before, self._config)
        if finding.wipe:
            return self._is_unwiped(finding, finding.wipe)
        if finding.code == "too-long":
            return line_count(self._tip.text(finding.path)) <= self._config.limits["memory_lines"]
        if finding.rule not in FORM_RULES:
            return False
        if finding.entry is None:
            return not self._tip.has(finding.path)
        # Filing gives a heading its time and leaves the entry the same, so the text must go.
        heading = finding.entry.text.partition("\n")[0].rstrip()
        if finding.path not in self._held:
            self._held[finding.path] = Holdings(self._tip.documents([finding.path]).values())
        standing = self._held[finding.path].beginning_with(finding.entry.content)
        return not any(entry.text.startswith(heading) for entry in standing)

    def _is_unread(self, finding: Finding) -> bool:
        if (finding.rule, finding.code) != ("encoding", "too-large"):
            return False
        try:
            self._tip.text(finding.path)
        except TooLarge:
            return True
        return False

    def _is_unwiped(self, finding: Finding, wipe: Wipe) -> bool:
        """A note that got its lines back may have been edited since, as any note may."""
        from lume_git.guard.wipes import is_back_anywhere  # Too slow for `sync`.

        path = finding.path
        if is_back_anywhere(wipe, self._tip, path):
            return True
        if self._tip.text(path) == self._at(finding.commit).text(path):
            return False
        texts = (one.text(path) or "" for one in self._later(finding, f":(literal){path}"))
        withheld = finding._replace(wipe=wipe).withheld.lines  # A restore leaves these out.
        lines = [line for line in wipe.gone if line not in withheld] or wipe.gone
        wanted = {letters_of(line): line for line in lines}
        return any(not lacking(wanted, wipe.text, text) for text in texts)

    def _undone(self, findings: Sequence[Finding]) -> set[tuple[str | None, str]]:
        """The commits and paths of the changes to `MEMORY.md` that were taken back, and of those
        that took them back."""
        unapproved = [f for f in findings if f.code in ("unsigned", "unapproved")]
        undone: set[tuple[str | None, str]] = set()
        for first in unapproved:
            if (first.commit, first.path) in undone:
                continue
            path, literal = first.path, f":(literal){first.path}"
            before = self._wording(self._git.resolve(f"{first.commit}^"), path)
            span = (
                "--reverse",
                "--topo-order",
                "--ancestry-path",
                f"{first.commit}..{self._tip.commit}",
            )
            between = [first.commit or ""]
            for commit in self._git.text("rev-list", *span, "--", literal).split():
                between.append(commit)
                if self._wording(commit, path) == before:
                    # Those on another branch were not taken back with it.
                    taken_back = (one for one in between if self._git.is_ancestor(one, commit))
                    undone.update((one, path) for one in taken_back)
                    break
        return undone

    def _wording(self, commit: str | None, path: str) -> object:
        """To compare versions of a note by. One that is too large to read equals no other."""
        try:
            text = self._at(commit).text(path)
        except TooLarge:
            return object()
        return None if text is None else worded_lines(text)

    def _has_approvers_waiver(self, finding: Finding) -> bool:
        """Anybody can write a waiver, so an approver must have signed the commit of this one."""
        if not any(waiver.commit == finding.commit for waiver in self._waivers):
            return False
        log = f":(literal){self._tip.layout.under_root(WAIVERS_FILE)}"
        search = (
            "--format=%H",
            "--no-show-signature",
            f"-S{finding.commit}",
            self._tip.commit or "",
        )
        policy = policy_at(self._git, self._git.resolve(f"{finding.commit}^")) or self._config
        commits = self._git.text("log", *search, "--", log).split()
        return any(is_signed(self._git, commit, policy.approvers) for commit in commits)

    def _at(self, commit: str | None) -> Version:
        return Version(self._git, self._tip.layout, commit)


def _may_have_been_back(losses: list[Loss], absent: dict[str, set[str]], tip: Files) -> bool:
    """Whether the day has some absent line elsewhere, or in other words."""
    gone = {x for loss in losses for x in loss.gone if x in absent.get(loss.entry.content, ())}
    since = find_losses(losses[0].old, tip, "lines") if gone else []
    return bool(gone.difference(*(loss.gone for loss in since)))


def _rows(text: str) -> list[str]:
    return [row.strip() for row in text.split("\n")]


def _only(text: str, lines: Collection[str]) -> str:
    return "\n".join(row for row in text.split("\n") if row.strip() in lines)


def _states(
    finding: Finding, loss: Loss, absent: Collection[str]
) -> Iterator[tuple[FindingState, Loss]]:
    """The parts of a loss, each in its state. A sure credential may go without anyone's word."""
    still_gone = [line for line in loss.missing if line in absent] if finding.is_open_error else []
    withheld = Withheld.of(still_gone, loss.entry.lines, finding.cut_passwords)
    if withheld.credentials:
        yield "waived", loss._replace(missing=tuple(withheld.credentials))
    if withheld.doubtful:
        held = loss.without(withheld.credentials)  # The others lead them back to their entry.
        yield "held", held._replace(missing=tuple(withheld.doubtful), echoed=held.entry.worded)
    rest = loss.without(withheld.lines)
    if rest.missing or not loss.missing:
        yield "restored" if _is_back(rest, absent) else finding.state, rest


def _is_back(loss: Loss, absent: Collection[str]) -> bool:
    """Whether all that went is there again. Of lines that were only reworded, the old wordings."""
    lines = loss.gone or loss.missing
    return bool(lines) and set(lines).isdisjoint(absent)


def _remedy(finding: Finding) -> str:
    """What to do about a finding in a commit. A rule's own fix is for a staged change."""
    if not finding.needs_settling:
        return ""
    if finding.state == "held":
        return f"it may be a password, so its owner decides: {how_to_decide(finding.commit or '')}"
    if finding.wipe:
        return f"if that was not meant, run `git lume restore --history {finding.commit:.12}`"
    if any(loss.gone for loss in finding.losses):
        named = f" {finding.commit:.12}" if finding.state == "inherited" else ""
        return f"run `git lume restore --history{named}`: it brings the lost text back"
    return "it is committed, so the memory's owner must settle it; `git lume doctor` says how"
