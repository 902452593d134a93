"""What the rule `memory` asks of a change: room, a person's approval, an approver's signature."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lume_git.config import LEVELS, POLICY_FILE, Config
from lume_git.git.objects import TooLarge
from lume_git.guard.change import Change
from lume_git.guard.findings import Code, Finding
from lume_git.guard.signatures import is_signed
from lume_git.guard.ticks import applies_signed_ticks
from lume_git.journal.layouts import PROPOSALS_FILE, Place
from lume_git.journal.proposals import approved_changes, line_changes, line_count, worded_lines
from lume_git.journal.redactor import Redactor
from lume_git.repo.policy import policy_at, read_policy
from lume_git.repo.version import Version
from lume_git.text.encoding import digest

_UNAPPROVED = "nobody approved this change"
_PROPOSE_IT = (
    "take it back and write it as an entry, which `git lume propose` reads "
    "(a person commits their own edits with `git lume approve --hand-edits`)"
)


def memory_findings(change: Change, path: str) -> list[Finding]:
    try:
        return list(_judged(change, path))
    except TooLarge as error:
        return list(_unread(change, path, error))


def _judged(change: Change, path: str) -> Iterator[Finding]:
    config, text = change.config, change.after.text(path)
    olds = [edge.before.text(path) for edge in change.edges]
    if path == POLICY_FILE:
        if _frees_memory(change):
            yield from _unsigned(change, path, "frees MEMORY.md from its approvers")
        return
    limit, length = config.limits["memory_lines"], line_count(text)
    grows = length > max(limit, *map(line_count, olds)) and not change.spans_commits
    if grows and not (len(olds) > 1 and _only_carries(change, path)):
        message = f"it has {length:,} lines, over the limit of {limit:,}"
        fix = "move detail into a file under topics/, and leave a pointer"
        yield _finding(change, path, "too-long", message, fix, text or "")._replace(line=limit + 1)
    if not config.needs_approval or _only_carries(change, path):
        return
    if not has_approval(change, path, olds[0], text):
        yield _finding(change, path, "unapproved", _UNAPPROVED, _PROPOSE_IT, text or "")
    if not (config.approvers and change.commit and applies_signed_ticks(change, path)):
        yield from _unsigned(change, path, "changes it")


def _unread(change: Change, path: str, error: TooLarge) -> Iterator[Finding]:
    """The note is too large before or after, or the log of approvals is. So none is shown."""
    try:
        about: str | None = change.after.text(path) or ""
    except TooLarge:
        about = change.commit
        fix = "move most of it into topic files"
        yield _finding(change, path, "too-large", str(error), fix, about)
    if change.config.needs_approval and not _is_signed(change):
        yield _finding(change, path, "unapproved", _UNAPPROVED, _PROPOSE_IT, about)
        yield from _unsigned(change, path, "changes it")


def _unsigned(change: Change, path: str, what: str) -> Iterator[Finding]:
    if change.config.approvers and change.commit and not _is_signed(change):
        message = f"no approver signed the commit that {what}"
        # Anybody can write a waiver, so none may be able to name this finding.
        yield _finding(change, path, "unsigned", message, "only an approver can make this commit")


def _finding(
    change: Change, path: str, code: Code, message: str, fix: str, about: str | None = None
) -> Finding:
    """A waiver can name it only if it is `about` one text or commit.

    Stored waivers hash the `message`, so its words must never change.
    """
    mark = "" if about is None else digest("memory", message, path, about)
    return Finding("memory", change.level("memory"), path, 1, message, fix, mark, path, code=code)


def has_approval(change: Change, path: str, old: str | None, new: str | None) -> bool:
    return _is_approved(change, path, old, new) or _is_signed(change)


def _is_signed(change: Change) -> bool:
    return is_signed(change.git, change.commit, change.config.approvers)


def _is_approved(change: Change, path: str, old: str | None, new: str | None) -> bool:
    """Whether approvals that arrive with the change name every line that it adds or removes."""
    log = change.after.layout.under_root(PROPOSALS_FILE)
    earlier = set(worded_lines(change.edges[0].before.text(log)))
    approved = approved_changes(set(worded_lines(change.after.text(log))) - earlier)
    return approved is not None and Counter(line_changes(path, old, new)) <= approved


def _only_carries(change: Change, path: str) -> bool:
    """Whether the change says nothing of its own: all it brings was judged in other commits."""
    after = worded_lines(change.after.text(path))
    sides = [edge.before for edge in change.edges]
    if not after and change.after.has(path) and not any(side.has(path) for side in sides):
        return False  # A new, empty one could hide another that was approved.
    if change.spans_commits:
        sides.append(change.after)
    elif len(sides) == 1:
        # No text on either side: a link, which could lead to anything.
        is_link = change.after.text(path) is None and sides[0].text(path) is None
        return after == worded_lines(sides[0].text(path)) and not is_link
    if len(sides) > 2:
        # Where all of them parted is too early a base: an old text would look like a new one.
        holders = (side for side in sides if _said(change, side, path) == after)
        return any(
            all(_has_overtaken(change, path, holder, other) for other in sides)
            for holder in holders
        )
    base = change.base
    before = _said(change, base, path)
    changed = [side for side in sides if _said(change, side, path) != before]
    if not all(_was_judged(change, path, base, side) for side in changed):
        return False
    texts = [_said(change, side, path) for side in changed]
    if len(texts) < 2:
        return after == (texts[0] if texts else before)
    # Taking one side whole is how a conflict waits for a person. A forced move may not.
    return (after in texts and not change.spans_commits) or _is_union(before, texts, after)


def _has_overtaken(change: Change, path: str, side: Version, other: Version) -> bool:
    """Whether `other` has nothing to add to the text of `side`, and that text was judged."""
    theirs = _said(change, other, path)
    if theirs == _said(change, side, path):
        return True
    fork = change.git.maybe("merge-base", side.commit or "", other.commit or "")
    base = Version(change.git, side.layout, fork)
    return theirs == _said(change, base, path) and _was_judged(change, path, base, side)


def _said(change: Change, side: Version, path: str) -> list[str]:
    """One side's lines, as the redactions that the other side's commits made leave them."""
    made = [waiver for edge in change.edges for waiver in edge.before.waivers]
    redactor = Redactor(made, set(side.waivers))
    return worded_lines(redactor.file(Place("note", path), side.text(path) or ""))


def _is_union(before: list[str], sides: Sequence[list[str]], after: list[str]) -> bool:
    kept = set(before).intersection(*sides)
    added = set().union(*sides) - set(before)
    return set(after) == kept | added


def _was_judged(change: Change, path: str, base: Version, side: Version) -> bool:
    """A branch that began before there were approvers needs one's signature on its text."""
    git, config = change.git, change.config
    if not config.approvers or not _is_laxer(policy_at(git, base.commit), config):
        return True
    span = [side.commit or "", *([f"^{base.commit}"] if base.commit else [])]
    return any(
        Version(git, side.layout, commit).text(path) == side.text(path)
        and is_signed(git, commit, config.approvers)
        for commit in git.text("rev-list", *span, "--", f":(literal){path}", POLICY_FILE).split()
    )


def _frees_memory(change: Change) -> bool:
    new = read_policy(change.after.text(POLICY_FILE))
    if new is None or not _is_laxer(new, change.config):
        return False  # A missing or broken policy leaves the last good one in force.
    if len(change.edges) == 1:
        return True
    # A merge may carry it from a branch that began under the same approvers, and was judged there.
    carried = any(
        not _is_laxer(new, side)
        for side in filter(None, (policy_at(change.git, e.before.commit) for e in change.edges))
    )
    return not carried or _is_laxer(policy_at(change.git, change.base.commit), change.config)


def _is_laxer(policy: Config | None, than: Config) -> bool:
    if policy is None or policy.root != than.root:
        return True
    if LEVELS.index(policy.rules["memory"]) < LEVELS.index(than.rules["memory"]):
        return True
    is_within = policy.approvers and set(policy.approvers) <= set(than.approvers)
    return bool(than.approvers and not is_within)
