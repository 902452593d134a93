"""How an entry or a fact names the code that it is about."""

from collections.abc import Mapping
from typing import NamedTuple

ID_LENGTH = 12


class CodeFile(NamedTuple):
    path: str  # From the top of the checkout.
    content: str = ""  # The start of git's id for it; empty if only the entry's date can tell.


class CodeMark(NamedTuple):
    """A squash or a rebase does away with the commit, so readers go by the files' contents."""

    commit: str = ""
    branch: str = ""
    files: tuple[CodeFile, ...] = ()

    @classmethod
    def read(cls, fields: Mapping[str, str]) -> "CodeMark":
        if fields.keys().isdisjoint(cls._fields):
            return NO_CODE
        pairs = (one.partition(":") for one in fields.get("files", "").split(","))
        files = (CodeFile(_unescaped(path), content) for content, _, path in pairs if path)
        files = (file for file in files if "\0" not in file.path)  # A marker is anybody's text.
        return cls(fields.get("commit", ""), fields.get("branch", ""), tuple(files))

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    def as_json(self) -> dict[str, object]:
        return {"commit": self.commit or None, "branch": self.branch or None, "files": self.paths}

    def fields(self) -> dict[str, str]:
        files = (
            f"{content}:{path.replace('%', '%25').replace(',', '%2C')}"
            for path, content in self.files
        )
        return {"commit": self.commit, "branch": self.branch, "files": ",".join(files)}


NO_CODE = CodeMark()


def _unescaped(path: str) -> str:
    return path.replace("%2C", ",").replace("%25", "%")
