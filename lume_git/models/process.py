"""Running a model as a child process: away from the repo, marked, and within limits."""

import os
from collections.abc import Mapping, Sequence

from lume_git.children import Finished, run_child
from lume_git.errors import ModelError
from lume_git.git.process import LOCATING
from lume_git.models.reply import ModelUnavailable

# With one of these, an agent that is run as the model would act on the memory repo.
_HIDDEN = (*LOCATING, "LUME_REPO", "CLAUDE_PROJECT_DIR", "OLDPWD")
_LOOPBACK = "localhost,127.0.0.1,::1,0.0.0.0"


def run_model(
    name: str,
    arguments: Sequence[str],
    prompt: str,
    seconds: float,
    extra: Mapping[str, str | None],
) -> Finished:
    """Run `arguments` in an empty folder, with `prompt` as input. None unsets a variable."""
    from tempfile import TemporaryDirectory  # Too slow for `status` and `boot`.

    variables = {**os.environ, **dict.fromkeys(_HIDDEN), **_no_proxy_for_loopback(), **extra}
    passed = {key: value for key, value in variables.items() if value is not None}
    with TemporaryDirectory(prefix="lume-model-", ignore_cleanup_errors=True) as folder:
        env = {**passed, "PWD": folder, "LUME_IN_MODEL": "1"}
        try:
            done = run_child(arguments, cwd=folder, env=env, stdin=prompt.encode(), seconds=seconds)
        except OSError as error:
            raise ModelError(f"{name} could not start ({error.strerror})", "reinstall it") from None
    if done.has_flooded:
        raise ModelError(f"{name} printed over 16 MB and was stopped", "try it by hand")
    if done.status is None:
        raise ModelError(
            f"{name} gave no reply within {seconds:g} s and was stopped",
            "run again, or raise lume.timeout",
        )
    return done


def _no_proxy_for_loopback() -> dict[str, str]:
    """Programs differ in which of the two spellings they read."""
    names = ("no_proxy", "NO_PROXY")
    listed = list(dict.fromkeys(filter(None, map(os.environ.get, names))))
    return dict.fromkeys(names, "*" if "*" in listed else ",".join([*listed, _LOOPBACK]))


def missing_program(name: str) -> ModelUnavailable | None:
    import shutil  # Too slow for `status`.

    if shutil.which(name):
        return None
    fix = "install it, or choose another lume.summariser with `git config`"
    return ModelUnavailable(f"`{name}` is not on PATH", fix)


def find_program(name: str) -> str:
    """Its absolute path, since it will run in another folder."""
    import shutil  # Too slow for `status`.

    if missing := missing_program(name):
        raise missing
    return os.path.abspath(shutil.which(name) or name)
