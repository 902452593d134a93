"""Expected failures. Each message names the cause and the fix; `status` is the exit status."""


class LumeError(Exception):
    """Anything that lume reports in a line, without a traceback."""

    status = 1


class Refused(LumeError):
    """A rule or a limit said no, and nothing was changed."""


class UsageError(LumeError):
    """Wrong arguments or configuration."""

    status = 2


class GitError(LumeError):
    """Git failed."""

    status = 3


class Blocked(GitError):
    """Git cannot commit just now: a lock, a rebase, a hook's veto. Nothing was changed."""


class RemoteError(LumeError):
    """The remote could not be reached, or said no."""

    status = 3


class ModelError(LumeError):
    """The model gave no usable reply."""

    status = 3
