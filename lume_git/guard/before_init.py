"""Where the memory was, in the commits from before it had a policy."""

from functools import cached_property
from typing import NamedTuple

from lume_git.config import RULES, Config, LayoutName, Rule, build_config
from lume_git.git.process import Git
from lume_git.git.trees import Commit, ancestry, list_tree
from lume_git.repo.detect import detect_layout, layout_in, marks_on_disk
from lume_git.repo.policy import layout_of

LASTING_RULES: tuple[Rule, ...] = ("append-only", "notes", "secret", "policy")
_DELETIONS = ("-r", "-z", "--no-commit-id", "--no-renames", "--name-only", "--diff-filter=D")


class Move(NamedTuple):
    commit: str
    before: Config
    after: Config


def guess_policy(git: Git, tip: str) -> Config:
    found = detect_layout([*list_tree(git, tip), *marks_on_disk(git)])
    if found is None:  # Perhaps the journals are all gone.
        found = detect_layout(git.fields("log", "--format=", "--name-only", "-z", tip, "--"))
    return lenient_policy(*found or ("lume", "memory"))


def named_policy(git: Git, layout: LayoutName | None, root: str) -> Config:
    """For a folder that the user has named. One with only notes may have lost all its days."""
    plain = lenient_policy(layout or "workspace", root)
    if layout:
        return plain
    found = layout_in([*list_tree(git, git.head()), *marks_on_disk(git)], plain.root)
    return plain if found is None or found == "notes" else lenient_policy(found, root)


def lenient_policy(layout: LayoutName, root: str) -> Config:
    """For a repo that has never agreed to any rule: only losses and secrets count."""
    rules = {rule: "off" for rule in RULES if rule not in LASTING_RULES}
    return build_config({"layout": layout, "root": root, "append_only": "lines", "rules": rules})


class RootHistory:
    """The memory's folder, and the folders that it was moved from."""

    def __init__(self, git: Git, tip: str, latest: Config) -> None:
        self._git, self._tip, self._latest = git, tip, latest

    def around(self, commit: Commit) -> tuple[Config, Config]:
        """The policies that say where the memory was before `commit`, and after it."""
        paths = [change.path for changes in commit.differences.values() for change in changes]
        memory = (path for path in paths if path.endswith(".md"))
        if all(map(layout_of(self._latest).place, memory)):
            return self._latest, self._latest
        for mover, before, after in self.moves:
            if any(map(layout_of(before).day_of, paths)):
                return before, after if commit.id == mover else before
        return self._latest, self._latest

    @cached_property
    def moves(self) -> list[Move]:
        """A folder's first commit moved the memory there if it took day files from another."""
        moves, config = [], self._latest
        roots = {config.root}
        while first := self._first_with(layout_of(config).under_root()):
            deleted = self._git.fields("diff-tree", *_DELETIONS, first)
            found = detect_layout(deleted)
            if found is None or found.root in roots:
                break
            former = config._replace(layout=found.layout, root=found.root)
            moves.append(Move(first, former, config))
            roots.add(former.root)
            config = former
        return moves

    def _first_with(self, folder: str) -> str | None:
        """Git's own search by path would compare every commit's tree with its parent's."""
        commits = (row[0] for row in self.ancestry)
        return next((one for one in commits if self._git.lookup(f"{one}:{folder}")), None)

    @cached_property
    def ancestry(self) -> list[list[str]]:
        return ancestry(self._git, self._tip)
