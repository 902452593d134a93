"""A change as the rules see it: the same for a staged diff, a commit, and lume's own edits."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from lume_git.config import POLICY_FILE, Config, Level, Rule
from lume_git.git.objects import TooLarge
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Difference
from lume_git.journal.gate import Gate
from lume_git.journal.layouts import Place
from lume_git.journal.waivers import Waiver, in_order
from lume_git.journal.withheld import passwords_cut
from lume_git.repo.policy import layout_of, read_policy
from lume_git.repo.version import Content, Version


class Edge(NamedTuple):
    """One parent, and the paths in which the change differs from it."""

    before: Version
    paths: Sequence[str]

    def cut_passwords(self, after: Version) -> frozenset[str]:
        """The likely ones that the memory's files have lost by `after`."""
        old, new = [], []
        for path in filter(self.before.layout.holds_text, self.paths):
            with suppress(TooLarge):  # The rule `encoding` reports that.
                new.append(after.text(path) or "")
                old.append(self.before.text(path) or "")
        return passwords_cut("\n".join(old), "\n".join(new))


class Change:
    def __init__(
        self,
        config: Config,
        edges: Sequence[Edge],
        after: Version,
        now: datetime,
        commit: str | None = None,
        *,
        spans_commits: bool = False,
    ) -> None:
        self.config = config  # The policy that judges it: a parent's, never its own.
        self.edges = edges
        self.after = after
        self.now = now
        self.commit = commit  # None until it is one.
        self.spans_commits = spans_commits  # Two tips compared, rather than one step.
        self.git = after.git
        if any(POLICY_FILE in edge.paths for edge in edges):
            self._follow_the_root()

    def _follow_the_root(self) -> None:
        """Read each side by its own layout, since text that moves with a new root is not lost."""
        for before, _ in self.edges if len(self.edges) > 1 else ():
            before.layout = layout_of(read_policy(before.text(POLICY_FILE)) or self.config)
        new = layout_of(read_policy(self.after.text(POLICY_FILE)) or self.config)
        paths = (path for edge in self.edges for path in edge.paths)
        if any(new.place(path) and not self.after.layout.place(path) for path in paths):
            self.after.layout = new

    @classmethod
    def of_differences(
        cls,
        git: Git,
        config: Config,
        differences: Mapping[str | None, Sequence[Difference]],
        now: datetime,
        commit: str | None = None,
        texts: Mapping[Blob, str] = {},
    ) -> "Change":
        """`texts` holds blobs that have been read already."""
        layout, edges = layout_of(config), []
        news: dict[str, Content] = {}
        for parent, changes in differences.items():
            olds = {path: old and texts.get(old, old) for path, old, _ in changes}
            news |= {path: new and texts.get(new, new) for path, _, new in changes}
            edges.append(Edge(Version(git, layout, parent, olds), list(olds)))
        return cls(config, edges, Version(git, layout, edges[0].before.commit, news), now, commit)

    @classmethod
    def of_edits(
        cls, config: Config, before: Version, edits: Mapping[str, Content], now: datetime
    ) -> "Change":
        return cls(config, [Edge(before, list(edits))], before.edited(edits), now)

    @cached_property
    def written(self) -> dict[str, Place]:
        """The files of the memory that differ from every parent."""
        others = [set(edge.paths) for edge in self.edges[1:]]
        paths = (path for path in self.edges[0].paths if all(path in paths for paths in others))
        places = {path: self.after.layout.place(path) for path in paths}
        return {path: place for path, place in places.items() if place}

    @cached_property
    def waivers(self) -> list[Waiver]:
        """Those of the change and of its parents, oldest first."""
        versions = (self.after, *(edge.before for edge in self.edges))
        return in_order(waiver for version in versions for waiver in version.waivers)

    def gate(self, edge: Edge) -> Gate:
        """For the text of one parent."""
        return Gate(self.waivers, self.after.unit, set(edge.before.waivers))

    @cached_property
    def base(self) -> Version:
        """Where the parents of a merge parted, or the two tips that are compared."""
        parents = [edge.before.commit or "" for edge in self.edges]
        if self.spans_commits:
            parents.append(self.commit or "")
        commit = self.git.maybe("merge-base", "--octopus", *parents)
        return Version(self.git, self.edges[0].before.layout, commit)

    def level(self, rule: Rule) -> Level:
        return self.config.rules[rule]
