"""Running another program within a time limit."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

MOST_OUTPUT = 16 << 20
_CHECK_EVERY = 0.05


class Finished(NamedTuple):
    status: int | None  # None if it was stopped, for taking too long or for printing too much.
    output: bytes
    errors: bytes

    @property
    def has_flooded(self) -> bool:
        return len(self.output) + len(self.errors) > MOST_OUTPUT


def run_child(
    command: Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    stdin: bytes,
    seconds: float,
    as_hook: bool = False,
) -> Finished:
    """Run `command` in a session of its own, where it has no terminal to prompt on.

    With `as_hook` it runs as git would run it: on our terminal, with its errors among its output.
    """
    from tempfile import TemporaryFile  # Too slow for each `write`.

    # Files and not pipes, since a server that the program leaves running would hold a pipe open.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=given,
            stdout=output,
            stderr=output if as_hook else errors,
            start_new_session=not as_hook,
        )
        status = finish(child, seconds, lambda: _size(output) + _size(errors) > MOST_OUTPUT).status
        return Finished(status, _contents(output), _contents(errors))


def finish(
    child: "subprocess.Popen[bytes]", seconds: float, must_stop: Callable[[], bool] = lambda: False
) -> Finished:
    """Wait for a child. If time runs out, end it, and its whole session if it leads one."""
    deadline = time.monotonic() + seconds
    try:
        while True:
            try:
                output, errors = child.communicate(timeout=_CHECK_EVERY)
                return Finished(child.returncode, output, errors)
            except subprocess.TimeoutExpired as waiting:
                if must_stop() or time.monotonic() > deadline:
                    return Finished(None, waiting.output or b"", waiting.stderr or b"")
    finally:
        if child.returncode is None:
            _end(child)


def _end(child: "subprocess.Popen[bytes]") -> None:
    """Send SIGTERM before SIGKILL, so that git can remove its locks."""
    for sign in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            if os.getpgid(child.pid) == child.pid:
                os.killpg(child.pid, sign)
            else:
                child.send_signal(sign)
            child.wait(2)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _contents(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(MOST_OUTPUT + 1)
