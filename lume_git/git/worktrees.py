"""The checkouts of one clone: its main work tree and the linked ones."""

import os

from lume_git.git.process import Git


def checkouts(git: Git) -> dict[str, str | None]:
    """The folder of each checkout that still exists, main one first, with its branch."""
    found: dict[str, str | None] = {}
    folder = ""
    for field in git.fields("worktree", "list", "--porcelain", "-z"):
        name, _, value = field.partition(" ")
        if name == "worktree":
            folder = value
            found[folder] = None
        elif name == "branch":
            found[folder] = value
    return {folder: branch for folder, branch in found.items() if os.path.isdir(folder)}


def main_folder(git: Git) -> str:
    """The main work tree; for a bare repo, the repo itself."""
    if git.dir == git.common_dir:
        return git.cwd
    if os.path.basename(git.common_dir) == ".git":
        return os.path.dirname(git.common_dir)
    return Git(git.common_dir).cwd  # A submodule's config names its work tree.


def is_checkout(folder: str) -> bool:
    """Whether a work tree starts at `folder`. An empty `.git`, as sandboxes leave, is none."""
    path = os.path.join(folder, ".git")
    if os.path.isfile(path):
        return os.path.getsize(path) > 0
    return os.path.lexists(os.path.join(path, "HEAD"))


def enclosing_checkout(path: str) -> str | None:
    """The nearest folder at or above `path` that is the top of a work tree, of any repo."""
    folder = os.path.realpath(path)
    while not is_checkout(folder):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def home_folder() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Links are not resolved."""
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def own_path(file: str) -> str:
    """Resolve the links in a file's folders, but not the file itself if that is a link."""
    folder, name = os.path.split(os.path.join(os.getcwd(), file))
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def git_dir_of(folder: str) -> str:
    """The git directory of the work tree that starts at `folder`, found without running git."""
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        with open(git_dir, "rb") as file:
            named = os.fsdecode(file.read()).strip().removeprefix("gitdir: ")
        git_dir = os.path.join(folder, named)
    return os.path.realpath(git_dir)


def is_checkout_of(git: Git, folder: str) -> bool:
    """Whether the work tree at `folder` belongs to the same clone as `git`."""
    git_dir, common = git_dir_of(folder), os.path.realpath(git.common_dir)
    return git_dir == common or os.path.dirname(git_dir) == os.path.join(common, "worktrees")
