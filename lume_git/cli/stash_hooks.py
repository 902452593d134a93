"""What the shims call to keep the pre-commit framework's stash off the memory."""

from collections.abc import Sequence

from lume_git.errors import LumeError, as_lume_error
from lume_git.git.process import Git
from lume_git.repo.failures import Failure, clear_failures, failures, record_failure
from lume_git.store.shield import end_stash, memory_in, run_shielded, shield_from_within


def run_stash_hook(git: Git, name: str, args: Sequence[str]) -> int:
    if name == "shield":
        return run_shielded(git, args[0], args[1:])
    if name == "unstashed":
        end_stash(git)
        return 0
    repo = memory_in(git)
    if repo is None:
        return 0
    from lume_git.setup.hooks import listen_for_end_of_stash  # Too slow for each commit.
    from lume_git.setup.upkeep import keep_hooks_on
    from lume_git.store.stash import hold_on_to_files, take_out_of_stash

    keep_hooks_on(repo)
    if name == "shield-from-within":
        shield_from_within(repo, int(args[0]))
    elif name == "before-stash":
        hold_on_to_files(repo, int(args[0]))
    elif name == "stashed":
        framework, patch = int(args[0]), args[1]
        clear_failures(repo, "stash", *failures(repo, "stash").keys() - {patch})
        try:
            listen_for_end_of_stash(git)
            take_out_of_stash(repo, framework, patch)
        except (LumeError, OSError) as error:  # The framework shows nothing that this prints.
            record_failure(repo, "stash", patch, Failure.of(repo, as_lume_error(error)))
    return 0
