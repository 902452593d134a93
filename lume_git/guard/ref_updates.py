"""Judging a branch's move from one commit to another: a push, a reset, a rebase."""

from collections.abc import Iterable, Iterator, Sequence

from lume_git.config import Config, Rule
from lume_git.errors import Refused
from lume_git.git.process import Git, short_name
from lume_git.git.trees import diff_trees
from lume_git.guard.change import Change, Edge
from lume_git.guard.checked import Record, may_remember
from lume_git.guard.content import returned_text
from lume_git.guard.findings import Finding, open_errors
from lume_git.guard.history import verify
from lume_git.guard.rules import judge
from lume_git.guard.withdrawn import withdrawn_passwords
from lume_git.repo import clock
from lume_git.repo.branch import default_branches, holds_policy, recorded_branch
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.published import last_published
from lume_git.repo.redactions import why_push_waits
from lume_git.repo.version import Version
from lume_git.text.secrets import mask_secrets

Update = tuple[str, str, str]  # Old id, new id and ref, with zeros for "none".
_PUSH_BY_NAME = "push your own branches by name; the memory goes by `git lume sync`"


def check_push(git: Git, remote: str, updates: Iterable[Update]) -> list[Finding]:
    updates = list(updates)
    if reason := why_push_waits(git, [new for _, new, _ in updates]):
        raise Refused(*reason)
    if has_own_branch(git):
        updates = [update for update in updates if _is_on_own_branch(git, update[1])]
        if updates:
            _require_memorys_remote(git, remote)
        if any(old == git.zero for old, _, _ in updates):
            _require_memorys_address(git, remote)
    for old, new, ref in updates:
        if git.zero not in (old, new) and git.lookup(old) is None and policy_at(git, git.head()):
            raise Refused(f"{ref} has commits there that this clone lacks", "run `git lume sync`")
    branch = recorded_branch(git)
    memory = git.resolve(f"refs/remotes/{remote}/{short_name(branch)}") if branch else None
    findings = check_updates(git, updates, [f"--remotes={remote}"], memory)
    return findings or list(dict.fromkeys(_withdrawn(git, updates)))


def _withdrawn(git: Git, updates: Iterable[Update]) -> Iterator[Finding]:
    """In the commits since `init`. A tip that another one stands on is searched with that."""
    olds = {tip: git.resolve(old) for old, new, _ in updates if (tip := git.resolve(new))}
    for tip in git.text("merge-base", "--independent", *olds).split() if olds else ():
        if config := policy_at(git, tip):
            found = withdrawn_passwords(Version(git, layout_of(config), tip), olds[tip])
            yield from (finding for finding in found if policy_at(git, finding.commit))


def _is_on_own_branch(git: Git, commit: str) -> bool:
    """Whether it has history in common with the memory, under whatever name it is pushed."""
    branch = recorded_branch(git) or ""
    return holds_policy(git, commit) and git.maybe("merge-base", commit, branch) is not None


def _require_memorys_remote(git: Git, remote: str) -> None:
    """`remote` is a name, or a URL that was given to `git push`."""
    name = short_name(recorded_branch(git) or "")
    chosen = git.settings.get(f"branch.{name}.pushremote") or git.settings.get(
        f"branch.{name}.remote"
    )
    if remote not in (chosen, git.settings.get(f"remote.{chosen}.url")):
        where = f"its remote is {chosen}" if chosen else "nobody has published it"
        raise Refused(
            f"this push would send the memory ({name}) to {mask_secrets(remote)}, but {where}",
            _PUSH_BY_NAME,
        )


def _require_memorys_address(git: Git, remote: str) -> None:
    """Since the last sync, the remote's name may have come to stand for another repo."""
    branch, last = recorded_branch(git) or "", last_published(git)
    ref = git.settings.get(f"branch.{short_name(branch)}.merge", branch)
    urls = git.values(f"remote.{remote}.pushurl") or git.values(f"remote.{remote}.url")
    for url in urls or [remote]:
        if last is None or not last.is_at(url, ref):
            raise Refused(
                f"this push would send the memory ({short_name(branch)}) to {mask_secrets(url)}, "
                "where no sync has published it",
                _PUSH_BY_NAME,
            )


def check_received(git: Git, updates: Iterable[Update]) -> list[Finding]:
    """Judge a push on the remote. The memory's branch may go only if another holds all of it."""
    updates = list(updates)
    deleted = {ref: old for old, new, ref in updates if new == git.zero}
    branches = (
        git.text("for-each-ref", "--format=%(refname)", "refs/heads").split() if deleted else []
    )
    with_memory = {ref for ref in branches if policy_at(git, git.resolve(ref))}
    staying = with_memory - deleted.keys()
    for ref in sorted(with_memory & deleted.keys()):
        is_held = any(git.is_ancestor(ref, other) for other in staying)
        if not staying or (not is_held and _is_memorys_branch(git, ref)):
            raise Refused(f"{ref} holds the only copy of the memory, so it stays")
    # Only branches and tags are judged, so a commit on any other ref is still to be.
    return check_updates(git, updates, ["--branches", "--tags"], git.head())


def _is_memorys_branch(git: Git, ref: str) -> bool:
    """On a remote: the default branch, or one that shares no history with the code."""
    default = next(filter(git.resolve, (git.branch() or "HEAD", *default_branches(git))), None)
    if default is None or policy_at(git, git.resolve(default)):
        return ref == default
    return git.maybe("merge-base", default, ref) is None


def check_updates(
    git: Git, updates: Iterable[Update], published: Sequence[str], default: str | None
) -> list[Finding]:
    """The open errors. A new ref is judged from where it leaves `published`, such as `--branches`,
    and also by the policy at `default`."""
    findings: dict[tuple[str | None, str], Finding] = {}
    for old_name, new_name, ref in updates:
        old, new = git.resolve(old_name), git.resolve(new_name)
        if new is None or not ref.startswith(("refs/heads/", "refs/tags/")):
            continue
        receiving = old if policy_at(git, old) else default
        found = verify(git, new, [old] if old else published, receiving=receiving).failures()
        if ref.startswith("refs/heads/"):
            found += _dropped(git, old, new) if old else []
            base = old or default
            if config := policy_at(git, base) or policy_at(git, new):
                found += _returned(git, config, base, new)
        findings |= {(finding.commit, str(finding)): finding for finding in found}
    return list(findings.values())


def check_memory_branch(git: Git, updates: Iterable[Update]) -> list[Finding]:
    """What a move of the memory's branch would lose.

    Deleting it passes, since `pack-refs` does that to every branch.
    """
    findings = []
    for _, new_name, ref in updates:
        # Git may give zeros as the old id, so ask for it.
        old, new = git.resolve(ref), git.resolve(new_name)
        if ref == recorded_branch(git) and old and new:
            findings += _between_tips(git, old, new, ("append-only",))
    fix = "the branch stays where it was; if files have changed, run `git lume restore`"
    return [finding._replace(fix=fix) for finding in findings]


def check_move(git: Git, old: str | None, new: str, *, remember: bool = False) -> list[Finding]:
    """What only the tips show: redacted text that is back, and what a forced move drops.

    It runs after the push, so it looks at every file, or the next push would turn it green.
    With `remember`, it skips the files that passed the last time.
    """
    dropped = _dropped(git, old, new) if old else []
    config = policy_at(git, old) or policy_at(git, new)
    if config is None:
        return dropped
    if not (remember and may_remember(git)):
        return dropped + _returned(git, config, None, new)
    record = Record(git, "tip", config, Version(git, layout_of(config), new).waivers)
    last = record.last()
    returned = _returned(git, config, last.tip if last else None, new)
    if not returned:
        record.save(new)
    return dropped + returned


def _dropped(git: Git, old: str, new: str) -> list[Finding]:
    if git.is_ancestor(old, new):
        return []
    fix = "merge the two histories instead, with `git lume sync`"
    dropped = _between_tips(git, old, new, ("append-only", "policy", "memory", "notes"))
    return [finding._replace(fix=fix) for finding in dropped]


def _returned(git: Git, config: Config, old: str | None, new: str) -> list[Finding]:
    """Redacted text in the files of `new` that differ from `old`."""
    tip = Version(git, layout_of(config), new)
    if not tip.redactor().has_redactions:
        return []
    changes = diff_trees(git, old, new)
    return open_errors(returned_text(tip, [one.path for one in changes], config.rules["secret"]))


def _between_tips(git: Git, old: str, new: str, rules: tuple[Rule, ...]) -> list[Finding]:
    config = policy_at(git, old)
    if config is None:
        return []
    layout, paths = layout_of(config), [change.path for change in diff_trees(git, old, new)]
    edge = Edge(Version(git, layout, old), paths)
    change = Change(config, [edge], Version(git, layout, new), clock.now(), new, spans_commits=True)
    return open_errors(judge(change, rules))
