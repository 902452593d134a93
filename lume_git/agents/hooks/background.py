"""Work that outlives a hook, so that no remote, lock or model keeps the agent waiting."""

import os
import subprocess

from lume_git.repo.repository import Repo
from lume_git.setup.launch import lume_command


def start_lume(repo: Repo, *args: str) -> "subprocess.Popen[bytes]":
    """Runs in the memory's own checkout, since the session's folder may be about to go."""
    top = (repo.home() or repo).top
    null = subprocess.DEVNULL  # A harness would wait for whoever holds the hook's pipes.
    return subprocess.Popen(
        lume_command(*args),
        cwd=top,
        env={**os.environ, "LUME_REPO": top},
        stdin=null,
        stdout=null,
        stderr=null,
        start_new_session=True,
    )
