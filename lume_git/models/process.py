"""Running a model as a child process: away from the repo, marked, and within limits."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from lume_git.errors import ModelError

# What `git rev-parse --local-env-vars` lists about a repo's place, and the like for lume and
# Claude Code. With one of these, an agent that is run as the model would act on the memory repo.
_LOCATING = frozenset(
    """
    GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_DIR GIT_GRAFT_FILE
    GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_INTERNAL_SUPER_PREFIX GIT_NAMESPACE
    GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_QUARANTINE_PATH GIT_SHALLOW_FILE GIT_WORK_TREE
    LUME_REPO CLAUDE_PROJECT_DIR OLDPWD
    """.split()  # noqa: SIM905
)
_MOST_OUTPUT = 16 << 20


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


def run_model(
    name: str, arguments: Sequence[str], prompt: str, seconds: float, extra: Mapping[str, str]
) -> Finished:
    """Run `arguments` in an empty folder, with `prompt` as input and `extra` variables."""
    inherited = {key: value for key, value in os.environ.items() if key not in _LOCATING}
    # Files, not pipes: a server that the program leaves running would hold a pipe open for ever.
    with (
        tempfile.TemporaryDirectory(prefix="lume-model-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(prompt.encode())
        given.seek(0)
        try:
            child = subprocess.Popen(
                arguments,
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env={**inherited, **extra, "PWD": folder, "LUME_IN_MODEL": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise ModelError(f"{name} could not start ({error.strerror}); reinstall it") from None
        try:
            status = _wait(name, child, seconds, (output, errors))
        except BaseException:
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            raise
        return Finished(status, _read(output), _read(errors))


def _wait(
    name: str, child: subprocess.Popen[bytes], seconds: float, files: Sequence[IO[bytes]]
) -> int:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
        if sum(os.fstat(file.fileno()).st_size for file in files) > _MOST_OUTPUT:
            raise ModelError(f"{name} printed over 16 MB and was stopped; try it by hand")
        if child.returncode is not None:
            return child.returncode
        if time.monotonic() > deadline:
            raise ModelError(
                f"{name} gave no reply within {seconds:g} s and was stopped; "
                "run again, or use a faster model"
            )


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MOST_OUTPUT).decode(errors="replace")
