"""The rule `append-only`: committed text survives, against every parent."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lume_git.config import Level
from lume_git.git.objects import TooLarge
from lume_git.git.trees import diff_trees
from lume_git.guard.change import Change, Edge
from lume_git.guard.findings import USE_RESTORE, Code, Finding, FindingState, heading_of
from lume_git.guard.undone import is_undone
from lume_git.journal.entries import Files
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import unit_glob
from lume_git.journal.loss import Loss
from lume_git.repo.version import Version
from lume_git.text.plurals import counted, first_few

_NAMED = 8
_Verdict = tuple[Loss, Level, FindingState]
_lost_by: dict[tuple[str, str, str], set[str]] = {}  # By commit, unit and policy.


def append_only(change: Change) -> Iterator[Finding]:
    reported: set[tuple[str, str]] = set()
    for edge in change.edges:
        for unit, paths in _changed_units(edge, change.after).items():
            try:
                verdicts = _judged(change, edge, unit, paths)
            except TooLarge:
                verdicts = _judged_since_readable(change, edge, unit, paths)
            groups: dict[tuple[str, Level, FindingState], list[Loss]] = {}
            for loss, level, state in verdicts:
                if (unit, loss.entry.content) not in reported:
                    groups.setdefault((loss.path, level, state), []).append(loss)
            for (_, level, state), losses in groups.items():
                if (level, state) == ("error", "open"):
                    reported.update((unit, loss.entry.content) for loss in losses)
                yield loss_finding(unit, losses, level)._replace(state=state)


def loss_finding(unit: str, losses: Sequence[Loss], level: Level) -> Finding:
    names = first_few([f'"{heading_of(loss.entry)}"' for loss in losses], _NAMED)
    count = sum(loss.line_count for loss in losses)
    lines = counted(count, "line")
    if level == "warn":
        message, fix = f"{lines} reworded in {names}", "next time, add a correction below it"
    else:
        message = f"{lines} lost from {names}" if count else f"{names} no longer stands whole"
        fix = USE_RESTORE
    first = losses[0]
    finding = Finding("append-only", level, first.path, first.entry.line, message, fix)
    code: Code = "reworded" if level == "warn" else "lost"
    return finding._replace(unit=unit, losses=tuple(losses), code=code)


def _changed_units(edge: Edge, after: Version) -> dict[str, list[str]]:
    changed: dict[str, list[str]] = {}
    for path in edge.paths:
        place = edge.before.layout.place(path) or after.layout.place(path)
        if place and place.is_append_only:
            changed.setdefault(place.unit, []).append(path)
    return changed


def _judged(change: Change, edge: Edge, unit: str, paths: list[str]) -> list[_Verdict]:
    after, mode = change.after, change.config.append_only
    shrunk = [p for p in paths if not (after.text(p) or "").startswith(edge.before.text(p) or "")]
    old = edge.before.documents(shrunk)
    if not old:
        return []
    from lume_git.journal.find_losses import find_losses, is_slight  # Too slow for each commit.

    if not find_losses(old, after.documents(paths), mode):
        return []
    # Only now is it worth listing the tree, for the day's other files.
    old = edge.before.unit(unit)
    gate = change.gate(edge)
    if len(change.edges) > 1 and gate.redactor.has_redactions:
        gate.redactor.learn(unit, change.base.unit(unit).values())
    waived, losses = [], []
    for loss in find_losses(old, after.unit(unit), mode):
        if not loss.missing and _only_joins_sides(change, unit, loss):
            continue
        is_revert = len(change.edges) == 1 and is_undone(edge.before, after, unit, loss)
        rest = None if is_revert else gate.loss(unit, loss, mode)
        if rest is None:
            waived.append(loss)
        else:
            losses.append(rest)
    losses = _less_carried(change, edge, unit, losses)
    may_reword = mode == "lines" and not change.config.strict
    is_tolerated = may_reword and is_slight(losses, old)
    verdicts: list[_Verdict] = [(loss, "error", "waived") for loss in waived]
    for loss in losses:
        only_warns = is_tolerated and not _is_unshared(change, unit, loss)
        verdicts.append((loss, "warn" if only_warns else "error", "open"))
    return verdicts


def _judged_since_readable(
    change: Change, edge: Edge, unit: str, paths: list[str]
) -> list[_Verdict]:
    """What a file lost while too large to read is blamed on the change that shrinks it."""
    if edge.before.commit is None or not _is_readable(change.after, unit):
        return []  # Reported once, for the file.
    commits = change.git.text("rev-list", edge.before.commit, "--", unit_glob(unit))
    for commit in commits.split():
        earlier = Version(change.git, edge.before.layout, commit)
        if _is_readable(earlier, unit):
            paths = sorted({*paths, *earlier.unit(unit)})
            span = Change(change.config, [Edge(earlier, paths)], change.after, change.now)
            with suppress(TooLarge):  # The waivers' own log.
                return _judged(span, span.edges[0], unit, paths)
    return []


def _is_readable(version: Version, unit: str) -> bool:
    try:
        version.unit(unit)
    except TooLarge:
        return False
    return True


def _only_joins_sides(change: Change, unit: str, loss: Loss) -> bool:
    """Whether an entry that must stay whole has only gained, in a merge, the other side's lines."""
    if len(change.edges) == 1 or loss.became is None:
        return False
    files = (file for edge in change.edges for file in edge.before.unit(unit).values())
    return Holdings(files).lines.issuperset(loss.became.lines)


def _is_unshared(change: Change, unit: str, loss: Loss) -> bool:
    """Whether a merge replaces what one side wrote. Two sides' lines can be alike by chance."""
    if len(change.edges) == 1:
        return False
    return not change.base.holdings(unit).lines.issuperset(loss.missing)


def _less_carried(change: Change, edge: Edge, unit: str, losses: list[Loss]) -> list[Loss]:
    """`losses` without the lines that the other side's commits took out within the rules.

    Comparing two tips cannot tell those from lost ones: small rewordings add up, and a line that
    was ticked and then waived matches no waiver.
    """
    others = [other.before for other in change.edges if other is not edge]
    if change.spans_commits:
        others = [change.after]
    if not others or not losses:
        return losses
    from lume_git.journal.find_losses import still_lost  # Too slow for each commit.

    shared = _inherited(losses, change.base.unit(unit), edge.before.unit(unit))
    carried: dict[str, set[str]] = {loss.entry.content: set() for loss in losses}
    for other in others:
        absent = still_lost(losses, other.unit(unit))
        # A line that went with its whole report is not absent while a namesake has it.
        fewer = change.base.holdings(unit).line_counts - other.holdings(unit).line_counts
        dropped = {key: lines & {*absent.get(key, ()), *fewer} for key, lines in shared.items()}
        if any(dropped.values()):
            unlawful = _lost_between(change, edge.before, other, unit)
            for content, lines in dropped.items():
                carried[content] |= lines - unlawful
    rests = ((loss, loss.without(carried[loss.entry.content])) for loss in losses)
    return [rest for loss, rest in rests if rest.missing or not loss.missing]


def _inherited(losses: Sequence[Loss], base: Files, side: Files) -> dict[str, set[str]]:
    """The lines that each entry of `side` has from `base`, and not by saying the same anew."""
    from lume_git.journal.match import earlier_lines  # Too slow for each commit.

    earlier, before = earlier_lines(base, side), Holdings(base.values())
    gained = Holdings(side.values()).line_counts - before.line_counts
    found = {}
    for entry in (loss.entry for loss in losses):
        # Of an entry that stands twice, only one copy is paired.
        namesakes = [line for old in before.by_anchor.get(entry.anchor, ()) for line in old.lines]
        own = earlier.get(entry.content, namesakes)
        found[entry.content] = {line for line in entry.lines if line in own or line not in gained}
    return found


def _lost_between(change: Change, known: Version, tip: Version, unit: str) -> set[str]:
    """The lines of `unit` that the commits of `tip` beyond `known` lost against the rules."""
    git, pathspec = change.git, unit_glob(unit)
    span = (tip.commit or "", f"^{known.commit}", "--", pathspec)
    lost: set[str] = set()
    for commit in git.text(
        "rev-list", "--reverse", "--topo-order", "--full-history", *span
    ).split():
        key = (commit, unit, repr(change.config))
        if key not in _lost_by:
            layout, edges = change.after.layout, []
            for parent in git.text("rev-parse", f"{commit}^@").split():
                paths = [one.path for one in diff_trees(git, parent, commit, [pathspec])]
                edges.append(Edge(Version(git, layout, parent), paths))
            step = Change(change.config, edges, Version(git, layout, commit), change.now, commit)
            errors = (finding for finding in append_only(step) if finding.is_open_error)
            _lost_by[key] = {line for finding in errors for line in finding.missing}
        lost |= _lost_by[key]
    return lost
