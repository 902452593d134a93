"""Auditing the memories of a repo that no policy covers. What they lost counts as inherited."""

from collections.abc import Sequence

from lume_git.config import Config, Rule
from lume_git.git.process import Git
from lume_git.git.trees import Commit, ancestry, dirty_paths, list_tree
from lume_git.guard.before_init import lenient_policy
from lume_git.guard.change import Change
from lume_git.guard.checked import Record, RememberedWalk, Walk, may_remember
from lume_git.guard.findings import Finding
from lume_git.guard.history import VerifyResult, change_in, found_in
from lume_git.guard.outcome import Outcomes
from lume_git.guard.rules import judge
from lume_git.journal.layouts import Layout
from lume_git.repo.policy import layout_of
from lume_git.repo.repository import Repo
from lume_git.repo.survey import other_memories
from lume_git.repo.version import Version

_RULES: tuple[Rule, ...] = ("append-only", "notes", "secret")


def with_other_memories(
    git: Git,
    tip: str,
    excluding: Sequence[str],
    result: VerifyResult,
    named: Config | None,
    *,
    remember: bool,
) -> VerifyResult:
    """`result`, with the findings in each other memory that the repo has or once had.

    `named` is one that the user has pointed to, in a place where lume would not look.
    """
    own, paths = layout_of(result.config), list_tree(git, tip)
    others = other_memories(own, {*paths, *result.strays})
    configs = [lenient_policy(*found) for found in others]
    if named and named.root not in (result.config.root, *(found.root for found in others)):
        configs.append(named)
    if not configs:
        return result
    found: list[list[Finding]] = [[] for _ in configs]
    seen: set[tuple[str, str]] = set()
    order: dict[str | None, int] = {}
    moved_in: set[str] = set()  # The roots from which days came into the repo's own memory.
    walk = Walk(git, tip, excluding)
    if remember and not excluding and may_remember(git):
        record = Record(git, "others", result.config, configs)
        walk = RememberedWalk(git, tip, ancestry(git, tip), record)
    for commit in walk.commits():
        order[commit.id] = len(order)
        for config, findings in zip(configs, found, strict=True):
            if _moves_a_day(commit, layout_of(config), own):
                walk.note(commit)
                moved_in.add(config.root)
            part = _part(commit, layout_of(config), own)
            if not any(part.differences.values()):
                continue
            for finding in judge(change_in(git, config, part), _RULES):
                walk.note(commit)
                key = (finding.path, finding.message)
                if len(commit.parents) == 1 or key not in seen:  # A merge repeats its branch.
                    findings.append(found_in(commit, finding._replace(state="inherited")))
                seen.add(key)
    walk.finish()
    merged, apart = list(result.findings), []
    own_tip = Version(git, own, tip)
    reported = {(finding.commit, finding.path) for finding in result.findings}
    for config, findings in zip(configs, found, strict=True):
        if config.root in moved_in and not any(map(layout_of(config).day_of, paths)):
            # It has become part of the repo's own, so its losses belong there.
            more = [one for one in findings if (one.commit, one.path) not in reported]
            merged += Outcomes(own_tip, config, own_tip.waivers, is_range=False).of(more)
        else:
            latest = Version(git, layout_of(config), tip)
            merged += Outcomes(latest, config, own_tip.waivers, is_range=False).of(findings)
            apart.append(config)
    merged.sort(key=lambda finding: order.get(finding.commit, len(order)))
    return result._replace(findings=merged, others=apart)


def _moves_a_day(commit: Commit, source: Layout, target: Layout) -> bool:
    changes = [change for changes in commit.differences.values() for change in changes]
    gone = {source.day_of(change.path) for change in changes if change.new is None} - {None}
    return bool(gone) and any(target.day_of(one.path) in gone for one in changes if one.new)


def uncommitted_in_others(git: Git, result: VerifyResult) -> list[Finding]:
    """What the work tree lacks of the other memories, if the history judged is this checkout's."""
    if not result.others or git.top is None or result.tip != git.head():
        return []
    own, repo = layout_of(result.config), Repo(git, result.config)
    pathspecs = [spec for config in result.others for spec in layout_of(config).pathspecs]
    dirty = dirty_paths(git, pathspecs)
    findings = []
    for config in result.others:
        layout = layout_of(config)
        edits = repo.files.texts_on_disk(path for path in dirty if _owns(layout, own, path))
        change = Change.of_edits(config, Version(git, layout, result.tip), edits, repo.now())
        findings += judge(change, ("append-only", "notes"))
    fix = "commit it, and `git lume restore --history HEAD` then keeps both the old and the new"
    return [finding._replace(fix=fix) for finding in findings if finding.needs_settling]


def _owns(layout: Layout, own: Layout, path: str) -> bool:
    """Whether `path` belongs to the memory of `layout`, rather than to the repo's own."""
    return bool(layout.place(path) and (not own.place(path) or layout.day_of(path)))


def _part(commit: Commit, layout: Layout, own: Layout) -> Commit:
    """The commit's changes to one memory. A file that only moved out of it has lost nothing."""
    differences = {}
    for parent, changes in commit.differences.items():
        arrived = {change.new for change in changes if not layout.place(change.path)}
        differences[parent] = [
            change
            for change in changes
            if _owns(layout, own, change.path)
            and not (change.new is None and change.old in arrived)
        ]
    return commit._replace(differences=differences)
