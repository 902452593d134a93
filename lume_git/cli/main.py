"""The entry point, and the one place where failures become messages and exit statuses."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from lume_git import __version__
from lume_git.cli.report import Report, emit, say
from lume_git.errors import LumeError, as_lume_error
from lume_git.git.here import start_opening
from lume_git.git.objects import closing_batches
from lume_git.news import take_news

_HARNESSES = ("claude-code", "codex", "openclaw")
_FREQUENT = ("boot", "search", "show", "log", "status", "write")  # Each opens the repo at once.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> NoReturn:
    gc.set_threshold(200_000)  # Imports and ten years of days make many objects, and no garbage.
    words = sys.argv[1:]
    with closing_batches():
        if words == ["hook", "pre-commit"]:
            start_opening(settings=False)
        elif words and words[0] in _FREQUENT and not ("-C" in words or "LUME_REPO" in os.environ):
            start_opening(settings=True)
        status = execute(words)
    # All output has been flushed. Python's own exit would take longer than most calls of git.
    os._exit(status)


def execute(argv: Sequence[str]) -> int:
    as_json = "--json" in argv
    try:
        if argv[1:] and argv[0] == "hook" and argv[1] in _HARNESSES:
            from lume_git.cli.agent_hook import run_agent_hook  # Too slow for each commit.

            report = run_agent_hook(argv[1], argv[2:])
        elif argv and argv[0] == "hook":  # Runs on every commit, so it does without argparse.
            from lume_git.cli.hook import run_hook  # Only git's hooks need it.

            report = run_hook(argv[1:])
        else:
            from lume_git.cli.parser import parse_arguments  # Too slow for each commit.
            from lume_git.cli.shared_sessions import refuse_private_command

            args = parse_arguments(argv)
            as_json = args.json
            refuse_private_command(args)
            report = args.run(args)
        emit(report, as_json)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        say("interrupted; nothing is lost, and it is safe to run again")
        return _INTERRUPTED
    except Exception as error:
        report = _failure(error)
        emit(report, as_json)
    for message in take_news():
        say(message)
    return report.status


def _failure(error: Exception) -> Report:
    from lume_git.text.secrets import mask_secrets  # Too slow before each tool.

    known = as_lume_error(error)
    message, status = mask_secrets(str(known)), known.status
    if not isinstance(error, LumeError | OSError):
        message += f"; {_log_traceback()}"
    return Report({"ok": False, "error": message}, status=status, notices=message.split("\n"))


def _log_traceback() -> str:
    from tempfile import NamedTemporaryFile  # Too slow for each commit.
    from traceback import format_exc

    try:
        with NamedTemporaryFile("w", prefix="lume-", suffix=".log", delete=False) as log:
            log.write(f"lume-git {__version__}, Python {sys.version}\n{format_exc()}")
    except OSError:
        return format_exc()
    return f"the traceback is in {log.name}"
