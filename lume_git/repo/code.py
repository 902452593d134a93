"""The checkout of a project's code, and what an entry or a fact records of it."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from lume_git.errors import LumeError, UsageError
from lume_git.git.process import Git, short_name
from lume_git.git.trees import list_work_tree
from lume_git.git.worktrees import enclosing_checkout
from lume_git.journal.code_marks import ID_LENGTH, NO_CODE, CodeFile, CodeMark
from lume_git.repo.own_branch import has_own_branch
from lume_git.repo.projects import clones_of
from lume_git.repo.repository import Repo
from lume_git.text.encoding import is_text
from lume_git.text.file_names import file_names
from lume_git.text.secrets import find_secrets

if TYPE_CHECKING:
    from lume_git.journal.redactor import Redactor

MOST_FILES = 50


class Code:
    """Paths are relative to `top`. It caches listings and hashes, so make one for each use."""

    def __init__(self, repo: Repo, git: Git) -> None:
        self.git, self.top, self._repo = git, git.cwd, repo
        self.holds_memory = git.common_dir == repo.git.common_dir and not has_own_branch(git)
        self._contents: dict[str, str] = {}

    @cached_property
    def files(self) -> set[str]:
        """The files that git tracks or would add. Ignored ones are left out, since a published hash
        of such a file would let somebody test a guess at a password in it."""
        return set(filter(self.is_code, list_work_tree(self.git)))

    @cached_property
    def finder(self) -> "PathFinder":
        return PathFinder(self.top, self.files)

    def is_code(self, path: str) -> bool:
        return not (self.holds_memory and self._repo.layout.is_memory(path))

    def may_store(self, name: str) -> bool:
        """Whether a path or a branch's name is safe to record: valid, no secret, not redacted."""
        return is_text(name) and not find_secrets(name) and self._redactor.copied_name(name) == name

    @cached_property
    def _redactor(self) -> "Redactor":
        from lume_git.repo.version import branch_version  # Too slow for `boot` and `search`.

        return branch_version(self._repo).redactor()

    def has(self, path: str) -> bool:
        return path in self.files and os.path.isfile(os.path.join(self.top, path))

    def path_of(self, name: str) -> str | None:
        """Resolve a path that a user gave, from the current folder or else from `top`."""
        from_here = self._inside(name)
        if from_here and os.path.lexists(name):
            return from_here
        from_top = self._inside(os.path.join(self.top, name))
        if from_top and os.path.lexists(os.path.join(self.top, from_top)):
            return from_top
        return from_here or from_top

    def contents(self, paths: Iterable[str]) -> dict[str, str]:
        """The id that git would give each of these files now, whatever its line endings here."""
        present = [path for path in paths if self.has(path) and "\n" not in path]
        if new := [path for path in present if path not in self._contents]:
            listed = "".join(f"./{path}\n" for path in new)
            done = self.git.attempt("hash-object", "--stdin-paths", stdin=os.fsencode(listed))
            ids = (one[:ID_LENGTH] for one in done.stdout.decode().split())
            self._contents.update(zip(new, ids, strict=False))  # It stops at what it cannot read.
        return {path: self._contents[path] for path in present if path in self._contents}

    def _inside(self, name: str) -> str | None:
        path = os.path.relpath(os.path.realpath(name), self.top)
        return None if path.partition("/")[0] == ".." else path


class PathFinder:
    """Finds which of a set of paths a file name in a text refers to."""

    def __init__(self, top: str, paths: Collection[str]) -> None:
        self._top, self._paths = top, paths

    def find(self, name: str) -> str | None:
        """The path that equals `name`, or else the only path that ends with it."""
        name = name.removeprefix(f"{self._top}/")
        if name in self._paths:
            return name
        namesakes = self._by_last_part.get(name.rpartition("/")[2], ())
        found = [path for path in namesakes if path.endswith(f"/{name}")]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._paths:
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found


def code_of(repo: Repo, project: str | None, files: Iterable[str] = ()) -> Code | None:
    """The project's checkout that holds `files` or the current folder, or else its main one.

    With no project, the code is that of the repo which holds the memory.
    """
    clones = clones_of(repo, project) if project else [repo.git.common_dir]
    near = map(enclosing_checkout, (*files, os.getcwd()))
    for folder in dict.fromkeys([*near, *(clone.removesuffix("/.git") for clone in clones)]):
        if folder is None or (folder == repo.top and has_own_branch(repo.git)):
            continue
        with suppress(LumeError):  # It is gone, or git will not open it.
            git = repo.git if folder == repo.top else Git(folder)
            if git.top and git.common_dir in clones:
                return Code(repo, git)
    return None


def require_files(repo: Repo, project: str | None, files: Sequence[str]) -> None:
    """Refuse what a writer gives with `--file`, unless `mark_of` can record it."""
    if not files:
        return
    if len(files) > MOST_FILES:
        raise UsageError(f"{len(files)} files are given", f"give at most {MOST_FILES}")
    code = code_of(repo, project, files)
    if code is None:
        raise UsageError(f"{files[0]} is in no checkout of the project", "write from inside one")
    for name in files:
        if not code.has(code.path_of(name) or ""):
            raise UsageError(
                f"{name} is no file of the code in {code.top}",
                "give one that exists there, and that git does not ignore",
            )


def mark_of(
    repo: Repo,
    project: str | None,
    text: str,
    files: Sequence[str] = (),
    earlier: CodeMark = NO_CODE,
) -> CodeMark:
    """Record the code's commit and branch, and the hashes of `files` and of files named in `text`.

    If no `files` are given, the paths of the `earlier` mark are used.
    """
    names = [*([] if files else earlier.paths), *file_names(text)]
    has_code = bool(project) or has_own_branch(repo.git)
    code = code_of(repo, project, files) if has_code or names or files else None
    if code is None:
        return NO_CODE
    paths, contents = [code.path_of(name) for name in files], {}
    with suppress(LumeError):  # A damaged index of the code must not cost the entry.
        paths += [code.finder.find(name) or code.path_of(name) for name in names]
        contents = code.contents(dict.fromkeys(filter(None, paths)))
    found = [CodeFile(*one) for one in contents.items() if code.may_store(one[0])][:MOST_FILES]
    if not (has_code or found):
        return NO_CODE
    commit, branch = code.git.head() or "", short_name(code.git.branch() or "")
    return CodeMark(commit[:ID_LENGTH], branch if code.may_store(branch) else "", tuple(found))


def mark_of_past(repo: Repo, project: str | None, files: Sequence[str]) -> CodeMark:
    """Record only the paths. For an imported session, whose files may have changed since."""
    code = code_of(repo, project, files) if files else None
    if code is None:
        return NO_CODE
    paths = dict.fromkeys(filter(None, map(code.path_of, files)))
    found = [CodeFile(path) for path in paths if code.is_code(path) and code.may_store(path)]
    return CodeMark(files=tuple(found[:MOST_FILES]))
