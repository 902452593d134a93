"""Judging what is about to be committed."""

import os
from collections.abc import Collection

from lume_git.config import POLICY_FILE, RULES, Config, Rule, parse_config
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.git.staging import AskedDiffs, ask_staged, merge_heads
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.guard.rules import judge
from lume_git.journal.layouts import REVIEW_FILE
from lume_git.journal.waivers import WAIVERS_FILE, Waiver, waived_line
from lume_git.repo import clock
from lume_git.repo.disk import read_bytes
from lume_git.repo.policy import policy_at, policy_of_merge
from lume_git.repo.redactions import refuse_merge_of_rewritten


def check_staged(
    git: Git, rules: Collection[Rule] = RULES, asked: AskedDiffs | None = None
) -> list[Finding]:
    change = staged_change(git, asked=asked)
    refuse_merge_of_rewritten(git, merge_heads(git))
    findings = judge(change, rules)
    review = change.after.layout.under_root(REVIEW_FILE)
    if "memory" in rules and any(review in edge.paths for edge in change.edges):
        from lume_git.guard.ticks import new_ticks  # Too slow for each commit.
        from lume_git.harnesses.known import is_agent  # Too slow for each commit.

        findings += new_ticks(change, review) if is_agent() else ()
    return findings


def staged_change(
    git: Git, assume: Config | None = None, asked: AskedDiffs | None = None
) -> Change:
    if git.top is None:
        raise UsageError(
            f"{git.dir} has no work tree, so nothing is staged", "use `git lume verify`"
        )
    asked = asked or ask_staged(git)
    parents = list(asked)
    config = policy_of_merge(git, parents, [policy_at(git, parent) for parent in parents])
    differences = {parent: answer() for parent, answer in asked.items()}
    config = config or assume or _first_policy(git)
    change = Change.of_differences(git, config, differences, clock.now())
    if any(path.endswith(WAIVERS_FILE) for path in change.written):
        change.waivers = [one for one in change.waivers if not _is_left_over(one, change)]
    return change


def _is_left_over(waiver: Waiver, change: Change) -> bool:
    """Whether `allow` staged it for another change of a journal, which was then given up."""
    if not (waiver.go and waiver.wrote) or any(waiver in e.before.waivers for e in change.edges):
        return False
    return written_marks(change).isdisjoint(waiver.wrote)


def written_marks(change: Change) -> set[str]:
    """The marks of the entries and lines that a revert of the change would remove."""
    marks: set[str] = set()
    for path, document in change.after.documents(change.written).items():
        place = change.written[path]
        if not place.is_append_only:
            continue
        before = change.edges[0].before.holdings(place.unit)
        for entry in (entry for entry in document.guarded if entry.content not in before.contents):
            known = {line for old in before.by_anchor.get(entry.anchor, ()) for line in old.lines}
            marks.update(waived_line(entry, line) for line in entry.worded if line not in known)
            marks.add(entry.digest)
    return marks


def _first_policy(git: Git) -> Config:
    data = read_bytes(os.path.join(git.cwd, POLICY_FILE))
    if data is None:
        raise NoPolicy(f"{git.cwd} has no {POLICY_FILE}", "run `git lume init` there first")
    return parse_config(data)


class NoPolicy(UsageError):
    """The branch has never had a policy, so a hook has nothing to enforce."""
