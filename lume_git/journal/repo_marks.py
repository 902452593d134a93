"""How an entry names the repo that it was written in, by hashes that every clone arrives at."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lume_git.text.encoding import digest
from lume_git.text.markdown import slug

Claim = tuple[str, str]  # A project's name, and the mark of a repo that was given that name.


class RepoMark(NamedTuple):
    """Each part is empty where the repo has no such thing."""

    root: str = ""  # Its first commit.
    address: str = ""  # Its remote.
    stem: str = ""  # The last word of that address, which a fork or a move keeps.

    @classmethod
    def of(cls, root: str, url: str) -> "RepoMark":
        # The same repo is reached by SSH and HTTPS, with and without a user, a port or `.git`.
        address = re.sub(r"^(?:\w+://)?(?:[^/]*@)?|:\d+(?=/)|(?:\.git)?/*$", "", url.lower())
        address = address.replace(":", "/")
        if not address:
            return cls(root[:12])
        return cls(root[:12], digest(address)[:8], digest(address.rpartition("/")[2])[:4])

    @classmethod
    def read(cls, text: str) -> "RepoMark":
        return cls(*text.split(":")[:3])

    def __str__(self) -> str:
        return ":".join(self).rstrip(":")

    def is_same_repo(self, other: "RepoMark") -> bool:
        """Two repos that began from one template share their first commit, but not their names."""
        if self.address and self.address == other.address:
            return True
        are_named_apart = self.stem and other.stem and self.stem != other.stem
        return bool(self.root) and self.root == other.root and not are_named_apart


def new_names(claims: Iterable[Claim]) -> dict[Claim, str]:
    """For repos that two machines gave one name before they had synced.

    The repo of the first claim keeps the name. Each other one gets a piece of its mark after it.
    """
    by_name: dict[str, list[Claim]] = {}
    for claim in dict.fromkeys(claims):
        by_name.setdefault(slug(claim[0]), []).append(claim)
    names = {}
    for namesakes in by_name.values():
        for group in _by_repo(namesakes)[1:]:
            name, mark = group[0]
            names.update(dict.fromkeys(group, f"{name}-{digest(mark)[:4]}"))
    return names


def _by_repo(claims: list[Claim]) -> list[list[Claim]]:
    """A repo's mark grows with its first commit and its remote, so one mark can link two others."""
    groups, left = [], list(claims)
    while left:
        group = [left.pop(0)]
        for _, text in group:  # It grows as we go.
            mark = RepoMark.read(text)
            group += [one for one in left if mark.is_same_repo(RepoMark.read(one[1]))]
            left = [one for one in left if one not in group]
        groups.append(group)
    return groups
