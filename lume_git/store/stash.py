"""Taking the memory back out of a stash that the pre-commit framework made without lume's shield.

The stash is a patch, which the framework applies once its hooks have run. An append in between
would make that fail, whereupon the framework resets every file.
"""

import os
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from tempfile import TemporaryDirectory

from lume_git.git.hooks import END_OF_STASH
from lume_git.git.process import Git
from lume_git.git.trees import joined
from lume_git.repo.disk import read_bytes, write_atomically
from lume_git.repo.repository import Repo
from lume_git.store.displaced import KnownContent, content_at, replace_file, swap_in, sweep
from lume_git.store.shield import marked, memory_files

_CHECK_OUT = ("checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin")
_APPLY = ("apply", "--whitespace=nowarn")
# No hook runs when a patch is applied. So the patch ends by making a file whose filter calls lume.
_LAST_CHANGE = f"""\
diff --git a/{END_OF_STASH} b/{END_OF_STASH}
new file mode 100644
--- /dev/null
+++ b/{END_OF_STASH}
@@ -0,0 +1 @@
+This tells lume-git that the stash is over. You may delete it.
""".encode()


def hold_on_to_files(repo: Repo, framework: int) -> None:
    """Give a second name to each file that an agent may be writing to, until the stash is made.

    The framework reads a file and then replaces it. What is appended in between, or later through
    a descriptor that was open, is only there.
    """
    unstaged = set(repo.git.fields("diff-files", "-z", "--name-only", env=repo.git.staging_env))
    today = str(repo.today())
    for path in memory_files(repo) if unstaged else ():
        if path in unstaged or repo.layout.unit_of(path) == today:
            link = os.path.join(_links(repo, framework), path)
            with suppress(OSError):  # The stash still has all but that moment's text.
                os.makedirs(os.path.dirname(link), exist_ok=True)
                os.link(repo.files.absolute(path), link, follow_symlinks=False)


def take_out_of_stash(repo: Repo, framework: int, patch_file: str) -> None:
    """Return the memory's unstaged text to the work tree, and hide it for the rest of the run."""
    patch = read_bytes(patch_file)
    if not patch or patch.endswith(_LAST_CHANGE):
        return
    paths, links = set(memory_files(repo)), _links(repo, framework)
    changes = _changes(repo.git, patch)
    ours = [(path, change) for path, change in changes if path in paths]
    linked = {path for path in paths if os.path.lexists(os.path.join(links, path))}
    if stashed := linked.union(path for path, _ in ours):
        _apply(repo, stashed, b"".join(change for _, change in ours), links)
    shutil.rmtree(links, ignore_errors=True)
    others = [change for path, change in changes if path not in paths]
    # Only once the marks are on, or else the framework's next reset would take the only copy.
    with marked(repo.git, paths, framework):
        write_atomically(patch_file, [*others, _LAST_CHANGE], mode=os.stat(patch_file).st_mode)


def _links(repo: Repo, framework: int) -> str:
    return repo.state.path("drafts", f"stash-{framework}")


def _changes(git: Git, patch: bytes) -> list[tuple[str, bytes]]:
    """Each file's path, with its part of the patch."""
    counts = os.fsdecode(git.run(*_APPLY, "--numstat", "-z", stdin=patch)).split("\0")[:-1]
    parts = re.split(rb"(?m)^(?=diff --git )", patch)[1:]
    return [(row.split("\t", 2)[2], part) for row, part in zip(counts, parts, strict=True)]


def _apply(repo: Repo, paths: Collection[str], patch: bytes, links: str) -> None:
    """Patch copies of the staged files, since an agent may have added to the real ones by now."""
    git = repo.git
    with TemporaryDirectory(prefix="lume-stash-", dir=git.dir) as folder:
        env = {**git.staging_env, "GIT_DIR": git.dir, "GIT_WORK_TREE": folder}
        attributes = git.fields("ls-files", "-z", "--", ":(glob)**/.gitattributes", env=env)
        wanted = joined({*paths, *attributes})  # Those say how lines end.
        git.run("-C", folder, *_CHECK_OUT, stdin=wanted, env=env)
        staged = {path: content_at(os.path.join(folder, path)) for path in paths}
        if patch:
            git.run("-C", folder, *_APPLY, stdin=patch, env=env)
        for path, data in staged.items():
            place = repo.layout.place(path)
            seen = KnownContent.of(data, journal=place is not None and place.is_append_only)
            patched, link = os.path.join(folder, path), os.path.join(links, path)
            read, later = content_at(patched), content_at(link)
            if read is None or later is None or not later.startswith(read):
                sweep(repo, replace_file(repo, path, patched, seen))
            elif not _is_same_file(link, repo.files.absolute(path)):
                sweep(repo, swap_in(repo, path, link, seen))  # A writer may still have it open.


def _is_same_file(one: str, other: str) -> bool:
    return os.path.lexists(other) and os.path.samestat(os.lstat(one), os.lstat(other))
