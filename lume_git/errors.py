"""Expected failures. Each has a cause and a fix, and `status` is the exit status."""


class LumeError(Exception):
    """Anything that lume reports in a line, without a traceback."""

    status = 1

    def __init__(self, cause: str, fix: str = "", *, path: str | None = None) -> None:
        """`path` is the file of the memory that it is about, if there is one."""
        super().__init__(f"{cause}; {fix}" if fix else cause)
        self.cause = cause
        self.fix = fix
        self.path = path


class SystemFault(LumeError):
    """The operating system refused something, or lume has a bug."""

    status = 3


class Refused(LumeError):
    """A rule or a limit forbids it. Nothing was changed."""


class UsageError(LumeError):
    """Wrong arguments or configuration."""

    status = 2


class GitError(LumeError):
    """Git failed."""

    status = 3


class Blocked(GitError):
    """Git cannot commit just now: a lock, a rebase, a hook's veto. Nothing was changed."""


class RemoteError(LumeError):
    """The remote could not be reached, or refused the request."""

    status = 3


class ModelError(LumeError):
    """The model gave no usable reply."""

    status = 3


def as_lume_error(error: Exception) -> LumeError:
    """Wrap any exception as a `LumeError`, so that it can be reported and recorded."""
    if isinstance(error, LumeError):
        return error
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return SystemFault(f"{error.strerror or error}{where}", "mend that and run it again")
    return SystemFault(f"this is a bug in lume-git: {error!r}")
