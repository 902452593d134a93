"""Judging a stretch of history, commit by commit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from lume_git.config import POLICY_FILE, RULES, Config, stricter
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Commit
from lume_git.guard.append_only import loss_finding
from lume_git.guard.before_init import LASTING_RULES, RootHistory, guess_policy
from lume_git.guard.change import Change
from lume_git.guard.checked import Record, RememberedWalk, Walk, may_remember
from lume_git.guard.fast_path import is_plain_write
from lume_git.guard.findings import Finding
from lume_git.guard.outcome import Outcomes
from lume_git.guard.readahead import with_texts
from lume_git.guard.rules import judge
from lume_git.repo.policy import layout_of, policy_at, policy_of_merge, read_policy
from lume_git.repo.version import Version
from lume_git.text.secrets import mask_secrets

if TYPE_CHECKING:
    from lume_git.repo.survey import Survey

_LATEST = 4_000_000_000  # A commit may claim any date, even one that datetime cannot hold.


class VerifyResult(NamedTuple):
    findings: list[Finding]
    commits: int
    whole: bool  # The whole history, rather than a range.
    tip: str | None = None
    config: Config = Config()  # Of the memory that was judged.
    others: Sequence[Config] = ()  # Of the repo's other memories, if they were audited too.
    strays: Collection[str] = ()  # The Markdown files, other than its days, that were deleted.
    uncommitted: Sequence[Finding] = ()  # What the next commit of the work tree would lose.
    survey: "Survey | None" = None  # What was read, and what was not.

    def failures(self, *, inherited: bool = False) -> list[Finding]:
        """A range fails on any open error; the whole history only on those that still matter.

        Lines that are held for a person fail only the whole history, so they hold up no push.
        """
        states = ["open", *(["inherited"] if inherited else []), *(["held"] if self.whole else [])]
        return [
            finding
            for finding in self.findings
            if finding.level == "error"
            and finding.state in states
            and (is_lasting(finding) or not self.whole)
        ]


def is_lasting(finding: Finding) -> bool:
    """Whether it does harm for as long as nobody settles it."""
    is_unapproved = finding.code in ("unsigned", "unapproved")
    return finding.rule in LASTING_RULES or is_unapproved or finding.is_unread


def verify(
    git: Git,
    tip: str | None = None,
    excluding: Sequence[str] = (),
    *,
    receiving: str | None = None,
    assume: Config | None = None,
    progress: Callable[[str], None] | None = None,
    automatic: bool = True,
    remember: bool = False,
) -> VerifyResult:
    """Judge the commits of `tip` (HEAD by default) that the revisions in `excluding` lack.

    `receiving` is the tip of the branch that they go to. Its policy also binds those that were
    made without it. Commits from before any policy are judged by `assume`, else the tip's policy,
    else a guess. Without `automatic`, the waivers that lume made by itself settle nothing.
    With `remember`, a whole history skips the commits that passed the last time.
    """
    tip = tip or git.head()
    if tip is None:
        return VerifyResult([], 0, not excluding)
    current = policy_at(git, tip) or assume or guess_policy(git, tip)
    latest = Version(git, layout_of(current), tip)
    waivers = [waiver for waiver in latest.waivers if automatic or not waiver.automatic]
    outcomes = Outcomes(latest, current, waivers, is_range=bool(excluding))
    walk, homes = Walk(git, tip, excluding), RootHistory(git, tip, assume or current)
    if remember and not (excluding or receiving) and may_remember(git):
        record = Record(git, "history", current, assume, waivers, homes.moves)
        walk = RememberedWalk(git, tip, homes.ancestry, record)
    walker = _Walker(git, homes, outcomes, receiving)
    for commit, texts in with_texts(git, layout_of(current), walk.commits()):
        if not commit.parents:
            refuse_shallow(git)
        if walker.judge(commit, texts):
            walk.note(commit)
        if progress and walker.commits % 100 == 1:
            progress(f"Checking history: {walker.commits - 1:,} commits")
    walk.finish()
    findings = outcomes.of(walker.findings)
    return VerifyResult(findings, walker.commits, not excluding, tip, current, (), walker.strays)


def change_in(git: Git, config: Config, commit: Commit, texts: Mapping[Blob, str] = {}) -> Change:
    made = datetime.fromtimestamp(min(commit.timestamp, _LATEST), UTC)
    return Change.of_differences(git, config, commit.differences, made, commit.id, texts)


def found_in(commit: Commit, finding: Finding) -> Finding:
    subject = mask_secrets(commit.subject)
    return finding._replace(commit=commit.id, author=commit.author, subject=subject)


def refuse_shallow(git: Git) -> None:
    if git.is_shallow():
        raise UsageError(
            "this clone is shallow, so losses could hide in the missing commits",
            "run `git fetch --unshallow` (in CI, fetch with depth 0)",
        )


class _Walker:
    def __init__(
        self, git: Git, homes: RootHistory, outcomes: Outcomes, receiving: str | None
    ) -> None:
        self._git, self._homes, self._outcomes = git, homes, outcomes
        self._floor = policy_at(git, receiving)
        self._descendants = {receiving}
        self._policies: dict[str, Config | None] = {}
        self._overruled: set[str] = set()  # Commits whose policy was loosened with no waiver.
        self._reported: set[tuple[str, str, bool]] = set()
        self.findings: list[Finding] = []
        self.strays: set[str] = set()
        self.commits = 0

    def judge(self, commit: Commit, texts: Mapping[Blob, str]) -> bool:
        """Whether the commit has a bearing on the result."""
        self.commits += 1
        policies = list(map(self._policy_at, commit.parents))
        inherited = self._policies[commit.id] = policy_of_merge(self._git, commit.parents, policies)
        if not self._overruled.isdisjoint(commit.parents):
            self._overruled.add(commit.id)
        floor = self._floor_for(commit)
        config = _raised(inherited, floor) if inherited and floor else inherited
        if not commit.differences or (config and is_plain_write(commit, config, texts)):
            return False
        judging, moved = (config, config) if config else self._homes.around(commit)
        change = change_in(self._git, judging, commit, texts)
        strays = _strays(commit, judging)
        self.strays.update(strays)
        if moved is not judging:
            change.after.layout = layout_of(moved)
        findings = judge(change, RULES if config else LASTING_RULES)
        unreported = [self._unreported(finding, commit, config is None) for finding in findings]
        for finding in filter(None, unreported):
            is_bound = config or (floor and finding.rule == "secret")
            if finding.state == "open" and not is_bound:
                finding = finding._replace(state="inherited")
            self.findings.append(found_in(commit, finding))
        changes_policy = any(POLICY_FILE in edge.paths for edge in change.edges)
        if changes_policy:
            self._take_policy(commit, change, inherited)
        return bool(findings or strays or changes_policy)

    def _floor_for(self, commit: Commit) -> Config | None:
        if self._descendants.isdisjoint(commit.parents):
            return self._floor
        self._descendants.add(commit.id)
        return None

    def _take_policy(self, commit: Commit, change: Change, inherited: Config | None) -> None:
        """A loosening that nobody waived does not bind the commits after it."""
        own = read_policy(change.after.text(POLICY_FILE))
        loosenings = (f for f in self.findings if f.commit == commit.id and f.rule == "policy")
        if not all(map(self._outcomes.is_waived, loosenings)):
            self._overruled.add(commit.id)
        if own and inherited and commit.id in self._overruled and stricter(own, inherited) != own:
            self._policies[commit.id] = stricter(own, inherited)
        elif own:
            self._policies[commit.id] = own
            self._overruled.discard(commit.id)

    def _policy_at(self, commit: str) -> Config | None:
        if commit not in self._policies:
            self._policies[commit] = policy_at(self._git, commit)
        return self._policies[commit]

    def _unreported(self, finding: Finding, commit: Commit, inherited: bool) -> Finding | None:
        """The finding without the losses that a merge only carries from a branch."""
        if not finding.losses:
            return finding
        keys = {(finding.unit, loss.entry.digest, inherited): loss for loss in finding.losses}
        is_merge = len(commit.parents) > 1
        if is_merge and finding.state == "waived":
            return None
        losses = [loss for key, loss in keys.items() if not (is_merge and key in self._reported)]
        if finding.is_open_error:
            self._reported.update(keys)
        if not losses:
            return None
        rest = loss_finding(finding.unit, losses, finding.level)
        return rest._replace(state=finding.state, cut_passwords=finding.cut_passwords)


def _strays(commit: Commit, config: Config) -> list[str]:
    changes = (change for changes in commit.differences.values() for change in changes)
    gone = (change.path for change in changes if change.new is None)
    return [path for path in gone if path.endswith(".md") and not layout_of(config).day_of(path)]


def _raised(config: Config, floor: Config) -> Config:
    """Approval stays as it was, since the merge that brings a `MEMORY.md` answers for it."""
    raised = stricter(config, floor)
    rules = {**raised.rules, "memory": config.rules["memory"]}
    return raised._replace(approval=config.approval, approvers=config.approvers, rules=rules)
