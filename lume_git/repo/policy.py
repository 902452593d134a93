"""Which policy is in force at a commit: its own, or else the last good one before it."""

from collections.abc import Sequence
from functools import lru_cache, reduce

from lume_git.config import POLICY_FILE, Config, parse_config, stricter
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.journal.layouts import Layout
from lume_git.text.encoding import decode, encode

_layouts: dict[tuple[object, ...], Layout] = {}


def layout_of(config: Config) -> Layout:
    key = (config.layout, config.root, config.streams)
    if key not in _layouts:
        _layouts[key] = Layout(config)
    return _layouts[key]


@lru_cache(maxsize=64)
def read_policy(text: str | None) -> Config | None:
    """None if it is missing or broken."""
    try:
        return None if text is None else parse_config(encode(text))
    except UsageError:
        return None


def policy_at(git: Git, commit: str | None) -> Config | None:
    """The policy in force after `commit`; None if there has never been one."""
    if commit is None:
        return None
    if config := _held_by(git, commit):
        return config
    earlier = git.text("rev-list", "--full-history", "--topo-order", commit, "--", POLICY_FILE)
    return next(filter(None, (_held_by(git, older) for older in earlier.split())), None)


def policy_of_merge(
    git: Git, parents: Sequence[str | None], policies: Sequence[Config | None]
) -> Config | None:
    """The policy that judges a merge: for each key, the strictest value among its parents. So
    neither the order nor the age of a parent can loosen a rule."""
    known = list(filter(None, policies))
    if len(known) < 2:
        return known[0] if known else None
    if len({config.approvers for config in known}) > 1:
        # If one side replaced all the approvers, its list counts. `stricter` keeps the first one's.
        base = policy_at(git, git.maybe("merge-base", "--octopus", *filter(None, parents)))
        later = (c.approvers for c in known if base and c.approvers not in ((), base.approvers))
        approvers = next(later, ())
        if approvers and not set(approvers).intersection(known[0].approvers):
            known[0] = known[0]._replace(approvers=approvers)
    return reduce(stricter, known)


def _held_by(git: Git, commit: str) -> Config | None:
    data = git.read(f"{commit}:{POLICY_FILE}")
    return None if data is None else read_policy(decode(data))
