"""Letting the user's pre-commit hook read from the work tree what is about to be committed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from lume_git.git.hooks import user_hooks
from lume_git.repo.disk import read_bytes, remove_file, write_atomically
from lume_git.repo.repository import Repo
from lume_git.store.displaced import KnownContent, append_bytes, replace_file, sweep


@contextmanager
def shown_to_hooks(repo: Repo, folder: str, paths: Iterable[str]) -> Iterator[None]:
    """Append the new text to the work tree while a hook runs, since hooks open files by name.

    Only additions are shown, which a kill leaves harmless. They go again if the commit fails.
    """
    shown = {}
    for path in paths if user_hooks(repo.git, "pre-commit") else ():
        new = read_bytes(os.path.join(folder, path))
        old = repo.files.on_disk(path) if new else None
        if new and new != old and new.startswith(old or b"") and not repo.files.is_link(path):
            append_bytes(repo.files.writable(path), new[len(old or b"") :])
            shown[path] = old, new
    try:
        yield
    except BaseException:
        for path, (old, new) in shown.items():
            if not (repo.git.read(f"HEAD:{path}") or b"").startswith(new):
                source = os.path.join(folder, path)
                remove_file(source) if old is None else write_atomically(source, old)
                sweep(repo, replace_file(repo, path, source, KnownContent.of(new, journal=True)))
        raise
