"""The rule `policy`: no commit loosens, breaks or removes `.lume.toml` without a waiver."""

from collections.abc import Iterator

from lume_git.config import POLICY_FILE, loosened, parse_config
from lume_git.errors import UsageError
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding
from lume_git.repo.policy import policy_at
from lume_git.text.encoding import digest, encode


def policy(change: Change) -> Iterator[Finding]:
    for before, paths in change.edges:
        old = policy_at(change.git, before.commit) if POLICY_FILE in paths else None
        if old is None:
            continue
        text = change.after.text(POLICY_FILE)
        how = "loosened"
        fix = f"run `git checkout HEAD -- {POLICY_FILE}`; only a person loosens the policy"
        try:
            faults = (
                ["it is removed"] if text is None else loosened(old, parse_config(encode(text)))
            )
        except UsageError as error:
            how, fix, faults = "broken", "mend the file", [f"it cannot be read ({error})"]
        for fault in faults:
            if not _came_from_another_parent(change, fault):
                # Stored waivers hash the words of `fault`, so they must never change.
                mark = digest("policy", fault, before.text(POLICY_FILE) or "", text or "")
                message = f"the policy is {how}: {fault}"
                yield Finding(
                    "policy", "error", POLICY_FILE, 1, message, fix, mark, fault, code="loosened"
                )


def _came_from_another_parent(change: Change, fault: str) -> bool:
    """Then the commit that made it has been judged already."""
    base = policy_at(change.git, change.base.commit) if len(change.edges) > 1 else None
    sides = (policy_at(change.git, edge.before.commit) for edge in change.edges)
    return base is not None and any(side and fault in loosened(base, side) for side in sides)
